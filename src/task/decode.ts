import { isAscii, isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { fileError, type Place } from '../errors.js';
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

/** The text of a task file, with `\n` line ends. Editors re-save files, so the bytes count for more than a declaration. */
export function decodeTask(source: Buffer | string, file: string): string {
  const text = typeof source === 'string' ? source : decodeBytes(source);
  if (text === undefined || text.includes('\0')) {
    throw unreadable({ file, line: 1 }, 'the file is not text in an encoding that can be told; save it as UTF-8');
  }
  // DOS tools end a file with Ctrl-Z.
  const whole = text.endsWith('\x1a') ? text.slice(0, -1) : text;
  return whole.replace(/^\ufeff+/, '').replace(/\r\n?/g, '\n');
}

function decodeBytes(bytes: Buffer): string | undefined {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return decode(bytes, 'utf-16le');
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return decode(bytes, 'utf-16be');
  const latin1 = bytes.toString('latin1');
  if (isAscii(bytes)) return latin1;

  const declared = /^\s*<\?xml[^>]*\sencoding\s*=\s*["']\s*(?!utf)([\w.:-]+)/i.exec(latin1)?.[1];
  const isChinese = declared !== undefined && /gb|936/i.test(declared);
  // A word or two of GBK can pass for two-byte UTF-8. Chinese in UTF-8 takes three bytes a character.
  if (isUtf8(bytes) && !(isChinese && !/[\xe0-\xf4]/.test(latin1))) return bytes.toString();
  const asDeclared = declared && decode(bytes, isChinese ? 'gb18030' : declared);
  if (asDeclared) return asDeclared;
  // Accented letters stand alone among ASCII ones; Chinese comes in runs of high bytes.
  const asChinese = /[\x80-\xff]{2}/.test(latin1) ? decode(bytes, 'gb18030') : undefined;
  return asChinese ?? (/[\x80-\xff]{3}/.test(latin1) ? undefined : decode(bytes, 'windows-1252'));
}

function decode(bytes: Buffer, label: string): string | undefined {
  try {
    return new TextDecoder(label, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
