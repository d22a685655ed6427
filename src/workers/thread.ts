// One worker thread, as the pool sees it: pages are gathered into batches, which it answers in order.
import { Worker } from 'node:worker_threads';
import { copyBytes } from '../copy-bytes.js';
import { entryFile } from '../entries.js';
import { messageOf, RunError } from '../errors.js';
import type { AnyWork, BatchMessage, BatchReply, Codec, WorkerData } from './work.js';

/** Shared memory that carries a batch's bytes. It is used over and over, since fresh memory costs page faults. */
const SLAB_BYTES = 1 << 20;
/** A batch is sent once it holds about this much work, and else when the main thread's turn ends. */
const BATCH_MS = 3;
/** A worker's garbage dies young, and V8's usual 48 MB for it would be most of the worker's memory. */
const YOUNG_HEAP_MB = 12;

/** A kind of work as one pool uses it. */
export interface Use {
  index: number;
  work: AnyWork;
  setup: unknown;
  /** The recent mean for one page. */
  costMs: number;
  noteCost(ms: number): void;
}

interface Pending {
  use: Use;
  bytes: Buffer;
  details: unknown;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

interface Batch {
  pages: Pending[];
  message: BatchMessage;
  slab: Buffer | undefined;
  used: number;
  costMs: number;
}

export class WorkerThread {
  ready = false;
  /** The work that it has been given and not answered, by estimate. */
  backlogMs = 0;
  backlog = 0;
  private readonly worker: Worker;
  private readonly codecs: Codec<unknown, unknown, unknown>[];
  private readonly sent: Batch[] = [];
  private readonly freeSlabs: Buffer[] = [];
  private open?: Batch;

  constructor(uses: Use[]) {
    this.codecs = uses.map(({ work }) => work.codec());
    const workerData: WorkerData = uses.map(({ work, setup }) => ({ name: work.name, setup }));
    const resourceLimits = { maxYoungGenerationSizeMb: YOUNG_HEAP_MB };
    // Flags of an embedding program, such as --input-type, may not suit a worker.
    this.worker = new Worker(entryFile('page-worker'), { workerData, resourceLimits, execArgv: [] });
    this.worker.on('message', (message: 'ready' | BatchReply) => {
      if (message === 'ready') this.ready = true;
      else this.receive(message);
    });
    this.worker.on('error', (error) => this.fail(error)).on('messageerror', (error) => this.fail(error));
  }

  run(use: Use, bytes: Buffer, details: unknown): Promise<unknown> {
    const copied = !(bytes.buffer instanceof SharedArrayBuffer);
    if (this.open && (this.open.costMs > BATCH_MS || (copied && this.open.used + bytes.length > SLAB_BYTES)))
      this.flush();
    const batch = this.open ?? this.begin();
    const { buffer, byteOffset } = copied ? this.copy(bytes, batch) : bytes;
    const { memories, places } = batch.message;
    if (memories.at(-1) !== buffer) memories.push(buffer);
    places.push(use.index, memories.length - 1, byteOffset, bytes.length);
    batch.message.details.push(details);
    batch.costMs += use.costMs;
    this.backlogMs += use.costMs;
    this.backlog++;
    return new Promise((resolve, reject) => batch.pages.push({ use, bytes, details, resolve, reject }));
  }

  flush(): void {
    const batch = this.open;
    if (batch === undefined) return;
    this.open = undefined;
    this.sent.push(batch);
    // Nothing is moved: once a thread has lost one buffer, V8 checks its every use of every typed array for that.
    this.worker.postMessage(batch.message);
  }

  async close(): Promise<void> {
    this.ready = false;
    await this.worker.terminate();
  }

  private begin(): Batch {
    process.nextTick(() => this.flush());
    this.open = { pages: [], message: { memories: [], places: [], details: [] }, slab: undefined, used: 0, costMs: 0 };
    return this.open;
  }

  private copy(bytes: Buffer, batch: Batch): Pick<Uint8Array, 'buffer' | 'byteOffset'> {
    if (bytes.length > SLAB_BYTES) return new Uint8Array(bytes);
    batch.slab ??= this.freeSlabs.pop() ?? Buffer.from(new SharedArrayBuffer(SLAB_BYTES));
    const byteOffset = batch.used;
    copyBytes(bytes, batch.slab, byteOffset);
    batch.used += bytes.length;
    return { buffer: batch.slab.buffer, byteOffset };
  }

  private receive({ results, costsMs }: BatchReply): void {
    const { pages, slab, costMs } = this.sent.shift() as Batch;
    if (slab) this.freeSlabs.push(slab);
    this.backlog -= pages.length;
    this.backlogMs = this.backlog === 0 ? 0 : this.backlogMs - costMs;
    for (const [at, { use, bytes, details, resolve }] of pages.entries()) {
      use.noteCost(costsMs[at]);
      resolve(this.codecs[use.index].unpack(results[at], bytes, details));
    }
  }

  /** A thread that could not start was never given a page, so the run goes on without it. */
  private fail(cause: unknown): void {
    this.ready = false;
    this.flush();
    const failure = new RunError(`a worker thread failed: ${messageOf(cause)}; go on with --threads 1`, { cause });
    for (const { pages } of this.sent.splice(0)) for (const { reject } of pages) reject(failure);
  }
}
