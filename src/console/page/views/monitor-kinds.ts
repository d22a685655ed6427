// What sets the five monitors apart on the page: their words, their columns and their charts.
import type { FieldFill, Health, Monitor, Reading } from '../../../monitors/reading.js';
import type { Child } from '../dom.js';
import { bytes, count, duration, milliseconds, percent } from '../format.js';
import type { Chart } from '../parts/chart.js';
import { jobLink, joined, NONE, note, runLink, type TableColumn, when } from '../parts/layout.js';
import { CONCERNS } from '../parts/status.js';
import { type Phrase, t } from '../words.js';

export interface MonitorKind<M extends Monitor> {
  title: Phrase;
  about: Phrase;
  /** What it watches, as a column's head. */
  subject: Phrase;
  /** Where its readings come from. */
  emptyHint: Phrase;
  labels: Record<Health, Phrase>;
  /** What a reading has to say beyond its numbers. */
  remark(reading: Reading<M>): Child;
  columns: TableColumn<Reading<M>>[];
  charts(readings: Reading<M>[]): Chart<Reading<M>>[];
}

function line<Point>(
  title: Phrase,
  unit: string,
  value: (point: Point) => number | undefined,
  top?: number,
): Chart<Point> {
  return { title: t(title), unit, top, series: [{ label: t(title), value }] };
}

function figure<Row>(head: Phrase, cell: (row: Row) => Child): TableColumn<Row> {
  return { head: t(head), kind: 'number', cell };
}

function requestBars<Point extends { requests: number }>(failed: (point: Point) => number): Chart<Point> {
  const series = [
    { label: t('Succeeded'), value: (point: Point) => point.requests - failed(point), tone: 'teal' },
    { label: t('Failed'), value: failed, tone: 'bad' },
  ];
  return { title: t('Requests'), unit: t('requests'), bars: true, series };
}

const sites: MonitorKind<'sites'> = {
  title: 'Site health',
  about: 'How each host answered the crawls. An error is no response, a 429 or a 5xx.',
  subject: 'Host',
  emptyHint: 'A host appears here once a job has crawled it.',
  labels: { ok: 'Up', warn: 'Some errors', bad: 'Down or refusing', unknown: 'Not judged' },
  remark: ({ job }) => jobLink(job),
  columns: [
    figure('Availability', ({ requests, errors }) => percent(1 - errors / requests)),
    figure('Requests', ({ requests }) => count(requests)),
    figure('Errors', ({ errors }) => count(errors)),
    figure('Latency', ({ latencyMs }) => milliseconds(latencyMs)),
  ],
  charts: () => [
    line('Availability', '%', ({ requests, errors }) => 100 * (1 - errors / requests), 100),
    line('Latency', 'ms', ({ latencyMs }) => latencyMs),
    requestBars(({ errors }) => errors),
  ],
};

const MOST_FIELDS_PLOTTED = 6;
const shareOf = ({ filled, rows }: FieldFill): number => filled / rows;
const nameOf = ({ table, field }: FieldFill): string => `${table}.${field}`;

function emptiestField({ fields }: Reading<'versions'>): Child {
  const [field] = fields.toSorted((a, b) => shareOf(a) - shareOf(b));
  return field ? [percent(shareOf(field)), shareOf(field) < 1 && note(field.field)] : NONE;
}

/** Plots the fields whose fill rate has moved most. */
function fillChart(readings: Reading<'versions'>[]): Chart<Reading<'versions'>> {
  const fills = readings.flatMap(({ fields }) => fields);
  const fields = [...new Set(fills.map(nameOf))].map((name) => {
    const shares = fills.filter((fill) => nameOf(fill) === name).map(shareOf);
    return { name, swing: Math.max(...shares) - Math.min(...shares) };
  });
  const series = fields
    .sort((a, b) => b.swing - a.swing)
    .slice(0, MOST_FIELDS_PLOTTED)
    .map(({ name }) => ({
      label: name,
      value({ fields }: Reading<'versions'>): number | undefined {
        const fill = fields.find((field) => nameOf(field) === name);
        return fill && 100 * shareOf(fill);
      },
    }));
  return { title: t('Fill rate by field'), unit: '%', top: 100, series };
}

const versions: MonitorKind<'versions'> = {
  title: 'Site version',
  about: 'Whether each site still has the layout that its task expects, and how often each field is filled.',
  subject: 'Job',
  emptyHint: 'A job appears here after its first finished run.',
  labels: { ok: 'Unchanged', warn: 'Changed', bad: 'Changed', unknown: 'Not judged' },
  remark: ({ findings }) => findings[0]?.message,
  columns: [
    figure('Fields', ({ fields }) => count(fields.length)),
    figure('Lowest fill rate', emptiestField),
    figure('Run', ({ run }) => runLink(run, run)),
  ],
  charts: (readings) => [fillChart(readings)],
};

