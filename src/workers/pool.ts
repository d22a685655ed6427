// The run's one pool of worker threads. It starts with none: the main thread does the work until that takes a good
// part of its time, and then a worker is added, up to one for each further core.
import { availableParallelism } from 'node:os';
import { type Use, WorkerThread } from './thread.js';
import type { AnyWork, Step, Work } from './work.js';

/** The main thread reads and writes for all the others, and cannot feed more. */
const MAX_DEFAULT_THREADS = 9;
/** Enough that a worker is still busy when the main thread comes back from a page of its own. */
const FULL = { backlogMs: 25, pages: 2 };
/**
 * A worker is added when a `share` of the main thread's time went to such work, `overMs`. The `last` core is slower to
 * be taken for light work, since V8's compiler needs it in a run's first seconds.
 */
const LOADS = [
  { share: 0.25, overMs: 150, last: false },
  { share: 0.6, overMs: 150, last: true },
  { share: 0.25, overMs: 3000, last: true },
];
const COST_SMOOTHING = 0.02;

export interface PoolOptions {
  /** The most threads to use, counting the main one. By default there is one for each core. */
  threads?: number;
  /** Whether enough is still to come that a new thread would earn back its start, and its own compiling. */
  isLong?(): boolean;
}

export class WorkerPool {
  private readonly maxWorkers: number;
  private readonly uses: Use[] = [];
  private readonly workers: WorkerThread[] = [];
  /** The main thread's time on work that was worth handing over. */
  private busyMs = 0;
  private readonly windows = LOADS.map((load) => ({ load, since: performance.now(), busyMs: 0 }));

  constructor(private readonly options: PoolOptions = {}) {
    this.maxWorkers = (options.threads ?? Math.min(availableParallelism(), MAX_DEFAULT_THREADS)) - 1;
  }

  /** How many workers have been started. */
  get size(): number {
    return this.workers.length;
  }

  /**
   * Gives the function that has a page worked on, by a worker or at once by `here`, which is what `work.open(setup)`
   * gives. Every use must be named before the first page.
   */
  use<Setup, Details, Result, Packed>(
    work: Work<Setup, Details, Result, Packed>,
    setup: Setup,
    here: Step<Details, Result>,
  ): Step<Details, Result | Promise<Result>> {
    const use: Use = {
      index: this.uses.length,
      work: work as AnyWork,
      setup,
      costMs: 2 * work.handoverMs,
      noteCost: (ms) => {
        use.costMs += (ms - use.costMs) * COST_SMOOTHING;
      },
    };
    this.uses.push(use);
    return (bytes, details) => {
      const worker = use.costMs > work.handoverMs ? this.choose() : undefined;
      if (worker) return worker.run(use, bytes, details) as Promise<Result>;
      for (const other of this.workers) other.flush();
      const began = performance.now();
      const result = here(bytes, details);
      this.noteOwnWork(use, began);
      return result;
    };
  }

  /** Starts up to `count` workers now, for a run that is known to be long. */
  start(count: number): void {
    while (this.size < Math.min(count, this.maxWorkers)) this.workers.push(new WorkerThread(this.uses));
  }

  async close(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.close()));
  }

  /** The least busy worker. While all are full, the main thread helps out. */
  private choose(): WorkerThread | undefined {
    let least: WorkerThread | undefined;
    for (const worker of this.workers)
      if (worker.ready && worker.backlogMs < (least?.backlogMs ?? Infinity)) least = worker;
    return least && (least.backlogMs < FULL.backlogMs || least.backlog < FULL.pages) ? least : undefined;
  }

  private noteOwnWork(use: Use, began: number): void {
    const now = performance.now();
    use.noteCost(now - began);
    if (use.costMs > use.work.handoverMs) this.busyMs += now - began;
    for (const window of this.windows) {
      const { share, overMs, last } = window.load;
      if (now - window.since < overMs) continue;
      const isBusy = this.busyMs - window.busyMs > share * (now - window.since);
      window.since = now;
      window.busyMs = this.busyMs;
      if (!isBusy || (!last && this.size + 1 >= this.maxWorkers) || this.options.isLong?.() === false) continue;
      if (this.workers.every(({ ready }) => ready)) this.start(this.size + 1);
    }
  }
}
