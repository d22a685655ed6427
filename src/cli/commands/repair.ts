import type { Command } from 'commander';
import { defineOption } from '../options/common.js';

const EXAMPLES = `
The archives must share some pages: the same URLs, before and after the site changed.
The diff goes to standard output, and a report on each field to standard error.
It exits with 1 when a field stays broken.

Examples:
  crawlerengine repair news.yaml old-pages new-pages > fix.diff && git apply fix.diff
  crawlerengine repair news.spring.xml march.pages april.warc.gz --write`;

export function define(command: Command): void {
  command
    .description("Propose new extraction rules, as a diff, for the fields that a site's new layout broke.")
    .argument('<task>', 'a task file')
    .argument('<old-archive>', 'an archive, or a folder of them, on which the rules work')
    .argument('<new-archive>', 'one from after the change')
    .option('--write', 'make the change in the task file too')
    .addOption(defineOption())
    .addHelpText('after', EXAMPLES)
    .action(async (task: string, oldArchive: string, newArchive: string, options) => {
      const { runRepair } = await import('../actions/repair.js');
      await runRepair(task, oldArchive, newArchive, options);
    });
}
