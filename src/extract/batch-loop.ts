// Drives batches of pages through an extraction: on every thread at once, and into the sinks in reading order.
import type { ArchivedPage } from '../archive/page.js';
import { type Awaitable, whenAll } from '../awaitable.js';
import type { WorkerPool } from '../workers/pool.js';
import { EXTRACT, type RulesSetup, stepOf } from './extract-work.js';
import type { Extraction } from './extraction.js';
import { emptyResult, type PageResult } from './page-result.js';
import type { Repeats } from './repeats.js';
import { needsMainThread, type Rules } from './rules.js';
import type { PageBatch } from './source.js';

/** How far reading may run ahead of writing, in batches for each thread: what it gets through in a worker's backlog. */
const READ_AHEAD = 7;
/** Only between turns of the event loop do answers come in. A database would stand idle after each statement. */
const LONGEST_TURN_MS = 1;

export interface BatchLoop {
  extraction: Extraction;
  repeats: Repeats;
  pool: WorkerPool;
  /** Its promises are not waited for page by page, unless `inOrder`. */
  apply(page: ArchivedPage): Awaitable<PageResult>;
  inOrder: boolean;
  signal: AbortSignal | undefined;
  /** Called in the same stretch as the batch was written. The loop waits for it, which is the back-pressure. */
  onWritten(results: PageResult[], pageBytes: number): Promise<void>;
}

interface Started extends ReturnType<Repeats['sift']> {
  batch: PageBatch;
  results: Awaitable<PageResult[]>;
  settled: boolean;
}

export function applyInPool(pool: WorkerPool, setup: RulesSetup, rules: Rules): Pick<BatchLoop, 'apply' | 'inOrder'> {
  if (needsMainThread(setup.rules)) return { apply: rules.apply, inOrder: true };
  const step = pool.use(EXTRACT, setup, stepOf(rules));
  return { apply: ({ url, headers, body, laterPages }) => step(body, { url, headers, laterPages }), inOrder: false };
}

/** Resolves with whether every page was read. After an abort, what is not yet written is left to the next run. */
export async function runBatches(batches: AsyncIterable<PageBatch>, loop: BatchLoop): Promise<boolean> {
  const started: Started[] = [];
  for await (const batch of batches) {
    if (loop.signal?.aborted) return false;
    started.push(await start(batch, loop));
    while (started.length > 0 && (started[0].settled || started.length > (loop.pool.size + 1) * READ_AHEAD)) {
      if (!(await finish(started.shift() as Started, loop))) return false;
    }
  }
  for (const rest of started) if (!(await finish(rest, loop))) return false;
  return true;
}

async function start(batch: PageBatch, { repeats, pool, apply, inOrder, signal }: BatchLoop): Promise<Started> {
  const sifted = repeats.sift(batch.pages);
  if (pool.size > 0) await new Promise(setImmediate);
  const results = whenAll(await inTurns(sifted.firsts, apply, inOrder, signal));
  const started = { ...sifted, batch, results, settled: !(results instanceof Promise) };
  const settle = (): void => {
    started.settled = true;
  };
  if (results instanceof Promise) results.then(settle, settle);
  return started;
}

async function finish(started: Started, { extraction, repeats, signal, onWritten }: BatchLoop): Promise<boolean> {
  const { firsts } = started;
  const complete = (result: PageResult, index: number) => extraction.prepare(firsts[index], result);
  const results = (await inTurns(await started.results, complete, true, signal)) as PageResult[];
  if (results.length < firsts.length) return false;
  const all = [...results, ...started.repeats.map(repeatResult)];
  for (const [index, result] of all.entries()) extraction.write(result, firsts[index]);
  repeats.record(started.prints);
  started.batch.done();
  await onWritten(
    all,
    firsts.reduce((sum, { body }) => sum + body.length, 0),
  );
  return true;
}

/** With `inOrder`, one at a time, as plugins must see pages. It stops short on an abort. */
async function inTurns<Item>(
  items: Item[],
  step: (item: Item, index: number) => Awaitable<PageResult>,
  inOrder: boolean,
  signal: AbortSignal | undefined,
): Promise<Awaitable<PageResult>[]> {
  const results: Awaitable<PageResult>[] = [];
  let turnAt = performance.now();
  for (const item of items) {
    if (performance.now() - turnAt > LONGEST_TURN_MS) {
      await new Promise(setImmediate);
      turnAt = performance.now();
    }
    if (signal?.aborted) break;
    const result = step(item, results.length);
    // A worker's failure surfaces when the batch is waited for.
    if (result instanceof Promise && !inOrder) result.catch(() => {});
    results.push(result instanceof Promise && inOrder ? await result : result);
  }
  return results;
}

function repeatResult({ url }: ArchivedPage): PageResult {
  return { ...emptyResult(url), skipped: [{ reason: 'duplicate' }] };
}
