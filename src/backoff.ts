import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 8000;

/** A pause that doubles with each failure, up to `longestMs`. */
export function doubledMs(firstMs: number, failures: number, longestMs: number): number {
  return Math.min(firstMs * 2 ** failures, longestMs);
}

/** Waits before trying again: longer after each failure, with jitter. False when `signal` ended the wait. */
export function backOff(failures: number, signal: AbortSignal | undefined, atLeastMs = 0): Promise<boolean> {
  const pause = doubledMs(FIRST_PAUSE_MS, failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
  return sleep(Math.max(pause, atLeastMs), true, { signal }).catch(() => false);
}
