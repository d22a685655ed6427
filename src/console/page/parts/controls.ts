// What can be asked of a job, and how its run is getting on.
import type { Control } from '../../../jobs/controls.js';
import type { Edge, Trigger } from '../../../jobs/job.js';
import type { JobView, RunView } from '../../../jobs/queries.js';
import { path, send } from '../api.js';
import { type Child, h } from '../dom.js';
import { duration, short } from '../format.js';
import { act } from '../live.js';
import { type Phrase, t } from '../words.js';
import { icon } from './icons.js';
import { button, joined, linkButton, NONE, note } from './layout.js';

const LABELS = { resume: 'Resume', run: 'Run now', suspend: 'Suspend', stop: 'Stop' } satisfies Record<string, Phrase>;

export function control(job: string, action: Control, fresh = false): Promise<RunView> {
  return send('POST', path`/jobs/${job}/${action}` + (fresh ? '?fresh=true' : ''));
}

/** The jobs whose button has been pressed, and not yet redrawn. */
const pressed = new Set<string>();

/** With `onRun`, the first button stands out, and the caller hears of the run that was queued or moved. */
export function jobControls({ name, actions }: JobView, onRun?: (run: RunView) => void): Child[] {
  const allowed = (Object.keys(LABELS) as (keyof typeof LABELS)[]).filter((action) => actions.includes(action));
  return allowed.map((action, index) => {
    const startsOver = action === 'run' && allowed.includes('resume');
    const onclick = async (): Promise<void> => {
      if (pressed.has(name)) return;
      if (startsOver && !confirm(t('Start {name} over? Its unfinished run can then not be resumed.', { name }))) return;
      pressed.add(name);
      await act(() => control(name, action, startsOver).then(onRun));
      pressed.delete(name);
    };
    return button(t(startsOver ? 'Start over' : LABELS[action]), onclick, onRun && index === 0 ? 'primary' : undefined);
  });
}

export function openRun({ id }: RunView): void {
  location.hash = `#/runs/${id}`;
}

export const addJobButton = (): Child => linkButton([icon('add'), t('Add a job')], '#/add', 'primary');

export const editButton = (job: string): Child => linkButton(t('Edit'), path`#/jobs/${job}/edit`);

export const repairButton = (job: string): Child =>
  linkButton(t('See the repair'), path`#/jobs/${job}/repair`, 'primary');

/** The queue grows as links are found, so the bar may go back. */
export function progress({ totals: { pages, failed, queued, rows }, pagesPerSecond }: RunView): Child {
  const done = pages + failed;
  return h(
    'div',
    { class: 'progress' },
    h('progress', { max: done + queued || 1, value: queued > 0 && done, 'aria-label': t('Progress') }),
    note(
      joined(
        [
          pagesPerSecond !== undefined && h('b', {}, t('{rate} pages/s', { rate: short(pagesPerSecond) })),
          t('{count} {page|pages}', { count: pages }),
          t('{count} queued', { count: queued }),
          rows > 0 && t('{count} {row|rows}', { count: rows }),
          failed > 0 && t('{count} failed', { count: failed }),
        ].map((part) => part && h('span', { class: 'unbroken' }, part)),
      ),
    ),
  );
}

export function timeTaken({ startedAt, endedAt, live }: RunView): string {
  const end = endedAt ?? (live ? Date.now() : undefined);
  return startedAt && end ? duration(end - startedAt) : NONE;
}

export const edgeText = ({ job, mode }: Pick<Edge, 'job' | 'mode'>): string =>
  t(mode === 'serial' ? 'After {jobs}' : 'With {jobs}', { jobs: job });

export function triggerText(trigger: Trigger): string {
  if (trigger.type === 'upstream') return trigger.runs.map(edgeText).join(', ');
  return t(({ manual: 'By hand', retry: 'Retry', repair: 'Repair', cron: 'On schedule' } as const)[trigger.type]);
}

export function scheduleText({ schedule, after }: JobView): Child {
  if (!schedule && after.length === 0) return t('By hand');
  return joined([schedule && cronText(schedule.cron), schedule?.timeZone, ...after.map(edgeText)]);
}

function cronText(cron: string): Child {
  const [, minute, hour] = cron.match(/^(\d+) (\d+|\*) \* \* \*$/) ?? [];
  if (!minute) return h('code', {}, cron);
  if (hour === '*') return t('Hourly at :{minute}', { minute: minute.padStart(2, '0') });
  return t('Daily at {time}', { time: `${hour.padStart(2, '0')}:${minute.padStart(2, '0')}` });
}
