import type { Command } from 'commander';
import type { ExtractProgress } from '../../extract/progress.js';
import { acceptDriftOption, type DriftOptions, driftLines, failOnDriftOption } from '../drift.js';
import {
  type DefineOptions,
  defineOption,
  type LogOptions,
  logFileOption,
  logLevelOption,
  positiveInteger,
} from '../options.js';
import { counted, EXIT, grouped, printError } from '../terminal.js';

interface Options extends DefineOptions, DriftOptions, LogOptions {
  output?: string;
  threads?: number;
  fresh?: boolean;
}

const EXAMPLES = `
An interrupted run into files or a database carries on when the same command is run again.

Examples:
  runextract news.spring.xml
  runextract news.yaml crawled-pages | head
  runextract news.yaml monday.pages tuesday.warc.gz --output news.sqlite`;

export function define(command: Command): void {
  command
    .description("Turn archived pages into rows, by a task's extraction rules.")
    .argument('<task>', 'a task file')
    .argument('[archives...]', ".pages or WARC files, or folders of them; they replace the task's source")
    .option('-o, --output <file>', "a .jsonl, .csv or .sqlite file; it replaces the task's sinks")
    .option('--threads <count>', 'the most threads to use (default: one a core, for big archives)', positiveInteger)
    .option('--fresh', 'forget an interrupted run and start over')
    .addOption(failOnDriftOption())
    .addOption(acceptDriftOption())
    .addOption(defineOption())
    .addOption(logLevelOption())
    .addOption(logFileOption())
    .addHelpText('after', EXAMPLES)
    .action(run);
}

async function run(taskFile: string, archives: string[], options: Options): Promise<void> {
  const [{ loadTask }, { extract }, { extractSummaryLines }, { openReporter }, { interruptSignal }] = await Promise.all(
    [
      import('../../task/load.js'),
      import('../../extract/extract.js'),
      import('../extract-summary.js'),
      import('../reporter.js'),
      import('../interrupt.js'),
    ],
  );
  const task = await loadTask(taskFile, { define: options.define });
  if (options.acceptDrift) {
    const { acceptDrift, reportDirOf } = await import('../../drift/folder.js');
    acceptDrift(reportDirOf(task), ['extract']);
  }
  const reporter = await openReporter(options);
  const { output, threads, fresh } = options;
  // Rows printed on the terminal would be mixed up with the live line.
  const sinks = task.extract?.sinks ?? [];
  const printsOnly = output === undefined && sinks.every(({ type }) => type === 'stdout');
  const showsRows = process.stdout.isTTY && (printsOnly || sinks.some(({ type }) => type === 'stdout'));
  const summary = await extract(task, {
    archives,
    output,
    threads,
    fresh,
    stdout: process.stdout,
    signal: interruptSignal(),
    logger: reporter.logger,
    onProgress: showsRows ? undefined : (progress) => reporter.progress(progressLine(progress), progress),
  }).finally(reporter.close);
  printError([...extractSummaryLines(summary), ...driftLines(summary.drift)].join('\n'));
  if (summary.ending === 'interrupted') {
    printError(
      printsOnly ? 'Interrupted.' : 'Interrupted. Run the same command to go on, or add --fresh to start over.',
    );
    process.exitCode = EXIT.interrupted;
  } else if (summary.damage.length > 0) process.exitCode = EXIT.failed;
  else if (options.failOnDrift && summary.drift.length > 0) process.exitCode = EXIT.drift;
}

function progressLine({ pages, rows, failed, pagesPerSecond }: ExtractProgress): string {
  return `${counted(pages, 'page')}, ${counted(rows, 'row')}, ${grouped(pagesPerSecond)} pages/s, ${grouped(failed)} failed`;
}
