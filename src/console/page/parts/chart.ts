// Charts of values over time. Positions are percentages, so a chart fits any width while its text keeps its size.
import { sum } from '../../../collections.js';
import { type Child, h, svg } from '../dom.js';
import { DAY, day, exactMoment, HOUR, MINUTE, minute, moment, second, short } from '../format.js';
import { t } from '../words.js';
import { card, empty } from './layout.js';

interface Series<Point> {
  label: string;
  value(point: Point): number | undefined;
  tone?: string;
}

export interface Chart<Point> {
  title: string;
  unit: string;
  series: Series<Point>[];
  /** Stacked bars in place of lines. */
  bars?: boolean;
  /** The top of the axis, for shares. */
  top?: number;
}

/** The marks on a page in a frame have these colours too. */
export const TONES = ['blue', 'orange', 'teal', 'purple', 'pink', 'olive'];
const DASHES = ['', '6 3', '2 3', '10 3 2 3'];
const MOST_DOTS = 40;

interface Plot {
  /** From 0 to 100, for each point. */
  xs: number[];
  sittings: (number | undefined)[];
  y(value: number): number;
  lines: { label: string; tone: string; dash?: string; values: (number | undefined)[] }[];
}

/** No line joins two points that differ in `sitting`. */
export function chart<Point extends { at: number; sitting?: number }>(points: Point[], spec: Chart<Point>): Child {
  const { title, unit, bars } = spec;
  const lines = spec.series
    .map(({ label, value, tone }, index) => ({
      label,
      tone: tone ?? TONES[index % TONES.length],
      dash: bars ? undefined : DASHES[index % DASHES.length],
      values: points.map(value),
    }))
    .filter(({ values }) => values.some((value) => (bars ? value : value !== undefined)));
  if (lines.length === 0) return card(title, empty(t('Nothing to plot yet')));
  const columns = points.map((_, index) => lines.map(({ values }) => values[index] ?? 0));
  const peak = Math.max(...columns.map((values) => (bars ? sum(values) : Math.max(...values))));
  const ticks = ticksUpTo(spec.top ?? peak);
  const top = ticks[ticks.length - 1];
  const plot: Plot = {
    xs: placesOf(points, bars),
    sittings: points.map(({ sitting }) => sitting),
    y: (value) => 100 - (100 * value) / top,
    lines,
  };
  const description = t('{title}, in {unit}. The highest value is {peak}.', { title, unit, peak: short(peak) });
  const picture = svg(
    'svg',
    { role: 'img', 'aria-label': description },
    ticks.map((tick) => valueTick(tick, plot)),
    timeTicks(points, plot, bars),
    bars ? drawBars(plot) : drawLines(plot),
    tooltips(points, plot, unit),
  );
  const figure = h(
    'figure',
    { class: 'chart' },
    picture,
    h('figcaption', {}, (bars || lines.length > 1) && legend(plot)),
  );
  return card(title, figure, h('small', { class: 'muted' }, unit));
}

/** Round values from zero, at most five of them. */
function ticksUpTo(peak: number): number[] {
  if (!(peak > 0)) return [0, 1];
  const power = 10 ** Math.floor(Math.log10(peak / 4));
  const step = power * ([1, 2, 2.5, 5].find((factor) => power * factor * 4 >= peak) ?? 10);
  return Array.from({ length: Math.ceil(peak / step) + 1 }, (_, index) => index * step);
}

/** Lines keep to the clock. Bars stand evenly, one for each point. */
function placesOf(points: { at: number }[], bars?: boolean): number[] {
  const span = points[points.length - 1].at - points[0].at;
  return points.map(({ at }, index) =>
    bars || span === 0 ? (100 * (index + 0.5)) / points.length : (100 * (at - points[0].at)) / span,
  );
}

function valueTick(value: number, plot: Plot): Child {
  const y = `${plot.y(value)}%`;
  return [
    svg('line', { class: value === 0 ? 'axis' : 'grid', x1: 0, x2: '100%', y1: y, y2: y }),
    svg('text', { x: -8, y, dy: 4, 'text-anchor': 'end' }, short(value)),
  ];
}

