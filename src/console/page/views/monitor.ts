// A monitor's subjects, worst first, and the history of one of them.
import type { Health, Monitor, Reading, Subject } from '../../../monitors/reading.js';
import { getHistory, getSubjects, path, type SubjectHistory } from '../api.js';
import { type Child, h, typedIn } from '../dom.js';
import { DAY, HOUR, moment } from '../format.js';
import { refresh, type View } from '../live.js';
import { chart } from '../parts/chart.js';
import { editButton, repairButton } from '../parts/controls.js';
import { type SelectOption, select } from '../parts/inputs.js';
import { card, columns, empty, heading, joined, note, type TableColumn, table, tabs, when } from '../parts/layout.js';
import { badge, strip } from '../parts/status.js';
import { type Phrase, t } from '../words.js';
import { fillCard, findingsCard } from './drift.js';
import { KINDS, type MonitorKind } from './monitor-kinds.js';

const WORST_FIRST: Health[] = ['bad', 'warn', 'ok', 'unknown'];
const MOST_SUBJECTS = 500;
const MOST_READINGS = 12;

const PERIODS: [Phrase, number][] = [
  ['Last hour', HOUR],
  ['Last 24 hours', DAY],
  ['Last 7 days', 7 * DAY],
  ['Last 30 days', 30 * DAY],
  ['All that is kept', Infinity],
];

const monitorTabs = (current: Monitor): Child =>
  tabs(Object.entries(KINDS).map(([name, { title }]) => [`#/monitors/${name}`, t(title), name === current]));

export function monitorView<M extends Monitor>(monitor: M): View {
  const kind: MonitorKind<M> = KINDS[monitor];
  const rank = ({ latest }: Subject<M>): number => WORST_FIRST.indexOf(latest.health);
  return {
    title: t(kind.title),
    async load() {
      const all = (await getSubjects(monitor)).sort((a, b) => rank(a) - rank(b));
      const shown = all.slice(0, MOST_SUBJECTS);
      return () => [
        heading(t('Monitors'), t(kind.about)),
        monitorTabs(monitor),
        card(
          t(kind.title),
          shown.length > 0 ? subjectTable(monitor, shown) : empty(t('No readings'), t(kind.emptyHint)),
          all.length > shown.length && note(t('{part} of {count}', { part: shown.length, count: all.length })),
        ),
      ];
    },
  };
}

export function subjectTable<M extends Monitor>(monitor: M, subjects: Subject<M>[]): Child {
  const kind: MonitorKind<M> = KINDS[monitor];
  const link = (name: string): Child => h('a', { class: 'name', href: path`#/monitors/${monitor}/${name}` }, name);
  return table(subjects, ({ name }) => name, [
    {
      head: t(kind.subject),
      cell: ({ name, latest }) => [
        link(name),
        note(joined([monitor !== 'nodes' && when(latest.at), kind.remark(latest)])),
      ],
    },
    { head: t('State'), cell: ({ latest }) => healthBadge(kind, latest) },
    ...kind.columns.map(
      (column): TableColumn<Subject<M>> => ({ ...column, cell: ({ latest }) => column.cell(latest) }),
    ),
    { head: t('History'), cell: ({ recent }) => strip(recent) },
  ]);
}

function healthBadge<M extends Monitor>({ labels }: MonitorKind<M>, { health }: Reading<M>): Child {
  return badge(health, t(labels[health as Health]));
}

export function subjectView<M extends Monitor>(monitor: M, name: string): View {
  const kind: MonitorKind<M> = KINDS[monitor];
  let period = monitor === 'nodes' ? DAY : 30 * DAY;
  const onchange = (event: Event): void => {
    period = Number(typedIn(event));
    refresh();
  };
  const periods = PERIODS.map(([label, ms]): SelectOption => [ms, t(label)]);
  return {
    title: name,
    async load() {
      const history = await getHistory(monitor, name, Math.max(0, Date.now() - period));
      const { latest, readings } = history;
      return () => [
        heading(
          [name, healthBadge(kind, latest)],
          t(kind.about),
          select({ 'aria-label': t('Period'), onchange }, periods, period),
          kind.subject === 'Job' && editButton(name),
        ),
        monitorTabs(monitor),
        monitor === 'versions' && findingsCard((latest as Reading<'versions'>).findings, repairButton(name)),
        columns(
          kind.charts(readings).map((spec) => chart(readings, spec)),
          monitor === 'versions' && fillCard((latest as Reading<'versions'>).fields),
        ),
        readingsCard(kind, history),
      ];
    },
  };
}

function readingsCard<M extends Monitor>(kind: MonitorKind<M>, { readings }: SubjectHistory<M>): Child {
  if (readings.length === 0) return card(t('Latest readings'), empty(t('No readings in this period')));
  const list = table(readings.slice(-MOST_READINGS).reverse(), ({ at }) => at, [
    { head: t('Time'), cell: (reading) => [moment(reading.at), note(kind.remark(reading))] },
    { head: t('State'), cell: (reading) => healthBadge(kind, reading) },
    ...kind.columns,
  ]);
  return card(t('Latest readings'), list);
}
