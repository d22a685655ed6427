// Puts rows into one table, in few statements, and tells which of them the database refuses.
import { isFault, type ServerError } from '../outage.js';
import type { Database } from './database.js';
import type { Column, SqlValue, TableShape } from './dialect.js';
import type { Session } from './driver.js';

const STATEMENT_BYTES = 4 << 20;
/** With many more, MySQL stops using the index. */
const LOOKUPS_PER_STATEMENT = 500;

export interface TableRow {
  /** Rows that share this array may share a statement. */
  columns: Column[];
  values: SqlValue[];
}

export interface TargetTable<Row extends TableRow = TableRow> {
  database: Database;
  shape: TableShape;
  /** With any, a row updates the one that has exactly the same values in them, and no other. */
  keys: Column[];
  /** What the caller has found of the keys. `present` is for row numbers, and writes empty values too. */
  expect?: 'present' | 'absent';
  /** Values that do not overwrite stored ones. */
  isBlank?(value: SqlValue): boolean;
  rowsPerStatement: number;
  onRefused(row: Row, error: ServerError): void;
  /** The database stored a value, but not quite as it came. */
  onRemark?(message: string): void;
}

/** With `skipPresent`, rows that the table already holds, value for value, are left out. */
export async function writeRows<Row extends TableRow>(
  session: Session,
  target: TargetTable<Row>,
  rows: Row[],
  skipPresent = false,
): Promise<void> {
  const { shape, keys, expect } = target;
  let wanted = skipPresent && keys.length === 0 ? await withoutPresent(session, target, rows) : rows;
  if (expect === 'absent' && session.copy) wanted = await withoutCopied(session, target, wanted);
  const byHand = keys.length > 0 && expect !== 'present';
  // Without transactions, a statement that fails half way would keep its first rows.
  const inBulk = shape.transactional && (!byHand || expect === 'absent' || hasUniqueIndex(shape, keys));
  for (const group of inBulk ? statementGroups(target, wanted) : [wanted]) {
    if (inBulk && group.length > 1 && (await refusalOf(insert(session, target, group))) === undefined) continue;
    for (const row of group) {
      const error = await refusalOf(byHand ? updateOrInsert(session, target, row) : insert(session, target, [row]));
      if (error) target.onRefused(row, error);
    }
  }
}

/** Selects `what` of the rows that have the values of one of `wanted`. It may give other rows too, and one twice. */
export async function findRows<Found>(
  session: Session,
  target: TargetTable,
  what: string,
  wanted: TableRow[],
  condition = '1 = 1',
): Promise<Found[]> {
  const { quote } = session.dialect;
  const found: Found[][] = [];
  for (const group of statementGroups({ ...target, rowsPerStatement: LOOKUPS_PER_STATEMENT }, wanted)) {
    const { columns } = group[0];
    const tests = columns.map(({ name }) => `${quote(name)} IN (${group.map(() => '?')})`);
    const params = columns.flatMap((_, at) => group.map(({ values }) => values[at]));
    const sql = `SELECT ${what} FROM ${quote(target.shape.name)} WHERE ${[...tests, condition].join(' AND ')}`;
    const refusal = await refusalOf(session.all<Found>(sql, params).then((rows) => found.push(rows)));
    // A value that cannot be sent or compared was never stored, but the others may have been.
    if (!refusal || group.length === 1) continue;
    for (const row of group) found.push(await findRows(session, target, what, [row], condition));
  }
  return found.flat();
}

/** Inserts `row`, or overwrites the one that has its `keys`, which must be the table's only unique columns. */
export async function putRow(
  session: Session,
  table: string,
  keys: string[],
  row: Record<string, SqlValue>,
): Promise<void> {
  const names = Object.keys(row);
  const upsert = session.dialect.onConflict(keys, names);
  await session.run(`INSERT INTO ${table} (${names}) VALUES (${names.map(() => '?')}) ${upsert}`, Object.values(row));
}

/** Copies in as many as it can, and gives the others. */
async function withoutCopied<Row extends TableRow>(
  session: Session,
  target: TargetTable<Row>,
  rows: Row[],
): Promise<Row[]> {
  const left: Row[][] = [];
  for (const group of statementGroups({ ...target, rowsPerStatement: Infinity }, rows)) {
    const [names, values] = [group[0].columns.map(({ name }) => name), group.map(({ values }) => values)];
    if (await refusalOf(Promise.resolve(session.copy?.(target.shape.name, names, values)))) left.push(group);
  }
  return left.flat();
}

function hasUniqueIndex({ indexes }: TableShape, keys: Column[]): boolean {
  return indexes.some(
    ({ unique, columns }) =>
      unique && columns.length === keys.length && keys.every(({ name }) => columns.includes(name)),
  );
}

