// Makes the world match the store: fires triggers, starts queued runs and halts those that should not be running.
// It remembers nothing but its own sittings, so a master that is killed loses nothing.

import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../errors.js';
import type { Logger } from '../logger.js';
import { isFault } from '../outage.js';
import type { Run } from './job.js';
import { type Repeating, repeat } from './repeat.js';
import { takeReport } from './reports.js';
import { Abandoned, type RunHandle, type Runner, type WorkOrder } from './runner.js';
import { beginSitting, endSitting, nextToStart, type Upset } from './sittings.js';
import { findJob } from './store/jobs.js';
import { pendingRuns } from './store/runs.js';
import type { JobStore } from './store/store.js';
import { fireDependants, fireTicks } from './triggers.js';

const POLL_MS = 250;
const STORE_RETRY_MS = 1000;

export interface SchedulerOptions {
  store: JobStore;
  runner: Runner;
  /** How many runs may have workers at a time. */
  maxRuns: number;
  logger: Logger;
}

export class JobScheduler {
  private readonly sittings = new Map<WorkOrder, RunHandle>();
  private readonly passes: Repeating;
  private readonly unsubscribe: () => void;
  private closing = false;
  /** The store may show sittings that nobody attends to: those of a dead master, or of a step that failed. */
  private recovering = true;

  /** Takes over at once: sittings that another master began are ended, and their runs queued again. */
  constructor(private readonly options: SchedulerOptions) {
    const { store, logger } = options;
    this.passes = repeat({ doing: 'schedule', everyMs: POLL_MS, longestRetryMs: STORE_RETRY_MS, logger }, () =>
      this.pass().catch((error) => {
        this.recovering = true;
        throw error;
      }),
    );
    this.unsubscribe = store.subscribe(({ type }) => type.startsWith('run-') && this.passes.wake());
  }

  /** Halts the workers. Their runs are queued, to go on under the next master. */
  async close(): Promise<void> {
    this.closing = true;
    this.unsubscribe();
    await this.passes.stop();
    const sittings = [...this.sittings.values()];
    for (const sitting of sittings) sitting.halt();
    await Promise.all(sittings.map(({ ended }) => ended));
  }

  private async pass(): Promise<void> {
    const { store, maxRuns } = this.options;
    if (this.recovering) await this.recover();
    await fireTicks(store);
    await fireDependants(store);
    const pending = await pendingRuns(store.sql);
    for (const [order, sitting] of this.sittings) {
      const run = pending.find(({ id }) => id === order.run);
      if (run?.state !== 'EXECUTING' || run.sitting !== order.sitting) sitting.halt();
    }
    if (!nextToStart(pending, maxRuns)) return;
    const unstaffed = await this.unstaffedJobs(pending);
    if (this.closing || !nextToStart(pending, maxRuns, unstaffed)) return;
    // Beginning a sitting wakes the next pass, which begins the next.
    const order = await store.step((step) => beginSitting(step, maxRuns, unstaffed));
    if (order) this.attend(order);
  }

  private async unstaffedJobs(pending: Run[]): Promise<string[]> {
    const { store, runner } = this.options;
    const jobs = await Promise.all(pending.filter(({ live }) => !live).map(({ job }) => findJob(store.sql, job)));
    const names = jobs.map(async (job) => (job && !(await runner.canStart(job.nodes)) ? job.name : []));
    return (await Promise.all(names)).flat();
  }

  private async recover(): Promise<void> {
    this.recovering = false;
    await this.options.store.step(async (step) => {
      const attended = [...this.sittings.keys()].map(({ run }) => run);
      for (const { id, sitting } of await pendingRuns(step.sql)) {
        if (!attended.includes(id)) await endSitting(step, { run: id, sitting }, { type: 'master-lost' });
      }
    });
  }

  private attend(order: WorkOrder): void {
    const { store, runner, logger } = this.options;
    const sitting = runner.start(order, (from, message) => this.patiently(() => takeReport(store, from, message)));
    const ended = sitting.ended
      .then(
        () => undefined,
        (error): Upset =>
          error instanceof Abandoned ? { type: 'master-lost' } : { type: 'failed', reason: messageOf(error) },
      )
      .then((upset) => this.patiently(() => store.step((step) => endSitting(step, order, upset))))
      .catch((error) => {
        logger.error({ run: order.run }, `cannot record the end of a run: ${messageOf(error)}`);
        this.recovering = true;
      })
      .finally(() => this.sittings.delete(order));
    this.sittings.set(order, { halt: () => sitting.halt(), ended });
  }

  /** Waits out an outage of the store. Every step can be repeated. */
  private async patiently<Result>(work: () => Promise<Result>): Promise<Result> {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (this.closing || !isFault(error, 'transient')) throw error;
        await sleep(STORE_RETRY_MS);
      }
    }
  }
}
