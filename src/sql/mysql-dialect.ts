import { type Column, type Dialect, groupIndexes, type IndexPart, backquote as quote } from './dialect.js';

/** What InnoDB can index in utf8mb4, less room for a few numbers and dates. */
const MAX_KEY_CHARACTERS = 760;
const INDEX_PREFIX = 100;
const INTEGER_TYPE = /^(?:tiny|small|medium|big)?int\b/;
const PLAIN_TYPE = /^(?:longtext|bigint(?:\(20\))?|double|datetime|varchar\(\d+\))$/;
/** MySQL 8's and MariaDB's collations that heed trailing blanks, and the nearest that older servers have. */
const EXACT_COLLATIONS = ['utf8mb4_0900_bin', 'utf8mb4_nopad_bin', 'utf8mb4_bin'];
const LAST_TIMESTAMP_MS = 2 ** 31 * 1000;

const bytesOf = (text: string): string => `CAST(CONVERT(${text} USING utf8mb4) AS BINARY)`;

/** The most characters that a VARCHAR column takes. */
const lengthOf = ({ type }: Column): number => Number(/^(?:var)?char\((\d+)\)/.exec(type)?.[1] ?? 0);

export const MYSQL: Dialect = {
  quote,
  types: {
    id: 'INT NOT NULL AUTO_INCREMENT PRIMARY KEY',
    bigId: 'BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY',
    key: 'VARCHAR(191) COLLATE utf8mb4_bin',
    text: 'LONGTEXT CHARACTER SET utf8mb4',
    integer: 'BIGINT',
    decimal: 'DOUBLE',
    date: 'DATETIME',
    json: 'LONGTEXT CHARACTER SET utf8mb4',
  },
  async keyType(session, count) {
    const known = await session.all<{ Collation: string }>("SHOW COLLATION LIKE 'utf8mb4%bin'");
    const collation = EXACT_COLLATIONS.find((name) => known.some(({ Collation }) => Collation === name));
    return `VARCHAR(${Math.floor(MAX_KEY_CHARACTERS / count)}) COLLATE ${collation}`;
  },
  hidden: '/*M!100303 INVISIBLE */ /*!80023 INVISIBLE */',
  rowId: { name: '_ce_id', type: 'BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY' },
  indexPart: (column) =>
    quote(column.name) + (/text|blob/.test(column.type) || lengthOf(column) > INDEX_PREFIX ? `(${INDEX_PREFIX})` : ''),
  tableOptions: 'ENGINE=InnoDB DEFAULT CHARSET=utf8mb4',
  begin: 'BEGIN',
  lock: (table) => [`LOCK TABLES ${quote(table)} WRITE`, 'UNLOCK TABLES'],
  maxParams: 100_000,
  onConflict: (_keys, columns) =>
    `ON DUPLICATE KEY UPDATE ${columns.map(quote).map((name) => `${name} = VALUES(${name})`)}`,

  upsert(keys, columns) {
    const same = keys.map(({ name, charset }) => {
      const sides = [quote(name), `VALUES(${quote(name)})`];
      return (charset ? sides.map(bytesOf) : sides).join(' <=> ');
    });
    // Any unique index leads here, under any collation or prefix. An overflow is the only way to fail on a condition.
    const key = quote(keys[0].name);
    const guard = `${key} = IF(~0 + (NOT (${same.join(' AND ')})) > 0, ${key}, ${key})`;
    const assignments = columns.map(({ name, charset }) => {
      const [stored, value] = [quote(name), `VALUES(${quote(name)})`];
      return `${stored} = IF(${value} IS NULL${charset ? ` OR ${value} IN ('', '[]')` : ''}, ${stored}, ${value})`;
    });
    return `ON DUPLICATE KEY UPDATE ${[guard, ...assignments]}`;
  },

  equals({ name, charset }, value) {
    const loosely = `${quote(name)} <=> ?`;
    if (charset === undefined) return { sql: loosely, params: [value] };
    // The first test can use an index, and the second undoes the collation's leniency.
    const exactly = `${bytesOf(quote(name))} <=> CAST(? AS BINARY)`;
    const text = value === null ? null : String(value);
    return { sql: `${loosely} AND ${exactly}`, params: [text, text] };
  },

  dateValue(date, { type }, wallClock) {
    // A TIMESTAMP is a moment, and would read a wall-clock time in the server's zone. Out of its range, text is refused.
    const ms = date.getTime();
    if (type.startsWith('timestamp') && ms >= 1000 && ms < LAST_TIMESTAMP_MS)
      return type === 'timestamp' ? new Date(ms - (ms % 1000)) : date;
    const text = wallClock.format(date);
    if (type === 'date') return text.slice(0, -' HH:mm:ss.SSS'.length);
    // MySQL would round the fraction up, perhaps into the next day, where MariaDB drops it.
    return /^(?:datetime|timestamp)\(/.test(type) ? text : text.slice(0, -'.SSS'.length);
  },

  silentLoss(value, { name, type }) {
    const number = !Number.isInteger(value) && INTEGER_TYPE.test(type) ? Number(value) : 0;
    if (!Number.isFinite(number) || Number.isInteger(number)) return undefined;
    return `${value} is not a whole number, and column '${name}' is ${type}; change it to DOUBLE or DECIMAL`;
  },

  explainRefusal(reason, columns, values) {
    const column = columns.find(({ name }) => reason.endsWith(`'${name}'`) || reason.endsWith(`\`${name}\``));
    if (/^Incorrect string value|collation/.test(reason)) {
      const isNarrow = ({ charset = 'utf8mb4' }: Column, at: number): boolean =>
        charset !== 'utf8mb4' && /[^\0-\x7f]/.test(String(values[at]));
      const { name, charset } = column ?? columns.find(isNarrow) ?? columns[0];
      return `${reason}: column '${name}' is ${charset}, which lacks a character of this text; ALTER TABLE ... CONVERT TO CHARACTER SET utf8mb4 fixes that`;
    }
    if (reason.includes('max_allowed_packet')) return `${reason}; raise that setting of the server`;
    if (reason.startsWith('Row size')) return 'the row has more fields than InnoDB holds; put some into one object';
    if (column === undefined) return undefined;
    if (!reason.startsWith('Data too long'))
      return `${reason}: it is ${column.type}; change its type, or the rule that fills it`;
    const { length } = [...String(values[columns.indexOf(column)])];
    const wider = length < 16_000 && lengthOf(column) > 0 ? 'TEXT' : 'LONGTEXT';
    return `${reason}: it is ${column.type} and the value has ${length} characters; widen the column, to ${wider} for example`;
  },

  async describe(session, table) {
    const [found] = await session.all<{ transactions: string | null }>(
      `SELECT e.transactions AS transactions FROM information_schema.tables t
       LEFT JOIN information_schema.engines e ON e.engine = t.engine
       WHERE t.table_schema = DATABASE() AND t.table_name = ?`,
      [table],
    );
    if (!found) return undefined;
    const described = await session.all<DescribedColumn>(`SHOW FULL COLUMNS FROM ${quote(table)}`);
    const parts = await session.all<IndexPart>(
      `SELECT index_name AS name, non_unique = 0 AS isUnique, column_name AS part FROM information_schema.statistics
       WHERE table_schema = DATABASE() AND table_name = ? ORDER BY seq_in_index`,
      [table],
    );
    const columns = described.map(({ Field, Type, Collation }) => ({
      name: Field,
      type: String(Type).toLowerCase(),
      charset: Collation?.split('_')[0],
    }));
    const transactional = found.transactions !== 'NO';
    const plain = transactional && described.every(isPlain);
    return { name: table, columns, indexes: groupIndexes(parts), transactional, plain };
  },
};

type DescribedColumn = Record<'Field' | 'Type' | 'Null', string> & Record<'Collation' | 'Default', string | null>;

function isPlain({ Type, Collation, Null, Default }: DescribedColumn): boolean {
  const collation = String(Type).startsWith('varchar') ? /^utf8mb4_bin$/ : /^(?:utf8mb4_|null$)/;
  return PLAIN_TYPE.test(Type) && collation.test(String(Collation)) && Null === 'YES' && Default === null;
}
