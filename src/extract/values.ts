import type { ColumnType, Value } from '../sinks/sink.js';

/** V8 copies a shorter substring by itself. */
const SHORTEST_SLICE = 13;

export type Fields = Record<string, Value>;

/** Assigns as data, whatever the name: a plain assignment to `__proto__` would change the object's prototype. */
export function setField<T>(fields: Record<string, T>, name: string, value: T): void {
  if (name !== '__proto__') fields[name] = value;
  else Object.defineProperty(fields, name, { value, enumerable: true, writable: true, configurable: true });
}

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

/** Null, `""`, `[]`, or an object with nothing else in it. Zero and false are values. */
export function isEmpty(value: Value): boolean {
  if (value === null || value === '') return true;
  if (Array.isArray(value)) return value.length === 0;
  return isFields(value) && Object.values(value).every(isEmpty);
}

/** A copy of a substring, which would otherwise keep all the text around it alive. */
export function detached(text: string): string {
  return text.length < SHORTEST_SLICE ? text : ` ${text}`.slice(1);
}

export function squeeze(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** Makes a table's headings usable as field names: a blank one gets its position, and a repeated one a number. */
export function uniqueHeadings(headings: string[]): string[] {
  const given = new Set(headings);
  const uses = new Map<string, number>();
  return headings.map((heading, index) => {
    const stem = heading || `column ${index + 1}`;
    let use = uses.get(stem) ?? 0;
    let name: string;
    do name = ++use === 1 ? stem : `${stem} ${use}`;
    while (name !== heading && given.has(name));
    uses.set(stem, use);
    return name;
  });
}

/** A column type that holds the values of both. */
export function commonType(a: ColumnType, b: ColumnType): ColumnType {
  if (a === b) return a;
  return [a, b].every((type) => type === 'integer' || type === 'decimal') ? 'decimal' : 'text';
}
