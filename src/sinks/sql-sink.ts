import { Courier } from '../sql/courier.js';
import { openDatabase } from '../sql/database.js';
import { type Batch, Outbox } from '../state/outbox.js';
import type { Mark } from '../state/output.js';
import { Rejects } from './rejects.js';
import type { Row, Sink, SinkContext } from './sink.js';
import { toCell } from './sql-cells.js';
import { type SqlSpec, SqlWriter, type WaitingRow } from './sql-writer.js';

interface PageRows {
  page: string;
  rows: WaitingRow[];
}

export async function openSqlSink(spec: SqlSpec, context: SinkContext): Promise<Sink> {
  const database = await openDatabase(spec.dataSource);
  try {
    const courier = new Courier(database, context);
    const writer = new SqlWriter(database, spec, context);
    await courier.prepare(await writer.prepare());
    return assemble(courier, writer, await new Rejects(context).load(), database.location, context);
  } catch (error) {
    await database.close();
    throw error;
  }
}

function assemble(courier: Courier, writer: SqlWriter, rejects: Rejects, location: string, context: SinkContext): Sink {
  const { journal, key } = context;
  let offered = Number(journal.markOf(key)?.state ?? 0);

  async function deliver(batch: Batch<PageRows>): Promise<void> {
    const all = rowsOf(batch.items);
    let claimed = all;
    await courier.deliver(batch, {
      prepare: () => writer.prepare(all),
      async write(session, pages, mayHold): Promise<void> {
        claimed = rowsOf(pages);
        rejects.record(batch.id, await writer.write(session, claimed, mayHold));
      },
    });
    offered -= all.length - claimed.length;
  }

  const outboxKey = `${key} outbox`;
  const outbox = journal.attach(
    outboxKey,
    new PageOutbox(journal, outboxKey, { batchSize: courier.batchSize, deliver }),
  );
  return {
    write(row): void {
      outbox.pushRow(row);
      offered++;
    },
    checkpoint: async (): Promise<Mark> => ({ state: offered }),
    sync: async () => {},
    close: (finished) => courier.close(finished),
    report: () => rejects.report(location, offered),
  };
}

function rowsOf(pages: PageRows[]): WaitingRow[] {
  // Several times faster than flatMap.
  const all: WaitingRow[] = [];
  for (const { rows } of pages) for (const row of rows) all.push(row);
  return all;
}

/** Keeps a page's rows in one item, so that they reach the database together or not at all. */
class PageOutbox extends Outbox<PageRows> {
  #open?: PageRows;

  pushRow({ table, url, values, pageKey = url }: Row): void {
    if (this.#open?.page !== pageKey) this.#endPage();
    this.#open ??= { page: pageKey, rows: [] };
    this.#open.rows.push({ table, url, fields: Object.keys(values), cells: Object.values(values).map(toCell) });
  }

  override checkpoint(): Promise<Mark> {
    this.#endPage();
    return super.checkpoint();
  }

  #endPage(): void {
    if (this.#open) this.push(this.#open);
    this.#open = undefined;
  }
}
