// Exactly once for what cannot be cut back, such as a database. Items are committed to disk with the rest of
// the run and delivered afterwards, in batches whose bounds are made durable first. After a crash, the one
// batch in doubt is offered again, with the same id and items.
import {
  closeSync,
  constants,
  createReadStream,
  fdatasync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { crc32 } from 'node:zlib';
import { fileError } from '../errors.js';
import { AppendFile } from './append-file.js';
import { syncFolder } from './durable.js';
import type { Journal } from './journal.js';
import type { Mark, Output } from './output.js';

const SEGMENT_BYTES = 16 << 20;
const MAX_BATCH_BYTES = 8 << 20;
const LINE_FEED = 10;
const syncData = promisify(fdatasync);

export interface Batch<Item> {
  /** Unique over all runs and outboxes, and the same when the batch is offered again. Under 64 ASCII characters. */
  id: string;
  items: Item[];
  /** Whether an earlier sitting may already have delivered it. */
  inDoubt: boolean;
}

export interface OutboxOptions<Item> {
  /** The most items in a batch. */
  batchSize: number;
  remembers?: boolean;
  /** Rejecting ends the run, resumably. */
  deliver(batch: Batch<Item>): Promise<void>;
}

/** Items must survive JSON. Its mark is `{state: number}`, under the same `key` as it is attached with. */
export class Outbox<Item> implements Output {
  private readonly dir: string;
  private readonly idPrefix: string;
  private readonly cursorFd: number;
  /** Where each segment file begins, in the whole stream of items. The file is named so. */
  private readonly segments: number[];
  private file: AppendFile;
  private lines = '';
  private delivered: number;
  private inDoubtUntil: number;

  constructor(
    journal: Journal,
    key: string,
    private readonly options: OutboxOptions<Item>,
  ) {
    const name = crc32(key).toString(16);
    this.dir = join(journal.dir, `outbox-${name}`);
    this.idPrefix = `${journal.runId}.${name}`;
    const length = Number(journal.markOf(key)?.state ?? 0);
    try {
      mkdirSync(this.dir, { recursive: true });
      this.cursorFd = openSync(join(this.dir, 'cursor'), constants.O_RDWR | constants.O_CREAT);
      [this.delivered = 0, this.inDoubtUntil = 0] =
        readFileSync(this.cursorFd, 'latin1').match(/\d+/g)?.map(Number) ?? [];
      this.segments = this.cutBack(length);
    } catch (error) {
      throw fileError('use', this.dir, error);
    }
    this.file = new AppendFile(this.pathOf(this.lastSegment));
    syncFolder(this.dir);
    syncFolder(journal.dir);
  }

  get remembers(): boolean | undefined {
    return this.options.remembers;
  }

  push(item: Item): void {
    this.lines += `${JSON.stringify(item)}\n`;
  }

  async checkpoint(): Promise<Mark> {
    const { file } = this;
    file.append(this.lines);
    this.lines = '';
    const length = this.lastSegment + file.length;
    await file.flush();
    if (file.length > SEGMENT_BYTES) {
      await file.close();
      this.file = new AppendFile(this.pathOf(length));
      this.segments.push(length);
    }
    return { state: length };
  }

  sync(): Promise<void> {
    return this.file.sync();
  }

  async committed(mark: Mark): Promise<void> {
    const length = Number(mark.state);
    if (this.delivered >= length) return;
    if (this.inDoubtUntil > this.delivered) await this.deliverUntil(this.inDoubtUntil, true);
    await this.deliverUntil(length, false);
    await this.moveCursor(length);
    while (this.segments[1] <= length) rmSync(this.pathOf(this.segments.shift() as number));
  }

  async close(): Promise<void> {
    closeSync(this.cursorFd);
    await this.file.close();
  }

  private get lastSegment(): number {
    return this.segments[this.segments.length - 1];
  }

  private pathOf(segment: number): string {
    return join(this.dir, String(segment));
  }

  private cutBack(length: number): number[] {
    const found = readdirSync(this.dir)
      .map(Number)
      .filter(Number.isInteger)
      .sort((a, b) => a - b);
    for (const segment of found) if (segment >= length) rmSync(this.pathOf(segment));
    const kept = found.filter((segment) => segment < length);
    const last = kept.at(-1);
    if (last === undefined) return [length];
    truncateSync(this.pathOf(last), length - last);
    return kept;
  }

  /** One small write, which a disk does whole or not at all. */
  private async moveCursor(inDoubtUntil: number): Promise<void> {
    try {
      writeSync(this.cursorFd, `${this.delivered} ${inDoubtUntil}`.padEnd(40), 0);
      await syncData(this.cursorFd);
    } catch (error) {
      throw fileError('write in', this.dir, error);
    }
  }

  private async deliverUntil(end: number, inDoubt: boolean): Promise<void> {
    let items: Item[] = [];
    let position = this.delivered;
    for await (const lines of this.readLines(position, end)) {
      for (let start = 0; start < lines.length; ) {
        const stop = lines.indexOf(LINE_FEED, start) + 1;
        items.push(JSON.parse(lines.toString(undefined, start, stop)));
        position += stop - start;
        start = stop;
        const full = items.length >= this.options.batchSize || position - this.delivered > MAX_BATCH_BYTES;
        if (position < end && (inDoubt || !full)) continue;
        await this.moveCursor(position);
        await this.options.deliver({ id: `${this.idPrefix}.${this.delivered}`, items, inDoubt });
        this.delivered = position;
        items = [];
      }
    }
  }

  /** Whole lines, many at a time. */
  private async *readLines(start: number, end: number): AsyncGenerator<Buffer> {
    for (const [index, segment] of this.segments.entries()) {
      const from = Math.max(start, segment);
      const to = Math.min(end, this.segments[index + 1] ?? end);
      if (from >= to) continue;
      let rest: Buffer = Buffer.alloc(0);
      const range = { start: from - segment, end: to - segment - 1, highWaterMark: 1 << 20 };
      for await (const chunk of createReadStream(this.pathOf(segment), range)) {
        rest = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
        const whole = rest.lastIndexOf(LINE_FEED) + 1;
        yield rest.subarray(0, whole);
        rest = rest.subarray(whole);
      }
    }
  }
}
