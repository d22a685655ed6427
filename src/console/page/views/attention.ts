// The things that someone should look at, worst first, each with the way to mend it.
import type { JobView } from '../../../jobs/queries.js';
import type { Incident, Subject } from '../../../monitors/reading.js';
import { type Incidents, path, send } from '../api.js';
import { type Child, h } from '../dom.js';
import { count } from '../format.js';
import { act } from '../live.js';
import { editButton, jobControls } from '../parts/controls.js';
import { icon } from '../parts/icons.js';
import { button, joined, note, runLink, when } from '../parts/layout.js';
import { CONCERNS } from '../parts/status.js';
import { type Phrase, t } from '../words.js';

const HEADLINES: Record<Incident['kind'], Phrase> = {
  'run-failed': '{name} failed',
  'site-down': '{name} is down',
  'site-changed': 'The site of {name} has changed',
  'node-lost': 'Node {name} is missing',
  'proxies-out': '{name} has run out of proxies',
};

export function incidentLink({ kind, subject: name, run }: Incident): Child {
  const href = {
    'run-failed': `#/runs/${run}`,
    'site-down': path`#/monitors/sites/${name}`,
    'site-changed': path`#/monitors/versions/${name}`,
    'node-lost': path`#/monitors/nodes/${name}`,
    'proxies-out': '#/monitors/proxies',
  }[kind];
  return h('a', { class: 'name', href }, t(HEADLINES[kind], { name }));
}

export function attentionItems(jobs: JobView[], { open, alertsWaiting }: Incidents, runs: Subject<'runs'>[]): Child[] {
  const jobNamed = (name?: string): JobView | undefined => jobs.find((job) => job.name === name);
  const explained = (run: number): boolean => open.some((incident) => incident.run === run);
  return [
    ...open.filter(({ dismissed }) => !dismissed).map((incident) => incidentItem(incident, jobNamed(incident.job))),
    ...runs.filter(({ latest }) => latest.concern && !explained(latest.run)).map(concernItem),
    ...jobs.filter(({ state, schedule }) => state === 'SUSPEND' && schedule).map(suspendedItem),
    ...(alertsWaiting > 0 && open.every(({ openedAt }) => openedAt < Date.now() - 10_000) ? [alertsItem()] : []),
  ];
}

function item(key: string, tone: 'bad' | 'warn', title: Child, detail: Child, ...actions: Child[]): Child {
  return h(
    'li',
    { class: 'attention', 'data-key': key },
    h('span', { class: tone }, icon(tone)),
    h('div', { class: 'grow' }, title, note(detail)),
    h('div', { class: 'actions' }, actions),
  );
}

function incidentItem(incident: Incident, job?: JobView): Child {
  const { id, kind, openedAt, detail } = incident;
  const failed = kind === 'run-failed' && job?.state === 'FAILED';
  return item(
    `incident ${id}`,
    'bad',
    incidentLink(incident),
    joined([when(openedAt), kind === 'site-down' && job?.name, detail]),
    failed && jobControls(job)[0],
    job && kind !== 'site-down' && editButton(job.name),
    button(t('Dismiss'), () => act(() => send('POST', `/incidents/${id}/dismiss`)), 'quiet'),
  );
}

function concernItem({ name, latest: { at, run, concern, totals, usual } }: Subject<'runs'>): Child {
  const title = t('{name}: {concern}', { name, concern: concern ? t(CONCERNS[concern]) : '' });
  const detail = joined([
    when(at),
    t('{count} {page|pages}', { count: totals.pages }),
    concern === 'fewer-pages' && usual && t('usually {value}', { value: count(usual.reach) }),
    totals.failed > 0 && t('{count} failed', { count: totals.failed }),
  ]);
  return item(`run ${run}`, 'warn', runLink(run, h('b', {}, title)), detail, editButton(name));
}

function suspendedItem(job: JobView): Child {
  const title = h('a', { class: 'name', href: path`#/jobs/${job.name}` }, t('{name} is suspended', { name: job.name }));
  return item(
    `job ${job.name}`,
    'warn',
    title,
    t('Its schedule is skipped until you resume or stop it.'),
    jobControls(job),
  );
}

function alertsItem(): Child {
  const title = h('b', {}, t('Alerts are not getting through'));
  return item('alerts', 'warn', title, t("They are kept and sent again. The server's log has the cause."));
}
