// Adds a run's URLs to a history table, each once, after their pages are safely saved.

import { RunError } from '../errors.js';
import type { ServerError } from '../outage.js';
import { openDatabase } from '../sql/database.js';
import type { Session } from '../sql/driver.js';
import { IdempotentWriter, type WriterContext } from '../sql/idempotent-writer.js';
import { writeRows } from '../sql/write-rows.js';
import type { Journal } from '../state/journal.js';
import { type Batch, Outbox } from '../state/outbox.js';
import type { HistorySpec } from '../task/common-specs.js';
import { HistoryTable } from './history-table.js';
import type { UrlKeys } from './url-keys.js';

export interface HistoryWriter {
  table: HistoryTable;
  add(url: string): void;
}

type Entry = { page: string };

/** Attaches itself to the journal, under `context.key`. */
export async function openHistoryWriter(
  { dataSource, tableName, bufferSize }: HistorySpec,
  keys: UrlKeys,
  context: WriterContext & { journal: Journal },
): Promise<HistoryWriter> {
  const { journal, key } = context;
  const database = await openDatabase(dataSource);
  const writer = new IdempotentWriter(database, context);
  journal.attach(`${key} database`, {
    checkpoint: async () => ({}),
    sync: async () => {},
    close: (finished) => writer.close(finished),
  });
  const table = await HistoryTable.open(database, tableName, keys);
  await writer.prepare([table.shape]);
  const deliver = (batch: Batch<Entry>): Promise<void> =>
    writer.deliver(batch, {
      prepare: async () => [table.shape],
      write: (session, entries, mayHold) => writeUrls(session, table, entries, bufferSize, mayHold(table.shape)),
    });
  const outbox = journal.attach(
    key,
    new Outbox(journal, key, { batchSize: writer.batchSize, remembers: true, deliver }),
  );
  return { table, add: (url) => outbox.push({ page: url }) };
}

/** A URL that the column refuses, for its length or its characters, is kept as a fingerprint. */
async function writeUrls(
  session: Session,
  { database, shape, urlColumn, keys }: HistoryTable,
  entries: Entry[],
  rowsPerStatement: number,
  skipPresent: boolean,
): Promise<void> {
  const columns = [urlColumn];
  async function refusedOf(urls: string[]): Promise<{ url: string; error: ServerError }[]> {
    const refused: { url: string; error: ServerError }[] = [];
    const onRefused = ({ url }: { url: string }, error: ServerError): void => {
      if (error.fault !== 'duplicate') refused.push({ url, error });
    };
    const rows = urls.map((url) => ({ columns, values: [url], url }));
    await writeRows<(typeof rows)[0]>(
      session,
      { database, shape, keys: [], rowsPerStatement, onRefused },
      rows,
      skipPresent,
    );
    return refused;
  }

  const unfit = await refusedOf(entries.map(({ page }) => page));
  const [failure] = await refusedOf(unfit.map(({ url }) => keys.standInFor(url)));
  if (failure) {
    throw new RunError(
      `${failure.error.message}. A history table such as ${shape.name} must take a row that has only a url. ` +
        'Nothing is lost: fix the table and run the same command again.',
    );
  }
}
