// A job's keyword queries and channels. They live in its task's text, which each change here saves.
import { withChannel, withQuery, writtenWatch } from '../authoring/point/write-watch.js';
import { RunError } from '../errors.js';
import { changeJob, checkTask } from '../jobs/definitions.js';
import { lastTaskOf } from '../jobs/job-rows.js';
import type { Master } from '../jobs/master.js';
import { requireJob, requireTask, secretHiderOf } from '../jobs/queries.js';
import { Refusal } from '../jobs/refusal.js';
import type { Json } from '../json.js';
import type { Value } from '../sinks/sink.js';
import type { NotifySpec } from '../task/watch-spec.js';
import { compileQuery, parseQuery } from '../topic/query.js';
import { INPUTS, parseInput } from './authoring/inputs.js';
import type { JobData } from './data/job-data.js';
import { readJson } from './request.js';
import { type ApiRoute, api, type Call } from './route.js';

const ROWS_TRIED = 200;
const MATCHES_SHOWN = 5;

export interface AlertsView {
  watched: boolean;
  /** Each as the task has it. */
  queries: { name: string; query?: Json }[];
  /** `to` is a webhook's host, or mail addresses. */
  channels: (Pick<NotifySpec, 'name' | 'type' | 'queries' | 'unmatched' | 'digest'> & { to: string[] })[];
}

export interface QueryTrial {
  tried: number;
  matched: number;
  rows: { table: string; url: string; values: Record<string, Value> }[];
}

export function alertRoutes(master: Master, data: JobData): ApiRoute[] {
  const { sql } = master.store;

  async function show(job: string): Promise<AlertsView> {
    const { watch } = (await lastTaskOf(master, job)).task;
    const written = writtenWatch((await requireTask(sql, job)).task.text).queries as Record<string, Json> | undefined;
    return {
      watched: watch !== undefined,
      queries: Object.keys(watch?.queries ?? {}).map((name) => ({ name, query: written?.[name] })),
      channels: (watch?.notify ?? []).map((channel) => {
        const { name, type, queries, unmatched, digest } = channel;
        const to = channel.type === 'mail' ? channel.to : [new URL(channel.url).host];
        return { name, type, queries, unmatched, digest, to };
      }),
    };
  }

  async function edit(job: string, change: (text: string, view: AlertsView) => string | Promise<string>) {
    const { updatedAt: ifUpdatedAt } = await requireJob(sql, job);
    const { text } = (await requireTask(sql, job)).task;
    await changeJob(master, job, { task: await change(text, await show(job)), ifUpdatedAt });
    return show(job);
  }

  async function addChannel({ request, params: { job } }: Call): Promise<AlertsView> {
    const [{ channel }] = parseInput(INPUTS.channel, { channel: await readJson(request) });
    return edit(job, async (text, { channels: { length } }) => {
      const { loaded } = await checkTask(master, job, { task: withChannel(text, length, channel) });
      // Waiting messages are kept under its name, which must not move when an earlier channel is removed.
      return withChannel(text, length, { ...channel, name: loaded.watch?.notify[length].name ?? '' });
    });
  }

  async function testChannel({ params: { job, name } }: Call): Promise<{ failure?: string }> {
    const { task } = await lastTaskOf(master, job);
    const channels = task.watch?.notify ?? [];
    const { sendTestMessage } = await import('../alerts/open-channel.js');
    return { failure: await sendTestMessage(channels[indexOf(channels, name, 'channel')], task.name) };
  }

  async function tryQuery({ request, params: { job } }: Call): Promise<QueryTrial> {
    const [{ query }] = parseInput(INPUTS.query.pick({ query: true }), await readJson(request));
    const matches = compileQuery(parseQuery(query));
    const { searchedText } = await import('../crawl/watch/row-labels.js');
    const { task } = await lastTaskOf(master, job);
    const { path, failure } = await data.indexOf(job, task.extract ? 'rows' : 'changes', { waitMs: Infinity });
    if (failure) throw new RunError(failure);
    const selection = { where: [], descending: true };
    const found = await data.reader.run('select', { path, selection, offset: 0, limit: ROWS_TRIED });
    const rows = found.rows.map(({ values }) => {
      const row = task.extract ? values : ((values.after ?? values.before) as Record<string, Value>);
      const own = Object.entries(row).filter(([name]) => !name.startsWith('_') && !task.watch?.ignore.includes(name));
      return { table: found.table.name, url: String(row.url ?? ''), values: Object.fromEntries(own) };
    });
    const matched = rows.filter(({ values }) => matches(searchedText(Object.values(values))));
    const hide = await secretHiderOf(master, job);
    return { tried: rows.length, matched: matched.length, rows: hide(matched.slice(0, MATCHES_SHOWN)) };
  }

  const route = (method: ApiRoute['method'], path: string, answer: (call: Call) => Promise<object>): ApiRoute =>
    api(method, `/jobs/:job/${path}`, (call) =>
      answer(call).catch((error) => {
        throw error instanceof SyntaxError ? new Refusal('invalid', `the query ${error.message}`) : error;
      }),
    );
  return [
    route('GET', 'alerts', ({ params }) => show(params.job)),
    route('POST', 'queries', async ({ request, params }) => {
      const [{ name, query }] = parseInput(INPUTS.query, await readJson(request));
      return edit(params.job, (text, { queries }) => {
        if (queries.some((other) => other.name === name))
          throw new Refusal('exists', `there is a query ${name} already`);
        return withQuery(text, name, query);
      });
    }),
    route('DELETE', 'queries/:name', ({ params: { job, name } }) =>
      edit(job, (text, { queries, channels }) => {
        indexOf(queries, name, 'query');
        const user = channels.find((channel) => channel.queries.includes(name));
        if (user) throw new Refusal('in-use', `the channel ${user.name} names this query; remove that first`);
        return withQuery(text, name, undefined);
      }),
    ),
    route('POST', 'try-query', tryQuery),
    route('POST', 'channels', addChannel),
    route('DELETE', 'channels/:name', ({ params: { job, name } }) =>
      edit(job, (text, { channels }) => withChannel(text, indexOf(channels, name, 'channel'), undefined)),
    ),
    route('POST', 'channels/:name/test', testChannel),
  ];
}

function indexOf(all: { name: string }[], name: string, kind: string): number {
  const index = all.findIndex((one) => one.name === name);
  if (index < 0) throw new Refusal('not-found', `the job has no ${kind} ${name}`);
  return index;
}
