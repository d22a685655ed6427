// Scans pages for new links, on a second thread once the crawl is fast enough to keep the first one busy.
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { PageLinks } from '../../html/link-scan.js';
import { type LinkContext, NewLinkScanner } from './new-links.js';
import type { ScanOrder, ScanReply } from './scan-thread.js';

/** The thread is started when this much comes within a second. */
const BUSY_BYTES = 4 << 20;
/** A smaller page is scanned in less time than it takes to hand it over. */
const LEAST_PAGE_BYTES = 6 << 10;
const BATCH_BYTES = 128 << 10;
const RING_BYTES = 4 << 20;
/** The thread keeps nothing from one batch to the next, and the default would add 40 MB to a crawl. */
const YOUNG_HEAP_MB = 6;

interface Waiting {
  text: Buffer;
  order: ScanOrder;
  resolve(links: PageLinks): void;
  reject(error: unknown): void;
}

export class ScanPool {
  private readonly scanner = new NewLinkScanner();
  private thread?: Worker;
  /** The pages that the thread has yet to answer lie here, oldest first, wrapping round. Set once it is ready. */
  private ring?: Buffer;
  private readonly waiting: Waiting[] = [];
  private batch: ScanOrder[] = [];
  private batchBytes = 0;
  private recent = { since: 0, bytes: 0 };

  /** As `NewLinkScanner.scan`. */
  scan(text: Buffer, context: LinkContext): PageLinks | Promise<PageLinks> {
    if (text.length < LEAST_PAGE_BYTES) return this.scanner.scan(text, context);
    if (this.thread === undefined) this.startIfBusy(text.length);
    const start = this.roomFor(text.length);
    if (start < 0) return this.scanner.scan(text, context);
    // `set` and `copy` move shared memory a word at a time, at a fifth of the speed.
    this.ring?.fill(text, start, start + text.length);
    const order = { url: context.url, charset: context.charset, step: context.step, start, length: text.length };
    if (this.batch.push(order) === 1) setImmediate(() => this.send());
    this.batchBytes += text.length;
    if (this.batchBytes >= BATCH_BYTES) this.send();
    return new Promise((resolve, reject) => this.waiting.push({ text, order, resolve, reject }));
  }

  async close(): Promise<void> {
    await this.thread?.terminate();
  }

  private startIfBusy(bytes: number): void {
    const now = performance.now();
    if (now - this.recent.since > 1000) this.recent = { since: now, bytes: 0 };
    this.recent.bytes += bytes;
    if (this.recent.bytes < BUSY_BYTES || availableParallelism() < 2) return;
    const memory = new SharedArrayBuffer(RING_BYTES);
    const file = createRequire(import.meta.url).resolve('#dist/crawl/scan/scan-thread.js');
    // Flags of an embedding program, such as --input-type, may not suit a worker.
    this.thread = new Worker(file, {
      workerData: memory,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
    });
    this.thread.on('message', (replies: ScanReply) => {
      this.ring ??= Buffer.from(memory);
      this.settle(replies);
    });
    // Without the thread, the crawl is only slower.
    this.thread.on('error', () => {
      this.ring = undefined;
      this.settle(this.waiting.map(() => null));
    });
  }

  /** Where in the ring a page fits, or -1. */
  private roomFor(length: number): number {
    if (this.ring === undefined || length > RING_BYTES) return -1;
    if (this.waiting.length === 0) return 0;
    const oldest = this.waiting[0].order.start;
    const { start, length: newestLength } = this.waiting[this.waiting.length - 1].order;
    const end = start + newestLength;
    if (start < oldest) return end + length <= oldest ? end : -1;
    if (end + length <= RING_BYTES) return end;
    return length <= oldest ? 0 : -1;
  }

  private send(): void {
    if (this.batch.length > 0) this.thread?.postMessage(this.batch);
    this.batch = [];
    this.batchBytes = 0;
  }

  private settle(replies: ScanReply): void {
    for (const [index, { text, order, resolve, reject }] of this.waiting.splice(0, replies.length).entries()) {
      try {
        resolve(replies[index] ?? this.scanner.scan(text, order));
      } catch (error) {
        reject(error);
      }
    }
  }
}
