// How a record's values wait in the outbox, and what they become in a column.
import type { DateFormat } from '../java/date-format.js';
import { type Column, lengthOf } from '../sql/dialect.js';
import type { SqlError, SqlValue } from '../sql/driver.js';
import type { ColumnType, Value } from './sink.js';

/** A value that survives JSON and keeps its type. */
export type Cell = string | number | boolean | null | { date: number } | { json: string };

/** Formats a date for MySQL, which keeps no zone. */
export const WALL_CLOCK = 'yyyy-MM-dd HH:mm:ss.SSS';

const INTEGER_TYPE = /^(?:tiny|small|medium|big)?int\b/;
const NOT_TEXT_TYPE =
  /^(?:(?:tiny|small|medium|big)?int|integer|decimal|numeric|float|double|real|date|datetime|timestamp|time|year)\b/;

export function toCell(value: Value | undefined): Cell {
  if (value === undefined || value === null) return null;
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? null : { date: value.getTime() };
  return typeof value === 'object' ? { json: JSON.stringify(value) } : value;
}

export function fromCell(cell: Cell): Value {
  if (cell === null || typeof cell !== 'object') return cell;
  return 'date' in cell ? new Date(cell.date) : JSON.parse(cell.json);
}

/** The type for a field that no rule declares. A number may have a fraction next time. */
export function typeOf(cell: Cell): ColumnType | undefined {
  if (cell === null) return undefined;
  if (typeof cell === 'object') return 'date' in cell ? 'date' : 'json';
  if (typeof cell === 'string') return 'text';
  return typeof cell === 'boolean' ? 'integer' : 'decimal';
}

/** Without a `wallClock`, dates are ISO 8601 in UTC. */
export function toSqlValue(cell: Cell, { type }: Column, wallClock?: DateFormat): SqlValue {
  // A rule that matches nothing gives an empty text, which is no number or date.
  if (cell === '' && NOT_TEXT_TYPE.test(type)) return null;
  if (typeof cell === 'boolean') return Number(cell);
  if (cell === null || typeof cell !== 'object') return cell;
  if ('json' in cell) return cell.json;
  if (wallClock === undefined) return new Date(cell.date).toISOString();
  const text = wallClock.format(new Date(cell.date));
  if (type === 'date') return text.slice(0, -' HH:mm:ss.SSS'.length);
  // MySQL would round the fraction up, perhaps into the next day, where MariaDB drops it.
  return /^(?:datetime|timestamp)\(/.test(type) ? text : text.slice(0, -'.SSS'.length);
}

/** Why MySQL must not be given this value: it would round it without a word, even in strict mode. */
export function silentLoss(value: SqlValue, { name, type }: Column): string | undefined {
  const number = INTEGER_TYPE.test(type) ? Number(value) : 0;
  if (!Number.isFinite(number) || Number.isInteger(number)) return undefined;
  return `${value} is not a whole number, and column '${name}' is ${type}; change it to DOUBLE or DECIMAL`;
}

/** The database's reason, with the column and the remedy. */
export function explainRefusal({ reason, fault }: SqlError, columns: Column[], values: SqlValue[]): string {
  const said = reason.replace(/ at row \d+$/, '');
  const hasWideText = (at: number): boolean => /[^\0-\x7f]/.test(String(values[at]));
  const narrow = (column: Column, at: number): boolean =>
    (column.charset ?? 'utf8mb4') !== 'utf8mb4' && hasWideText(at);
  const column = columns.find(({ name }) => said.endsWith(`'${name}'`) || said.endsWith(`\`${name}\``));
  if (/^Incorrect string value|collation/.test(said)) {
    const { name, charset } = column ?? columns.find(narrow) ?? columns[0];
    return `${said}: column '${name}' is ${charset}, which lacks a character of this text; ALTER TABLE ... CONVERT TO CHARACTER SET utf8mb4 mends that`;
  }
  if (column && said.startsWith('Data too long')) {
    const { length } = [...String(values[columns.indexOf(column)])];
    const wider = length < 16_000 && lengthOf(column) !== undefined ? 'TEXT' : 'LONGTEXT';
    return `${said}: it is ${column.type} and the value has ${length} characters; widen the column, to ${wider} for example`;
  }
  if (said.includes('max_allowed_packet')) return `${said}; raise that setting of the server`;
  if (fault === 'duplicate') return `${said}; set keyColumns to update such rows instead`;
  if (/cannot be null|NOT NULL|default value/.test(said))
    return `${said}; extract that field, or let the column be NULL`;
  return column ? `${said}: it is ${column.type}; change its type, or the rule that fills it` : said;
}
