// Groups URLs by shape: /news/2024/05/123.html and /news/2025/01/77.html are one, and so are the slugs of a folder.

import { groupBy } from '../../collections.js';
import { escapeForRule } from '../../escape-regex.js';

/** This many lone URLs that differ in one word are taken for a kind of page, and the word for a name. */
const LEAST_SIBLINGS = 3;
const NUMBER = '\\d+';
const ID = /^(?=.*\d.*[a-z].*\d)[a-z\d]{8,}$|^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const FRONT_PAGE = /^(?:index|default|)$/i;

/** The host, a segment of the path, or a parameter's value. */
export interface Part {
  /** What comes before it, such as `/` or `&id=`, and after it, such as `.html`. Neither ever varies. */
  lead: string;
  tail: string;
  /** `word` is the same in all the shape's URLs, and `numbered` but for its numbers. The others may be anything. */
  kind: 'word' | 'numbered' | 'slug' | 'name';
  /** A regex, for the first two kinds. */
  source: string;
}

export interface Shape {
  parts: Part[];
  urls: string[];
  /** For each part, what it was in these URLs. */
  values: Set<string>[];
}

export function varies({ kind }: Part): boolean {
  return kind !== 'word';
}

export function isWild({ kind }: Part): boolean {
  return kind === 'slug' || kind === 'name';
}

/** Tells shapes apart, or with `blank`, those that differ elsewhere than in that part. */
export function keyOf(parts: Part[], blank = -1): string {
  return parts
    .map(({ lead, tail, kind, source }, at) => `${lead}${at === blank ? '' : `<${kind}>${source}`}${tail}`)
    .join('');
}

/** The segments of `folder`, where the crawl starts, stay as they are. */
export function groupByShape(urls: string[], folder = '/'): Shape[] {
  const fixed = folder.split('/').filter(Boolean);
  let shapes = mergeEqual(urls.map((url) => shapeOf(url, fixed)));
  const longest = Math.max(0, ...shapes.map(({ parts }) => parts.length));
  for (let at = longest - 1; at > 0; at--) shapes = mergeEqual(withNames(shapes, at));
  return shapes;
}

function shapeOf(address: string, fixed: string[]): Shape {
  const { host, pathname, search } = new URL(address);
  const pieces = pathname
    .split('/')
    .slice(1)
    .map((segment, index, all) => {
      const tail = (index === all.length - 1 && /\.[a-z]{2,6}$/i.exec(segment)?.[0]) || '';
      return { lead: '/', tail, value: segment.slice(0, segment.length - tail.length) };
    });
  for (const [, lead, value] of search.matchAll(/([?&](?:[^&=]*=)?)([^&]*)/g)) pieces.push({ lead, tail: '', value });
  const isInFolder = fixed.every((segment, index) => pieces[index]?.value === segment);
  const parts = pieces.map(({ lead, tail, value }, index): Part => {
    const isFixed = isInFolder && index < fixed.length;
    return { lead, tail, ...(isFixed ? { kind: 'word', source: escapeForRule(value) } : formOf(value)) };
  });
  return {
    parts: [{ lead: '', tail: '', kind: 'word', source: escapeForRule(host) }, ...parts],
    urls: [address],
    values: [host, ...pieces.map(({ value }) => value)].map((value) => new Set([value])),
  };
}

function formOf(value: string): Pick<Part, 'kind' | 'source'> {
  const words = value.match(/[a-z]{2,}/gi)?.length ?? 0;
  const hyphenated = /[a-z]-.*[a-z]/i.test(value) && words >= (/[-_]\d+$/.test(value) ? 3 : 2);
  if (hyphenated || words >= 4 || value.includes('%') || ID.test(value)) return { kind: 'slug', source: '' };
  if (/^\d+-[a-z]{2,}/i.test(value)) return { kind: 'slug', source: '' };
  const source = escapeForRule(value).replace(/\d+/g, NUMBER);
  return { kind: /\d/.test(value) ? 'numbered' : 'word', source };
}

function mergeEqual(shapes: Shape[]): Shape[] {
  return [...groupBy(shapes, ({ parts }) => keyOf(parts)).values()].map((equal) => ({
    parts: equal[0].parts,
    urls: equal.flatMap(({ urls }) => urls),
    values: equal[0].values.map((_, at) => new Set(equal.flatMap(({ values }) => [...values[at]]))),
  }));
}

/** Turns the part `at` into a name in the lone URLs that have enough siblings. */
function withNames(shapes: Shape[], at: number): Shape[] {
  const candidates = shapes.filter((shape) => mayBeName(shape, at));
  const families = [...groupBy(candidates, ({ parts }) => keyOf(parts, at)).values()];
  const named = new Set(families.filter(({ length }) => length >= LEAST_SIBLINGS).flat());
  return shapes.map((shape) => (named.has(shape) ? withAnyName(shape, at) : shape));
}

export function withAnyName<Given extends Shape>(shape: Given, at: number): Given {
  return { ...shape, parts: shape.parts.with(at, { ...shape.parts[at], kind: 'name', source: '' }) };
}

function mayBeName({ parts, urls, values }: Shape, at: number): boolean {
  if (urls.length > 1 || at >= parts.length || isWild(parts[at])) return false;
  const [value] = values[at];
  // The first folder says what kind of page follows, as in /news/1 and /list/2.
  if (at === 1 && parts.slice(2).some(({ source, kind }) => source !== '' || kind !== 'word')) return false;
  // A digit may be part of a name, as in base64, but not as in 12, index_2 or page2.
  return !FRONT_PAGE.test(value) && !/^\d|[-_]\d+$|^(?:p|page|list|index)\d+$/i.test(value);
}

/** Whether two shapes differ in nothing but one word, as the sections or subdomains of a site do. */
export function areSiblings({ parts }: Shape, { parts: others }: Shape): boolean {
  if (parts.length !== others.length) return false;
  const at = parts.findIndex((part, index) => keyOf([part]) !== keyOf([others[index]]));
  return at >= 0 && !varies(parts[at]) && !varies(others[at]) && keyOf(parts, at) === keyOf(others, at);
}
