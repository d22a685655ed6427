// Checks what a plugin gives back, so that a sink never meets a value that it cannot store.
import { LimitError } from '../errors.js';
import { PluginError } from '../plugins/load.js';
import type { Value } from '../sinks/sink.js';
import { detached, type Fields, isFields } from './values.js';

const MAX_DEPTH = 100;

/** Names the plugin in `error`. A limit that a page went past is not the plugin's fault. */
export function blame(plugin: string, hook: string, error: unknown): Error {
  return error instanceof LimitError ? error : new PluginError(plugin, hook, error);
}

export function describeType(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  const type = typeof value === 'object' ? (value.constructor?.name ?? 'Object') : typeof value;
  return `${/^[aeiou]/i.test(type) ? 'an' : 'a'} ${type}`;
}

/** A copy that shares nothing with the plugin or its page. Throws TypeError. */
export function checkedFields(values: unknown): Fields {
  if (!isPlain(values)) throw new TypeError(`a row's values must be a plain object, not ${describeType(values)}`);
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, checkedValue(value, name, 0)]));
}

function isPlain(value: unknown): value is Fields {
  return isFields(value) && Object.prototype.toString.call(value) === '[object Object]' && !(Symbol.iterator in value);
}

function checkedValue(value: unknown, field: string, depth: number): Value {
  if (value === undefined || value === null) return null;
  if (typeof value === 'string') return detached(value);
  if (typeof value === 'boolean') return value;
  if (typeof value === 'number') return Number.isFinite(value) ? value : null;
  if (typeof value === 'bigint') return String(value);
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? null : new Date(value);
  if (depth > MAX_DEPTH) throw new TypeError(`the field ${field} contains itself, or is nested too deeply`);
  const inner = (item: unknown): Value => checkedValue(item, field, depth + 1);
  if (Array.isArray(value)) return Array.from(value, inner);
  if (isPlain(value)) return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, inner(item)]));
  throw new TypeError(`the field ${field} is ${describeType(value)}; give a JSON value or a Date`);
}
