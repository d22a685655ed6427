// Where the SQL of MySQL and of SQLite differ.
import type { Session, SqlValue } from './driver.js';

export interface Column {
  name: string;
  /** As declared, in lower case: `varchar(255)`. */
  type: string;
  /** MySQL's character set, for a text column. */
  charset?: string;
}

interface Index {
  unique: boolean;
  columns: string[];
}

export interface TableShape {
  name: string;
  columns: Column[];
  indexes: Index[];
  /** False for MyISAM and its like, which cannot undo a write. */
  transactional: boolean;
}

export interface Dialect {
  name: 'mysql' | 'sqlite';
  quote(identifier: string): string;
  /** `id` is an auto-increment primary key. `key` is text that can be indexed, and is compared exactly. */
  types: Record<'id' | 'key' | 'text' | 'integer' | 'decimal' | 'date' | 'json', string>;
  /** The `key` type, for a given number of characters. */
  keyType(length: number): string;
  /** Goes after the closing bracket of CREATE TABLE. */
  tableOptions: string;
  begin: string;
  maxParams: number;
  /** Goes after an INSERT, to overwrite `columns` of the row that has the same unique `keys`. */
  onConflict(keys: string[], columns: string[]): string;
  /** A condition that `column` holds the value, letter case included. */
  equals(column: Column, value: SqlValue): { sql: string; params: SqlValue[] };
  /** Undefined when there is no such table. */
  describe(session: Session, table: string): Promise<TableShape | undefined>;
}

/** The most characters that a VARCHAR column takes. */
export function lengthOf({ type }: Column): number | undefined {
  const length = /^(?:var)?char\((\d+)\)/.exec(type)?.[1];
  return length === undefined ? undefined : Number(length);
}

/** Both take backticks. SQLite would read a misspelt name in double quotes as a string. */
function quote(identifier: string): string {
  return `\`${identifier.replaceAll('`', '``')}\``;
}

export const MYSQL: Dialect = {
  name: 'mysql',
  quote,
  types: {
    id: 'INT NOT NULL AUTO_INCREMENT PRIMARY KEY',
    key: 'VARCHAR(191) COLLATE utf8mb4_bin',
    text: 'LONGTEXT',
    integer: 'BIGINT',
    decimal: 'DOUBLE',
    date: 'DATETIME',
    json: 'LONGTEXT',
  },
  keyType: (length) => `VARCHAR(${length}) COLLATE utf8mb4_bin`,
  tableOptions: 'ENGINE=InnoDB DEFAULT CHARSET=utf8mb4',
  begin: 'BEGIN',
  maxParams: 100_000,
  onConflict: (_keys, columns) =>
    `ON DUPLICATE KEY UPDATE ${columns.map(quote).map((name) => `${name} = VALUES(${name})`)}`,
  equals({ name, charset }, value) {
    const loosely = `${quote(name)} <=> ?`;
    if (charset === undefined) return { sql: loosely, params: [value] };
    // The first test can use an index, and the second undoes the collation's leniency.
    const exactly = `CAST(CONVERT(${quote(name)} USING utf8mb4) AS BINARY) <=> CAST(? AS BINARY)`;
    const text = value === null ? null : String(value);
    return { sql: `${loosely} AND ${exactly}`, params: [text, text] };
  },
  describe: describeMysql,
};

export const SQLITE: Dialect = {
  name: 'sqlite',
  quote,
  types: {
    id: 'INTEGER PRIMARY KEY',
    key: 'TEXT',
    text: 'TEXT',
    integer: 'INTEGER',
    decimal: 'REAL',
    date: 'TEXT',
    json: 'TEXT',
  },
  keyType: () => 'TEXT',
  tableOptions: '',
  begin: 'BEGIN IMMEDIATE',
  maxParams: 2000,
  onConflict: (keys, columns) =>
    `ON CONFLICT (${keys.map(quote)}) DO UPDATE SET ${columns.map(quote).map((name) => `${name} = excluded.${name}`)}`,
  equals: ({ name }, value) => ({ sql: `${quote(name)} IS ?`, params: [value] }),
  describe: describeSqlite,
};

async function describeMysql(session: Session, table: string): Promise<TableShape | undefined> {
  const [found] = await session.all<{ transactions: string | null }>(
    `SELECT e.transactions AS transactions FROM information_schema.tables t
     LEFT JOIN information_schema.engines e ON e.engine = t.engine
     WHERE t.table_schema = DATABASE() AND t.table_name = ?`,
    [table],
  );
  if (!found) return undefined;
  const columns = await session.all<{ Field: string; Type: string; Collation: string | null }>(
    `SHOW FULL COLUMNS FROM ${quote(table)}`,
  );
  const parts = await session.all<IndexPart>(
    `SELECT index_name AS name, non_unique = 0 AS isUnique, column_name AS part FROM information_schema.statistics
     WHERE table_schema = DATABASE() AND table_name = ? ORDER BY seq_in_index`,
    [table],
  );
  return {
    name: table,
    columns: columns.map(({ Field, Type, Collation }) => ({
      name: Field,
      type: String(Type).toLowerCase(),
      charset: Collation?.split('_')[0],
    })),
    indexes: groupIndexes(parts),
    transactional: found.transactions !== 'NO',
  };
}

async function describeSqlite(session: Session, table: string): Promise<TableShape | undefined> {
  const columns = await session.all<Column & { pk: number }>(
    'SELECT name, lower(type) AS type, pk FROM pragma_table_info(?)',
    [table],
  );
  if (columns.length === 0) return undefined;
  const parts = await session.all<IndexPart>(
    `SELECT l.name AS name, l."unique" AS isUnique, i.name AS part
     FROM pragma_index_list(?) l, pragma_index_info(l.name) i WHERE NOT l.partial ORDER BY i.seqno`,
    [table],
  );
  // An integer primary key has no index of its own.
  const primary = columns.filter(({ pk }) => pk > 0).map(({ name }) => ({ name: '', isUnique: 1, part: name }));
  return { name: table, columns, indexes: groupIndexes([...primary, ...parts]), transactional: true };
}

interface IndexPart {
  name: string;
  isUnique: number;
  /** A column, or null for an expression. */
  part: string | null;
}

function groupIndexes(parts: IndexPart[]): Index[] {
  const indexes = new Map<string, Index>();
  for (const { name, isUnique, part } of parts) {
    indexes.set(name, { unique: isUnique === 1, columns: [...(indexes.get(name)?.columns ?? []), part ?? ''] });
  }
  return [...indexes.values()];
}
