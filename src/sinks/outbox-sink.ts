// The sink for all that cannot be cut back like a file. Rows are committed to an outbox with the rest of the run,
// and a destination gets them afterwards, in batches.
import { type Batch, Outbox } from '../state/outbox.js';
import { recall } from '../state/remembered.js';
import { encodePage, type OutboxItem, readItem, type WaitingPage } from './cells.js';
import { type RejectedRow, Rejects } from './rejects.js';
import type { PageOrigin, Row, Sink, SinkContext, SinkReport } from './sink.js';

const MAX_BARREN_PAGES = 100_000;

export interface Destination {
  /** Names it for the user, without secrets. */
  location: string;
  /** The most that a batch holds. Counted in pages, it never parts the rows of one, and has those with no rows too. */
  flush: { rows: number } | { pages: number };
  /**
   * Resolves once the batch is safe; rejecting ends the run, resumably. After a crash, one batch may come again under
   * its id. Call `refuse` before the batch is safe: it records the refused rows, in place of an earlier attempt's.
   */
  deliver(batch: Batch<WaitingPage>, refuse: (rows: RejectedRow[]) => void): Promise<Delivery | undefined>;
  close(finished: boolean): Promise<void>;
  /** How many of the values that were kept a finished run empties after all. */
  lostValues?(): number;
}

export interface Delivery extends Pick<SinkReport, 'existing' | 'kept'> {
  /** Rows that were left out because another node has delivered them. */
  skipped?: number;
}

export async function openOutboxSink(destination: Destination, context: SinkContext): Promise<Sink> {
  const { journal, key } = context;
  const { flush, location } = destination;
  const rejects = await new Rejects(context).load();
  let offered = recall<number>(journal, key) ?? 0;
  const totals = { existing: 0, kept: 0 };

  async function deliver(batch: Batch<OutboxItem>): Promise<void> {
    const pages = { ...batch, items: batch.items.map(readItem) };
    const delivery = await destination.deliver(pages, (rows) => rejects.record(batch.id, rows));
    offered -= delivery?.skipped ?? 0;
    totals.existing += delivery?.existing ?? 0;
    totals.kept += delivery?.kept ?? 0;
  }

  const outboxKey = `${key} outbox`;
  const batchSize = 'rows' in flush ? flush.rows : flush.pages;
  const outbox = journal.attach(outboxKey, new Outbox(journal, outboxKey, { batchSize, deliver }));

  /** Pages with no rows remove their earlier ones, but only in a run whose rules have been seen to work. */
  const barren: PageOrigin[] = [];

  function writePage(rows: Row[], origin: PageOrigin): void {
    offered += rows.length;
    if (offered === 0) {
      if (barren.length < MAX_BARREN_PAGES && context.sharedRun === undefined) barren.push(origin);
      return;
    }
    if (barren.length > 0) for (const page of barren.splice(0)) outbox.push(encodePage(page, []));
    // A node's empty page must not win over another node's full one.
    if (rows.length > 0 || context.sharedRun === undefined) outbox.push(encodePage(origin, rows));
  }

  return {
    write: (row) => writePage([row], { page: row.pageKey ?? row.url }),
    ...('pages' in flush && { writePage }),
    checkpoint: async () => ({ state: offered }),
    sync: async () => {},
    close: (finished) => destination.close(finished),
    report() {
      const report = rejects.report(location, offered);
      if (journal.resumed) return report;
      const kept = totals.kept - (destination.lostValues?.() ?? 0);
      return { ...report, ...(totals.existing > 0 && { existing: totals.existing }), ...(kept > 0 && { kept }) };
    },
  };
}
