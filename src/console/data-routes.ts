// A job's rows and changes: a page of them, a file of them, and the archived page behind one.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { InertPage } from '../authoring/point/inert-page.js';
import { openTimeZone } from '../dates/time-zone.js';
import { messageOf, RunError } from '../errors.js';
import { originsOfRow } from '../extract/export/origins.js';
import type { Change } from '../history/watched-rows.js';
import { isHtml, mediaTypeOf } from '../http/media-type.js';
import { archivesOf } from '../jobs/job-archives.js';
import { lastTaskOf } from '../jobs/job-rows.js';
import type { Master } from '../jobs/master.js';
import { secretHiderOf } from '../jobs/queries.js';
import { Refusal } from '../jobs/refusal.js';
import type { Json } from '../json.js';
import { digestOf } from '../state/state-dir.js';
import { OrderRunner } from './authoring/run-order.js';
import type { IndexColumn } from './data/index-file.js';
import type { DataKind, IndexState, JobData } from './data/job-data.js';
import type { Selection } from './data/read-index.js';
import { numberParameter } from './request.js';
import { type ApiResponse, type ApiRoute, api, type Call } from './route.js';

const FORMATS = ['xlsx', 'csv', 'jsonl'];
const MAX_TEXT = 200_000;

export interface Listing extends Pick<IndexState, 'reading' | 'failure' | 'live'> {
  /** When the sink was read. Absent, as `total` is, until it has been read once. */
  asOf?: number;
  /** How many the search and the filters leave. */
  total?: number;
  tables: { name: string; rows: number }[];
  table?: string;
  columns: IndexColumn[];
}

export interface RowListing extends Listing {
  rows: { values: Record<string, Json>; page?: string }[];
}

export interface ChangeListing extends Listing {
  changes: (Change & { page?: string })[];
}

export type PageAnswer =
  { searching: true } | { failure: string } | { url: string; fetchedAt?: number; page?: InertPage; text?: string };

export function dataRoutes(master: Master, data: JobData): ApiRoute[] {
  const runner = new OrderRunner();

  async function list(kind: DataKind, { params: { job }, query }: Call): Promise<Listing> {
    const selection = selectionOf(kind, query);
    const offset = numberParameter(query, 'offset') ?? 0;
    const limit = numberParameter(query, 'limit', 1000) ?? 50;
    const waitMs = 1000 * (numberParameter(query, 'wait', 600) ?? 30);
    const { path, head, ...state } = await data.indexOf(job, kind, {
      waitMs,
      refresh: query.get('refresh') === 'true',
    });
    if (!head && state.failure) throw new RunError(state.failure);
    if (!head) return { ...state, tables: [], columns: [], [kind]: [] };
    const found = await data.reader.run('select', { path, selection, offset, limit }).catch((error) => {
      // The next request makes a damaged index anew.
      if (/malformed|corrupt/.test(messageOf(error))) rmSync(path, { force: true });
      throw error;
    });
    const items = found.rows.map((row) => {
      const page = originsOfRow(row).join('.') || undefined;
      return kind === 'rows' ? { values: row.values, page } : { ...row.values, page };
    });
    return {
      ...{ ...state, asOf: found.head.at, total: found.total, table: found.table.name, columns: found.table.columns },
      tables: found.head.tables.map(({ name, rows }) => ({ name, rows })),
      [kind]: (await secretHiderOf(master, job))(items),
    };
  }

  async function download(kind: DataKind, { request, params: { job }, query }: Call): Promise<ApiResponse> {
    const selection = selectionOf(kind, query);
    const format = query.get('format') ?? '';
    if (!FORMATS.includes(format)) throw new Refusal('invalid', `format: give one of ${FORMATS.join(', ')}`);
    const { run } = await lastTaskOf(master, job);
    const { path, failure } = await data.indexOf(job, kind, { waitMs: Number.POSITIVE_INFINITY });
    if (failure) throw new RunError(failure);
    return data.download(request, async (process, folder) => {
      const file = `rows.${format}`;
      const order = { path, selection, fields: query.getAll('field'), folder, name: file };
      const { table, total } = await process.run('download', order);
      const count = total < table.rows ? `${total}-of-${table.rows}` : total;
      const moment = run && `${run.state === 'FINISHED' ? 'after' : 'during'}-run-${run.id}`;
      const parts = [job, table.name !== job && table.name, `${count}-rows`, moment];
      const name = `${parts
        .filter(Boolean)
        .join('_')
        .replace(/[\p{C}<>:"/\\|?*]/gu, '_')}.${format}`;
      return { file, name, headers: { 'x-rows': total } };
    });
  }

  async function showPage({ request, params: { job, page: origins }, query }: Call): Promise<PageAnswer> {
    const { task } = await lastTaskOf(master, job);
    const workspace = master.sandbox.folder.workspace(job);
    const archives = archivesOf(task, workspace);
    if (archives.length === 0) return { failure: 'the task keeps no .pages or WARC archive on this machine' };
    const hasDocuments = task.extract?.sinks.some(({ type }) => type === 'mongodb' || type === 'opensearch');
    const tables = (hasDocuments && task.extract?.rules.map(({ table }) => table)) || [];
    const path = join(data.folderOf(job), `pages-1-${digestOf(tables)}.sqlite`);
    const until = numberParameter(query, 'until') ?? Number.POSITIVE_INFINITY;
    const page = await data.pageFinder.run('findPage', { path, archives, tables, origins: origins.split('.'), until });
    if (page === 'searching') return { searching: true };
    if (page === 'none') return { failure: "the job's archives do not hold this row's page" };
    const found = { url: page.url, fetchedAt: Date.parse(page.headers.Fetched) || undefined };
    if (!isHtml(mediaTypeOf(page.headers['Content-Type'], page.body)))
      return { ...found, text: page.body.toString('utf8', 0, MAX_TEXT) };
    // Without its crawl, a task fetches no style sheet.
    const order = { page, task: query.get('styles') === 'true' ? task : { ...task, crawl: undefined } };
    const shown = await runner.run('show', order, request, { path: workspace, saved: true });
    return 'failure' in shown ? shown : { ...found, page: shown };
  }

  return [
    ...(['rows', 'changes'] as const).flatMap((kind): ApiRoute[] => [
      api('GET', `/jobs/:job/${kind}`, (call) => list(kind, call)),
      { method: 'GET', path: `/api/jobs/:job/${kind}/download`, handle: (call) => download(kind, call) },
    ]),
    api('GET', '/jobs/:job/pages/:page', async (call) =>
      (await secretHiderOf(master, call.params.job))(await showPage(call)),
    ),
  ];
}

function selectionOf(kind: DataKind, query: URLSearchParams): Selection {
  const [table, search, sort, timeZone] = ['table', 'search', 'sort', 'timeZone'].map(
    (name) => query.get(name) || undefined,
  );
  const order = query.get('order') ?? (kind === 'changes' && !sort ? 'desc' : 'asc');
  if (order !== 'asc' && order !== 'desc') throw new Refusal('invalid', 'order: give asc or desc');
  try {
    openTimeZone(timeZone);
  } catch (error) {
    throw new Refusal('invalid', messageOf(error));
  }
  return { table, search, sort, timeZone, where: query.getAll('where'), descending: order === 'desc' };
}
