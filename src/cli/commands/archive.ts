import { type Command, Option } from 'commander';
import type { ArchiveOptions } from '../actions/archive.js';

const ARCHIVES = '.pages or WARC files, or folders of them';

const EXAMPLES = `
Examples:
  crawlerengine archive list crawled-pages
  crawlerengine archive count crawled-pages --match '.*/news/.*'
  crawlerengine archive print news.pages --url https://example.org/news/1.html
  crawlerengine archive verify news.warc.gz
  crawlerengine archive convert news.pages news.warc.gz`;

export function define(command: Command): void {
  command.description('List, count, print, verify and convert the pages in archives.').addHelpText('after', EXAMPLES);
  const actions = (): Promise<typeof import('../actions/archive.js')> => import('../actions/archive.js');
  const subcommand = (name: string, description: string): Command => {
    const examples = EXAMPLES.split('\n').filter((line) => !line.startsWith(' ') || line.includes(` ${name} `));
    return command.command(name).description(description).addHelpText('after', examples.join('\n'));
  };
  const choosing = (name: string, description: string): Command =>
    subcommand(name, description)
      .addOption(new Option('--url <url>', 'only the pages at this address').conflicts('match'))
      .option('--match <regex>', 'only the pages whose whole URL matches this Java regex');

  choosing('list', 'Print the URL of each page.')
    .argument('<archive...>', ARCHIVES)
    .option('--json', "print each page's headers and size as a line of JSON")
    .action(async (paths: string[], options: ArchiveOptions) => (await actions()).list(paths, options));
  choosing('count', 'Print how many pages there are.')
    .argument('<archive...>', ARCHIVES)
    .action(async (paths: string[], options: ArchiveOptions) => (await actions()).count(paths, options));
  choosing('print', 'Print the text of pages, in UTF-8.')
    .argument('<archive...>', `${ARCHIVES}; a URL among them acts as --url`)
    .option('--json', "print each page's headers and content as a line of JSON")
    .action(async (paths: string[], options: ArchiveOptions) => (await actions()).printPages(paths, options));
  subcommand('verify', "Check that every record is whole, and WARC's digests. Exits with 1 if not.")
    .argument('<archive...>', ARCHIVES)
    .action(async (paths: string[]) => (await actions()).verify(paths));
  choosing('convert', 'Copy pages into one new archive.')
    .argument('<archive...>', `${ARCHIVES}, and last the new file: NAME.pages, NAME.warc or NAME.warc.gz`)
    .option('-o, --output <file>', 'the new file, in place of the last argument')
    .action(async (paths: string[], options: ArchiveOptions) => (await actions()).convert(paths, options));
}
