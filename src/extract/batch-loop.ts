// Drives batches of pages through an extraction: on every thread at once, and into the sinks in reading order.
import type { ArchivedPage } from '../archive/page.js';
import type { Extraction } from './extraction.js';
import { emptyResult, type PageResult } from './page-result.js';
import type { Repeats } from './repeats.js';
import type { PageBatch } from './source.js';
import type { BatchWorker } from './workers.js';

/** How far reading may run ahead of writing, in batches for each worker. */
const READ_AHEAD = 6;
/** A batch of slow pages must not keep Ctrl-C waiting. */
const LONGEST_TURN_MS = 100;

export interface BatchLoop {
  extraction: Extraction;
  repeats: Repeats;
  workers: BatchWorker[];
  signal: AbortSignal | undefined;
  /** Called in the same stretch as the batch was written. The loop waits for it, which is the back-pressure. */
  onWritten(results: PageResult[], pageBytes: number): Promise<void>;
}

interface Job extends ReturnType<Repeats['sift']> {
  batch: PageBatch;
  results: Promise<PageResult[]>;
  settled: boolean;
}

/** Resolves with whether every page was read. After an abort, what is not yet written is left to the next run. */
export async function runBatches(batches: AsyncIterable<PageBatch>, loop: BatchLoop): Promise<boolean> {
  const jobs: Job[] = [];
  for await (const batch of batches) {
    if (loop.signal?.aborted) return false;
    jobs.push(await start(batch, loop));
    while (jobs.length > 0 && (jobs[0].settled || jobs.length > loop.workers.length * READ_AHEAD)) {
      if (!(await finish(jobs.shift() as Job, loop))) return false;
    }
  }
  for (const job of jobs) if (!(await finish(job, loop))) return false;
  return true;
}

/** Hands the batch to a worker that has room. Failing that, this thread does the work. */
async function start(batch: PageBatch, loop: BatchLoop): Promise<Job> {
  const sifted = loop.repeats.sift(batch.pages);
  // Only between turns of the event loop do the workers' answers come in.
  if (loop.workers.length > 0) await new Promise(setImmediate);
  const worker = sifted.firsts.length > 0 ? loop.workers.find(({ hasRoom }) => hasRoom) : undefined;
  if (!worker) {
    const results = await inTurn(sifted.firsts, loop.extraction.rules.apply, loop.signal);
    return { ...sifted, batch, results: Promise.resolve(results), settled: true };
  }
  const job = { ...sifted, batch, results: worker.apply(sifted.firsts), settled: false };
  const settle = (): void => {
    job.settled = true;
  };
  job.results.then(settle, settle);
  return job;
}

async function finish(job: Job, { extraction, repeats, signal, onWritten }: BatchLoop): Promise<boolean> {
  const found = await job.results;
  const results = await inTurn(found, (result, index) => extraction.pipeline.apply(result, job.firsts[index]), signal);
  if (results.length < job.firsts.length) return false;
  const all = [...results, ...job.repeats.map(repeatResult)];
  for (const [index, result] of all.entries()) extraction.write(result, job.firsts[index]);
  repeats.record(job.prints);
  job.batch.done();
  await onWritten(
    all,
    job.firsts.reduce((sum, { body }) => sum + body.length, 0),
  );
  return true;
}

/** One at a time, so that plugins see pages in order. It stops short on an abort. */
async function inTurn<Item>(
  items: Item[],
  step: (item: Item, index: number) => PageResult | Promise<PageResult>,
  signal: AbortSignal | undefined,
): Promise<PageResult[]> {
  const results: PageResult[] = [];
  let turnAt = performance.now();
  for (const item of items) {
    if (performance.now() - turnAt > LONGEST_TURN_MS) {
      await new Promise(setImmediate);
      turnAt = performance.now();
    }
    if (signal?.aborted) break;
    const result = step(item, results.length);
    results.push(result instanceof Promise ? await result : result);
  }
  return results;
}

function repeatResult({ url }: ArchivedPage): PageResult {
  return { ...emptyResult(url), skipped: [{ reason: 'duplicate' }] };
}
