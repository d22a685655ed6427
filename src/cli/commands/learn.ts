import type { Command } from 'commander';
import { defineOption } from '../options/common.js';

const EXAMPLES = `
Give each value as it stands on the first page; the start of a long text is enough.
Further pages show what all such pages have in common. Give a name twice for a list.
After a name you may put :list or :single, and one of :text, :int, :decimal, :date,
:url and :innerHtml. The JHQL goes to standard output, and the rest to standard error.

Examples:
  crawlerengine learn 1.html 2.html --field title='Bridge reopens' --field posted='2024-03-05 08:30'
  crawlerengine learn https://example.org/shop/ --field name='Blue kettle' --field price=24.90
  crawlerengine learn story.html --field tags:list=transport --field body='The old bridge was...'`;

export function define(command: Command): void {
  command
    .description('Write the JHQL that finds the values that you point out on a page.')
    .argument('<page...>', 'URLs or files of pages of one kind')
    .requiredOption('-f, --field <NAME=VALUE>', 'a value on the first page; may be repeated', collect)
    .option('--task <file>', "fetch the pages with this task's headers, cookies and proxies")
    .addOption(defineOption())
    .addHelpText('after', EXAMPLES)
    .action(async (pages: string[], options) => {
      const { runLearn } = await import('../actions/learn.js');
      await runLearn(pages, options);
    });
}

function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}
