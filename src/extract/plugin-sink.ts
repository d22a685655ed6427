import { messageOf, RunError } from '../errors.js';
import { loadPlugin } from '../plugins/load.js';
import type { Row, Sink, SinkContext } from '../sinks/sink.js';
import { type Cell, fromCell, toCell } from '../sinks/sql-cells.js';
import { type Batch, Outbox } from '../state/outbox.js';
import { recall } from '../state/remembered.js';
import type { PluginSpec } from '../task/task.js';
import type { RowSink } from './hooks.js';

const DEFAULT_BATCH_SIZE = 500;

/** A row in a form that survives JSON with its dates. */
type WaitingRow = [table: string, url: string, cells: [string, Cell][]];

/** The user's own sink. It gets rows only once they are committed. */
export async function openPluginSink(spec: PluginSpec, { journal, key }: SinkContext): Promise<Sink> {
  const { name, instance } = await loadPlugin<RowSink>(spec, ['write']);
  const attempt = async (hook: string, call: () => unknown): Promise<void> => {
    try {
      await call();
    } catch (cause) {
      const remedy = 'Nothing is lost: run the same command again.';
      throw new RunError(`plugin ${name}, ${hook}: ${messageOf(cause)}\n${remedy}`, { cause });
    }
  };
  let offered = recall<number>(journal, key) ?? 0;
  const deliver = ({ id, items }: Batch<WaitingRow>): Promise<void> =>
    attempt('write', () => instance.write({ id, rows: items.map(toRow) }));
  const outboxKey = `${key} outbox`;
  const batchSize = instance.batchSize ?? DEFAULT_BATCH_SIZE;
  const outbox = journal.attach(outboxKey, new Outbox(journal, outboxKey, { batchSize, deliver }));
  return {
    write({ table, url, values }): void {
      outbox.push([table, url, Object.entries(values).map(([field, value]) => [field, toCell(value)])]);
      offered++;
    },
    checkpoint: async () => ({ state: offered }),
    sync: async () => {},
    close: () => attempt('close', () => instance.close?.()),
    report: () => ({ location: `plugin ${name}`, written: offered }),
  };
}

function toRow([table, url, cells]: WaitingRow): Row {
  return { table, url, values: Object.fromEntries(cells.map(([field, cell]) => [field, fromCell(cell)])) };
}