function timeTicks(points: { at: number }[], { xs }: Plot, bars?: boolean): Child {
  const last = points.length - 1;
  const [from, to] = [points[0].at, points[last].at];
  const span = to - from;
  const format = span > 3 * DAY ? day : span > 12 * HOUR || span === 0 ? moment : span > 10 * MINUTE ? minute : second;
  const label = (x: number, time: number): Child => {
    const anchor = x < 10 ? 'start' : x > 90 ? 'end' : 'middle';
    return svg('text', { x: `${x}%`, y: '100%', dy: 18, 'text-anchor': anchor }, format(time));
  };
  if (format(from) === format(to)) return label(50, from);
  const middle = bars ? last > 1 && label(xs[last >> 1], points[last >> 1].at) : label(50, from + span / 2);
  return [label(xs[0], from), span > 2000 && middle, label(xs[last], to)];
}

function drawLines({ xs, sittings, y, lines }: Plot): Child {
  return lines.map(({ tone, dash, values }) => {
    const stretches = [...new Set(sittings)]
      .map((sitting) =>
        values.flatMap((value, index) =>
          value === undefined || sittings[index] !== sitting ? [] : [[xs[index], y(value)]],
        ),
      )
      .filter(({ length }) => length > 0);
    const known = stretches.flat();
    const paths = stretches.map(
      (part) => `M${part.map(([left, down]) => `${left.toFixed(2)} ${down.toFixed(2)}`).join('L')}`,
    );
    const area = paths.map((d, index) => `${d}V100H${stretches[index][0][0]}Z`).join('');
    return svg(
      'g',
      { class: tone },
      svg(
        'svg',
        { viewBox: '0 0 100 100', preserveAspectRatio: 'none' },
        lines.length === 1 && svg('path', { class: 'area', d: area }),
        svg('path', { class: 'line', d: paths.join(''), 'stroke-dasharray': dash || undefined }),
      ),
      known.length <= MOST_DOTS &&
        known.map(([left, down]) => svg('circle', { cx: `${left}%`, cy: `${down}%`, r: 2.5 })),
    );
  });
}

function drawBars({ xs, y, lines }: Plot): Child {
  const width = Math.min(8, 76 / xs.length);
  return xs.map((x, index) => {
    let stacked = 0;
    return lines.map(({ tone, values }) => {
      const value = values[index] ?? 0;
      stacked += value;
      const box = { x: `${x - width / 2}%`, width: `${width}%`, y: `${y(stacked)}%`, height: `${100 - y(value)}%` };
      return value > 0 && svg('rect', { class: tone, ...box });
    });
  });
}

function tooltips(points: { at: number }[], { xs, lines }: Plot, unit: string): Child {
  const border = (index: number): number =>
    index <= 0 ? 0 : index >= xs.length ? 100 : (xs[index - 1] + xs[index]) / 2;
  return points.map(({ at }, index) => {
    const told = lines.flatMap(({ label, values: { [index]: value } }) =>
      value === undefined ? [] : `${label}: ${short(value)} ${unit}`,
    );
    const box = { x: `${border(index)}%`, width: `${Math.max(0, border(index + 1) - border(index))}%`, height: '100%' };
    return svg('rect', { class: 'hover', ...box }, svg('title', {}, [exactMoment(at), ...told].join('\n')));
  });
}

function legend({ lines }: Plot): Child {
  return lines.map(({ label, tone, dash }) => {
    const mark =
      dash === undefined
        ? svg('rect', { x: 10, width: 10, height: 10, rx: 2 })
        : svg('path', { class: 'line', d: 'M0 5h20', 'stroke-dasharray': dash || undefined });
    return h('span', {}, svg('svg', { class: tone, width: 20, height: 10, 'aria-hidden': 'true' }, mark), label);
  });
}
