// V8's settings for a command or a job's worker that has turned out to be a long one. A change of settings voids all compiled code that
// is kept on disk, Node's own too, so it does not pay at the start.
import { createRequire } from 'node:module';

const LONG_RUN_PAGES = 50;
/** A later V8 may lack a setting, and would say so on standard error. */
const LAST_KNOWN_NODE = 24;

/** The time goes to many small steps. Optimizing each costs half as much with less inlined, and runs as fast. */
const LESS_INLINING = '--max-inlined-bytecode-size-cumulative=150';
/** Page bodies count against a heap that is itself small, which would be collected in full after each 20 MB of them. */
const RARER_COLLECTIONS = '--heap-growing-percent=300';
const FREQUENT_COLLECTIONS = '--heap-growing-percent=50';
/** A larger heap, such as a plugin may fill, must not grow so much. Nor must several. */
const SMALL_PROCESS_BYTES = 280 << 20;

type V8 = typeof import('node:v8');

let beforeTuning: (() => void) | undefined;
let v8: V8 | undefined;
let collections: string | undefined;
let hasWorkers = false;

export function noteWorker(): void {
  hasWorkers = true;
}

export function callBeforeTuning(callback: (() => void) | undefined): void {
  beforeTuning = callback;
}

/** Call it with each report of progress. */
export function tuneIfLong(pagesDone: number): void {
  if (v8 || pagesDone < LONG_RUN_PAGES || Number.parseInt(process.versions.node, 10) > LAST_KNOWN_NODE) return;
  beforeTuning?.();
  v8 = createRequire(import.meta.url)('node:v8') as V8;
  v8.setFlagsFromString(LESS_INLINING);
}

/** The same, for a command that downloads. */
export function tuneCrawlIfLong(pagesDone: number): void {
  tuneIfLong(pagesDone);
  if (v8 === undefined) return;
  const wanted = !hasWorkers && process.memoryUsage.rss() < SMALL_PROCESS_BYTES ? RARER_COLLECTIONS : FREQUENT_COLLECTIONS;
  if (wanted !== collections) v8.setFlagsFromString(wanted);
  collections = wanted;
}
