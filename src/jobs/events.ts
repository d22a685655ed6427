import type { Run, RunSummary, Worker } from './job.js';
import type { JobState, WorkerState } from './states.js';

/** Published by the master that made the change, once the store holds it. */
export type JobEvent =
  | { type: 'job-saved' | 'job-removed'; job: string }
  | { type: 'run-state'; run: Run; from: JobState }
  /** The last worker of a sitting has ended, and the run has the state that follows from that. */
  | { type: 'run-summary'; run: Run; summary: RunSummary }
  | { type: 'run-progress'; run: Run }
  | { type: 'worker-state'; job: string; worker: Worker; from?: WorkerState }
  | { type: 'tick-skipped'; job: string; tick: number; reason: 'overlap' | 'missed' };
