// A task's rows, read back from whichever of its sinks keeps them.

import { UsageError } from '../../errors.js';
import type { Tables } from '../../sinks/sink.js';
import type { SinkSpec } from '../../task/extract-task.js';
import type { Task } from '../../task/task.js';
import { extractorOf, tablesOf } from '../extraction.js';
import { standardColumnsOf } from '../pipeline.js';
import { openRules } from '../rules.js';
import type { RowQuery, RowReadOptions, RowShape, StoredRow } from './row-shape.js';

export interface StoredRows extends RowShape {
  /**
   * The rows of one table or of all, in batches and in flat memory, with dates, numbers and lists as the rules gave
   * them. None before the task has run. Leaving the loop releases all that it opened.
   */
  batches(table?: string): AsyncIterable<StoredRow[]>;
}

/** Whether its rows can be read back. A table for each run cannot be found again. */
export function keepsRows(sink: SinkSpec): boolean {
  return sink.type === 'sql' ? !sink.tablePerRun : 'path' in sink || ['mongodb', 'opensearch'].includes(sink.type);
}

/** Throws UsageError if no sink keeps the rows. It runs no plugin. */
export async function storedRowsOf(task: Task, options: RowReadOptions = {}): Promise<StoredRows> {
  const spec = extractorOf(task);
  // A plugin declares no columns, so it need not be loaded.
  const plain = spec.rules.filter(({ processor }) => processor.type !== 'plugin');
  const { shapes: known } = await openRules(plain, task.timeZone);
  const shapes = spec.rules.map((rule) => known[plain.indexOf(rule)] ?? { ...rule, columns: new Map(), single: false });
  const tables = tablesOf(shapes, standardColumnsOf(spec));
  const sinks = options.sinks ?? [chooseSink(spec.sinks, tables)];
  const keyOf = (table: string): string[] =>
    spec.rules.find((rule) => rule.table === table && rule.keyColumns)?.keyColumns ??
    sinks.flatMap((sink) => ('keyColumns' in sink ? sink.keyColumns : []));
  const shape: RowShape = {
    task: task.name,
    timeZone: task.timeZone,
    tables,
    keys: new Map([...tables.keys()].flatMap((table) => (keyOf(table).length > 0 ? [[table, keyOf(table)]] : []))),
    singles: [...tables.keys()].filter((table) => shapes.every((rule) => rule.table !== table || rule.single)),
  };
  return {
    ...shape,
    async *batches(table) {
      for (const sink of sinks) yield* read(sink, { ...shape, ...options, table, s3: task.s3 });
    },
  };
}

/** JSON Lines does not say which table a row is of, so with several it comes last. */
function chooseSink(sinks: SinkSpec[], tables: Tables): SinkSpec {
  const keeping = sinks.filter(keepsRows);
  const chosen = keeping.find(({ type }) => type !== 'jsonl' || tables.size < 2) ?? keeping[0];
  if (chosen) return chosen;
  throw new UsageError(
    'The task has no file or database from which its rows can be read back. Add one to its sinks, or make the rows again from its archives with "runextract --output".',
  );
}

async function* read(sink: SinkSpec, reading: RowQuery): AsyncGenerator<StoredRow[]> {
  if ('path' in sink) yield* (await import('./read-files.js')).readFiles(sink, reading);
  else if (sink.type === 'sql') yield* (await import('./read-servers.js')).readSql(sink.dataSource, reading);
  else if (sink.type === 'mongodb' || sink.type === 'opensearch')
    yield* (await import('./read-servers.js')).readDocuments(sink, reading);
}
