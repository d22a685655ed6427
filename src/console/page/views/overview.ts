// The morning's first look: what needs attention, what is running, what runs next, and what the last runs brought.
import { sum } from '../../../collections.js';
import type { JobView } from '../../../jobs/queries.js';
import type { Health, Monitor, Subject } from '../../../monitors/reading.js';
import { get, getJobs, getSubjects, type Incidents } from '../api.js';
import { type Child, h } from '../dom.js';
import { count, DAY, moment } from '../format.js';
import type { View } from '../live.js';
import { addJobButton, jobControls, progress } from '../parts/controls.js';
import { icon } from '../parts/icons.js';
import {
  card,
  columns,
  empty,
  foldedList,
  heading,
  jobLink,
  linkButton,
  listCard,
  note,
  runLink,
  when,
} from '../parts/layout.js';
import { badge, isUnderWay, stateBadge } from '../parts/status.js';
import { t } from '../words.js';
import { attentionItems } from './attention.js';
import { subjectTable } from './monitor.js';
import { KINDS } from './monitor-kinds.js';

const MOST_SHOWN = 6;

type Counts = Record<Monitor, Record<Health, number>>;

export function overviewView(): View {
  return {
    title: t('Overview'),
    async load() {
      const [jobs, incidents, runs, { monitors }] = await Promise.all([
        getJobs(),
        get<Incidents>('/incidents?limit=0'),
        getSubjects('runs'),
        get<{ monitors: Counts }>('/monitors'),
      ]);
      return () => {
        const items = attentionItems(jobs, incidents, runs);
        if (jobs.length === 0 && items.length === 0) return welcome();
        return [
          heading(verdict(items.length, incidents), lastDay(runs), addJobButton()),
          items.length > 0 && card(t('Needs attention'), foldedList('rows', items, MOST_SHOWN)),
          tiles(monitors),
          columns(running(jobs), upcoming(jobs)),
          results(runs),
        ];
      };
    },
  };
}

function welcome(): Child {
  const step = (title: string, text: string): Child => h('li', {}, h('b', {}, title), h('p', {}, text));
  return h(
    'section',
    { class: 'card welcome' },
    h('h1', {}, t('No jobs yet')),
    h('p', {}, t('A job is a crawl that runs by itself. This page will tell you whether it brings good data.')),
    h(
      'ol',
      {},
      step(t('Give a URL'), t('The site is sampled, and you tick the pages to keep.')),
      step(t('Point at fields'), t('Click the values that you want, and see the rows before anything is stored.')),
      step(t('Schedule it'), t('It runs unattended, and you hear when a site fails or changes.')),
    ),
    addJobButton(),
  );
}

function verdict(troubles: number, { open }: Incidents): Child {
  if (troubles > 0) return t('{count} {thing|things} {needs|need} attention', { count: troubles });
  return [h('span', { class: 'ok' }, icon('ok')), t(open.length > 0 ? 'Nothing new needs attention' : 'All is well')];
}

function lastDay(runs: Subject<'runs'>[]): string {
  const ended = runs.map(({ latest }) => latest).filter(({ at }) => at > Date.now() - DAY);
  if (ended.length === 0) return t('No run has ended in the last 24 hours.');
  return t('{count} {job|jobs} ran in the last 24 hours. Latest runs: {pages} pages, {rows} rows.', {
    count: ended.length,
    pages: count(sum(ended.map(({ totals }) => totals.pages))),
    rows: count(sum(ended.map(({ totals }) => totals.rows))),
  });
}

function tiles(monitors: Counts): Child {
  const tile = (monitor: Monitor): Child => {
    const { title, labels } = KINDS[monitor];
    const counts = monitors[monitor];
    const total = sum(Object.values(counts));
    const worst = (['bad', 'warn', 'ok', 'unknown'] as const).find((health) => counts[health] > 0);
    return h(
      'a',
      { class: 'card', href: `#/monitors/${monitor}` },
      h('b', {}, t(title)),
      worst ? badge(worst, t(labels[worst])) : badge('unknown', t('No readings')),
      worst && h('small', { class: 'muted' }, t('{part} of {count}', { part: counts[worst], count: total })),
    );
  };
  return h('nav', { class: 'tiles', 'aria-label': t('Monitors') }, (Object.keys(monitors) as Monitor[]).map(tile));
}

function running(jobs: JobView[]): Child {
  const busy = jobs.filter(({ lastRun }) => isUnderWay(lastRun)).sort((a, b) => a.state.localeCompare(b.state));
  const rows = busy.map(
    (job) =>
      job.lastRun &&
      h(
        'li',
        { class: 'running', 'data-key': job.name },
        h('div', { class: 'line grow' }, runLink(job.lastRun.id, h('b', {}, job.name)), stateBadge(job.state)),
        h('div', { class: 'actions' }, jobControls(job)),
        job.state === 'EXECUTING' && progress(job.lastRun),
      ),
  );
  return listCard(t('Running now'), rows, empty(t('Nothing is running')));
}

function upcoming(jobs: JobView[]): Child {
  const rows = jobs
    .flatMap(({ name, nextTick }) => (nextTick === undefined ? [] : { name, nextTick }))
    .sort((a, b) => a.nextTick - b.nextTick)
    .slice(0, MOST_SHOWN - 2)
    .map(({ name, nextTick }) =>
      h('li', { 'data-key': name }, h('div', { class: 'grow' }, jobLink(name)), note(moment(nextTick)), when(nextTick)),
    );
  const none = empty(t('Nothing is scheduled'), t('Edit a job to give it a schedule.'));
  return listCard(t('Runs next'), rows, none);
}

function results(runs: Subject<'runs'>[]): Child {
  const latest = runs.toSorted((a, b) => b.latest.at - a.latest.at).slice(0, MOST_SHOWN);
  const all = linkButton(t('See all'), '#/monitors/runs', 'quiet');
  return latest.length > 0 && card(t('Latest results'), subjectTable('runs', latest), all);
}
