import { groupBy, sum } from '../collections.js';
import { DateFormat } from '../java/date-format.js';
import { type Database, openDatabase } from '../sql/database.js';
import type { TableShape } from '../sql/dialect.js';
import type { Session } from '../sql/driver.js';
import { IdempotentWriter } from '../sql/idempotent-writer.js';
import { writeRows } from '../sql/write-rows.js';
import { digestOf } from '../state/state-dir.js';
import type { SinkSpec } from '../task/extract-task.js';
import { decodeRow, type WaitingPage, type WaitingRow } from './cells.js';
import { type Destination, openOutboxSink } from './outbox-sink.js';
import { type FittedPage, OwnTable } from './own-table.js';
import type { RejectedRow } from './rejects.js';
import type { Sink, SinkContext } from './sink.js';
import { fieldTypes } from './sql-columns.js';
import { type Refuse, SqlTable } from './sql-table.js';

type SqlSpec = Extract<SinkSpec, { type: 'sql' }>;

export async function openSqlSink(spec: SqlSpec, context: SinkContext): Promise<Sink> {
  const database = await openDatabase(spec.dataSource);
  try {
    return await openOutboxSink(await sqlDestination(database, spec, context), context);
  } catch (error) {
    await database.close();
    throw error;
  }
}

async function sqlDestination(database: Database, spec: SqlSpec, context: SinkContext): Promise<Destination> {
  const suffix = spec.tablePerRun ? `_${runLabel(context)}` : '';
  const tables = new Map<string, { table: SqlTable; own?: OwnTable }>();
  const owned = (): OwnTable[] => [...tables.values()].flatMap(({ own }) => own ?? []);
  const writer = new IdempotentWriter(database, context);
  const totals = { existing: 0, kept: 0 };

  /** Makes sure of the tables and columns that the rules declare, or that `rows` bring. */
  async function prepare(rows: WaitingRow[]): Promise<TableShape[]> {
    const byTable = groupBy(rows, ({ table }) => table);
    for (const name of new Set([...context.tables.keys(), ...byTable.keys()])) {
      const fields = fieldTypes(context.tables.get(name), byTable.get(name) ?? []);
      if (!tables.has(name) && fields.size > 0) {
        const keyColumns = context.keys?.get(name) ?? spec.keyColumns;
        const table = await SqlTable.open(database, name + suffix, fields, { ...context, ...spec, keyColumns });
        tables.set(name, { table, own: table.isOwn ? new OwnTable(table, context.task) : undefined });
      }
      await tables.get(name)?.table.addMissing(fields);
      await tables.get(name)?.own?.prepare(byTable.get(name) ?? []);
    }
    return [...tables.values()].map(({ table }) => table.shape);
  }

  async function write(session: Session, pages: WaitingPage[], mayHold: (table: TableShape) => boolean) {
    const refused = new Map<WaitingRow, string>();
    const refuse: Refuse = (row, reason) => void refused.set(row, reason);
    const counts = { existing: 0, kept: 0 };
    for (const row of rowsOf(pages)) if (row.fields.length === 0) refuse(row, 'the row has no fields');
    for (const [name, { table, own }] of tables) {
      const fitted: FittedPage[] = [];
      for (const page of pages) {
        const waiting = page.rows.filter((row) => row.table === name && row.fields.length > 0);
        const rows = table.fit(waiting, refuse);
        // A page whose rows are all refused has nothing better than what is stored.
        if (rows.length > 0 || waiting.length === 0) fitted.push([page, rows]);
      }
      if (own) {
        const { existing, kept } = await own.write(session, fitted, refuse);
        counts.existing += existing.filter((row) => !refused.has(row)).length;
        counts.kept += kept;
      } else {
        await writeRows(
          session,
          table.target(refuse),
          fitted.flatMap(([, rows]) => rows),
          mayHold(table.shape),
        );
      }
    }
    return { ...counts, refusals: [...refused].map(([row, reason]): RejectedRow => ({ reason, ...decodeRow(row) })) };
  }

  await writer.prepare(await prepare([]));
  return {
    location: database.location,
    flush: { pages: writer.batchSize },
    async deliver(batch, refuse) {
      const all = rowsOf(batch.items);
      let outcome = { existing: 0, kept: 0, skipped: 0 };
      await writer.deliver(batch, {
        prepare: () => prepare(all),
        async write(session, pages, mayHold) {
          const { refusals, ...counts } = await write(session, pages, mayHold);
          refuse(refusals);
          outcome = { ...counts, skipped: all.length - rowsOf(pages).length };
        },
      });
      totals.existing += outcome.existing;
      totals.kept += outcome.kept;
      return outcome;
    },
    report() {
      const kept = totals.kept - sum(owned().map(({ lostValues }) => lostValues));
      return { ...(totals.existing > 0 && { existing: totals.existing }), ...(kept > 0 && { kept }) };
    },
    async close(finished) {
      try {
        for (const own of finished ? owned() : []) {
          if (own.lostValues > 0) await database.transaction((session) => own.finish(session));
        }
      } finally {
        await writer.close(finished);
      }
    },
  };
}

function rowsOf(pages: WaitingPage[]): WaitingRow[] {
  // Several times faster than flatMap.
  const all: WaitingRow[] = [];
  for (const { rows } of pages) for (const row of rows) all.push(row);
  return all;
}

/** The nodes of a shared run start at different times, and must agree on the table. */
function runLabel({ sharedRun, journal, timeZone }: SinkContext): string {
  if (sharedRun !== undefined) return digestOf(sharedRun).slice(0, 12);
  return new DateFormat('yyyyMMdd_HHmmss', timeZone).format(new Date(journal.startedAt));
}
