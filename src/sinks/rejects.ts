// Rows that a database or a receiver refused, kept as JSON Lines where they outlast the run.
import { appendFileSync, createReadStream, existsSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileError } from '../errors.js';
import type { Logger } from '../logger.js';
import { digestOf } from '../state/state-dir.js';
import type { Row, SinkContext, SinkReport } from './sink.js';

export interface RejectedRow extends Row {
  reason: string;
}

export class Rejects {
  private readonly path: string;
  private readonly logger: Logger;
  private firstReason = '';
  private end = { length: 0, count: 0 };
  /** The last batch with refusals, and where they begin: it may be delivered again. */
  private last = { batch: '', ...this.end };

  constructor({ journal, key, logger }: SinkContext) {
    const day = new Date(journal.startedAt).toISOString().slice(0, 10);
    this.path = join(journal.dir, '..', `rejected-${day}-${digestOf([journal.runId, key]).slice(0, 8)}.jsonl`);
    this.logger = logger;
  }

  /** Reads what an earlier sitting of this run set aside. */
  async load(): Promise<this> {
    if (!existsSync(this.path)) return this;
    for await (const line of createInterface({ input: createReadStream(this.path) })) {
      const entry = parseLine(line);
      if (entry === undefined) break;
      if (entry.batch !== this.last.batch) this.last = { batch: entry.batch, ...this.end };
      this.firstReason ||= entry.reason;
      this.end = { length: this.end.length + Buffer.byteLength(line) + 1, count: this.end.count + 1 };
    }
    return this;
  }

  /** Call it before the batch counts as delivered. It replaces what an earlier attempt at that batch recorded. */
  record(batch: string, refusals: RejectedRow[]): void {
    if (batch !== this.last.batch) {
      if (refusals.length === 0) return;
      this.last = { batch, ...this.end };
    }
    const { length, count } = this.last;
    const text = refusals.map((refusal) => `${toLine({ ...refusal, batch })}\n`).join('');
    this.writeAt(length, text);
    this.end = { length: length + Buffer.byteLength(text), count: count + refusals.length };
    if (this.firstReason !== '' || refusals.length === 0) return;
    this.firstReason = refusals[0].reason;
    this.logger.warn({ url: refusals[0].url }, `A row was refused, and set aside in ${this.path}: ${this.firstReason}`);
  }

  report(location: string, offered: number): SinkReport {
    const { count } = this.end;
    const rejected = { count, file: this.path, reason: this.firstReason };
    return { location, written: offered - count, ...(count > 0 && { rejected }) };
  }

  private writeAt(length: number, text: string): void {
    try {
      if (existsSync(this.path)) truncateSync(this.path, length);
      appendFileSync(this.path, text, { flush: true });
      if (length + text.length === 0) rmSync(this.path);
    } catch (error) {
      throw fileError('write', this.path, error);
    }
  }
}

/** Some line readers also break at U+2028 and U+2029. */
function toLine(entry: object): string {
  return JSON.stringify(entry).replace(/[\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
}

function parseLine(line: string): (RejectedRow & { batch: string }) | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined; // Torn by a crash. Its batch will be delivered again.
  }
}
