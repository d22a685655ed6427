// Sets of code points. Java's unions, intersections and case rules are worked out here, so RegExp sees plain classes.

/** Inclusive ranges, in order and apart. */
export type CharSet = readonly (readonly [first: number, last: number])[];

const LAST_CODE_POINT = 0x10ffff;
export const ANY: CharSet = [[0, LAST_CODE_POINT]];

export function single(codePoint: number): CharSet {
  return [[codePoint, codePoint]];
}

/** The set of an ASCII or BMP class body without escapes, such as `a-z_`. */
export function setOf(members: string): CharSet {
  const ranges = [...members.matchAll(/(.)(?:-(.))?/gs)];
  return union(...ranges.map(([, first, last = first]): CharSet => [[first.charCodeAt(0), last.charCodeAt(0)]]));
}

export function union(...sets: CharSet[]): CharSet {
  const merged: [number, number][] = [];
  for (const [first, last] of sets.flat().sort((a, b) => a[0] - b[0])) {
    const previous = merged.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  return merged;
}

export function complement(set: CharSet): CharSet {
  const gaps: [number, number][] = [];
  let next = 0;
  for (const [first, last] of set) {
    if (first > next) gaps.push([next, first - 1]);
    next = last + 1;
  }
  if (next <= LAST_CODE_POINT) gaps.push([next, LAST_CODE_POINT]);
  return gaps;
}

export function intersection(a: CharSet, b: CharSet): CharSet {
  return complement(union(complement(a), complement(b)));
}

export function overlap(a: CharSet, b: CharSet): boolean {
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i][1] < b[j][0]) i++;
    else if (b[j][1] < a[i][0]) j++;
    else return true;
  }
  return false;
}

export function contains(set: CharSet, codePoint: number): boolean {
  for (let low = 0, high = set.length - 1; low <= high; ) {
    const middle = (low + high) >> 1;
    if (codePoint < set[middle][0]) high = middle - 1;
    else if (codePoint > set[middle][1]) low = middle + 1;
    else return true;
  }
  return false;
}

/** The one member of a set that has just one. */
export function soleMember(set: CharSet): number | undefined {
  return set.length === 1 && set[0][0] === set[0][1] ? set[0][0] : undefined;
}

/** The set as RegExp source, for the `u` flag. */
export function sourceOf(set: CharSet): string {
  const spell = (codePoint: number): string => `\\u{${codePoint.toString(16)}}`;
  const member = soleMember(set);
  if (member !== undefined) return spell(member);
  return `[${set.map(([first, last]) => `${spell(first)}-${spell(last)}`).join('')}]`;
}

/** Stretches of code points that can be written out and searched, and those whose members are all alike. */
const VARIED: CharSet = [
  [0, 0xd7ff],
  [0xe000, 0x3ffff],
  [0xe0000, 0xe0fff],
];
const UNIFORM: CharSet = [
  [0xd800, 0xdfff],
  [0x40000, 0xdffff],
  [0xe1000, 0xeffff],
  [0xf0000, LAST_CODE_POINT],
];

const unicodeSets = new Map<string, CharSet>();

/** Asks RegExp for the members of a class body such as `\p{L}\p{Nd}`. Throws for a property that it does not know. */
export function unicodeSet(body: string): CharSet {
  let set = unicodeSets.get(body);
  if (set === undefined) {
    const runs = new RegExp(`[${body}]+`, 'gu');
    const found = VARIED.flatMap((stretch) => [...writeOut(stretch).matchAll(runs)]).map(([run]) => rangeOf(run));
    const alike = UNIFORM.filter(([first]) => String.fromCodePoint(first).search(runs) === 0);
    set = union(found, alike);
    unicodeSets.set(body, set);
  }
  return set;
}

function writeOut([first, last]: CharSet[number]): string {
  const units = new Uint16Array((last - first + 1) * 2);
  let length = 0;
  for (let codePoint = first; codePoint <= last; codePoint++) {
    if (codePoint > 0xffff) units[length++] = 0xd7c0 + (codePoint >> 10);
    units[length++] = codePoint > 0xffff ? 0xdc00 + (codePoint & 0x3ff) : codePoint;
  }
  return Buffer.from(units.buffer, 0, length * 2).toString('utf16le');
}

function rangeOf(run: string): CharSet[number] {
  const last = [...run.slice(-2)].at(-1) ?? run;
  return [run.codePointAt(0) ?? 0, last.codePointAt(0) ?? 0];
}
