import type { JobView } from '../../../jobs/queries.js';
import { getJobs } from '../api.js';
import { type Child, h, typedIn } from '../dom.js';
import { count } from '../format.js';
import { redraw, type View } from '../live.js';
import { addJobButton, jobControls, scheduleText } from '../parts/controls.js';
import { connectedGroups, graph, graphLegend } from '../parts/graph.js';
import {
  actionsColumn,
  card,
  empty,
  heading,
  jobLink,
  NONE,
  note,
  runLink,
  table,
  tabs,
  when,
} from '../parts/layout.js';
import { stateBadge } from '../parts/status.js';
import { t } from '../words.js';

function top(current: 'list' | 'dependencies'): Child {
  return [
    heading(t('Jobs'), undefined, addJobButton()),
    tabs([
      ['#/jobs', t('All jobs'), current === 'list'],
      ['#/dependencies', t('Dependencies'), current === 'dependencies'],
    ]),
  ];
}

export function jobsView(): View {
  let filter = '';
  const oninput = (event: Event): void => {
    filter = typedIn(event).trim().toLowerCase();
    redraw();
  };
  const suits = ({ name, sites }: JobView): boolean =>
    [name, ...sites].some((text) => text.toLowerCase().includes(filter));
  return {
    title: t('Jobs'),
    async load() {
      const jobs = await getJobs();
      return () => {
        const label = t('Filter by name or site');
        const search = h('input', { type: 'search', placeholder: label, 'aria-label': label, oninput });
        const none = empty(t('No jobs yet'), t('Add one here, or with “crawlerengine job add”.'), addJobButton());
        const found = jobs.filter(suits);
        const list = found.length > 0 ? jobTable(found) : empty(t('No job matches'));
        return [top('list'), jobs.length > 0 ? card(t('All jobs'), list, search) : card(t('All jobs'), none)];
      };
    },
  };
}

function jobTable(jobs: JobView[]): Child {
  return table(jobs, ({ name }) => name, [
    { head: t('Job'), cell: (job) => [jobLink(job.name), note(scheduleText(job))] },
    { head: t('State'), cell: ({ state }) => stateBadge(state) },
    { head: t('Latest run'), cell: ({ lastRun: run }) => (run ? runLink(run.id, when(run.createdAt)) : NONE) },
    { head: t('Next run'), cell: ({ nextTick }) => when(nextTick) },
    { head: t('Pages'), kind: 'number', cell: ({ lastRun }) => (lastRun ? count(lastRun.totals.pages) : NONE) },
    { head: t('Rows'), kind: 'number', cell: ({ lastRun }) => (lastRun ? count(lastRun.totals.rows) : NONE) },
    actionsColumn((job) => jobControls(job)),
  ]);
}

export function dependenciesView(): View {
  return {
    title: t('Dependencies'),
    async load() {
      const groups = connectedGroups(await getJobs());
      const hint = t('Edit a job to start it after or with another, and to hand it seeds.');
      return () => [
        top('dependencies'),
        groups.length > 0
          ? card(t('Dependencies'), graph(groups), note(graphLegend()))
          : card(t('Dependencies'), empty(t('No job depends on another'), hint)),
      ];
    },
  };
}
