// What a task's crawl would do with a URL, and why.
import { describeRule, RuleSet } from '../crawl/links/rules.js';
import { trapIn } from '../crawl/links/traps.js';
import { LimitError } from '../errors.js';
import { readBloomFile } from '../history/bloom-file.js';
import type { Action, CrawlTask } from '../task/crawl-task.js';

export interface UrlVerdict {
  url: string;
  /** `SEEN` is a page that the task's Bloom file holds. */
  action: Action | 'SEEN';
  reason: string;
  /** The index of the rule that applies. */
  rule?: number;
}

/** Neither robots.txt nor the history table is consulted. */
export class Judge {
  private readonly rules: RuleSet;
  private readonly bloom?: { path: string; has(url: string): boolean };

  constructor(private readonly task: CrawlTask) {
    this.rules = new RuleSet(task.rules);
    const path = task.bloomPath;
    if (path !== undefined) this.bloom = { path, has: readBloomFile(path, task.ignoreParams).has };
  }

  isSeed(url: string): boolean {
    return this.task.seeds.some((seed) => seed.url === url);
  }

  /** By the rules alone. `judgedAs` is the URL that they see in its place. */
  byRules(url: string, judgedAs = url): UrlVerdict {
    const { rules } = this.task;
    try {
      const rule = this.rules.match(judgedAs);
      if (rule >= 0) return { url, action: rules[rule].action, reason: describeRule(rules, rule), rule };
    } catch (error) {
      if (error instanceof LimitError) return avoided(url, error.message);
      throw error;
    }
    return this.isSeed(url)
      ? { url, action: 'FOLLOW', reason: 'a seed that no rule covers' }
      : avoided(url, 'no rule covers it');
  }

  asLink(url: string, judgedAs?: string): UrlVerdict {
    const trap = trapIn(url, this.task);
    if (trap) return avoided(url, `${trap.reason}: ${trap.detail}`);
    const verdict = this.byRules(url, judgedAs);
    return verdict.action.endsWith('STORE') && !this.task.recrawl ? this.withBloomFile(verdict) : verdict;
  }

  withBloomFile(verdict: UrlVerdict): UrlVerdict {
    if (!this.bloom?.has(verdict.url)) return verdict;
    return { ...verdict, action: 'SEEN', reason: `already in ${this.bloom.path}; otherwise ${verdict.reason}` };
  }
}

export function avoided(url: string, reason: string): UrlVerdict {
  return { url, action: 'AVOID', reason };
}
