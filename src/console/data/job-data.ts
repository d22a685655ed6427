// Keeps the index of each job's rows, and of its changes, as new as they are asked for.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { mkdtemp, open, rm } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { messageOf } from '../../errors.js';
import { makeFolder } from '../../jobs/data-folder.js';
import { lastTaskOf, readOptionsOf } from '../../jobs/job-rows.js';
import type { Master } from '../../jobs/master.js';
import { Refusal } from '../../jobs/refusal.js';
import { digestOf } from '../../state/state-dir.js';
import type { Task } from '../../task/task.js';
import { DAY_MS } from '../../time.js';
import { type ApiResponse, attachment } from '../route.js';
import { DataProcess } from './data-process.js';
import { type IndexHead, readHead } from './index-file.js';
import type { RowsSource } from './orders.js';

const AT_ONCE = 2;
/** While a run goes on, the index is made again only after this many times as long as that took. */
const PAUSE_FACTOR = 4;
const RETRY_MS = 5000;

export type DataKind = 'rows' | 'changes';

export interface Freshness {
  /** How long to wait for a new index. */
  waitMs: number;
  /** Reads the sink again, though nothing says that it has changed. */
  refresh?: boolean;
}

export interface IndexState {
  path: string;
  /** Absent before the first index is made. */
  head?: IndexHead;
  /** A newer one is being made, and has so many rows. */
  reading?: { rows: number };
  /** Why a newer one could not be made. */
  failure?: string;
  /** A run is adding to the rows. */
  live: boolean;
}

interface Build {
  stamp: string;
  rows: number;
  process: DataProcess;
  done: Promise<void>;
  failed?: { at: number; message: string };
}

export class JobData {
  /** For questions, which are quick. */
  readonly reader = new DataProcess();
  /** For archives, which may take seconds. */
  readonly pageFinder = new DataProcess();
  private readonly builds = new Map<string, Build>();
  private readonly turns = { builds: pLimit(AT_ONCE), downloads: pLimit(AT_ONCE) };
  private closed = false;

  constructor(private readonly master: Master) {
    master.store.subscribe((event) => event.type === 'job-removed' && this.forget(event.job));
  }

  close(): void {
    this.closed = true;
    for (const { process } of this.builds.values()) process.stop();
    this.reader.stop();
    this.pageFinder.stop();
  }

  folderOf(job: string): string {
    return makeFolder(join(this.master.sandbox.folder.private, 'index', job));
  }

  async indexOf(name: string, kind: DataKind, { waitMs, refresh }: Freshness): Promise<IndexState> {
    const deadline = Date.now() + waitMs;
    const { job, run, task } = await lastTaskOf(this.master, name);
    const source = this.sourceOf(name, kind, { run, task });
    const live = run?.live === true;
    const files = kind === 'rows' ? fileTimesOf(task, this.master.sandbox.folder.workspace(name)) : [];
    const stamp = digestOf([job.createdAt, job.updatedAt, run?.id, run?.state, live, run?.totals.rows, files]);
    const path = join(this.folderOf(name), `${kind}.sqlite`);
    const asked = Date.now();
    const isCurrent = (head?: IndexHead): boolean => {
      if (!head || head.at >= asked) return head !== undefined;
      if (refresh) return false;
      return live ? asked < head.at + (1 + PAUSE_FACTOR) * head.tookMs : head.stamp === stamp;
    };
    this.reader.start();
    // One that was begun before the last change is followed by another.
    for (let head = readHead(path); ; head = readHead(path)) {
      let build = this.builds.get(path);
      if (isCurrent(head) && (!build || build.failed)) return { path, head, live };
      const mayRetry = build?.failed && (refresh || build.stamp !== stamp || asked > build.failed.at + RETRY_MS);
      if (!build || (mayRetry && (build.failed?.at ?? 0) < asked)) build = this.build(path, stamp, source);
      if (build.failed) return { path, head, live, failure: build.failed.message };
      if (Date.now() >= deadline) return { path, head, live, reading: { rows: build.rows } };
      await Promise.race([build.done, sleep(Math.min(deadline - Date.now(), 1000), undefined, { ref: false })]);
    }
  }

  /** Has a file made whole before any of it is sent. `make` gives its name on the disk, and the name that it is sent as. */
  download(
    { socket }: IncomingMessage,
    make: (process: DataProcess, folder: string) => Promise<{ file: string; name: string; headers?: object }>,
  ): Promise<ApiResponse> {
    return this.turns.downloads(async () => {
      if (socket.destroyed) return {};
      const parent = makeFolder(join(this.master.sandbox.folder.private, 'downloads'));
      removeWhere(parent, (path) => statSync(path).mtimeMs < Date.now() - DAY_MS);
      const folder = await mkdtemp(join(parent, 'file-'));
      const process = new DataProcess();
      const giveUp = (): void => process.stop();
      socket.once('close', giveUp);
      try {
        const { file, name, headers } = await make(process, folder);
        const answer = await attachment(await open(join(folder, file)), name);
        return { ...answer, headers: { ...answer.headers, ...headers } };
      } finally {
        socket.off('close', giveUp);
        process.stop();
        // The open file outlasts its name.
        await rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
      }
    });
  }

  private sourceOf(name: string, kind: DataKind, last: Parameters<typeof readOptionsOf>[2]): RowsSource {
    const { task } = last;
    if (kind === 'rows') return { task, options: readOptionsOf(this.master, name, last) };
    if (task.watch) return { changesIn: this.master.sandbox.folder.state(name), timeZone: task.timeZone };
    throw new Refusal('not-found', `the job ${name} is not watched; put "watch: true" at the top of its task`);
  }

  private build(path: string, stamp: string, source: RowsSource): Build {
    const process = new DataProcess();
    const work = async (): Promise<void> => {
      try {
        if (this.closed) throw new Error('the server is stopping');
        removeWhere(dirname(path), (other) => basename(other).startsWith(`${basename(path)}.`));
        await process.run('build', { path, stamp, source }, (rows) => Object.assign(build, { rows }));
        this.builds.delete(path);
      } catch (error) {
        build.failed = { at: Date.now(), message: messageOf(error) };
      }
      process.stop();
    };
    const build: Build = { stamp, rows: 0, process, done: this.turns.builds(work) };
    this.builds.set(path, build);
    return build;
  }

  private forget(job: string): void {
    const folder = join(this.master.sandbox.folder.private, 'index', job);
    for (const [path, { process }] of this.builds) if (dirname(path) === folder) process.stop();
    rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
  }
}

/** So that a file that someone edits or deletes is read again. */
function fileTimesOf({ extract }: Task, workspace: string): unknown[] {
  return (extract?.sinks ?? []).map((sink) => {
    const holder = sink.type === 'sql' ? sink.dataSource : sink;
    const stats = 'path' in holder && statSync(resolve(workspace, holder.path), { throwIfNoEntry: false });
    return stats && [stats.size, stats.mtimeMs];
  });
}

/** What a process that was killed has left. */
function removeWhere(folder: string, isLeftOver: (path: string) => boolean): void {
  for (const path of readdirSync(folder).map((name) => join(folder, name)))
    if (isLeftOver(path)) rmSync(path, { recursive: true, force: true });
}
