// CSV as Excel reads it: UTF-8 behind a byte order mark, CRLF, and no cell that it would run as a formula.
import { isUtf8 } from 'node:buffer';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { messageOf, RunError } from '../errors.js';
import { readPart } from './read-part.js';
import type { Value } from './sink.js';

const CHUNK_BYTES = 1 << 20;
const [QUOTE, COMMA, CARRIAGE_RETURN, LINE_FEED] = Buffer.from('",\r\n');
const FORMULA = /^[\t\r]|^\s*[=+\-@＝＋－＠]/;
const PLAIN_NUMBER = /^-\d+(?:\.\d+)?$/;

export function cellOf(value: Value | undefined): string {
  if (value === null || value === undefined) return '';
  if (typeof value === 'string') return FORMULA.test(value) && !PLAIN_NUMBER.test(value) ? `'${value}` : value;
  if (value instanceof Date) return value.toJSON() ?? '';
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

export function csvLines(records: string[][]): string {
  // A record of one empty cell would be a blank line, which readers skip.
  const quoted_empty = records.some((record) => record.length === 1 && record[0] === '');
  return stringify(records, { record_delimiter: 'windows', quoted_match: /[\r\n]/, quoted_empty });
}

export function headerLine(columns: string[]): string {
  return `\ufeff${csvLines([columns])}`;
}

/** The first record of a file that is not empty, and its length in bytes. */
export function readHeader(path: string): { columns: string[]; length: number } {
  const start = readPart(path, 0, CHUNK_BYTES);
  try {
    const options = { bom: true, to: 1, info: true };
    const [first] = parse(start, options) as unknown as { record: string[]; info: { bytes: number } }[];
    const length = first?.info.bytes ?? start.length;
    if (!isUtf8(start.subarray(0, length))) throw new Error('it is not UTF-8');
    return { columns: first?.record ?? [], length };
  } catch (error) {
    throw new RunError(`cannot append to ${path}: ${messageOf(error)}; save it as "CSV UTF-8", or name another file`);
  }
}

/** The file's content under a longer header, with empty cells added to the records that are now too short. */
export function* widened(path: string, columns: string[]): Generator<string | Buffer> {
  yield headerLine(columns);
  let [cells, quoted, atStart] = [1, false, true];
  for (let position = readHeader(path).length; ; position += CHUNK_BYTES) {
    const chunk = readPart(path, position, CHUNK_BYTES);
    if (chunk.length === 0) return;
    const parts: Buffer[] = [];
    let copied = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === QUOTE) quoted = !quoted;
      else if (byte === COMMA && !quoted) cells++;
      const atEnd: boolean = !quoted && (byte === CARRIAGE_RETURN || byte === LINE_FEED);
      if (atEnd && !atStart && cells < columns.length) {
        parts.push(chunk.subarray(copied, at), Buffer.alloc(columns.length - cells, COMMA));
        copied = at;
      }
      if (atEnd) cells = 1;
      atStart = atEnd;
    }
    yield Buffer.concat([...parts, chunk.subarray(copied)]);
  }
}
