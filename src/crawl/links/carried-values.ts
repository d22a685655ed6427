import { detached, type Fields, isEmpty, squeeze } from '../../extract/values.js';
import type { Value } from '../../sinks/sink.js';

/**
 * What a link carries, of the fields that were read at each of its places on the page. A list often links a page
 * twice, by its picture and by its title, so each field takes its first value.
 */
export function carriedOf(readings: Value[]): Record<string, string> {
  const carried = new Map<string, string>();
  for (const [name, value] of readings.flatMap((fields) => Object.entries((fields ?? {}) as Fields))) {
    const text = isEmpty(value) ? '' : textOf(value);
    if (text !== '' && !carried.has(name)) carried.set(name, text);
  }
  return Object.fromEntries(carried);
}

function textOf(value: Value): string {
  if (value instanceof Date) return value.toISOString();
  return typeof value === 'string' ? detached(squeeze(value)) : JSON.stringify(value);
}
