import type { Command } from 'commander';
import { UsageError } from '../../errors.js';
import type { CrawlTask } from '../../task/crawl-task.js';
import { type DefineOptions, defineOption } from '../options/common.js';
import { print } from '../terminal.js';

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
    .argument('<url...>', 'whole http or https URLs')
    .addOption(defineOption())
    .addHelpText('after', EXAMPLES)
    .action(async (path: string, urls: string[], options: DefineOptions) => {
      const { loadTask } = await import('../../task/load.js');
      const { crawl } = await loadTask(path, options);
      if (!crawl) throw new UsageError(`${path} has no crawl to explain; add one`);
      const explain = await explainer(crawl);
      print(urls.map((url) => explain(url).map(withoutBreaks).join('\t')).join('\n'));
    });
}

function withoutBreaks(field: string): string {
  return field.replace(/[\t\r\n]+/g, ' ');
}

async function explainer(crawl: CrawlTask): Promise<(url: string) => [action: string, url: string, reason: string]> {
  const { Judge } = await import('../../authoring/verdicts.js');
  const { parseWebUrl, takeCredentials } = await import('../../task/schema/values.js');
  const judge = new Judge(crawl);
  return (given) => {
    let url: URL;
    try {
      url = parseWebUrl(given.trim());
    } catch (error) {
      throw error instanceof SyntaxError ? new UsageError(error.message) : error;
    }
    const shown = takeCredentials(url) ? url.href : given.trim();
    const { action, reason } = judge.withMemory(judge.byRules(url.href));
    return [action, shown, reason];
  };
}
