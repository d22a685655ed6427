// What a batch of pages does to the rows that a table already holds. It knows nothing of SQL.
import { groupBy } from '../collections.js';

type Scalar = string | number | null;
type Values = Map<string, Scalar>;

/** These standard fields differ from one fetch of an unchanged page to the next. */
export const PER_FETCH = ['_id', '_collected', '_referrer'];
/** Each set of filled fields costs a pass over the page's rows. */
const MAX_FIELD_SETS = 32;
const BLANK = /^(?:\s*|\[\]|\{(?:"[^"]*":(?:""|null|\[\]),?)*\})$/;

/** Where a row came from. A table keeps it beside the row's values. */
export interface Provenance {
  /** See `PageOrigin`. */
  version?: string;
  task?: string;
  /** Fields that were empty in that version, and still have an earlier one's value. */
  kept?: string[];
}

export interface HeldRow<Source> extends Provenance {
  /** Absent until it is stored. */
  id?: number;
  /** Null for a row from before pages were noted. */
  page: string | null;
  values: Values;
  /** The latest of the batch's rows that it stands for. */
  source?: Source;
  change?: 'provenance' | 'values' | 'removed';
}

export interface IncomingRow<Source> {
  values: Values;
  source: Source;
}

/** A page, with those of its rows that go into one table. */
export interface TablePage<Row> {
  page: string;
  url: string;
  version?: string;
  /** Its rule gives one row for a page, and not a list. */
  single?: boolean;
  /** See `PageOrigin`. */
  exact?: boolean;
  toldBy?: string[];
  rows: Row[];
}

export type IncomingPage<Source> = TablePage<IncomingRow<Source>>;

export interface Reconciling {
  keys: string[];
  task?: string;
  /** The column by which rows of no known page were looked up. */
  probe?: string;
  /** Hears of each page, and of each newer version of a row before it is applied. */
  listener: {
    sawVersion(version: string | undefined): void;
    sawNewer(held: HeldRow<unknown>, row: IncomingRow<unknown>, page: IncomingPage<unknown>): void;
  };
}

export interface Reconciled<Source> {
  /** The rows of the batch that were there already. */
  existing: Source[];
  /** How many of them have kept a value that is now empty. */
  kept: number;
}

export function provenanceOf({ version, task, kept }: Provenance): string {
  return JSON.stringify({ version, task, kept });
}

/** A stored row, given the `provenanceOf` that is stored with it. */
export function heldRow<Source>(page: unknown, provenance: unknown, values: Values): HeldRow<Source> {
  const { version, task, kept }: Provenance = JSON.parse(String(provenance ?? '{}'));
  return { page: (page ?? null) as string | null, version, task, kept, values };
}

export function isBlank(value: unknown): boolean {
  return value === null || value === undefined || (typeof value === 'string' && BLANK.test(value));
}

/** NaN for a version that is no time. */
export function timeOf(version = ''): number {
  const end = version.indexOf('#');
  return end === 0 ? Number.NaN : Date.parse(end < 0 ? version : version.slice(0, end));
}

/** Versions that are no times are never older. */
export function isOlder(version?: string, than?: string): boolean {
  return version !== than && timeOf(version) < timeOf(than);
}

/**
 * `held` must have every stored row of the pages, and every one with a key of their rows. It is changed in place, and
 * gets the new rows.
 */
export function reconcile<Source>(
  held: HeldRow<Source>[],
  pages: IncomingPage<Source>[],
  how: Reconciling,
): Reconciled<Source> {
  const { keys, probe = '', task } = how;
  const byPage = groupBy(held, ({ page }) => page ?? '');
  const orphans = groupBy(byPage.get('') ?? [], ({ values }) => String(values.get(probe)));
  const byKey = new Map(keys.length > 0 ? held.map((row) => [signature(row, keys), row]) : []);
  const existing: Source[] = [];
  for (const page of pages) {
    const { rows, version } = page;
    how.listener.sawVersion(version);
    const own = new Set(byPage.get(page.page)?.filter((row) => row.page === page.page && row.change !== 'removed'));
    const matches =
      keys.length > 0
        ? rows.map((row) => byKey.get(signature(row, keys)))
        : matchUnkeyed(page, [...own], orphans, probe);
    const current = rows.map((row, at) => {
      const match = matches[at];
      if (match) {
        existing.push(row.source);
        return update(match, row, page, how);
      }
      const added: HeldRow<Source> = { page: page.page, version, task, values: row.values, source: row.source };
      if (keys.length > 0) byKey.set(signature(row, keys), added);
      held.push(added);
      return added;
    });
    for (const row of current) own.delete(row);
    for (const row of own) {
      // Rows of other versions are a list's earlier items. A page with no rows may be another task's.
      const isStale = version !== undefined && row.version === version && (rows.length > 0 || row.task === task);
      if (!isStale || row.kept) continue;
      row.change = 'removed';
      byKey.delete(signature(row, keys));
    }
    byPage.set(page.page, own.size > 0 ? [...own, ...current] : current);
  }
  return { existing, kept: held.filter((row) => row.source && row.kept).length };
}

function update<Source>(
  held: HeldRow<Source>,
  row: IncomingRow<Source>,
  incoming: IncomingPage<Source>,
  { task, listener }: Reconciling,
): HeldRow<Source> {
  const { page, version, exact } = incoming;
  const isOutdated = held.page === page && isOlder(version, held.version);
  // The page is as it was, so what has changed is the rules.
  const isRedone = held.page === page && version !== undefined && held.version === version;
  if (held.page === page && !exact && isOlder(held.version, version)) listener.sawNewer(held, row, incoming);
  const kept = new Set(held.kept);
  for (const [name, value] of row.values) {
    const before = held.values.get(name) ?? null;
    if (isOutdated && !kept.has(name)) continue;
    if (isBlank(value) && !isBlank(before) && !exact && (!isRedone || kept.has(name))) {
      kept.add(name);
      continue;
    }
    if (!isOutdated) kept.delete(name);
    if (value === before) continue;
    held.values.set(name, value);
    held.change = 'values';
  }
  held.source = row.source;
  if (isOutdated) return held;
  if (!isRedone || held.task !== task || kept.size !== (held.kept?.length ?? 0)) held.change ??= 'provenance';
  held.page = page;
  held.version = version;
  held.task = task;
  held.kept = kept.size > 0 ? [...kept] : undefined;
  return held;
}

/** With no key, a page's only row is that page, and a list's item is known by its values. */
function matchUnkeyed<Source>(
  { url, single, toldBy, rows }: IncomingPage<Source>,
  own: HeldRow<Source>[],
  orphans: Map<string, HeldRow<Source>[]>,
  probe: string,
): (HeldRow<Source> | undefined)[] {
  if (single && own.length === 1) return own;
  if (rows.length === 0 || own.length + orphans.size === 0) return [];
  const probed = new Set(rows.map(({ values }) => String(values.get(probe))));
  const unclaimed = [...probed].flatMap((value) => orphans.get(value) ?? []).filter((row) => !row.change);
  const matches = matchByValues(rows, [...own, ...unclaimed], toldBy);
  const named = unclaimed.filter(({ values }) => values.get(probe) === url);
  if (single) matches[0] ??= named.at(-1);
  // Each extraction once added the page's rows again. Only a row that names its page is known to be such a repeat.
  const whole = ({ values }: HeldRow<Source>): string => JSON.stringify([...values]);
  const taken = new Set(matches);
  const originals = new Set(named.filter((row) => taken.has(row)).map(whole));
  for (const row of named) if (!taken.has(row) && originals.has(whole(row))) row.change = 'removed';
  return matches;
}

/** Pairs equal rows first, then those that are equal in `toldBy`, and then in all but fields which one of the two lacks. */
function matchByValues<Held extends { values: Values }>(
  rows: { values: Values }[],
  held: Held[],
  toldBy?: string[],
): (Held | undefined)[] {
  const all = new Set(rows.flatMap(({ values }) => [...values.keys()]));
  const names = [...all].filter((name) => !(all.has('_collected') && PER_FETCH.includes(name)));
  const filled = ({ values }: { values: Values }): string[] => names.filter((name) => !isBlank(values.get(name)));
  // A list gathers items for years, and one field rules out nearly all of them.
  const telling = mostTelling(rows, toldBy ?? names) ?? '';
  const wanted = new Set(rows.map(({ values }) => values.get(telling)));
  const isNear = (value: unknown): boolean => wanted.has(value as Scalar) || isBlank(value);
  const free = new Set([...wanted].some(isBlank) ? held : held.filter(({ values }) => isNear(values.get(telling))));
  const matches: (Held | undefined)[] = rows.map(() => undefined);

  function pairBy(fields: string[], mayPair: (row: { values: Values }, other: Held) => boolean): void {
    if (free.size === 0 || !matches.includes(undefined)) return;
    const alike = groupBy([...free].reverse(), (other) => signature(other, fields));
    for (const [at, row] of rows.entries()) {
      const others = (matches[at] ? undefined : alike.get(signature(row, fields))) ?? [];
      const found = others.findLastIndex((other) => mayPair(row, other));
      if (found < 0) continue;
      [matches[at]] = others.splice(found, 1);
      free.delete(matches[at] as Held);
    }
  }

  pairBy(names, () => true);
  if (toldBy) pairBy(toldBy, ({ values }) => !isBlank(values.get(toldBy[0])));
  const left = [...rows.filter((_, at) => !matches[at]), ...free];
  const fieldSets = [...new Map(left.map(filled).map((fields) => [fields.join('\0'), fields])).values()];
  for (const fields of fieldSets.sort((a, b) => b.length - a.length).slice(0, MAX_FIELD_SETS)) {
    if (fields.length > 0) pairBy(fields, (...pair) => pair.some((row) => filled(row).length === fields.length));
  }
  return matches;
}

/** The one of `names` that has the most different values. */
export function mostTelling(rows: { values: Values }[], names: string[]): string | undefined {
  const variety = names.map(
    (name) => new Set(rows.map(({ values }) => values.get(name)).filter((v) => !isBlank(v))).size,
  );
  return names[variety.indexOf(Math.max(...variety))];
}

function signature({ values }: { values: Values }, names: string[]): string {
  return JSON.stringify(names.map((name) => (isBlank(values.get(name)) ? null : values.get(name))));
}
