// The names and types that fields get as columns, and their values there.
import type { DateFormat } from '../java/date-format.js';
import type { Column, Dialect, SqlValue } from '../sql/dialect.js';
import { digestOf } from '../state/state-dir.js';
import { type Cell, fromCell, type WaitingRow } from './cells.js';
import type { ColumnType } from './sink.js';

const MAX_NAME_LENGTH = 64;
const NUMBER_TYPE = /^(?:(?:big)?int|double|real)/;
const NOT_TEXT_TYPE =
  /^(?:(?:tiny|small|medium|big)?int|integer|decimal|numeric|float|double|real|date|datetime|timestamp|time|year|boolean|jsonb|uuid)\b/;

export type ColumnTypes = Map<string, ColumnType>;

/** The columns that the rules declare, and then those that only `rows` tell of. */
export function fieldTypes(declared: ColumnTypes | undefined, rows: WaitingRow[]): ColumnTypes {
  const types = [...(declared?.values() ?? [])];
  const known: ColumnTypes = new Map(columnNames([...(declared?.keys() ?? [])]).map((name, at) => [name, types[at]]));
  const found = new Map<string, ColumnType | undefined>();
  for (const { fields, cells } of rows) {
    const names = columnNames(fields);
    for (let at = 0; at < names.length; at++) {
      const name = names[at];
      if (known.has(name)) continue;
      const [before, type] = [found.get(name), typeOf(cells[at])];
      found.set(name, before && type && before !== type ? 'text' : (before ?? type));
    }
  }
  const taken = new Set([...known.keys()].map((name) => name.toLowerCase()));
  for (const [name, type] of found) {
    if (!taken.has(name.toLowerCase())) known.set(name, type ?? 'text');
    taken.add(name.toLowerCase());
  }
  return known;
}

/** A number may have a fraction next time. */
function typeOf(cell: Cell): ColumnType | undefined {
  if (cell === null) return undefined;
  if (typeof cell === 'object') return 'date' in cell ? 'date' : 'json';
  if (typeof cell === 'string') return 'text';
  return typeof cell === 'boolean' ? 'integer' : 'decimal';
}

let last = { fields: [] as string[], names: [] as string[] };

/**
 * A column name for each field. Letter case is ignored, so `url` beside `URL` becomes `url_2`.
 * Rows mostly have the fields of the row before, and then get the same array.
 */
export function columnNames(fields: string[]): string[] {
  if (last.fields.length === fields.length && fields.every((field, at) => field === last.fields[at])) return last.names;
  const taken = new Set<string>();
  const names = fields.map((field) => {
    let name = fitName(field);
    for (let number = 2; taken.has(name.toLowerCase()); number++) name = fitName(`${field}_${number}`);
    taken.add(name.toLowerCase());
    return name;
  });
  last = { fields, names };
  return names;
}

/** The field that a key column names, in any case. */
export function fieldNamed(key: string, fields: string[]): string | undefined {
  return fields.find((field) => field.toLowerCase() === key.toLowerCase());
}

/** A name that every database takes: not empty or too long, with no emoji, and no blank at its end. */
export function fitName(name: string): string {
  const plain = name.replace(/[\0\ud800-\udfff]/g, '_').trimEnd() || '_';
  return plain.length <= MAX_NAME_LENGTH
    ? plain
    : `${plain.slice(0, MAX_NAME_LENGTH - 9)}_${digestOf(name).slice(0, 8)}`;
}

export function toSqlValue(cell: Cell, column: Column, dialect: Dialect, wallClock: DateFormat): SqlValue {
  // A rule that matches nothing gives an empty text, which is no number or date.
  if (cell === '' && NOT_TEXT_TYPE.test(column.type)) return null;
  if (column.type === 'jsonb' && cell !== null) return jsonbText(fromCell(cell));
  if (typeof cell === 'boolean') return Number(cell);
  if (cell === null || typeof cell !== 'object') return cell;
  return 'json' in cell ? cell.json : dialect.dateValue(new Date(cell.date), column, wallClock);
}

/** A value as it comes back from `column`. */
export function comparable(value: SqlValue, { type }: Column): string | number | null {
  if (value === null) return null;
  if (type === 'jsonb') return jsonbText(JSON.parse(String(value)));
  const number = NUMBER_TYPE.test(type) ? Number(value) : Number.NaN;
  if (!Number.isNaN(number)) return number;
  const text = value instanceof Date ? value.toISOString() : String(value);
  return text.includes('\0') ? text.replaceAll('\0', '\ufffd') : text;
}

/** jsonb keeps no order of keys, so equal values must be written alike. It refuses NUL and half a surrogate pair. */
function jsonbText(value: unknown): string {
  const sorted = (_: string, part: unknown): unknown =>
    typeof part === 'object' && part !== null && !Array.isArray(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part;
  return JSON.stringify(value, sorted).replace(/\\\\|\\u(?:0000|d...)/g, (found) =>
    found.length > 2 ? '\ufffd' : found,
  );
}
