// States and health, each as a shape, a word and a colour.
import type { RunView } from '../../../jobs/queries.js';
import type { JobState, WorkerState } from '../../../jobs/states.js';
import type { Concern, Health, Subject } from '../../../monitors/reading.js';
import { type Child, h } from '../dom.js';
import { moment } from '../format.js';
import { type Phrase, t } from '../words.js';
import { type IconName, icon } from './icons.js';

type Look = [IconName, Phrase];

const JOB_STATES: Record<JobState, Look> = {
  READY: ['unknown', 'Never run'],
  WAITING_EXECUTED: ['waiting', 'Queued'],
  EXECUTING: ['busy', 'Running'],
  SUSPEND: ['paused', 'Suspended'],
  STOP: ['stopped', 'Stopped'],
  FINISHED: ['ok', 'Finished'],
  FAILED: ['bad', 'Failed'],
};

const WORKER_STATES: Record<WorkerState, Look> = {
  READY: ['waiting', 'Starting'],
  STARTED: ['busy', 'Running'],
  WAITED: ['waiting', 'Waiting for seeds'],
  SUSPEND: ['paused', 'Suspended'],
  STOPED: ['stopped', 'Stopped'],
  FINISHED: ['ok', 'Finished'],
  DESTROY: ['bad', 'Died'],
};

export const CONCERNS: Record<Concern, Phrase> = {
  drift: 'The site has changed',
  'no-pages': 'No page could be fetched',
  'fewer-pages': 'Far fewer pages than usual',
  'no-rows': 'Pages came, but no records',
  'many-failures': 'Many pages failed',
  'rejected-rows': 'Some records were refused',
};

export function badge(shape: IconName, label: string, title?: string): Child {
  return h('span', { class: `badge ${shape}`, title }, icon(shape), label);
}

export const stateBadge = (state: JobState): Child => badge(JOB_STATES[state][0], t(JOB_STATES[state][1]), state);

export const workerBadge = (state: WorkerState): Child =>
  badge(WORKER_STATES[state][0], t(WORKER_STATES[state][1]), state);

export const isUnderWay = (run?: RunView): boolean => run?.state === 'EXECUTING' || run?.state === 'WAITING_EXECUTED';

/** A bar for each recent reading. The worse it was, the taller it stands. */
export function strip(recent: Subject['recent'], labels: Record<Health, Phrase>): Child {
  const troubled = recent.filter(({ health }) => health === 'bad' || health === 'warn').length;
  const label = t('Trouble in {troubled} of the last {count}', { troubled, count: recent.length });
  const bars = recent.map(({ at, health }) => h('i', { class: health, title: `${moment(at)}: ${t(labels[health])}` }));
  return h('span', { class: 'strip', role: 'img', 'aria-label': label }, bars);
}
