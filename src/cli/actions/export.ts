import { parse } from 'yaml';
import { TaskError, UsageError } from '../../errors.js';
import { copyRows } from '../../extract/export/copy-rows.js';
import { receiveRows } from '../../extract/export/row-stream.js';
import { keepsRows, type StoredRows, storedRowsOf } from '../../extract/export/stored-rows.js';
import { destinationOf } from '../../extract/open-sinks.js';
import { refuseOverwriting } from '../../extract/refuse-overwriting.js';
import type { S3Settings } from '../../http/s3/address.js';
import type { SinkSpec } from '../../task/extract-task.js';
import { loadTask, parseTask } from '../../task/load.js';
import { suggest } from '../../task/wording.js';
import { interruptSignal } from '../interrupt.js';
import type { ServerOptions } from '../job/client.js';
import { sinkLines } from '../lines/extract-summary.js';
import type { DefineOptions } from '../options/common.js';
import { openReporter } from '../reporter.js';
import { printResult, rowStream } from '../results.js';
import { counted, EXIT, printError } from '../terminal.js';

interface Options extends DefineOptions, ServerOptions {
  table?: string;
  job?: boolean;
}

interface Origin {
  stored: StoredRows;
  s3?: S3Settings;
  release?(): void;
}

export async function runExport(from: string, destination: string, options: Options): Promise<void> {
  const { table } = options;
  const to = await sinkOf(destination, options);
  const { stored, s3, release } = await (options.job ? rowsOfJob(from, options) : rowsOfTask(from, to, options));
  const reporter = openReporter({ logLevel: 'warn' });
  try {
    if (table !== undefined && !stored.tables.has(table))
      throw new UsageError(`there is no table "${table}"; ${suggest(table, [...stored.tables.keys()])}`);
    const summary = await copyRows(await withRows(stored, options), to, {
      table,
      s3,
      stdout: rowStream(),
      logger: reporter.logger,
      signal: interruptSignal(),
      onProgress: (rows) => to.type !== 'stdout' && reporter.progress(counted(rows, 'row'), { rows }),
    }).finally(reporter.close);
    printResult({ summary });
    if (summary.ending === 'interrupted') {
      printError('Interrupted. Run the same command to start again.');
      process.exitCode = EXIT.interrupted;
      return;
    }
    printError([`Exported ${counted(summary.rows, 'row')}.`, ...sinkLines(summary.sink), ...summary.notes].join('\n'));
    if (summary.sink.rejected) process.exitCode = EXIT.failed;
  } finally {
    release?.();
  }
}

async function sinkOf(destination: string, { define }: Options): Promise<SinkSpec> {
  const refusal = (cause: string): UsageError => new UsageError(`the destination: ${cause}`);
  let sink: unknown = destination;
  try {
    if (destination.trimStart().startsWith('{')) sink = parse(destination, { logLevel: 'error' });
  } catch {
    // The parser's own message would repeat it, with its password.
    throw refusal('it is not YAML; write it as {kind: "value", property: "value"}');
  }
  const { extract } = await parseTask(JSON.stringify({ extract: { sinks: [sink] } }), {
    file: 'export.json',
    define,
  }).catch((error) => {
    if (!(error instanceof TaskError)) throw error;
    throw refusal(error.problems.map(({ message }) => message.replace(/^extract\.sinks\[0\](?:\.|: )/, '')).join('\n'));
  });
  return extract?.sinks[0] as SinkSpec;
}

async function rowsOfTask(file: string, to: SinkSpec, { define }: Options): Promise<Origin> {
  const task = await loadTask(file, { define });
  const own = task.extract?.sinks.filter(keepsRows) ?? [];
  if (own.some((sink) => destinationOf(sink) === destinationOf(to)))
    throw new UsageError(`${destinationOf(to)} is a sink of the task itself; name another destination`);
  refuseOverwriting(task, { sinks: [...own, to] });
  return { stored: await storedRowsOf(task), s3: task.s3 };
}

async function rowsOfJob(job: string, options: Options): Promise<Origin> {
  const query = options.table === undefined ? '' : `?table=${encodeURIComponent(options.table)}`;
  const { openStream, pathOf } = await import('../job/client.js');
  const body = await openStream(options, `${pathOf(job)}/export${query}`);
  return { stored: await receiveRows(body), release: () => body.on('error', () => {}).destroy() };
}

/** Finding none is nearly always a wrong folder, and should not leave an empty destination behind. */
async function withRows(stored: StoredRows, { table, job }: Options): Promise<StoredRows> {
  const batches = stored.batches(table)[Symbol.asyncIterator]();
  let first = await batches.next();
  while (!first.done && first.value.length === 0) first = await batches.next();
  const advice = job ? 'Run the job first.' : 'Run the task first, and export in its folder with the same -D values.';
  if (first.done) throw new UsageError(`There are no rows to export. ${advice}`);
  const { value } = first;
  return {
    ...stored,
    async *batches() {
      yield value;
      yield* { [Symbol.asyncIterator]: () => batches };
    },
  };
}
