import type { Command } from 'commander';
import { UsageError } from '../../errors.js';
import type { CrawlTask } from '../../task/crawl-task.js';
import { type DefineOptions, defineOption } from '../options/common.js';
import { printResult } from '../results.js';
import { printError } from '../terminal.js';

const EXAMPLES = `
Each line is ACTION, URL and reason, with tabs between them. ACTION is STORE, FOLLOW,
FOLLOW_STORE or AVOID, or SEEN when the task's Bloom file holds the URL.

Examples:
  crawlerengine explain news.yaml https://example.org/news/1.html
  crawlerengine explain news.spring.xml $(cat urls.txt) | grep ^AVOID`;

export function define(command: Command): void {
  command
    .description('Say what a task would do with each URL, and why. It opens no connection.')
    .argument('<task>', 'a task file')
    .argument('[url...]', 'whole http or https URLs; with none, the rules that "rules: auto" has found')
    .addOption(defineOption())
    .addHelpText('after', EXAMPLES)
    .action(async (path: string, urls: string[], options: DefineOptions) => {
      const { loadTask } = await import('../../task/load.js');
      const { stateDirFor } = await import('../state-dir.js');
      const task = await loadTask(path, options);
      if (!task.crawl) throw new UsageError(`${path} has no crawl to explain; add one`);
      const stateDir = stateDirFor(task, options.define);
      if (urls.length === 0) return showSites(task.crawl, stateDir);
      for (const [action, url, reason] of await explain(task.crawl, urls, stateDir))
        printResult({ url, action, reason }, [action, url, reason].map(withoutBreaks).join('\t'));
    });
}

async function showSites({ rules }: CrawlTask, stateDir: string): Promise<void> {
  if (!rules.some(({ auto }) => auto)) throw new UsageError('Name the URLs to explain, after the task.');
  const sites = (await import('../../crawl/discovery/site-files.js')).readSites(stateDir);
  if (sites.length === 0) printError('No rules have been found yet. Run the task first, from this folder.');
  for (const { seed, rules, sitemaps, indexes, timeZone, foundAt, trouble } of sites) {
    const found = new Date(foundAt).toISOString();
    const lines = [
      `${seed}  (found ${found.slice(0, 10)}${timeZone ? `, ${timeZone}` : ''})`,
      ...(trouble ? [`  ${trouble.status}: ${trouble.detail}`] : []),
      ...rules.map(({ action, pattern }) => `  ${action.padEnd(12)} ${pattern}`),
      ...sitemaps.map((url) => `  sitemap      ${url}`),
      ...indexes.map((url) => `  index        ${url}`),
    ];
    printResult({ site: seed, found, timeZone, rules, sitemaps, indexes, status: trouble?.status }, lines.join('\n'));
  }
}

function withoutBreaks(field: string): string {
  return field.replace(/[\t\r\n]+/g, ' ');
}

async function explain(crawl: CrawlTask, given: string[], stateDir: string): Promise<string[][]> {
  const { Judge } = await import('../../authoring/verdicts.js');
  const { forgottenAmong } = await import('../../history/forget.js');
  const { parseWebUrl, takeCredentials } = await import('../../task/schema/values.js');
  const urls = given.map((text) => {
    try {
      const url = parseWebUrl(text.trim());
      return { shown: takeCredentials(url) ? url.href : text.trim(), href: url.href };
    } catch (error) {
      throw error instanceof SyntaxError ? new UsageError(error.message) : error;
    }
  });
  const { withFoundRules } = await import('../../crawl/discovery/site-files.js');
  const judge = new Judge(withFoundRules(crawl, stateDir));
  const forgotten = await forgottenAmong(crawl, crawl.bloomPath ? urls.map(({ href }) => href) : [], stateDir);
  return urls.map(({ shown, href }) => {
    const verdict = judge.byRules(href);
    const { action, reason } = forgotten.has(href) ? verdict : judge.withBloomFile(verdict);
    return [action, shown, reason];
  });
}
