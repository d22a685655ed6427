// What a run leaves in its state folder when URLs failed: their list, and the frontier, so that trying them
// again does not store anew the pages that they link to.
import { copyFileSync, existsSync, linkSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../state/durable.js';
import type { Failure } from './frontier.js';

const LINES_PER_WRITE = 1000;

const listPath = (stateDir: string): string => join(stateDir, 'failed.jsonl');
/** The name carries the state's version, since no journal is kept beside it. */
const keptFrontierPath = (stateDir: string): string => join(stateDir, 'failed-v1.frontier');

/** Gives the list's path, or undefined when nothing failed. */
export function writeFailures(stateDir: string, failures: Iterable<Failure>): string | undefined {
  const parts: string[] = [];
  let count = 0;
  for (const failure of failures) {
    const part = Math.floor(count++ / LINES_PER_WRITE);
    parts[part] = `${parts[part] ?? ''}${JSON.stringify(failure)}\n`;
  }
  if (count === 0) clearFailures(stateDir);
  else replaceFile(listPath(stateDir), parts);
  return count === 0 ? undefined : listPath(stateDir);
}

export function readFailures(stateDir: string): Failure[] {
  if (!existsSync(listPath(stateDir))) return [];
  const lines = readFileSync(listPath(stateDir), 'utf8').split('\n');
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

export function clearFailures(stateDir: string): void {
  rmSync(listPath(stateDir), { force: true });
  rmSync(keptFrontierPath(stateDir), { force: true });
}

export function keepFrontier(stateDir: string, frontierPath: string): void {
  rmSync(keptFrontierPath(stateDir), { force: true });
  try {
    linkSync(frontierPath, keptFrontierPath(stateDir));
  } catch {
    copyFileSync(frontierPath, keptFrontierPath(stateDir)); // A file system without hard links.
  }
}

/** Whether a finished run had left one. */
export function restoreFrontier(stateDir: string, frontierPath: string): boolean {
  if (!existsSync(keptFrontierPath(stateDir))) return false;
  copyFileSync(keptFrontierPath(stateDir), frontierPath);
  return true;
}
