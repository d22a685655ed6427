// A picture of which jobs start which. Upstreams stand to the left, and each connected group has rows of its own.
import type { Edge } from '../../../jobs/job.js';
import type { JobView } from '../../../jobs/queries.js';
import { path } from '../api.js';
import { type Child, h, svg } from '../dom.js';
import { t } from '../words.js';
import { edgeText } from './controls.js';
import { stateBadge } from './status.js';

const BOX = { width: 184, height: 62 };
const GAP = { x: 92, y: 26 };

interface Place {
  job: JobView;
  x: number;
  y: number;
}

/** The groups of jobs that edges join. A job on its own is in none. */
export function connectedGroups(jobs: JobView[]): JobView[][] {
  const needs = (a: JobView, b: JobView): boolean => a.after.some(({ job }) => job === b.name);
  const left = new Set(jobs);
  const groups: JobView[][] = [];
  for (const first of left) {
    const group = new Set([first]);
    for (const member of group) {
      left.delete(member);
      for (const other of left) if (needs(member, other) || needs(other, member)) group.add(other);
    }
    if (group.size > 1) groups.push([...group]);
  }
  return groups;
}

export function graph(groups: JobView[][]): Child {
  const places = new Map<string, Place>();
  let bottom = 0;
  for (const group of groups) bottom = placeGroup(group, bottom, places);
  const all = [...places.values()];
  const width = Math.max(...all.map(({ x }) => x)) + BOX.width;
  const picture = svg(
    'svg',
    { width, height: bottom },
    all.map((to) => to.job.after.map((edge) => arrow(places.get(edge.job) as Place, to, edge))),
    all.map(box),
  );
  return h('div', { class: 'graph scroll' }, picture);
}

/** Returns where the next group may start. */
function placeGroup(group: JobView[], top: number, places: Map<string, Place>): number {
  const nextFree = new Map<number, number>();
  const place = (job: JobView): Place => {
    const known = places.get(job.name);
    if (known) return known;
    const upstreams = group.filter(({ name }) => job.after.some((edge) => edge.job === name)).map(place);
    const x = Math.max(0, ...upstreams.map((upstream) => upstream.x + BOX.width + GAP.x));
    const y = Math.max(nextFree.get(x) ?? top, upstreams[0]?.y ?? top);
    nextFree.set(x, y + BOX.height + GAP.y);
    places.set(job.name, { job, x, y });
    return { job, x, y };
  };
  group.forEach(place);
  return Math.max(...nextFree.values());
}

function box({ job: { name, state }, x, y }: Place): Child {
  const link = h('a', { href: path`#/jobs/${name}`, title: name }, h('b', {}, name), stateBadge(state));
  return svg('foreignObject', { x, y, ...BOX, 'data-key': name }, link);
}

function arrow(from: Place, to: Place, edge: Edge): Child {
  const { mode, links, field } = edge;
  const [x1, y1] = [from.x + BOX.width, from.y + BOX.height / 2];
  const [x2, y2] = [to.x - 2, to.y + BOX.height / 2];
  const bend = (x: number, fromY: number, toY: number): string =>
    `C${x + GAP.x / 2} ${fromY} ${x + GAP.x / 3} ${toY} ${x + GAP.x - 12} ${toY}`;
  // An edge that skips a column runs between the rows, and not behind a box.
  const lane = from.y + BOX.height + GAP.y / 2;
  const way =
    to.x - x1 > GAP.x ? `${bend(x1, y1, lane)}H${to.x - GAP.x}${bend(to.x - GAP.x, lane, y2)}` : bend(x1, y1, y2);
  return svg(
    'g',
    { class: 'edge', role: 'img' },
    svg('title', {}, `${to.job.name}: ${edgeText(edge)}`),
    svg('path', { d: `M${x1} ${y1}${way}H${x2}`, 'stroke-dasharray': mode === 'parallel' && '5 4' }),
    svg('path', { d: `M${x2 - 6} ${y2 - 4}l6 4-6 4` }),
    (links ?? field) !== undefined && svg('text', { x: x2 - 8, y: y2 - 9, 'text-anchor': 'end' }, t('seeds')),
  );
}

export const graphLegend = (): string => t('Solid: starts when the upstream has finished. Dashed: runs beside it.');
