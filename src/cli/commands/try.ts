import type { Command } from 'commander';
import { defineOption } from '../options/common.js';

const EXAMPLES = `
Nothing is stored. A URL is fetched once, with the task's settings.

Examples:
  crawlerengine try news.yaml https://example.org/news/1.html
  crawlerengine try news.yaml saved.html --url https://example.org/news/1.html --watch
  crawlerengine try news.yaml https://example.org/news/1.html --archive crawled-pages`;

export function define(command: Command): void {
  command
    .description("Show what a task makes of one page: its rule, its links' fate and its fields.")
    .argument('<task>', 'a task file')
    .argument('<page>', 'a URL, a saved page, or an archive, whose first page is taken unless --url names one')
    .option('--url <url>', 'the address of the saved or archived page')
    .option('--archive <archive>', 'take the URL from this archive, or folder of them, and not from the network')
    .option('--watch', 'try again whenever the task is saved')
    .addOption(defineOption())
    .addHelpText('after', EXAMPLES)
    .action(async (task, page, options) => (await import('../actions/try.js')).runTry(task, page, options));
}
