// Decides when a run gets worker threads, and how many.
import { availableParallelism } from 'node:os';
import { BatchWorker, type WorkerSetup } from './workers.js';

/** The main thread reads and writes for all the others, and cannot feed more. */
const MAX_DEFAULT_THREADS = 8;
const BYTES_PER_THREAD = 32 << 20;
/** When threads are asked for, the least that is worth one: a batch. */
const LEAST_BYTES_PER_THREAD = 1 << 20;
/** This much text needs no trial. */
const SURELY_LONG_BYTES = 1 << 30;
/** Divided by the number of cores, since spare ones hide the cost of a thread. */
const TRIAL_CPU_MS = 5000;
/** Half of the trial goes on warming up, so with less than this left, the rest takes no longer than the trial did. */
const LEAST_UNREAD_SHARE = 2 / 3;

/**
 * Each thread compiles the parser for itself, which takes about a second of CPU, and a short run never earns that
 * back. Size alone does not tell, as small pages cost several times more a byte. So unless threads are asked for,
 * the run starts alone, and gets them if most of the text is still unread after a trial.
 */
export class Crew {
  /** It may grow during the run. */
  readonly workers: BatchWorker[] = [];
  private readonly startUsage = process.cpuUsage();
  private readonly cores = availableParallelism();
  private unread: number;
  private onTrial = false;

  /** `bytes` is about how much text there is. */
  constructor(
    private readonly setup: WorkerSetup,
    private readonly bytes: number,
    threads: number | undefined,
  ) {
    this.unread = bytes;
    if (setup.rules.some(({ processor }) => processor.type === 'plugin')) return;
    if (threads !== undefined) this.growTo(Math.min(threads, bytes / LEAST_BYTES_PER_THREAD));
    else if (bytes >= SURELY_LONG_BYTES) this.growToSuit();
    else this.onTrial = true;
  }

  /** Notes that so much text has been dealt with. */
  advance(bytes: number): void {
    if (!this.onTrial) return;
    this.unread -= bytes;
    const { user, system } = process.cpuUsage(this.startUsage);
    if ((user + system) / 1000 < TRIAL_CPU_MS / this.cores) return;
    this.onTrial = false;
    if (this.unread > this.bytes * LEAST_UNREAD_SHARE) this.growToSuit();
  }

  async close(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.close()));
  }

  private growToSuit(): void {
    this.growTo(Math.min(this.cores, MAX_DEFAULT_THREADS, this.bytes / BYTES_PER_THREAD));
  }

  /** `threads` counts the main one. */
  private growTo(threads: number): void {
    while (this.workers.length + 1 < Math.floor(threads)) this.workers.push(new BatchWorker(this.setup));
  }
}
