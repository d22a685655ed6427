import { type Command, InvalidArgumentError } from 'commander';
import { positiveInteger } from '../options/common.js';

const EXAMPLES = `
Start from a page that lists what you want: a front page, or one section's.

Examples:
  crawlerengine init https://example.org/news/
  crawlerengine init https://example.org/ --output news.yaml --delay 1000`;

export function define(command: Command): void {
  command
    .description('Sample a site, and write a task that crawls it and extracts its articles.')
    .argument('<url>', 'the page to start from')
    .option('-o, --output <file>', 'the task file, or - to print it (default: named after the site)')
    .option('--force', 'replace the file if it exists')
    .option('--pages <count>', 'the most pages to sample', positiveInteger, 40)
    .option('--delay <ms>', 'the time between requests, now and in the task (default: 200)', milliseconds)
    .addHelpText('after', EXAMPLES)
    .action(async (url, options) => (await import('../actions/init.js')).runInit(url, options));
}

function milliseconds(text: string): number {
  if (!/^\d{1,7}$/.test(text)) throw new InvalidArgumentError('Give a whole number of milliseconds.');
  return Number(text);
}
