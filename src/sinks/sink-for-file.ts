import { extname } from 'node:path';
import { UsageError } from '../errors.js';
import type { RowSink } from '../extract/hooks.js';
import { isS3Url } from '../http/s3/address.js';
import type { FileSinkSpec, SinkSpec } from '../task/extract-task.js';

const ROWS_PER_STATEMENT = 500;

const FILE_TYPES: Record<string, FileSinkSpec['type'] | undefined> = {
  '.jsonl': 'jsonl',
  '.ndjson': 'jsonl',
  '.csv': 'csv',
  '.parquet': 'parquet',
  '.xlsx': 'xlsx',
};

/** The sink that a file's extension stands for. */
export function sinkForFile(path: string): SinkSpec {
  const extension = extname(path).toLowerCase();
  const type = FILE_TYPES[extension];
  if (type) return { type, path, append: false };
  if (!['.sqlite', '.sqlite3', '.db'].includes(extension))
    throw new UsageError(
      `cannot tell the format of ${path}; end its name with .jsonl, .csv, .xlsx, .parquet or .sqlite`,
    );
  if (isS3Url(path)) throw new UsageError('a SQLite file cannot be in S3; name a .parquet, .csv or .jsonl file there');
  const dataSource = { type: 'sqlite', path } as const;
  return { type: 'sql', dataSource, keyColumns: [], batchSize: ROWS_PER_STATEMENT, tablePerRun: false };
}

/** A library user's own sink, which needs no module. */
export function sinkOfObject(instance: RowSink): SinkSpec {
  return { type: 'plugin', module: instance.name ?? 'sink object', properties: {}, instance };
}

/** Whether each table gets a file of its own. */
export function isTabular({ type }: SinkSpec): boolean {
  return type === 'csv' || type === 'parquet';
}

/** Escapes what a file name cannot hold, so that no table leads out of the folder or onto another's file. */
export function siblingOf(path: string, table: string): string {
  const label = table.replace(/[\p{Cc}<>:"/\\|?*%]/gu, (character) => `%${Buffer.from(character).toString('hex')}`);
  const extension = extname(path);
  return `${path.slice(0, path.length - extension.length)}.${label}${extension}`;
}
