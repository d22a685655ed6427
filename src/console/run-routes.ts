import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { fileError } from '../errors.js';
import { dismissRun } from '../jobs/controls.js';
import type { Run } from '../jobs/job.js';
import type { Master } from '../jobs/master.js';
import { requireJob, requireRun, runView, showRun } from '../jobs/queries.js';
import { Refusal } from '../jobs/refusal.js';
import { seriesOf } from '../jobs/series.js';
import { readEntries } from '../jobs/store/entries.js';
import { listRuns } from '../jobs/store/runs.js';
import { readPart } from '../state/file-identity.js';
import type { JobData } from './data/job-data.js';
import { numberParameter, wholeNumber } from './request.js';
import { type ApiResponse, type ApiRoute, api, attachment, type Call } from './route.js';

const SQLITE_START = 'SQLite format 3\0';

export function runRoutes(master: Master, data: JobData): ApiRoute[] {
  const { sql } = master.store;
  const runOf = ({ params }: Call): Promise<Run> => requireRun(sql, wholeNumber('the run', params.run));
  return [
    api('GET', '/runs', async ({ query }) => {
      const job = query.get('job') ?? undefined;
      if (job !== undefined) await requireJob(sql, job);
      const limit = numberParameter(query, 'limit', 1000) ?? 50;
      return { runs: (await listRuns(sql, { job, before: numberParameter(query, 'before'), limit })).map(runView) };
    }),
    api('GET', '/runs/:run', ({ params }) => showRun(master, wholeNumber('the run', params.run))),
    api('POST', '/runs/:run/dismiss', async (call) => {
      const run = await runOf(call);
      await dismissRun(master, run);
      return runView(run);
    }),
    api('GET', '/runs/:run/log', async (call) => {
      const lines = await readEntries(sql, (await runOf(call)).id, 'log', numberParameter(call.query, 'after'));
      return { log: lines.map((line) => ({ id: line.id, ...line.entry })) };
    }),
    api('GET', '/runs/:run/records', async (call) => {
      const records = await readEntries(sql, (await runOf(call)).id, 'record');
      return { records: records.map(({ entry }) => entry) };
    }),
    api('GET', '/runs/:run/series', async (call) => {
      const samples = await readEntries(sql, (await runOf(call)).id, 'sample');
      return { series: seriesOf(samples.map(({ entry }) => entry)) };
    }),
    { method: 'GET', path: '/api/runs/:run/results', handle: (call) => download(master, data, call) },
  ];
}

async function download(master: Master, data: JobData, { params, query, request }: Call): Promise<ApiResponse> {
  const index = numberParameter(query, 'file') ?? 0;
  const { id, results, live } = await showRun(master, wholeNumber('the run', params.run));
  if (live) throw new Refusal('in-use', `run ${id} is still writing its results; wait for it, or suspend it`);
  const file = results[index];
  if (!file) throw new Refusal('not-found', `run ${id} has no results file ${index}; it has ${results.length}`);
  const { path, laterRun } = file;
  if (laterRun && (await requireRun(master.store.sql, laterRun)).live)
    throw new Refusal('in-use', `run ${laterRun} is writing ${file.name}; wait for it, or suspend it`);
  const name = laterRun ? file.name.replace(/(\.\w+)?$/, `_after-run-${laterRun}$1`) : file.name;
  if (readPart(path, 0, SQLITE_START.length).toString('latin1') === SQLITE_START) {
    return data.download(request, async (process, folder) => {
      await process.run('copyDatabase', { path, to: join(folder, 'copy') });
      return { file: 'copy', name };
    });
  }
  return attachment(await open(path).catch((error) => Promise.reject(fileError('read', path, error))), name);
}
