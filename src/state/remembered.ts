import type { Json } from '../json.js';
import type { Journal } from './journal.js';

/** Makes `current()`, which must be small plain data, part of every commit. `recall` gives it back after a crash. */
export function remember(journal: Journal | undefined, key: string, current: () => unknown): void {
  journal?.attach(key, {
    checkpoint: async () => ({ state: structuredClone(current()) as Json }),
    sync: async () => {},
    close: async () => {},
  });
}

export function recall<State>(journal: Journal | undefined, key: string): State | undefined {
  return structuredClone(journal?.markOf(key)?.state) as State | undefined;
}
