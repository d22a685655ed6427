import { basename, dirname, join } from 'node:path';
import { fingerprint, newFingerprint } from './fingerprint.js';
import { removeIfEmpty } from './lock.js';

const DEFAULT_ROOT = '.crawlerengine';

/** A short, stable digest of plain data. */
export function digestOf(data: unknown): string {
  const halves = fingerprint(JSON.stringify(data), newFingerprint());
  return Array.from(halves, (half) => (half >>> 0).toString(16).padStart(8, '0')).join('');
}

/** The state folder of a run that names none. `identity` is what makes two commands the same run. */
export function defaultStateDir(name: string, identity: unknown): string {
  const label = name.replace(/[^\p{L}\p{N}_-]+/gu, '_').slice(0, 40);
  return join(DEFAULT_ROOT, `${label}-${digestOf(identity).slice(0, 10)}`);
}

/** A folder that the user named is theirs, and stays. */
export function removeStateDirIfEmpty(stateDir: string): void {
  if (basename(dirname(stateDir)) !== DEFAULT_ROOT) return;
  removeIfEmpty(stateDir);
  removeIfEmpty(dirname(stateDir));
}
