import { Readable } from 'node:stream';
import { sendRows } from '../extract/export/row-stream.js';
import { acceptJobDrift, CONTROLS, clearFailed, controlJob, forgetJobPages } from '../jobs/controls.js';
import { addJob, changeJob, removeJob } from '../jobs/definitions.js';
import { parseJobInput, parsePageSelection } from '../jobs/job-input.js';
import { jobRowsOf } from '../jobs/job-rows.js';
import type { Master } from '../jobs/master.js';
import { type JobDetail, listJobs, runView, showFailed, showJob } from '../jobs/queries.js';
import { listVersions, restoreVersion } from '../jobs/versions.js';
import { numberParameter, readJson, wholeNumber } from './request.js';
import { type ApiResponse, type ApiRoute, api, type Call } from './route.js';

export function jobRoutes(master: Master): ApiRoute[] {
  /** Answers with the job as `change` has left it. */
  const changing = (change: (job: string, call: Call) => Promise<void>) => async (call: Call) => {
    await change(call.params.job, call);
    return showJob(master, call.params.job);
  };
  const add = async ({ request }: Call): Promise<JobDetail> =>
    showJob(master, await addJob(master, parseJobInput(await readJson(request))));
  const change = changing(async (job, { request }) => changeJob(master, job, parseJobInput(await readJson(request))));
  const restore = changing((job, { params }) =>
    restoreVersion(master, job, wholeNumber('the version', params.version)),
  );
  const acceptDrift = changing((job) => acceptJobDrift(master, job));
  return [
    api('GET', '/jobs', async () => ({ jobs: await listJobs(master) })),
    api('POST', '/jobs', add, 201),
    api('GET', '/jobs/:job', ({ params }) => showJob(master, params.job)),
    api('PATCH', '/jobs/:job', change),
    api('DELETE', '/jobs/:job', async ({ params: { job } }) => {
      await removeJob(master, job);
      return { removed: job, workspace: master.sandbox.folder.workspace(job) };
    }),
    ...CONTROLS.map((control) =>
      api('POST', `/jobs/:job/${control}`, async ({ params, query }) =>
        runView(await controlJob(master, params.job, control, query.get('fresh') === 'true')),
      ),
    ),
    api('GET', '/jobs/:job/versions', async ({ params }) => ({ versions: await listVersions(master, params.job) })),
    api('POST', '/jobs/:job/versions/:version/restore', restore),
    api('POST', '/jobs/:job/accept-drift', acceptDrift),
    api('POST', '/jobs/:job/forget', async ({ params, request }) =>
      forgetJobPages(master, params.job, parsePageSelection(await readJson(request))),
    ),
    api('GET', '/jobs/:job/failed', ({ params, query }) => {
      const offset = numberParameter(query, 'offset') ?? 0;
      return showFailed(master, params.job, offset, numberParameter(query, 'limit', 10_000) ?? 100);
    }),
    api('DELETE', '/jobs/:job/failed', async ({ params }) => ({ cleared: await clearFailed(master, params.job) })),
    { method: 'GET', path: '/api/jobs/:job/export', handle: (call) => exportRows(master, call) },
  ];
}

async function exportRows(master: Master, { params, query }: Call): Promise<ApiResponse> {
  const lines = sendRows(await jobRowsOf(master, params.job), query.get('table') ?? undefined);
  return { headers: { 'content-type': 'application/x-ndjson' }, body: Readable.from(lines, { objectMode: false }) };
}
