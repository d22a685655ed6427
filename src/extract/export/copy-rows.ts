// Copies stored rows to a sink, as a run of its own. Doing it again doubles nothing.

import type { Writable } from 'node:stream';
import type { S3Settings } from '../../http/s3/address.js';
import { type Logger, silentLogger } from '../../logger.js';
import { isUrl } from '../../sinks/cells.js';
import { finishRowFiles } from '../../sinks/files/run-facts.js';
import { idOf } from '../../sinks/keys.js';
import type { Sink, SinkReport } from '../../sinks/sink.js';
import { IntColumn } from '../../state/column.js';
import { Committer } from '../../state/committer.js';
import { fingerprint, newFingerprint } from '../../state/fingerprint.js';
import { FingerprintSet } from '../../state/fingerprint-set.js';
import { Journal } from '../../state/journal.js';
import { defaultStateDir } from '../../state/state-dir.js';
import type { SinkSpec } from '../../task/extract-task.js';
import { destinationOf, openSinks } from '../open-sinks.js';
import type { StoredRow } from './row-shape.js';
import type { StoredRows } from './stored-rows.js';

export interface CopyOptions {
  /** By default all. */
  table?: string;
  /** By default under `.crawlerengine/`. Refused rows are set aside there. */
  stateDir?: string;
  stdout?: Writable;
  s3?: S3Settings;
  logger?: Logger;
  /** An abort leaves a file as it was. */
  signal?: AbortSignal;
  onProgress?(rows: number): void;
}

export interface CopySummary {
  ending: 'finished' | 'interrupted';
  rows: number;
  sink: SinkReport;
  notes: string[];
}

export async function copyRows(stored: StoredRows, to: SinkSpec, options: CopyOptions = {}): Promise<CopySummary> {
  const { table, signal, logger = silentLogger } = options;
  const { task, timeZone } = stored;
  const stateDir = options.stateDir ?? defaultStateDir(`${task}-export`, [task, table, destinationOf(to)]);
  // The rows may have changed since an interruption, so there is no place to resume from.
  const journal = await Journal.open(stateDir, { fresh: true });
  let committer: Committer | undefined;
  try {
    const context = {
      ...{ journal, logger, signal, task, timeZone, stdout: options.stdout, s3: options.s3 },
      tables: new Map([...stored.tables].filter(([name]) => name === (table ?? name))),
      keys: 'keyColumns' in to && to.keyColumns.length > 0 ? undefined : stored.keys,
      source: { name: `export of ${task}`, variant: '' },
    };
    const [sink] = await openSinks([to], context);
    const write = writerTo(sink, stored.singles, new Date(journal.startedAt).toISOString());
    committer = await Committer.start(journal);
    let rows = 0;
    for await (const batch of stored.batches(table)) {
      if (signal?.aborted) break;
      for (const row of batch) write(row);
      rows += batch.length;
      committer.wrote(batch.length, 0);
      options.onProgress?.(rows);
      await committer.ready();
    }
    await committer.finish();
    const finished = !signal?.aborted;
    const notes = finished ? await finishRowFiles(journal, { complete: true }) : [];
    await journal.close(finished);
    return { ending: finished ? 'finished' : 'interrupted', rows, sink: sink.report(), notes };
  } catch (error) {
    await committer?.stop();
    await journal.close(false).catch(() => {});
    throw error;
  }
}

/** A sink does not keep a row's page. So a row is known by its first URL if it stands for a page, and else by its values. */
function writerTo(sink: Sink, singles: string[], version: string): (row: StoredRow) => void {
  const [seen, counts, print] = [new FingerprintSet(), new IntColumn(), newFingerprint()];
  return ({ table, values }) => {
    const url = Object.values(values).find(isUrl) ?? '';
    if (!sink.writePage) return sink.write({ table, url, values });
    const filled = Object.entries(values).filter(([, value]) => value !== null && value !== '');
    const name = idOf(table, url && singles.includes(table) ? url : filled.sort(([a], [b]) => (a < b ? -1 : 1)));
    const number = seen.find(fingerprint(name, print)) || seen.insert(print);
    counts.set(number, counts.get(number) + 1);
    sink.writePage([{ table, url, values }], { page: `${name} ${counts.get(number)}`, version, single: true });
  };
}
