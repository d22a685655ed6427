// One job: how it stands, its runs, and the jobs around it.
import type { JobDetail, RunView } from '../../../jobs/queries.js';
import { get, getJobs, type Incidents, path } from '../api.js';
import { type Child, h } from '../dom.js';
import { count, moment } from '../format.js';
import { refresh, type View } from '../live.js';
import { chart } from '../parts/chart.js';
import { progress, repairButton, timeTaken, triggerText } from '../parts/controls.js';
import { connectedGroups, graph, graphLegend } from '../parts/graph.js';
import { button, card, columns, empty, note, runLink, table } from '../parts/layout.js';
import { stateBadge } from '../parts/status.js';
import { t } from '../words.js';
import { jobTop } from './job-top.js';

const RUNS_PER_PAGE = 20;

export function jobView(name: string): View {
  /** The id below which each older page of runs starts. */
  const pages: number[] = [];
  const turn = (before?: number) => (): void => {
    if (before === undefined) pages.pop();
    else pages.push(before);
    refresh();
  };
  return {
    title: name,
    async load() {
      const before = pages.length > 0 ? `&before=${pages.at(-1)}` : '';
      const [job, jobs, { runs: found }, { open }] = await Promise.all([
        get<JobDetail>(path`/jobs/${name}`),
        getJobs(),
        get<{ runs: RunView[] }>(path`/runs?job=${name}&limit=${RUNS_PER_PAGE + 1}` + before),
        get<Incidents>('/incidents?limit=1'),
      ]);
      const runs = found.slice(0, RUNS_PER_PAGE);
      const group = connectedGroups(jobs).find((members) => members.some((member) => member.name === name));
      const alarm = open.find(({ kind, subject }) => kind === 'site-changed' && subject === name);
      return () => [
        jobTop(job, ''),
        alarm && card(t('The site has changed'), h('p', { class: 'padded' }, alarm.detail), repairButton(name)),
        current(job),
        trends(runs),
        card(
          t('Runs'),
          runs.length > 0 ? runTable(runs) : empty(t('It has not run yet'), t('Run it now, or give it a schedule.')),
          pages.length > 0 && button(t('Newer'), turn()),
          found.length > runs.length && button(t('Older'), turn(runs.at(-1)?.id)),
        ),
        group && card(t('Dependencies'), graph([group]), note(graphLegend())),
      ];
    },
  };
}

function current({ lastRun: run }: JobDetail): Child {
  if (run?.state === 'FAILED') return h('p', { class: 'banner bad' }, runLink(run.id), ': ', run.reason);
  return (
    run?.state === 'EXECUTING' && card(t('Running now'), h('div', { class: 'padded' }, progress(run)), runLink(run.id))
  );
}

function trends(runs: RunView[]): Child {
  const points = runs.flatMap(({ endedAt, totals }) => (endedAt ? { at: endedAt, ...totals } : [])).reverse();
  if (points.length < 2) return undefined;
  return columns(
    chart(points, {
      title: t('Pages by run'),
      unit: t('pages'),
      bars: true,
      series: [
        { label: t('Fetched'), value: ({ pages }) => pages },
        { label: t('Failed'), value: ({ failed }) => failed, tone: 'bad' },
      ],
    }),
    points.some(({ rows }) => rows > 0) &&
      chart(points, {
        title: t('Rows by run'),
        unit: t('rows'),
        bars: true,
        series: [{ label: t('Rows'), value: ({ rows }) => rows, tone: 'teal' }],
      }),
  );
}

function runTable(runs: RunView[]): Child {
  return table(runs, ({ id }) => id, [
    { head: t('Run'), cell: ({ id, trigger }) => [runLink(id), note(triggerText(trigger))] },
    { head: t('State'), cell: ({ state }) => stateBadge(state) },
    { head: t('Began'), cell: ({ startedAt, createdAt }) => moment(startedAt ?? createdAt) },
    { head: t('Duration'), kind: 'number', cell: timeTaken },
    { head: t('Pages'), kind: 'number', cell: ({ totals }) => count(totals.pages) },
    { head: t('Rows'), kind: 'number', cell: ({ totals }) => count(totals.rows) },
    { head: t('Failed'), kind: 'number', cell: ({ totals }) => count(totals.failed) },
  ]);
}
