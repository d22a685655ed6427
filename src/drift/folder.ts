// The folder of a task's reports and baselines. Both are bounded in number, and a damaged one is passed over.
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, fileError } from '../errors.js';
import { replaceFile } from '../state/durable.js';
import { defaultStateDir } from '../state/state-dir.js';
import type { Task } from '../task/task.js';
import { type Baseline, newBaseline } from './baseline.js';
import type { RunReport, Stage } from './report.js';

const MAX_REPORTS = 50;
/** One task file may serve many sites, through its placeholders. */
const MAX_BASELINES = 200;

/** All of a task's runs share it, whatever their archives and -D values, unless they are given a `stateDir`. */
export function reportDirOf({ name, file, crawl }: Task, stateDir = crawl?.stateDir): string {
  const identity = [file ?? crawl?.seeds.map(({ url }) => url), undefined];
  return join(stateDir ?? defaultStateDir(name, identity), 'reports');
}

/** The oldest first. */
export function readReports(dir: string): RunReport[] {
  return filesIn(dir, 'run-').flatMap((path) => readVersioned<RunReport>(path) ?? []);
}

export function writeReport(dir: string, report: RunReport): void {
  mkdirSync(dir, { recursive: true });
  const name = `run-${report.finishedAt.replace(/[:.]/g, '-')}-${process.pid}.json`;
  writeFileSync(join(dir, name), `${JSON.stringify(report, undefined, 2)}\n`);
  removeAll(filesIn(dir, 'run-').slice(0, -MAX_REPORTS));
}

export function readBaseline(dir: string, stage: Stage, scope: string): Baseline {
  const baseline = readVersioned<Baseline>(baselinePath(dir, stage, scope));
  return Array.isArray(baseline?.rules) && Array.isArray(baseline.unwanted) ? baseline : newBaseline();
}

export function writeBaseline(dir: string, stage: Stage, scope: string, baseline: Baseline): void {
  replaceFile(baselinePath(dir, stage, scope), [JSON.stringify(baseline)]);
  const paths = filesIn(dir, 'baseline-');
  if (paths.length <= MAX_BASELINES) return;
  removeAll(paths.sort((a, b) => statSync(a).mtimeMs - statSync(b).mtimeMs).slice(0, -MAX_BASELINES));
}

/** Takes the site as it now is: the next run of these stages starts a new baseline. */
export function acceptDrift(dir: string, stages: Stage[] = ['crawl', 'extract']): void {
  try {
    removeAll(stages.flatMap((stage) => filesIn(dir, `baseline-${stage}-`)));
  } catch (error) {
    throw fileError('clear', dir, error);
  }
}

function baselinePath(dir: string, stage: Stage, scope: string): string {
  return join(dir, `baseline-${stage}-${scope}.json`);
}

function readVersioned<Content extends { version: 1 }>(path: string): Content | undefined {
  try {
    const content = JSON.parse(readFileSync(path, 'utf8'));
    return content.version === 1 ? content : undefined;
  } catch {
    return undefined;
  }
}

function filesIn(dir: string, prefix: string): string[] {
  try {
    const names = readdirSync(dir).filter((name) => name.startsWith(prefix) && name.endsWith('.json'));
    return names.sort().map((name) => join(dir, name));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw fileError('read', dir, error);
  }
}

function removeAll(paths: string[]): void {
  for (const path of paths) rmSync(path, { force: true });
}
