// What a user may ask of a job's runs. The Scheduler sees the change in the store, and acts on it.

import type { ForgetResult, PageSelection } from '../history/forget.js';
import type { Run } from './job.js';
import { lastTaskOf } from './job-rows.js';
import { moveRun, queueRun, stateOf } from './lifecycle.js';
import type { Master } from './master.js';
import { requireJob } from './queries.js';
import { Refusal } from './refusal.js';
import { checkAction, type RunState } from './states.js';
import { writeJob } from './store/jobs.js';
import { findRun } from './store/runs.js';

export const CONTROLS = ['run', 'suspend', 'resume', 'stop', 'retry'] as const;
export type Control = (typeof CONTROLS)[number];

const TARGETS: Record<Control, RunState> = {
  run: 'WAITING_EXECUTED',
  retry: 'WAITING_EXECUTED',
  resume: 'WAITING_EXECUTED',
  suspend: 'SUSPEND',
  stop: 'STOP',
};

/** Gives the run that was queued or moved. Like the `crawl` command, `run` resumes a stopped run unless `fresh`. */
export async function controlJob(
  { store, runner }: Master,
  name: string,
  control: Control,
  fresh = false,
): Promise<Run> {
  const nothingToRetry =
    control === 'retry' && (await requireJob(store.sql, name)) && (await runner.failedUrls(name)).length === 0;
  return store.step(async (step) => {
    const job = await requireJob(step.sql, name);
    const run = await findRun(step.sql, job.lastRun);
    checkAction(name, run?.state ?? 'READY', control);
    if (nothingToRetry) throw new Refusal('impossible-transition', `cannot retry job ${name}: it has no failed URLs`);
    if (control === 'retry') return queueRun(step, job, { type: 'retry' });
    if (!run || run.refused || (control === 'run' && (fresh || run.state !== 'STOP')))
      return queueRun(step, job, { type: 'manual' });
    run.losses = 0;
    await moveRun(step, run, TARGETS[control]);
    return run;
  });
}

/** Takes the site as it now is. Each worker starts a new baseline when it next works on the job. */
export async function acceptJobDrift({ store }: Master, name: string): Promise<void> {
  await store.step(async (step) => {
    await writeJob(step.sql, { ...(await requireJob(step.sql, name)), driftAcceptedAt: step.now });
    step.emit({ type: 'job-saved', job: name });
  });
}

/** Gives the number of URLs that were on the list. */
export async function clearFailed({ store, runner }: Master, name: string): Promise<number> {
  checkAction(name, await stateOf(store.sql, await requireJob(store.sql, name)), 'clear-failed');
  const { length } = await runner.failedUrls(name);
  await runner.clearFailed(name);
  return length;
}

/** Takes the warning about an unusual run off the overview. */
export async function dismissRun({ store }: Master, { id, job: name }: Run): Promise<void> {
  await store.step(async (step) => {
    const job = await requireJob(step.sql, name);
    await writeJob(step.sql, { ...job, dismissedRun: Math.max(id, job.dismissedRun ?? 0) });
  });
}

/** The next run fetches and stores the pages again. */
export async function forgetJobPages(master: Master, name: string, pages: PageSelection): Promise<ForgetResult> {
  const { task } = await lastTaskOf(master, name);
  if (!master.runner.forgetPages)
    throw new Refusal('invalid', "a cluster's job cannot forget pages, since its nodes keep the records");
  return master.runner.forgetPages(name, { ...task, file: undefined }, pages);
}
