import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { cannotOpen } from '../../outage.js';
import { documentNames, storedName } from '../../sinks/documents/collection.js';
import { storeOf } from '../../sinks/open-sink.js';
import type { ColumnType } from '../../sinks/sink.js';
import { columnNames, fitName } from '../../sinks/sql-columns.js';
import { PAGE_COLUMN } from '../../sinks/sql-table.js';
import { type Database, openDatabase } from '../../sql/database.js';
import type { SqlValue, TableShape } from '../../sql/dialect.js';
import type { DataSource } from '../../task/common-specs.js';
import type { SinkSpec } from '../../task/extract-task.js';
import type { Fields } from '../values.js';
import { restorer } from './restore.js';
import type { RowQuery, StoredRow } from './row-shape.js';

const ROWS_PER_QUERY = 1000;
/** Where a sink notes a row's page and number. */
const OWN_COLUMN = /^_ce_(?:id|page|source)$/;

function wantedTables({ tables, table }: RowQuery): [string, Map<string, ColumnType>][] {
  return table === undefined ? [...tables] : [[table, tables.get(table) ?? new Map()]];
}

export async function* readSql(given: DataSource, reading: RowQuery): AsyncGenerator<StoredRow[]> {
  const source = given.type === 'sqlite' ? { ...given, path: resolve(reading.folder ?? '', given.path) } : given;
  if (source.type === 'sqlite' && !existsSync(source.path)) return;
  const database = await openDatabase(source);
  const { describe, storedName: columnName = (name: string): string => name } = database.dialect;
  try {
    for (const [table, declared] of wantedTables(reading)) {
      const shape = await describe(database, fitName(table));
      if (!shape) continue;
      const fields = [...declared.keys()];
      const fieldOf = new Map(columnNames(fields).map((name, at) => [columnName(name).toLowerCase(), fields[at]]));
      const columns = shape.columns
        .filter(({ name }) => !OWN_COLUMN.test(name))
        .map(({ name, type }) => ({ name, type, field: fieldOf.get(name.toLowerCase()) ?? name }));
      const types = new Map(columns.map(({ field, type }) => [field, declared.get(field) ?? typeOfColumn(type)]));
      const restore = restorer(types, reading.timeZone);
      const noted = shape.columns.filter(({ name }) => reading.origins && name === PAGE_COLUMN);
      for await (const rows of pagesOf(database, shape, [...columns, ...noted])) {
        yield rows.map((row) => ({
          table,
          ...originOf(plain(row[`c${columns.length}`])),
          values: restore(Object.fromEntries(columns.map(({ field }, at) => [field, plain(row[`c${at}`])]))),
        }));
      }
    }
  } finally {
    await database.close();
  }
}

/** Short queries, so that a long export holds no lock and a run can go on writing. */
async function* pagesOf(
  database: Database,
  { name, columns: all, indexes }: TableShape,
  columns: { name: string }[],
): AsyncGenerator<Record<string, SqlValue>[]> {
  const { quote, rowId } = database.dialect;
  const isNumbered = rowId.type === undefined || all.some((column) => column.name === rowId.name);
  const selected = columns.map((column, at) => `${quote(column.name)} AS c${at}`);
  const select = `SELECT ${[...selected, `${isNumbered ? rowId.name : 0} AS id`]} FROM ${quote(name)}`;
  const key = indexes.find(({ unique, columns: parts }) => unique && !parts.includes(''))?.columns;
  const order = isNumbered ? rowId.name : (key ?? columns.map((column) => column.name)).map(quote).join();
  for (let last: SqlValue = Number.MIN_SAFE_INTEGER, offset = 0; ; offset += ROWS_PER_QUERY) {
    const rest = `ORDER BY ${order} LIMIT ${ROWS_PER_QUERY}`;
    const rows: Record<string, SqlValue>[] = await (isNumbered
      ? database.all(`${select} WHERE ${rowId.name} > ? ${rest}`, [last])
      : database.all(`${select} ${rest} OFFSET ${offset}`));
    yield rows;
    if (rows.length < ROWS_PER_QUERY) return;
    last = rows[ROWS_PER_QUERY - 1].id;
  }
}

function originOf(page: unknown): Pick<StoredRow, 'origin'> {
  return typeof page === 'string' ? { origin: page } : {};
}

function typeOfColumn(type: string): ColumnType {
  return /^(?:date|timestamp)/.test(type) ? 'date' : type.startsWith('json') ? 'json' : 'text';
}

function plain(value: unknown): Fields[string] {
  return value instanceof Uint8Array ? Buffer.from(value).toString() : (value as Fields[string]);
}

export async function* readDocuments(
  sink: Extract<SinkSpec, { type: 'mongodb' | 'opensearch' }>,
  reading: RowQuery,
): AsyncGenerator<StoredRow[]> {
  const store = await storeOf(sink);
  try {
    await store.connect().catch((error) => Promise.reject(cannotOpen(error)));
    for (const [table, declared] of wantedTables(reading)) {
      const fields = [...declared.keys()];
      const stored = documentNames(fields).map((name) => storedName(store, name));
      const fieldOf = new Map(stored.map((name, at) => [name, fields[at]]));
      const restore = restorer(declared, reading.timeZone);
      for await (const documents of store.scan(table)) {
        yield documents.map((document) => {
          const entries = Object.entries(document).filter(([name]) => name !== '_id' && !OWN_COLUMN.test(name));
          const values = Object.fromEntries(entries.map(([name, value]) => [fieldOf.get(name) ?? name, value]));
          return { table, values: restore(values as Fields), ...originOf(reading.origins && document[PAGE_COLUMN]) };
        });
      }
    }
  } finally {
    await store.close();
  }
}