const isUp = ({ health }: Reading<'nodes'>): boolean => health === 'ok' || health === 'warn';

const ROLES = { master: 'Master', standby: 'Standby master', worker: 'Worker node' } as const;

const nodes: MonitorKind<'nodes'> = {
  title: 'Node health',
  about: 'The heartbeat of each machine that runs jobs. A server on its own is a node too.',
  subject: 'Node',
  emptyHint: 'A node appears here with its first heartbeat.',
  labels: { ok: 'Up', warn: 'Slow', bad: 'Missing', unknown: 'Shut down' },
  remark: ({ role, jobs }) => joined([t(ROLES[role]), jobs.join(', ')]),
  columns: [
    figure('Heartbeat', ({ seenAt }) => when(seenAt)),
    figure('CPU', (reading) => (isUp(reading) ? `${count(reading.cpuPercent)}%` : NONE)),
    figure('Memory', (reading) => (isUp(reading) ? bytes(reading.memoryBytes) : NONE)),
    figure('Event-loop lag', (reading) => (isUp(reading) ? milliseconds(reading.lagMs) : NONE)),
  ],
  charts: () => [
    line('CPU', t('% of a core'), (reading) => (isUp(reading) ? reading.cpuPercent : undefined)),
    line('Memory', 'MB', (reading) => (isUp(reading) ? reading.memoryBytes / 1e6 : undefined)),
    line('Event-loop lag', 'ms', (reading) => (isUp(reading) ? reading.lagMs : undefined)),
  ],
};

const usually = (value: string | undefined): Child => value && note(t('usually {value}', { value }));

function againstUsual(title: Phrase, unit: string, key: keyof Reading<'runs'>['size']): Chart<Reading<'runs'>> {
  const series: Chart<Reading<'runs'>>['series'] = [
    { label: t('This run'), value: ({ size, health }) => (health === 'unknown' ? undefined : size[key]) },
    { label: t('Usual'), value: ({ usual }) => usual?.[key], tone: 'muted' },
  ];
  return { title: t(title), unit, series };
}

function pagesReached({ totals, size, usual }: Reading<'runs'>): Child {
  const known = size.reach - totals.pages;
  return [
    count(size.reach),
    known > 0 && note(t('{count} known already', { count: known })),
    usually(usual && count(usual.reach)),
  ];
}

const runs: MonitorKind<'runs'> = {
  title: 'Runs',
  about: "Each job's latest run, against the median of its earlier ones.",
  subject: 'Job',
  emptyHint: 'A job appears here when its first run has ended.',
  labels: { ok: 'Normal', warn: 'Unusual', bad: 'Failed', unknown: 'Retried' },
  remark: ({ reason, concern }) => (concern ? t(CONCERNS[concern]) : reason),
  columns: [
    figure('Pages', pagesReached),
    figure('Rows', ({ size, usual }) => [count(size.rows), usually(usual && count(usual.rows))]),
    figure('Duration', ({ size, usual }) => [
      duration(size.seconds * 1000),
      usually(usual && duration(usual.seconds * 1000)),
    ]),
    figure('Run', ({ run }) => runLink(run, run)),
  ],
  charts: () => [
    againstUsual('Pages', t('pages'), 'reach'),
    againstUsual('Rows', t('rows'), 'rows'),
    againstUsual('Duration', t('seconds'), 'seconds'),
  ],
};

const proxies: MonitorKind<'proxies'> = {
  title: 'Proxy health',
  about: 'How each proxy served the crawls that went through it.',
  subject: 'Proxy',
  emptyHint: 'A proxy appears here once a job has used it. List them under “proxies” in a task.',
  labels: { ok: 'Working', warn: 'Some errors', bad: 'Not working', unknown: 'Not judged' },
  remark: ({ job, failures, lastError }) => [jobLink(job), failures > 0 && lastError && ` · ${lastError}`],
  columns: [
    figure('Success rate', ({ requests, failures }) => percent(1 - failures / requests)),
    figure('Requests', ({ requests }) => count(requests)),
    figure('Errors', ({ failures }) => count(failures)),
  ],
  charts: () => [
    line('Success rate', '%', ({ requests, failures }) => 100 * (1 - failures / requests), 100),
    requestBars(({ failures }) => failures),
  ],
};

export const KINDS: { [M in Monitor]: MonitorKind<M> } = { sites, versions, nodes, runs, proxies };

export const isMonitor = (name: string): name is Monitor => Object.hasOwn(KINDS, name);
