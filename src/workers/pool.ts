// The run's one pool of worker threads. It starts with none: the main thread does the work until that takes a good
// part of its time, and then a worker is added, up to one for each core.
import { availableParallelism } from 'node:os';
import { type Use, WorkerThread } from './thread.js';
import type { AnyWork, Step, Work } from './work.js';

/** The main thread reads and writes for all the others, and cannot feed more. */
const MAX_DEFAULT_WORKERS = 8;
/** Enough that a worker is still busy when the main thread comes back from a page of its own. */
const FULL = { backlogMs: 25, pages: 2 };
/**
 * A worker is added when a `share` of the main thread's time went to such work, `overMs`, and it leaves `coresLeft` to
 * others. V8's compiler needs one for a run's first seconds. The main thread's own pays only for heavy work that lasts.
 */
const LOADS = [
  { coresLeft: 2, share: 0.25, overMs: 150 },
  { coresLeft: 1, share: 0.6, overMs: 150 },
  { coresLeft: 1, share: 0.25, overMs: 3000 },
  { coresLeft: -Infinity, share: 0.65, overMs: 1000 },
];
const COST_SMOOTHING = 0.02;

export interface PoolOptions {
  /** The most threads to use, counting the main one. By default there is a worker for each core. */
  threads?: number;
  /** Leaves a core to the main thread, which then works beside the others. */
  spareCore?: boolean;
  /** Whether enough is still to come that a new thread would earn back its start, and its own compiling. */
  isLong?(): boolean;
}

export class WorkerPool {
  private readonly cores = availableParallelism();
  private readonly maxWorkers: number;
  private readonly uses: Use[] = [];
  private readonly workers: WorkerThread[] = [];
  /** The main thread's time on work that was worth handing over. */
  private busyMs = 0;
  private readonly windows = LOADS.map((load) => ({ load, since: performance.now(), busyMs: 0 }));

  constructor(private readonly options: PoolOptions = {}) {
    const byDefault = Math.min(
      options.spareCore || this.cores === 1 ? this.cores - 1 : this.cores,
      MAX_DEFAULT_WORKERS,
    );
    this.maxWorkers = options.threads === undefined ? byDefault : options.threads - 1;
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

  /** The least busy worker. While all are full and a core is left, the main thread helps out. */
  private choose(): WorkerThread | undefined {
    let least: WorkerThread | undefined;
    let ready = 0;
    for (const worker of this.workers) {
      if (!worker.ready) continue;
      ready++;
      if (least === undefined || worker.backlogMs < least.backlogMs) least = worker;
    }
    const hasRoom = least && (least.backlogMs < FULL.backlogMs || least.backlog < FULL.pages);
    return hasRoom || ready >= this.cores ? least : undefined;
  }

  private noteOwnWork(use: Use, began: number): void {
    const now = performance.now();
    use.noteCost(now - began);
    if (use.costMs > use.work.handoverMs) this.busyMs += now - began;
    for (const window of this.windows) {
      const { coresLeft, share, overMs } = window.load;
      if (now - window.since < overMs) continue;
      const isBusy = this.busyMs - window.busyMs > share * (now - window.since);
      window.since = now;
      window.busyMs = this.busyMs;
      if (!isBusy || this.cores - this.size - 1 < coresLeft || this.options.isLong?.() === false) continue;
      if (this.workers.every(({ ready }) => ready)) this.start(this.size + 1);
    }
  }
}
