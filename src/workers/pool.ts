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
 * A worker is added when this share of the main thread's time went to such work, over this long. The last core is taken
 * only for heavy work, since V8 compiles and collects garbage there.
 */
const BUSY = { share: 0.25, overMs: 150 };
const BUSY_FOR_LAST_CORE = { share: 0.6, overMs: 250 };
const COST_SMOOTHING = 0.02;

export interface PoolOptions {
  /** The most threads to use, counting the main one. By default there is one for each core, up to a limit. */
  threads?: number;
  /** Whether enough is still to come that a new thread would earn back its start, and its own compiling. */
  isLong?(): boolean;
}

export class WorkerPool {
  private readonly maxWorkers: number;
  private readonly uses: Use[] = [];
  private readonly workers: WorkerThread[] = [];
  private window = { since: performance.now(), busyMs: 0 };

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
    const { window } = this;
    if (use.costMs > use.work.handoverMs) window.busyMs += now - began;
    const { share, overMs } = this.size + 1 < this.maxWorkers ? BUSY : BUSY_FOR_LAST_CORE;
    if (now - window.since < overMs) return;
    this.window = { since: now, busyMs: 0 };
    const settled = this.workers.every(({ ready }) => ready);
    const busy = window.busyMs > share * (now - window.since);
    if (settled && busy && this.options.isLong?.() !== false) this.start(this.size + 1);
  }
}
