import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning } from './session.mjs';

const POLL_MS = 100;
const PATIENCE_MS = 600_000;

/** Polls until `probe` gives something, for as long as `child` lives. */
export async function waitFor(what, child, probe) {
  const deadline = Date.now() + PATIENCE_MS;
  while (isRunning(child) && Date.now() < deadline) {
    const found = await probe();
    if (found) return found;
    await sleep(POLL_MS);
  }
  throw new Error(`${isRunning(child) ? 'Time ran out' : 'The process ended'} while waiting for ${what}`);
}