async function refusalOf(work: Promise<unknown>): Promise<ServerError | undefined> {
  try {
    await work;
    return undefined;
  } catch (error) {
    if (isFault(error, 'data', 'duplicate')) return error;
    throw error;
  }
}

function* statementGroups<Row extends TableRow>(target: TargetTable<Row>, rows: Row[]): Generator<Row[]> {
  const { database, rowsPerStatement } = target;
  const maxBytes = Math.min(STATEMENT_BYTES, database.maxStatementBytes * 0.9);
  let group: Row[] = [];
  let bytes = 0;
  for (const row of rows) {
    const size = mostBytes(row.values);
    const maxRows = Math.min(rowsPerStatement, Math.floor(database.dialect.maxParams / row.values.length));
    if (group.length > 0 && (group.length >= maxRows || bytes + size > maxBytes || row.columns !== group[0].columns)) {
      yield group;
      [group, bytes] = [[], 0];
    }
    group.push(row);
    bytes += size;
  }
  if (group.length > 0) yield group;
}

/** A code unit takes up to three bytes, escaped or not. */
function mostBytes(values: SqlValue[]): number {
  let bytes = 0;
  for (const value of values) bytes += typeof value === 'string' ? value.length * 3 + 6 : 28;
  return bytes;
}

function conflictClause({ database: { dialect }, shape, keys, expect }: TargetTable, columns: Column[]): string {
  const names = (all: Column[]): string[] => all.map(({ name }) => name);
  const others = columns.filter((column) => !keys.includes(column));
  if (expect === 'present') return dialect.onConflict(names(keys), names(others));
  return (keys.length > 0 && hasUniqueIndex(shape, keys) && dialect.upsert?.(keys, others, shape.name)) || '';
}

async function insert(session: Session, target: TargetTable, rows: TableRow[], mayUpdate = true): Promise<void> {
  const { quote } = session.dialect;
  const { shape } = target;
  const names = rows[0].columns.map(({ name }) => name);
  const tuples = new Array(rows.length).fill(`(${names.map(() => '?')})`);
  const upsert = mayUpdate ? conflictClause(target, rows[0].columns) : '';
  const params: SqlValue[] = [];
  for (const { values } of rows) params.push(...values);
  await run(
    session,
    target,
    `INSERT INTO ${quote(shape.name)} (${names.map(quote)}) VALUES ${tuples} ${upsert}`,
    params,
  );
}

async function updateOrInsert(session: Session, target: TargetTable, row: TableRow): Promise<void> {
  const { database, shape, keys } = target;
  const { quote } = database.dialect;
  const where = matching(database, { columns: keys, values: keys.map((key) => row.values[row.columns.indexOf(key)]) });
  const isSet = (_: unknown, at: number): boolean =>
    keys.includes(row.columns[at]) || !target.isBlank?.(row.values[at]);
  const assignments = row.columns.filter(isSet).map(({ name }) => `${quote(name)} = ?`);
  const sql = `UPDATE ${quote(shape.name)} SET ${assignments} WHERE ${where.sql}`;
  const params = [...row.values.filter(isSet), ...where.params];
  if ((await run(session, target, sql, params)) === 0) await insert(session, target, [row], false);
}

async function run(session: Session, { onRemark }: TargetTable, sql: string, params: SqlValue[]): Promise<number> {
  const { changes, remarks = [] } = await session.run(sql, params);
  for (const remark of remarks) onRemark?.(remark);
  return changes;
}

function matching({ dialect }: Database, { columns, values }: TableRow): { sql: string; params: SqlValue[] } {
  const tests = columns.map((column, index) => dialect.equals(column, values[index]));
  return { sql: tests.map(({ sql }) => sql).join(' AND '), params: tests.flatMap(({ params }) => params) };
}

/** Of several equal rows, only as many are left out as the table holds. */
async function withoutPresent<Row extends TableRow>(
  session: Session,
  target: TargetTable<Row>,
  rows: Row[],
): Promise<Row[]> {
  const { database, shape } = target;
  const unclaimed = new Map<string, number>();
  const absent: Row[] = [];
  for (const row of rows) {
    const { sql, params } = matching(database, row);
    const identity = JSON.stringify([sql, row.values]);
    if (!unclaimed.has(identity)) {
      const query = `SELECT COUNT(*) AS n FROM ${database.dialect.quote(shape.name)} WHERE ${sql}`;
      // A value that cannot even be compared was never stored.
      await refusalOf(session.all<{ n: number }>(query, params).then(([{ n }]) => unclaimed.set(identity, n)));
    }
    const present = unclaimed.get(identity) ?? 0;
    if (present > 0) unclaimed.set(identity, present - 1);
    else absent.push(row);
  }
  return absent;
}
