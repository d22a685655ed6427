// One run: its counts and charts, what it left out, and what it brought.
import { sum } from '../../../collections.js';
import type { SampleRecord } from '../../../jobs/job.js';
import type { JobDetail, RunDetail } from '../../../jobs/queries.js';
import type { Point } from '../../../jobs/series.js';
import { get, path } from '../api.js';
import { type Child, h } from '../dom.js';
import { bytes, count, moment, short } from '../format.js';
import type { View } from '../live.js';
import { chart } from '../parts/chart.js';
import { editButton, jobControls, openRun, progress, repairButton, timeTaken, triggerText } from '../parts/controls.js';
import { icon } from '../parts/icons.js';
import {
  card,
  columns,
  empty,
  figures,
  heading,
  jobLink,
  joined,
  linkButton,
  listCard,
  NONE,
  note,
  table,
  when,
} from '../parts/layout.js';
import { rowTables } from '../parts/rows.js';
import { isUnderWay, stateBadge, workerBadge } from '../parts/status.js';
import { t } from '../words.js';
import { findingsCard, findingsOf } from './drift.js';
import { RunLog } from './run-log.js';
import { failureCard, skipCard } from './run-reasons.js';

export function runView(id: string): View {
  const log = new RunLog(id);
  const route = path`/runs/${id}`;
  return {
    title: t('Run {id}', { id }),
    async load() {
      const run = await get<RunDetail>(route);
      const [job, { series }, { records }] = await Promise.all([
        get<JobDetail>(path`/jobs/${run.job}`),
        get<{ series: Point[] }>(`${route}/series`),
        get<{ records: SampleRecord[] }>(`${route}/records`),
        log.catchUp(),
      ]);
      return () => [
        top(run, job),
        remarks(run),
        findingsCard(findingsOf(run), repairButton(run.job)),
        totals(run),
        charts(series),
        columns(failureCard(run, job), skipCard(run)),
        card(
          t('Sample of rows'),
          records.length > 0 ? rowTables(records) : empty(t('No rows')),
          linkButton(t('All the rows'), path`#/jobs/${job.name}/rows`),
        ),
        columns(downloads(run, job), workers(run)),
        log.draw(),
      ];
    },
  };
}

function top(run: RunDetail, job: JobDetail): Child {
  const { id, state, trigger, startedAt, createdAt } = run;
  return heading(
    [t('Run {id}', { id }), stateBadge(state)],
    joined([jobLink(job.name), triggerText(trigger), moment(startedAt ?? createdAt)]),
    job.lastRun?.id === id && jobControls(job, openRun),
    editButton(job.name),
  );
}

function remarks({ state, reason, summary: { crawl, extract } = {} }: RunDetail): Child {
  const refusals = (extract?.sinks ?? []).flatMap(({ rejected }) =>
    rejected ? t('{count} {row|rows} refused and kept in {file}: {reason}', rejected) : [],
  );
  const advice = new Set([...(crawl?.notes ?? []), ...(extract?.notes ?? []), ...refusals]);
  return [
    reason && h('p', { class: state === 'FAILED' ? 'banner bad' : 'banner' }, reason),
    [...advice].map((text) => h('p', { class: 'banner warn' }, text)),
  ];
}

function totals(run: RunDetail): Child {
  const { pages, stored, rows, failed, skipped, bytes: size } = run.totals;
  return h(
    'section',
    { class: 'card', 'data-key': 'totals' },
    figures([
      [t('Pages'), count(pages), size > 0 && bytes(size)],
      [t('Stored'), count(stored)],
      [t('Rows'), count(rows)],
      [t('Failed'), count(failed)],
      [t('Skipped'), count(skipped)],
      [t('Duration'), timeTaken(run)],
    ]),
    run.state === 'EXECUTING' && h('div', { class: 'padded' }, progress(run)),
  );
}

function charts(points: Point[]): Child {
  const statusClass = (digit: string, tone: string): { label: string; tone: string; value(point: Point): number } => ({
    label: `${digit}xx`,
    tone,
    value: ({ statuses }) => sum(Object.entries(statuses).map(([status, n]) => (status[0] === digit ? n : 0))),
  });
  return columns(
    chart(points, {
      title: t('Rate'),
      unit: t('pages/s'),
      series: [{ label: t('Rate'), value: ({ pagesPerSecond }) => pagesPerSecond }],
    }),
    chart(points, {
      title: t('Latency'),
      unit: 'ms',
      series: [
        { label: t('Median'), value: ({ latencyMs }) => latencyMs?.p50 },
        { label: t('95th percentile'), value: ({ latencyMs }) => latencyMs?.p95 },
      ],
    }),
    chart(points, {
      title: t('Status codes'),
      unit: t('responses'),
      bars: true,
      series: [statusClass('2', 'teal'), statusClass('3', 'blue'), statusClass('4', 'orange'), statusClass('5', 'bad')],
    }),
  );
}

function downloads(run: RunDetail, { lastRun }: JobDetail): Child {
  if (run.live || isUnderWay(run))
    return card(t('Results'), empty(t('They can be downloaded once the run has ended or is suspended')));
  const rows = run.results.map(({ name, bytes: size, laterRun: id }, index) => {
    const isBusy = lastRun?.live && lastRun.id === id;
    const later = id && t(isBusy ? 'Run {id} is writing to it' : 'As the later run {id} left it', { id });
    const href = `/api/runs/${run.id}/results?file=${index}`;
    return h(
      'li',
      { 'data-key': name },
      h('div', { class: 'grow' }, h('code', {}, name), note(joined([bytes(size), later]))),
      !isBusy && h('a', { class: 'button', href, download: true }, icon('download'), t('Download')),
    );
  });
  const none = empty(
    t('No file to download'),
    t('Its results are in a database, a folder or another node, if it has any.'),
  );
  return listCard(t('Results'), rows, none);
}

function workers({ workers: all }: RunDetail): Child {
  if (all.length === 0) return card(t('Workers'), empty(t('No worker has started yet')));
  const list = table(all.toReversed(), ({ sitting, name }) => `${sitting} ${name}`, [
    {
      head: t('Node'),
      cell: ({ node, pid, startedAt }) => [node, note(joined([pid && `pid ${pid}`, when(startedAt)]))],
    },
    { head: t('State'), cell: ({ state }) => workerBadge(state) },
    { head: t('Pages'), kind: 'number', cell: ({ totals }) => (totals ? count(totals.pages) : NONE) },
    {
      head: t('pages/s'),
      kind: 'number',
      cell: ({ pagesPerSecond: rate }) => (rate === undefined ? NONE : short(rate)),
    },
  ]);
  return card(t('Workers'), list);
}
