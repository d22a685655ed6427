// How much one page may yield. Nested or spanning elements make a small page give its text thousands of times over.
import { LimitError } from '../errors.js';
import type { Value } from '../sinks/sink.js';

export const MAX_ROWS = 100_000;
export const MAX_VALUES = 2_000_000;
const MAX_DEPTH = 1000;
const CHARACTERS = 32_000_000;
/** A very large page may still be kept whole, in a few fields. */
const CHARACTERS_PER_BYTE = 3;

/** Adds up values as they are made, and throws LimitError before they fill the memory. */
export class YieldLimit {
  private values = 0;
  private characters = 0;
  private readonly maxCharacters: number;

  constructor(pageBytes = 0) {
    this.maxCharacters = Math.max(CHARACTERS, pageBytes * CHARACTERS_PER_BYTE);
  }

  /** Gives the value back. Names count, since most sinks repeat them in each row. */
  add<Added extends Value>(value: Added, depth = 0): Added {
    if (++this.values > MAX_VALUES) throw tooMuch(MAX_VALUES, 'values');
    if (typeof value === 'string') {
      this.characters += value.length;
      if (this.characters > this.maxCharacters) throw tooMuch(this.maxCharacters, 'characters');
    } else if (typeof value === 'object' && value !== null) {
      if (depth > MAX_DEPTH) throw tooMuch(MAX_DEPTH, 'levels of nesting');
      if (Array.isArray(value)) for (const item of value) this.add(item, depth + 1);
      else {
        for (const name in value) {
          this.characters += name.length;
          this.add((value as Record<string, Value>)[name], depth + 1);
        }
      }
    }
    return value;
  }
}

export function checkRowCount(rows: number): void {
  if (rows > MAX_ROWS) throw tooMuch(MAX_ROWS, 'rows');
}

function tooMuch(limit: number, unit: string): LimitError {
  return new LimitError(`the page yields over ${limit.toLocaleString('en')} ${unit}; select less of it`);
}
