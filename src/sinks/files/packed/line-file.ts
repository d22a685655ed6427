// The plain row file behind a packed one, in its hidden folder. Its first line says how the two stand to each other,
// so that one atomic change of this file commits both.
import { basename, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { RunError } from '../../../errors.js';
import { readPart, sizeOf } from '../../../state/file-identity.js';
import { indexFolderOf } from '../file-index.js';
import { jsonl } from '../jsonl.js';
import { chunksOf, type RowFormat, type Rows, splitRows } from '../row-format.js';
import { type Line, type Packing, type PackingContext, textOf } from './packing.js';

const VERSION = 1;
const LINE_FEED = 10;
/** Both formats end in a directory of what they hold. */
const STAMPED_BYTES = 1 << 16;

export interface PackState {
  version: number;
  /** The packed files as they were last seen: a stamp for each name. */
  files: Record<string, string>;
  /** How many of the first rows they show. Unless they are editable, those rows are in them alone. */
  shown: number;
  /** They show rows that have since given way. */
  stale?: true;
  /** The stamp of the last file that nobody else has saved. Any other is copied before it is replaced. */
  own?: string;
  /** While the folder of this name exists, its files have yet to take their places. */
  pending?: { name: string; own?: string };
}

const NOTHING_PACKED: PackState = { version: VERSION, files: {}, shown: 0 };

export class LineFile {
  readonly path: string;

  constructor(
    readonly packedPath: string,
    readonly packing: Packing,
    readonly context: PackingContext,
  ) {
    this.path = join(indexFolderOf(packedPath), 'rows');
  }

  packState(): PackState {
    const [first] = sizeOf(this.path) > 0 ? jsonl.read(this.path) : [];
    const state: PackState = first ? JSON.parse(first.toString()) : NOTHING_PACKED;
    if (state.version <= VERSION) return state;
    throw new RunError(`${this.packedPath} was written by a newer CrawlerEngine. Upgrade, or write to another file.`);
  }

  stamps(): PackState['files'] {
    return Object.fromEntries(this.packing.filesOf(this.packedPath).map((file) => [basename(file), stampOf(file)]));
  }

  /** Whether nobody has changed, moved or deleted the packed files. */
  isIntact({ files }: PackState): boolean {
    return JSON.stringify(files) === JSON.stringify(this.stamps());
  }

  /** The lines that this file has itself, after the first `skipped`. */
  *lines(skipped = 0): Generator<Buffer> {
    let left = skipped + 1;
    if (sizeOf(this.path) > 0) for (const line of jsonl.read(this.path)) if (left-- <= 0) yield line;
  }

  /** The same, parsed, in batches. */
  *batches(skipped = 0): Generator<Line[]> {
    if (sizeOf(this.path) === 0) return;
    let left = skipped + 1;
    const endOfLast = (bytes: Buffer, start: number): number => (start > 0 ? 0 : bytes.lastIndexOf(LINE_FEED) + 1);
    for (const block of splitRows(chunksOf(this.path), endOfLast)) {
      // Another process may be writing the last line.
      const lines = block.toString().split('\n').slice(0, -1);
      const wanted = lines.slice(left);
      left -= lines.length - wanted.length;
      if (wanted.length > 0) yield wanted.map((line) => JSON.parse(line));
    }
  }

  /** How many of this file's own lines the packed files show too. */
  twiceHeld({ shown }: PackState): number {
    return this.packing.editable ? shown : 0;
  }

  /** Every row as it stands, packed or not. It changes nothing. */
  async *all(): AsyncGenerator<Line[]> {
    const state = this.packState();
    const hasAll = state.stale || (this.packing.editable && this.isIntact(state));
    if (!hasAll) yield* this.packing.read(this.packedPath, this.context);
    yield* this.batches(hasAll ? 0 : this.twiceHeld(state));
  }

  /** This file as rows are merged into it. */
  format(): RowFormat<Rows> {
    const file = this;
    return {
      async *read() {
        if (!file.packing.editable && file.packState().shown > 0) {
          for await (const batch of file.packing.read(file.packedPath, file.context)) yield* batch.map(bytesOf);
        }
        yield* file.lines();
      },
      encoder: (_, earlier) => ({
        get header() {
          const isNew = sizeOf(file.path) === 0;
          return bytesOf(isNew ? NOTHING_PACKED : { ...file.packState(), shown: 0, stale: true }).toString();
        },
        joint: earlier && '',
        encode: (lines) => lines,
        carry: (row) => row,
        valuesOf: (row) => Object.values(JSON.parse(row.toString())[1]),
        contentOf(row) {
          const [table, cells]: Line = JSON.parse(row.toString());
          const filled = Object.entries(cells).flatMap(([name, cell]) =>
            cell === null || cell === '' ? [] : `${name}=${textOf(cell)}`,
          );
          return JSON.stringify([table, filled.sort()]);
        },
      }),
    };
  }
}

export function bytesOf(line: Line | PackState): Buffer {
  return Buffer.from(`${JSON.stringify(line)}\n`);
}

/** Tells a file's content, wherever and whenever it was copied. */
export function stampOf(path: string): string {
  const size = sizeOf(path);
  return `${size}-${crc32(readPart(path, Math.max(size - STAMPED_BYTES, 0), STAMPED_BYTES))}`;
}
