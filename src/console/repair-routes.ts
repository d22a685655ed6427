// What can be done about a drift alarm: a repair is proposed, and then applied.
import { changeJob } from '../jobs/definitions.js';
import { secretHider } from '../jobs/hide-secrets.js';
import { archivesOf } from '../jobs/job-archives.js';
import { parseJobInput } from '../jobs/job-input.js';
import { lastTaskOf } from '../jobs/job-rows.js';
import { queueRun, stateOf } from '../jobs/lifecycle.js';
import type { Master } from '../jobs/master.js';
import { type RunView, requireJob, requireTask, runView } from '../jobs/queries.js';
import { Refusal } from '../jobs/refusal.js';
import { maskSecrets } from '../jobs/secrets.js';
import { listRuns } from '../jobs/store/runs.js';
import { versionsOf } from '../jobs/store/versions.js';
import { closedIncidents, openIncidents } from '../monitors/incidents.js';
import type { Incident } from '../monitors/reading.js';
import type { Answer } from './authoring/orders.js';
import type { Proposal } from './authoring/propose-repair.js';
import { OrderRunner } from './authoring/run-order.js';
import { readJson } from './request.js';
import { type ApiRoute, api, type Call } from './route.js';

const INCIDENTS_SEARCHED = 1000;
const RUNS_SEARCHED = 10_000;

export type ProposalAnswer = Answer<Proposal & { ifUpdatedAt: number }>;

export function repairRoutes(master: Master): ApiRoute[] {
  const runner = new OrderRunner();
  const { sql } = master.store;

  /** When the run that raised the job's latest alarm among `incidents` began. */
  async function alarmedSince(job: string, incidents: Incident[]): Promise<number | undefined> {
    const alarm = incidents.find(({ kind, subject }) => kind === 'site-changed' && subject === job);
    if (!alarm) return undefined;
    const runs = await listRuns(sql, { job, limit: RUNS_SEARCHED });
    return runs.find(({ endedAt = Infinity }) => endedAt <= alarm.openedAt)?.startedAt ?? alarm.openedAt;
  }

  async function propose({ request, params: { job: name } }: Call): Promise<ProposalAnswer> {
    const { job, task } = await lastTaskOf(master, name);
    const { task: written, salt } = await requireTask(sql, name);
    const since = await alarmedSince(name, await openIncidents(sql));
    if (since === undefined) throw new Refusal('impossible-transition', `job ${name} has no drift alarm`);
    if (!task.extract) return { rules: [], rows: [], ifUpdatedAt: job.updatedAt };
    const path = master.sandbox.folder.workspace(name);
    const order = { task, written, archives: archivesOf(task, path), since };
    const found = await runner.run('repair', order, request, { path, saved: true });
    const hide = secretHider(written, master.sandbox.allowed);
    if ('failure' in found) return hide(found);
    const text = found.task && maskSecrets({ ...written, text: found.task }, salt).text;
    return { ...hide(found), task: text, ifUpdatedAt: job.updatedAt };
  }

  async function apply({ request, params: { job: name } }: Call): Promise<{ run?: RunView }> {
    const input = parseJobInput(await readJson(request));
    // After an edit, the next run may have ended the alarm and left the earlier rows as they were.
    const incidents = [...(await openIncidents(sql)), ...(await closedIncidents(sql, INCIDENTS_SEARCHED))];
    const since = (await alarmedSince(name, incidents)) ?? Date.now();
    let run: RunView | undefined;
    await changeJob(master, name, input, async (step) => {
      const job = await requireJob(step.sql, name);
      const state = await stateOf(step.sql, job);
      // A new run would give up the place of one that can be resumed.
      if (state !== 'FINISHED')
        throw new Refusal('impossible-transition', `cannot repair job ${name}: it is ${state}, and must be FINISHED`);
      const versions = await versionsOf(step.sql, name);
      const broken = versions.findLast(({ replacedAt }) => replacedAt >= since) ?? versions.at(0);
      if (!broken) throw new Refusal('invalid', 'task: give the repaired task, or edit it first');
      if (master.runner.isLocal)
        run = runView(await queueRun(step, job, { type: 'repair', version: broken.version, since }));
    });
    return { run };
  }

  return [api('POST', '/jobs/:job/propose-repair', propose), api('POST', '/jobs/:job/repair', apply)];
}
