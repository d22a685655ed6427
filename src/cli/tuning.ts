// V8's settings for a command that has turned out to be a long one. A change of settings voids all compiled code that
// is kept on disk, Node's own too, so it does not pay at the start.
import { createRequire } from 'node:module';

const LONG_RUN_PAGES = 50;
/** A later V8 may lack a setting, and would say so on standard error. */
const LAST_KNOWN_NODE = 24;

/** The time goes to many small steps. Optimizing each costs half as much with less inlined, and runs as fast. */
const LESS_INLINING = '--max-inlined-bytecode-size-cumulative=150';
/** Page bodies count against a heap that is itself small, which would be collected in full after each 20 MB of them. */
export const RARER_COLLECTIONS = '--heap-growing-percent=700';

let beforeTuning: (() => void) | undefined;
let tuned = Number.parseInt(process.versions.node, 10) > LAST_KNOWN_NODE;

export function callBeforeTuning(callback: (() => void) | undefined): void {
  beforeTuning = callback;
}

export function tuneIfLong(pagesDone: number, ...more: string[]): void {
  if (tuned || pagesDone < LONG_RUN_PAGES) return;
  tuned = true;
  beforeTuning?.();
  const { setFlagsFromString } = createRequire(import.meta.url)('node:v8') as typeof import('node:v8');
  for (const setting of [LESS_INLINING, ...more]) setFlagsFromString(setting);
}
