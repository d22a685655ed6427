import { isFields, squeeze } from '../../extract/values.js';
import type { Value } from '../../sinks/sink.js';
import { grouped } from '../terminal.js';

const SHOWN_LENGTH = 80;
const SHOWN_ITEMS = 3;

/** A value on one line. A long text shows both its ends, which is where a wrong rule gives itself away. */
export function briefly(value: Value): string {
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value))
    return `[${value.slice(0, SHOWN_ITEMS).map(briefly).join(', ')}${value.length > SHOWN_ITEMS ? ', …' : ''}]`;
  if (isFields(value))
    return `{${Object.entries(value)
      .map(([name, inner]) => `${name}: ${briefly(inner)}`)
      .join(', ')}}`;
  if (typeof value !== 'string') return String(value);
  const text = squeeze(value);
  if (text.length <= SHOWN_LENGTH) return `"${text}"`;
  return `"${text.slice(0, SHOWN_LENGTH - 30)} … ${text.slice(-25)}" (${grouped(text.length)} characters)`;
}
