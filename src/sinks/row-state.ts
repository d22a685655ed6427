// A watched task's keyed tables hold the present state, so their rows also say what the watch knows of them.
import type { SinkSpec } from '../task/extract-task.js';
import type { WatchSpec } from '../task/watch-spec.js';
import type { ColumnType, Row, Sink, SinkContext, Tables } from './sink.js';
import { fieldNamed } from './sql-columns.js';

export type RowState = {
  _first_seen: Date;
  _last_changed: Date;
  /** 1 or 0. No time, since an update leaves a stored value in place of an empty one, and a page may come back. */
  _gone: number;
};

export interface WatchedRow extends Row {
  state?: RowState;
  /** The sinks have it already. It comes again with its page, or for its state. */
  known?: boolean;
  /** Every table gets these. They are kept apart from the values, so that the drift alarm does not judge them. */
  labels?: { _tags?: string; _group?: string | null };
}

export function labelColumnsOf({ queries, reposts }: WatchSpec): string[] {
  return [...(Object.keys(queries).length > 0 ? ['_tags'] : []), ...(reposts ? ['_group'] : [])];
}

export function withLabels({ labels, ...row }: WatchedRow): Row {
  return { ...row, values: { ...row.values, ...labels } };
}

const COLUMNS: [keyof RowState, ColumnType][] = [
  ['_first_seen', 'date'],
  ['_last_changed', 'date'],
  ['_gone', 'integer'],
];

export function keyColumnsOf(spec: SinkSpec): string[] {
  return 'keyColumns' in spec ? spec.keyColumns : [];
}

/** Opens a sink whose keyed tables have the columns of the state. Its other tables get no row that is known. */
export async function withRowState(
  spec: SinkSpec,
  context: SinkContext,
  open: (context: SinkContext) => Promise<Sink>,
): Promise<Sink> {
  const isKeyed = (table: string, fields: string[]): boolean => {
    const keys = context.keys?.get(table) ?? keyColumnsOf(spec);
    return keys.length > 0 && keys.every((key) => fieldNamed(key, fields) !== undefined);
  };
  const tables: Tables = new Map(context.tables);
  for (const [table, own] of tables) {
    if (isKeyed(table, [...own.keys()])) tables.set(table, new Map([...own, ...COLUMNS]));
  }
  const stated = ({ state, known, ...row }: WatchedRow): Row[] => {
    if (isKeyed(row.table, Object.keys(row.values))) return [{ ...row, values: { ...row.values, ...state } }];
    return known ? [] : [row];
  };
  return taking(stated, await open({ ...context, tables }));
}

/** For a sink that can only add rows. */
export function withoutKnownRows(sink: Sink): Sink {
  return taking((row) => (row.known ? [] : [row]), sink);
}

function taking(rowsFor: (row: WatchedRow) => Row[], sink: Sink): Sink {
  const [write, writePage] = [sink.write.bind(sink), sink.writePage?.bind(sink)];
  sink.write = (row) => {
    for (const own of rowsFor(row)) write(own);
  };
  if (writePage === undefined) return sink;
  sink.writePage = (rows, origin) => {
    const own = rows.flatMap(rowsFor);
    if (own.length === rows.length) writePage(own, origin);
    // The rows that are left are new, however like an earlier one they are.
    else if (own.length > 0) writePage(own, { ...origin, toldBy: undefined });
  };
  return sink;
}
