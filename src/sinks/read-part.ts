import { closeSync, openSync, readSync } from 'node:fs';
import { fileError } from '../errors.js';

/** Up to `length` bytes of a file, from `position`. */
export function readPart(path: string, position: number, length: number): Buffer {
  try {
    const fd = openSync(path, 'r');
    try {
      const bytes = Buffer.allocUnsafe(length);
      return bytes.subarray(0, readSync(fd, bytes, 0, length, position));
    } finally {
      closeSync(fd);
    }
  } catch (error) {
    throw fileError('read', path, error);
  }
}

/** Whether a row appended to this file would run on from its last line. */
export function endsMidLine({ path, length }: { path: string; length: number }): boolean {
  return length > 0 && readPart(path, length - 1, 1).toString('latin1') !== '\n';
}
