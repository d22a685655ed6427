// Jobs and runs as clients see them.

import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Failure } from '../frontier/frontier.js';
import { nearestName } from '../nearest-name.js';
import type { Session } from '../sql/driver.js';
import { sizeOf } from '../state/file-identity.js';
import { edgesFrom } from './dependencies.js';
import { type SecretHider, secretHider } from './hide-secrets.js';
import type { Job, Run, RunSummary, TaskText, Worker } from './job.js';
import type { Master } from './master.js';
import { Refusal } from './refusal.js';
import { pathFault } from './sandbox.js';
import { maskSecrets } from './secrets.js';
import { actionsOf, type JobAction, type JobState } from './states.js';
import { findSummary } from './store/entries.js';
import { allJobs, findJob, findTask, type StoredTask } from './store/jobs.js';
import { findRun, latestRuns, listRuns, workersOf } from './store/runs.js';

const LATER_RUNS = 100;

export type RunView = Omit<Run, 'losses' | 'following' | 'sampling' | 'refused'>;

export interface JobView extends Omit<Job, 'lastRun'> {
  state: JobState;
  actions: JobAction[];
  lastRun?: RunView;
}

export interface JobDetail extends JobView, Omit<TaskText, 'text'> {
  /** With its secrets masked. */
  task: string;
  workspace: string;
}

interface ResultFile {
  name: string;
  path: string;
  bytes: number;
  /** The last of the later runs that wrote it too. The file is as that one left it. */
  laterRun?: number;
}

export interface RunDetail extends RunView {
  summary?: RunSummary;
  workers: (Omit<Worker, 'run' | 'progress' | 'outcome'> & { totals?: Run['totals'] })[];
  results: ResultFile[];
}

export async function requireJob(sql: Session, name: string): Promise<Job> {
  const job = await findJob(sql, name);
  if (job?.name !== name) throw await noSuchJob(sql, name);
  return job;
}

export async function requireTask(sql: Session, name: string): Promise<StoredTask> {
  await requireJob(sql, name);
  const stored = await findTask(sql, name);
  if (!stored) throw await noSuchJob(sql, name);
  return stored;
}

async function noSuchJob(sql: Session, name: string): Promise<Refusal> {
  const names = (await allJobs(sql)).map((other) => other.name);
  const meant = nearestName(name, names);
  return new Refusal('not-found', `there is no job ${name}${meant ? `; did you mean ${meant}?` : ''}`);
}

export async function secretHiderOf({ store, sandbox }: Master, name: string): Promise<SecretHider> {
  return secretHider((await requireTask(store.sql, name)).task, sandbox.allowed);
}

export async function requireRun(sql: Session, id: number): Promise<Run> {
  const run = await findRun(sql, id);
  if (!run) throw new Refusal('not-found', `there is no run ${id}`);
  return run;
}

export function runView(run: Run): RunView {
  const { losses: _losses, following: _following, sampling: _sampling, refused: _refused, ...view } = run;
  return view;
}

function jobView(job: Job, run: Run | undefined, jobs: Job[]): JobView {
  const state = run?.state ?? 'READY';
  const isNeeded = run?.live || edgesFrom(job.name, jobs).length > 0;
  const actions = actionsOf(state).filter((action) => action !== 'remove' || !isNeeded);
  return { ...job, state, actions, lastRun: run && runView(run) };
}

export async function listJobs({ store }: Master): Promise<JobView[]> {
  const [jobs, runs] = await Promise.all([allJobs(store.sql), latestRuns(store.sql)]);
  const latest = new Map(runs.map((run) => [run.job, run]));
  return jobs.map((job) => jobView(job, latest.get(job.name), jobs));
}

export async function showJob({ store, sandbox }: Master, name: string): Promise<JobDetail> {
  const job = await requireJob(store.sql, name);
  const stored = await requireTask(store.sql, name);
  const { text, ...masked } = maskSecrets(stored.task, stored.salt);
  const view = jobView(job, await findRun(store.sql, job.lastRun), await allJobs(store.sql));
  return { ...view, task: text, ...masked, workspace: sandbox.folder.workspace(name) };
}

export async function showFailed(
  master: Master,
  name: string,
  offset: number,
  limit: number,
): Promise<{ total: number; failed: Failure[] }> {
  const hide = await secretHiderOf(master, name);
  const failed = await master.runner.failedUrls(name);
  return { total: failed.length, failed: hide(failed.slice(offset, offset + limit)) };
}

export async function showRun(master: Master, id: number): Promise<RunDetail> {
  const { sql } = master.store;
  const run = await requireRun(sql, id);
  const summary = await findSummary(sql, id);
  const workers = (await workersOf(sql, id)).map(({ run: _run, outcome: _outcome, progress, ...worker }) => ({
    ...worker,
    totals: progress?.totals,
  }));
  return { ...runView(run), summary, workers, results: await resultFiles(master, run, summary) };
}

/** The files of rows, then of pages, that the run wrote on this machine and that its task may still touch. */
async function resultFiles(master: Master, run: Run, summary?: RunSummary): Promise<ResultFile[]> {
  const { sql } = master.store;
  const files = filesOf(master, run.job, summary);
  if (files.length === 0) return [];
  // The runs that started after it, newest first. One that is still going has yet to say what it writes.
  const later = (await listRuns(sql, { job: run.job, limit: LATER_RUNS })).filter(
    ({ id, startedAt }) => id > run.id && startedAt,
  );
  for (const { id } of later) {
    const theirs = await findSummary(sql, id);
    const paths = filesOf(master, run.job, theirs).map(({ path }) => path);
    for (const file of files) if (theirs ? paths.includes(file.path) : !isRunsOwn(file, summary)) file.laterRun ??= id;
    if (files.every((file) => file.laterRun || isRunsOwn(file, summary))) break;
  }
  return files;
}

function isRunsOwn({ name }: ResultFile, { crawl }: RunSummary = {}): boolean {
  return /^run-\d+\./.test(name) || (crawl?.locations ?? []).some((location) => basename(location) === name);
}

function filesOf({ sandbox }: Master, job: string, summary: RunSummary = {}): ResultFile[] {
  const locations = [
    // A CSV sink names a file for each table.
    ...(summary.extract?.sinks ?? []).flatMap(({ location }) => location.split(/(?<=\.csv), /i)),
    ...(summary.crawl?.locations ?? []),
  ];
  return locations.flatMap((location) => {
    const path = resolve(sandbox.folder.workspace(job), location);
    if (pathFault(path, job, sandbox)) return [];
    try {
      const stats = statSync(path);
      return stats.isFile() ? [{ name: basename(path), path, bytes: stats.size + sizeOf(`${path}-wal`) }] : [];
    } catch {
      // It has been moved away, or it names a database or a URL.
      return [];
    }
  });
}
