import { sum } from '../../collections.js';
import { cannotOpen, retryThroughOutage } from '../../outage.js';
import type { WaitingPage } from '../cells.js';
import { findKeys } from '../keys.js';
import { openOutboxSink } from '../outbox-sink.js';
import type { Sink, SinkContext } from '../sink.js';
import type { ColumnTypes } from '../sql-columns.js';
import { BatchOutcome, tablesIn } from '../table-batch.js';
import { Collection, documentNames, storedName } from './collection.js';
import type { DocumentStore } from './store.js';

const PAGES_PER_BATCH = 5000;

export async function openDocumentSink(
  store: DocumentStore,
  keyColumns: string[],
  context: SinkContext,
): Promise<Sink> {
  const collections = new Map<string, Collection>();

  async function prepare(pages: WaitingPage[]): Promise<void> {
    for (const [table, types] of tablesIn(pages, context.tables)) {
      if (types.size === 0) continue;
      if (!collections.has(table)) collections.set(table, openCollection(table, types));
      const stored = [...renamed(types)].map(([name, type]) => [storedName(store, name), type] as const);
      await store.prepare(table, new Map(stored));
    }
  }

  function openCollection(table: string, types: ColumnTypes): Collection {
    const wanted = documentNames(context.keys?.get(table) ?? keyColumns);
    const keys = findKeys(table, wanted, documentNames([...types.keys()]), context.logger);
    const declared = renamed(context.tables.get(table) ?? new Map());
    return new Collection(store, table, { keys, declared, task: context.task });
  }

  async function write(pages: WaitingPage[]): Promise<BatchOutcome> {
    await prepare(pages);
    const outcome = new BatchOutcome(pages);
    for (const collection of collections.values()) await collection.write(outcome);
    return outcome;
  }

  try {
    await store.connect();
    await prepare([]);
    return await openOutboxSink(
      {
        location: store.location,
        flush: { pages: PAGES_PER_BATCH },
        async deliver({ items }, refuse) {
          const { rejected, delivery } = await retryThroughOutage(() => write(items), context);
          refuse(rejected);
          return delivery;
        },
        lostValues: () => sum([...collections.values()].map(({ lostValues }) => lostValues)),
        async close(finished) {
          try {
            for (const each of finished ? collections.values() : [])
              await retryThroughOutage(() => each.finish(), context);
          } finally {
            await store.close();
          }
        },
      },
      context,
    );
  } catch (error) {
    await store.close();
    throw cannotOpen(error);
  }
}

function renamed(types: ColumnTypes): ColumnTypes {
  const names = documentNames([...types.keys()]);
  return new Map([...types.values()].map((type, at) => [names[at], type]));
}
