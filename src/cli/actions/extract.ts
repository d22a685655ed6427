import { acceptDrift, reportDirOf } from '../../drift/folder.js';
import { extract } from '../../extract/extract.js';
import type { ExtractProgress } from '../../extract/progress.js';
import { refuseOverwriting } from '../../extract/refuse-overwriting.js';
import { loadTask } from '../../task/load.js';
import { tuneIfLong } from '../../tuning.js';
import { interruptSignal } from '../interrupt.js';
import { driftLines } from '../lines/drift.js';
import { extractSummaryLines } from '../lines/extract-summary.js';
import type { RunFlags } from '../options/run-flags.js';
import { openReporter } from '../reporter.js';
import { printResult, rowStream } from '../results.js';
import { counted, EXIT, grouped, printError } from '../terminal.js';

interface Options extends RunFlags {
  output?: string;
  fresh?: boolean;
}

export async function runExtract(taskFile: string, archives: string[], options: Options): Promise<void> {
  const task = await loadTask(taskFile, { define: options.define });
  if (options.acceptDrift) acceptDrift(reportDirOf(task), ['extract']);
  if (options.logFile) refuseOverwriting(task, { archives, logFile: options.logFile });
  const reporter = openReporter(options);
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
    stdout: rowStream(),
    signal: interruptSignal(),
    logger: reporter.logger,
    onProgress(progress) {
      tuneIfLong(progress.pages);
      if (!showsRows) reporter.progress(progressLine(progress), progress);
    },
  }).finally(reporter.close);
  printResult({ task: task.file, summary });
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
