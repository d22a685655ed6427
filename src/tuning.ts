// V8's settings for a command or a job's worker that has turned out to be a long one. A change of settings voids all compiled code that
// is kept on disk, Node's own too, so it does not pay at the start.
import { createRequire } from 'node:module';

const LONG_RUN_PAGES = 50;
/** A later V8 may lack a setting, and would say so on standard error. */
const LAST_KNOWN_NODE = 24;

/** The time goes to many small steps. Optimizing each costs half as much with less inlined, and runs as fast. */
const LESS_INLINING = '--max-inlined-bytecode-size-cumulative=150';
/**
 * Page bodies count against a heap that is itself small, which would be collected in full after each 20 MB of them. So
 * heaps may grow by more percent between collections, the further the process is below this size.
 */
const GROWTH = { belowMb: 250, percentPerMb: 5, least: 50, most: 300 };

type V8 = typeof import('node:v8');

let beforeTuning: (() => void) | undefined;
let v8: V8 | undefined;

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
  const percent = (GROWTH.belowMb - Math.round(process.memoryUsage.rss() / 2 ** 20)) * GROWTH.percentPerMb;
  v8.setFlagsFromString(`--heap-growing-percent=${Math.min(Math.max(percent, GROWTH.least), GROWTH.most)}`);
}
