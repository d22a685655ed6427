// What `keyColumns` asks of a row, and the id that a row has where the server gives it none.
import { hash } from 'node:crypto';
import type { Logger } from '../logger.js';
import { isBlank } from './reconcile.js';
import { fieldNamed } from './sql-columns.js';

type Scalar = string | number | null;

/** Why a row cannot be stored under the keys `names`. `seen` gathers the keys of its page. */
export function keyRefusal(names: string[], values: Scalar[], seen?: Set<string>): string | undefined {
  if (names.length === 0) return undefined;
  // Rows without a key would all overwrite one another.
  if (values.includes(null) || values.every(isBlank)) {
    const name = names[Math.max(values.indexOf(null), 0)];
    return `the key column '${name}' has no value; fix its rule, or choose other keyColumns`;
  }
  if (!seen || seen.size < seen.add(JSON.stringify(values)).size) return undefined;
  return `an earlier row of its page has the same key (${names.join(', ')}); add to keyColumns a field that tells them apart`;
}

/** The `fields` that `keyColumns` names. None, with a warning, if one is missing. */
export function findKeys(table: string, keyColumns: string[], fields: string[], logger: Logger): string[] {
  const keys = keyColumns.map((key) => fieldNamed(key, fields));
  if (keys.every((key) => key !== undefined)) return keys;
  const missing = keyColumns[keys.indexOf(undefined)];
  logger.warn({}, `The table ${table} has no column ${missing} of keyColumns, so it is filled without keys.`);
  return [];
}

/** Stored rows are found by it, so it may never change. Pages choose its input, so collisions must be hard to make. */
export function idOf(...parts: unknown[]): string {
  return hash('sha256', JSON.stringify(parts)).slice(0, 32);
}

/** Without keys, a row is known by its page's digest, and in a list also by its values and how many equal ones came before. */
export function unkeyedId(page: string, values: unknown[] | undefined, taken: Set<string>): string {
  for (let repeat = 0; ; repeat++) {
    const id = values || repeat > 0 ? idOf(page, values, repeat) : page;
    if (taken.size < taken.add(id).size) return id;
  }
}
