// One page's rows, as they stand together in a file. Entries are stored in the order of the rows, eight words each.
import type { Fingerprint } from '../../state/fingerprint.js';
import { chunksOf } from './row-format.js';

export const ENTRY_BYTES = 32;
/** The owner of rows that were in the file without an entry: an earlier release's, or a person's. */
export const UNKNOWN_OWNER = -1;

export interface PageEntry {
  page: Fingerprint;
  rows: number;
  /** The rows' length, as JSON Lines. */
  bytes: number;
  /** How many of their values are not empty. */
  filled: number;
  /** Their checksum, if the task recrawls. */
  checksum: number;
  /** An index into the file's owners. */
  owner: number;
  run: number;
}

/** Gathers entries as bytes. */
export class EntryBuffer {
  private words: number[] = [];

  push({ page, rows, bytes, filled, checksum, owner, run }: PageEntry): void {
    this.words.push(page[0], page[1], rows, bytes, filled, checksum, owner, run);
  }

  /** Gives what was gathered, and starts again. */
  take(): Buffer {
    const { words } = this;
    const bytes = Buffer.allocUnsafe(words.length * 4);
    const view = new DataView(bytes.buffer, bytes.byteOffset);
    for (let at = 0; at < words.length; at++) view.setInt32(at * 4, words[at], true);
    this.words = [];
    return bytes;
  }
}

/** Entries `from` up to `to`. Each is good until the next is read. */
export function* readEntries(path: string, from: number, to: number): Generator<PageEntry> {
  const entry = unknownRows(0);
  for (const chunk of chunksOf(path, from * ENTRY_BYTES, to * ENTRY_BYTES)) {
    const view = new DataView(chunk.buffer, chunk.byteOffset);
    for (let at = 0; at < chunk.length; at += ENTRY_BYTES) {
      entry.page[0] = view.getInt32(at, true);
      entry.page[1] = view.getInt32(at + 4, true);
      entry.rows = view.getInt32(at + 8, true);
      entry.bytes = view.getInt32(at + 12, true);
      entry.filled = view.getInt32(at + 16, true);
      entry.checksum = view.getInt32(at + 20, true);
      entry.owner = view.getInt32(at + 24, true);
      entry.run = view.getInt32(at + 28, true);
      yield entry;
    }
  }
}

export function printText([low, high]: Fingerprint): string {
  return `${(low >>> 0).toString(36)}-${(high >>> 0).toString(36)}`;
}

export function unknownRows(rows: number): PageEntry {
  return { page: new Int32Array(2), rows, bytes: 0, filled: 0, checksum: 0, owner: UNKNOWN_OWNER, run: 0 };
}
