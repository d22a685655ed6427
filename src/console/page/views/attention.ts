// The things that someone should look at, worst first, each with the way to fix it.
import type { JobView } from '../../../jobs/queries.js';
import type { Incident, Subject } from '../../../monitors/reading.js';
import { type Incidents, path, send } from '../api.js';
import { type Child, h } from '../dom.js';
import { count, DAY } from '../format.js';
import { act } from '../live.js';
import { editButton, jobControls, repairButton } from '../parts/controls.js';
import { button, joined, note, runLink, troubleItem, when } from '../parts/layout.js';
import { CONCERNS } from '../parts/status.js';
import { type Phrase, t } from '../words.js';

/** A job that never runs again should not stay on the list for good. */
const CONCERN_LASTS_MS = 7 * DAY;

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

export function attentionItems(jobs: JobView[], { open, alertsOverdue }: Incidents, runs: Subject<'runs'>[]): Child[] {
  const jobNamed = (name?: string): JobView | undefined => jobs.find((job) => job.name === name);
  const explained = (run: number): boolean => open.some((incident) => incident.run === run);
  const worrying = ({ name, latest }: Subject<'runs'>): boolean =>
    latest.concern !== undefined &&
    latest.at > Date.now() - CONCERN_LASTS_MS &&
    latest.run > (jobNamed(name)?.dismissedRun ?? 0) &&
    !explained(latest.run);
  const shown = open.filter(({ dismissed }) => !dismissed);
  // A run that failed because its site is down, or its proxies are, is one trouble and not two.
  const causeOf = (failure: Incident): Incident | undefined =>
    failure.kind === 'run-failed' ? shown.find((other) => other !== failure && other.run === failure.run) : undefined;
  const causes = new Set(shown.map(causeOf));
  return [
    ...shown
      .filter((incident) => !causes.has(incident))
      .map((incident) => incidentItem(incident, jobNamed(incident.job), causeOf(incident))),
    ...runs.filter(worrying).map(concernItem),
    ...jobs.filter(({ state }) => state === 'SUSPEND').map(suspendedItem),
    ...(alertsOverdue > 0 ? [alertsItem()] : []),
  ];
}

function item(key: string, tone: 'bad' | 'warn', title: Child, detail: Child, ...actions: Child[]): Child {
  return troubleItem(tone, [title, note(detail)], actions, key);
}

function incidentItem(incident: Incident, job?: JobView, cause?: Incident): Child {
  const { id, kind, openedAt, detail } = incident;
  const failed = kind === 'run-failed' && job?.state === 'FAILED';
  const dismiss = (): Promise<unknown> =>
    Promise.all([id, cause?.id].map((each) => each && send('POST', `/incidents/${each}/dismiss`)));
  return item(
    `incident ${id}`,
    'bad',
    incidentLink(incident),
    joined([when(openedAt), kind === 'site-down' && job?.name, cause ? incidentLink(cause) : detail]),
    failed && jobControls(job)[0],
    job && kind !== 'site-down' && (kind === 'site-changed' ? repairButton : editButton)(job.name),
    button(t('Dismiss'), () => act(dismiss), 'quiet'),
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
  const dismiss = button(t('Dismiss'), () => act(() => send('POST', `/runs/${run}/dismiss`)), 'quiet');
  return item(`run ${run}`, 'warn', runLink(run, h('b', {}, title)), detail, editButton(name), dismiss);
}

function suspendedItem(job: JobView): Child {
  const title = h('a', { class: 'name', href: path`#/jobs/${job.name}` }, t('{name} is suspended', { name: job.name }));
  const effect = job.schedule
    ? 'Its schedule is skipped until you resume or stop it.'
    : 'Its run waits until you resume or stop it.';
  return item(`job ${job.name}`, 'warn', title, t(effect), jobControls(job));
}

function alertsItem(): Child {
  const title = h('b', {}, t('Alerts are not getting through'));
  return item('alerts', 'warn', title, t("They are kept and sent again. The server's log has the cause."));
}
