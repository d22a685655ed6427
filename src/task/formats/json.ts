// JSON.parse gives no line for a value, passes over a repeated name, and quotes the text, passwords and all.
import type { Place } from '../../errors.js';
import { literal, MAX_NESTING, placesIn, unreadable, type Written } from '../written.js';

const BLANKS = /\s+|\/\/.*|\/\*[\s\S]*?\*\//y;
const STRING = /"[^"\\]*(?:\\[\s\S][^"\\]*)*"/y;
const NUMBER_OR_WORD = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?|true|false|null/y;

/** Reads JSON that starts at `start`. Comments and trailing commas are let through. Throws TaskError. */
export function readJson(text: string, start: Place): Written {
  const placeAt = placesIn(text, start);
  let at = 0;

  function fail(message: string, offset = at): never {
    throw unreadable(placeAt(Math.min(offset, text.trimEnd().length)), `bad JSON: ${message}`);
  }

  function take(token: RegExp): string | undefined {
    token.lastIndex = at;
    const found = token.exec(text)?.[0];
    at += found?.length ?? 0;
    return found;
  }

  function next(): string | undefined {
    while (take(BLANKS));
    return text[at];
  }

  function skip(character: string): boolean {
    const found = next() === character;
    if (found) at++;
    return found;
  }

  function readString(): string {
    const from = at;
    const quoted = take(STRING) ?? fail('a string is not closed; add its "');
    return quoted.slice(1, -1).replace(/\\(?:u[\da-fA-F]{4}|[\s\S])/g, (sequence, offset) => {
      if (/^\\(["\\/bfnrt]|u....)$/.test(sequence)) return JSON.parse(`"${sequence}"`);
      return fail('a backslash in a string must be doubled, as in "\\\\d+"', from + offset);
    });
  }

  function readItems(closing: string, readItem: () => void): void {
    while (!skip(closing)) {
      if (next() === undefined) fail(`the text ends early; add the closing ${closing}`);
      readItem();
      const end = at;
      if (!skip(',') && next() !== closing) fail(`expected a comma or ${closing} after this value`, end);
    }
  }

  function readObject(depth: number): Map<string, Written> {
    const entries = new Map<string, Written>();
    readItems('}', () => {
      const from = at;
      const name = next() === '"' ? readString() : fail('expected a name in double quotes');
      if (entries.has(name)) fail(`"${name}" is given twice; keep one`, from);
      if (!skip(':')) fail('expected a colon after the name', from);
      entries.set(name, { value: readValue(depth + 1), place: placeAt(from) });
    });
    return entries;
  }

  function readValue(depth: number): Written['value'] {
    if (depth > MAX_NESTING) fail(`it is nested over ${MAX_NESTING} levels deep; simplify it`);
    if (skip('{')) return readObject(depth);
    if (skip('[')) {
      const items: Written[] = [];
      readItems(']', () => items.push({ place: placeAt(at), value: readValue(depth + 1) }));
      return items;
    }
    if (next() === '"') return readString();
    const word = take(NUMBER_OR_WORD) ?? fail('expected a value; put text in double quotes');
    return word === 'null' ? null : literal(JSON.parse(word), word);
  }

  next();
  const root = { place: placeAt(at), value: readValue(0) };
  if (next() !== undefined) fail('there is text after the end; remove it, or check the brackets');
  return root;
}
