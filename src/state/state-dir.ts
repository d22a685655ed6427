import { existsSync, readdirSync, renameSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { fingerprint, newFingerprint } from './fingerprint.js';
import { readJournal } from './journal-file.js';
import { isLocked, removeIfEmpty } from './lock.js';
import { DEFAULT_ROOT, releasedHome } from './relocate.js';

const print = newFingerprint();
const printBytes = Buffer.alloc(8);

/** A short, stable digest of plain data. */
export function digestOf(data: unknown): string {
  fingerprint(JSON.stringify(data), print);
  printBytes.writeInt32BE(print[0], 0);
  printBytes.writeInt32BE(print[1], 4);
  return printBytes.toString('hex');
}

/** A path as it is spelled from `base`, so that the two can move together. One that shares no folder with it stays whole. */
export function portablePath(path: string, base = resolve()): string {
  const whole = resolve(path);
  return whole.split(sep, 2).join() === base.split(sep, 2).join() ? relative(base, whole) : whole;
}

/**
 * The state folder of a run that names none. `identity` is what makes two commands the same run. The absolute paths
 * in it count as seen from the working directory; a folder that release 1.0 named after the whole paths is renamed.
 */
export function defaultStateDir(name: string, identity: unknown): string {
  const label = name.replace(/[^\p{L}\p{N}_-]+/gu, '_').slice(0, 40);
  const named = (spell: (path: string) => string): string => {
    const text = JSON.stringify(identity, (_, value) =>
      typeof value === 'string' && isAbsolute(value) ? spell(value) : value,
    );
    return join(DEFAULT_ROOT, `${label}-${digestOf(JSON.parse(text)).slice(0, 10)}`);
  };
  const dir = named((path) => portablePath(path));
  if (existsSync(dir) || !existsSync(DEFAULT_ROOT)) return dir;
  const beforeMoves = formerProjectFolders(label).map((base) => named((path) => resolve(base, portablePath(path))));
  const former = [named((path) => path), ...beforeMoves].find((candidate) => existsSync(candidate));
  if (former === undefined) return dir;
  try {
    if (isLocked(join(former, 'run.lock'))) return former;
    renameSync(former, dir);
    return dir;
  } catch {
    return existsSync(former) ? former : dir; // Read-only, or another process has just renamed it.
  }
}

/** Where the project was when its unfinished runs were written, as their journals tell. */
function formerProjectFolders(label: string): string[] {
  const names = readdirSync(DEFAULT_ROOT).filter((name) => name.startsWith(`${label}-`));
  return names.flatMap((name) => {
    try {
      const content = readJournal(join(DEFAULT_ROOT, name, 'unfinished-run', 'journal'));
      const home = content && !content.header.home && releasedHome(content);
      return home ? resolve(home.dir, '../../..') : [];
    } catch {
      return []; // Its own run reports the damage.
    }
  });
}

/** A folder that the user named is theirs, and stays. */
export function removeStateDirIfEmpty(stateDir: string): void {
  if (basename(dirname(stateDir)) !== DEFAULT_ROOT) return;
  removeIfEmpty(stateDir);
  removeIfEmpty(dirname(stateDir));
}
