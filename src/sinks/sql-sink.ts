import { sum } from '../collections.js';
import { DateFormat } from '../java/date-format.js';
import { type Database, openDatabase } from '../sql/database.js';
import type { TableShape } from '../sql/dialect.js';
import { IdempotentWriter } from '../sql/idempotent-writer.js';
import { writeRows } from '../sql/write-rows.js';
import { digestOf } from '../state/state-dir.js';
import type { SinkSpec } from '../task/extract-task.js';
import type { WaitingPage } from './cells.js';
import { type Delivery, type Destination, openOutboxSink } from './outbox-sink.js';
import { OwnTable } from './own-table.js';
import type { Sink, SinkContext } from './sink.js';
import { SqlTable } from './sql-table.js';
import { BatchOutcome, rowsOf, tablesIn } from './table-batch.js';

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

  async function prepare(pages: WaitingPage[]): Promise<TableShape[]> {
    for (const [name, fields, rows] of tablesIn(pages, context.tables)) {
      if (!tables.has(name) && fields.size > 0) {
        const keyColumns = context.keys?.get(name) ?? spec.keyColumns;
        const table = await SqlTable.open(database, name + suffix, fields, { ...context, ...spec, keyColumns });
        tables.set(name, { table, own: table.isOwn ? new OwnTable(table, context.task) : undefined });
      }
      await tables.get(name)?.table.addMissing(fields);
      await tables.get(name)?.own?.prepare(rows);
    }
    return [...tables.values()].map(({ table }) => table.shape);
  }

  await writer.prepare(await prepare([]));
  return {
    location: database.location,
    flush: { pages: writer.batchSize },
    async deliver(batch, refuse) {
      let delivery: Delivery | undefined;
      await writer.deliver(batch, {
        prepare: () => prepare(batch.items),
        async write(session, claimed, mayHold) {
          const outcome = new BatchOutcome(claimed);
          for (const [name, { table, own }] of tables) {
            const pages = outcome.pagesFor(name, digestOf, (rows) => table.fit(rows, outcome.refuse));
            if (own) await own.write(session, pages, outcome);
            else await writeRows(session, table.target(outcome.refuse), rowsOf(pages), mayHold(table.shape));
          }
          refuse(outcome.rejected);
          delivery = { ...outcome.delivery, skipped: rowsOf(batch.items).length - rowsOf(claimed).length };
        },
      });
      return delivery;
    },
    lostValues: () => sum(owned().map(({ lostValues }) => lostValues)),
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

/** The nodes of a shared run start at different times, and must agree on the table. */
function runLabel({ sharedRun, journal, timeZone }: SinkContext): string {
  if (sharedRun !== undefined) return digestOf(sharedRun).slice(0, 12);
  return new DateFormat('yyyyMMdd_HHmmss', timeZone).format(new Date(journal.startedAt));
}
