import { readFileSync } from 'node:fs';
import { fileError, type Place } from '../errors.js';
import { decodeFile, SAVE_AS_UTF8, withPlainLines } from '../user-text.js';
import { unreadable } from './written.js';

/** The text of `file`. When it cannot be read, the problem is at `namedAt`. */
export function readTaskFile(file: string, namedAt: Partial<Place> = {}): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw unreadable(namedAt, fileError('read', file, error).message);
  }
  return decodeTask(bytes, file);
}

/** The text of a task file, with `\n` line ends. */
export function decodeTask(source: Buffer | string, file: string): string {
  const text = typeof source === 'string' ? source : decodeFile(source, file);
  if (text.includes('\0')) {
    throw unreadable({ file, line: 1 }, `the file is not text, or is UTF-16 with no byte order mark; ${SAVE_AS_UTF8}`);
  }
  return withPlainLines(text);
}

/** The content tells. The file's name decides only where that could be either of two. */
export function syntaxOf(text: string, file = ''): 'xml' | 'json' | 'yaml' {
  const first = text.trimStart()[0];
  if (first === '<' || (/\.xml$/i.test(file) && text.includes('</'))) return 'xml';
  const isJson = /^\s*(?:\{\s*"|\/[/*])/.test(text) ? !/\.ya?ml$/i.test(file) : first === '{' && /\.json$/i.test(file);
  return isJson ? 'json' : 'yaml';
}
