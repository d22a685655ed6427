// The parts of the job form beside the task, and the job that the form describes.
import type { Edge, Schedule } from '../../../jobs/job.js';
import type { JobInput } from '../../../jobs/job-input.js';
import type { JobView } from '../../../jobs/queries.js';
import { type Child, h, typedIn } from '../dom.js';
import { field, optionsOf, select, textBox } from '../parts/inputs.js';
import { button } from '../parts/layout.js';
import { type Phrase, t } from '../words.js';

const CUSTOM = 'custom';
/** By their cron patterns. */
const PRESETS: Record<string, Phrase> = {
  '': 'No schedule',
  '0 * * * *': 'Every hour',
  '0 3 * * *': 'Every night',
  '0 3 * * 1': 'Every Monday',
  [CUSTOM]: 'Custom',
};
const MISSED: Record<Schedule['missed'], Phrase> = { once: 'Run once to catch up', skip: 'Wait for the next time' };
const MODES: Record<Edge['mode'], Phrase> = { serial: 'When it has finished', parallel: 'Together with it' };

export function draftOf(form: HTMLFormElement, task: string): JobInput {
  const data = new FormData(form);
  const all = (name: string): string[] => data.getAll(name).map((value) => String(value).trim());
  const one = (name: string): string | undefined => all(name)[0] || undefined;
  const [cron, nodes = '1'] = [one('cron'), one('nodes')];
  return {
    name: one('name'),
    task,
    schedule: cron ? { cron, timeZone: one('timeZone'), missed: one('missed') as Schedule['missed'] } : null,
    after: all('upstream').map((job, index) => ({
      job,
      mode: all('mode')[index] as Edge['mode'],
      links: all('links')[index] || undefined,
      field: all('field')[index] || undefined,
    })),
    define: Object.fromEntries(
      all('placeholder').flatMap((name, index) => (name ? [[name, data.getAll('value')[index]]] : [])),
    ) as Record<string, string>,
    nodes: /^\d+$/.test(nodes) ? Number(nodes) : nodes.split(/\s*[,，]\s*/),
  };
}

export function nameField(name: string | undefined): Child {
  const input = h('input', { name: 'name', value: name, required: true, maxlength: 64, autocomplete: 'off' });
  return field(t('Name'), input, t('It names the workspace, and cannot be changed later.'));
}

export function scheduleFields(schedule?: Schedule | null): Child {
  const presetOf = (text: string): string => (Object.hasOwn(PRESETS, text.trim()) ? text.trim() : CUSTOM);
  const cron = textBox('cron', schedule?.cron);
  const preset = select({}, optionsOf(PRESETS), presetOf(cron.value));
  preset.oninput = (event): void => {
    if (typedIn(event) === CUSTOM) cron.focus();
    else cron.value = typedIn(event);
  };
  cron.oninput = (): void => {
    preset.value = presetOf(cron.value);
  };
  const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zone = textBox('timeZone', schedule ? schedule.timeZone : ownZone, t("The server's"));
  zone.setAttribute('list', 'zones');
  const zones = Intl.supportedValuesOf('timeZone').map((value) => h('option', { value }));
  return [
    field(t('Repeat'), preset),
    field(t('Cron pattern'), cron, t('Minute, hour, day, month, weekday')),
    field(t('Time zone'), zone),
    field(t('If the server was down'), select({ name: 'missed' }, optionsOf(MISSED), schedule?.missed)),
    h('datalist', { id: 'zones' }, zones),
  ];
}

/** Rows of fields, which the reader can add to and take from. */
function rowList<Item>(items: Item[], fieldsOf: (item?: Item) => Child, addLabel: string, changed: () => void): Child {
  const rowOf = (item?: Item): HTMLElement => {
    const remove = (): void => {
      row.remove();
      adder.focus();
      changed();
    };
    const row = h('div', { class: 'fields row' }, fieldsOf(item), button(t('Remove'), remove, 'quiet'));
    return row;
  };
  const add = (): void => {
    const row = rowOf();
    adder.before(row);
    row.querySelector<HTMLElement>('select, input')?.focus();
    changed();
  };
  const adder = h('button', { type: 'button', onclick: add }, addLabel);
  return h('div', { class: 'padded' }, items.map(rowOf), adder);
}

export function upstreamFields(after: Edge[], others: JobView[], changed: () => void): Child {
  if (others.length === 0) return h('p', { class: 'padded muted' }, t('There is no other job yet.'));
  const names = others.map(({ name }): [string, string] => [name, name]);
  const fieldsOf = (edge?: Edge): Child => [
    field(t('Upstream job'), select({ name: 'upstream' }, names, edge?.job)),
    field(t('Start'), select({ name: 'mode' }, optionsOf(MODES), edge?.mode)),
    field(t('Seeds from its links'), textBox('links', edge?.links, t('A pattern; optional'))),
    field(t('Seeds from its rows'), textBox('field', edge?.field, t('A field; optional'))),
  ];
  return rowList(after, fieldsOf, t('Add an upstream'), changed);
}

export function advancedFields(job: JobInput, changed: () => void, verdict: Child): Child {
  const values = Object.entries(job.define ?? {});
  const fieldsOf = ([name, value]: string[] = []): Child => [
    field(t('Placeholder'), textBox('placeholder', name)),
    field(t('Value'), h('textarea', { name: 'value', rows: 1, spellcheck: 'false' }, value)),
  ];
  const nodes = textBox('nodes', [job.nodes ?? 1].flat().join(', '));
  return h(
    'details',
    { class: 'card', open: values.length > 0 },
    h('summary', {}, t('Placeholders and nodes')),
    rowList(values, fieldsOf, t('Add a placeholder'), changed),
    h(
      'div',
      { class: 'padded' },
      field(t('Nodes'), nodes, t('In a cluster: how many, or their names with commas between.')),
    ),
    verdict,
  );
}
