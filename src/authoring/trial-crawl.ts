import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crawl } from '../crawl/crawl.js';
import type { CrawlHooks } from '../crawl/hooks/hooks.js';
import type { RunOptions } from '../crawl/run-context.js';
import type { CrawlSummary } from '../crawl/summary.js';
import type { CrawlTask, FilterRule } from '../task/crawl-task.js';

export type TrialOptions = Pick<RunOptions, 'logger' | 'signal' | 'trustedSeeds' | 'moreSeeds'>;

/**
 * A crawl that fetches as `task` would and leaves nothing behind: no archive, history or state. Its rules only
 * follow, so that `hooks` see every page and no plugin is asked to save one, unless `hooks` are to save pages.
 */
export async function trialCrawl(task: CrawlTask, hooks: CrawlHooks, options: TrialOptions): Promise<CrawlSummary> {
  const stateDir = mkdtempSync(join(tmpdir(), 'crawlerengine-trial-'));
  const trial: CrawlTask = {
    ...task,
    rules: hooks.save ? task.rules : task.rules.map(following),
    seedFile: undefined,
    sitemaps: [],
    savers: [],
    history: undefined,
    topic: undefined,
    recrawl: false,
    maxDepth: undefined,
    maxPages: undefined,
    maxPagesPerHost: undefined,
    bloomPath: undefined,
  };
  try {
    return await crawl({ name: 'trial', crawl: trial }, { ...options, stateDir, plugins: [hooks] });
  } finally {
    rmSync(stateDir, { recursive: true, force: true });
  }
}

function following(rule: FilterRule): FilterRule {
  return { ...rule, action: 'FOLLOW', auto: false };
}

/** Why a trial did not bring the page at `url`, as far as its summary tells. */
export function whyNotFetched({ failed, skipped, ending }: CrawlSummary, url: string): string {
  const cases = [...Object.entries(failed), ...Object.entries(skipped)].flatMap(([reason, count]) =>
    (count?.samples ?? []).map((sample) => ({ reason, ...sample })),
  );
  const found = cases.find((sample) => sample.url === url) ?? cases[0];
  if (found === undefined) return ending === 'interrupted' ? 'interrupted' : 'it gave no page';
  return found.detail ? `${found.reason} (${found.detail})` : found.reason;
}
