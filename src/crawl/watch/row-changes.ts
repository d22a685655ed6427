// What a page's rows say against those on record: which are new, which have changed, and which only our rules have altered.
import { isDeepStrictEqual } from 'node:util';
import type { Change, RowRecord } from '../../history/watched-rows.js';
import { type Cell, fromCell } from '../../sinks/cells.js';
import { isBlank } from '../../sinks/reconcile.js';
import type { Value } from '../../sinks/sink.js';
import { idOf, type KeyedRow } from './page-rows.js';

export interface RowContext {
  page: string;
  at: number;
  run: number;
  task: string;
  /** Whether the sinks get the page's rows. */
  extracts: boolean;
}

export interface Earlier {
  /** The rows on record that have one of the page's keys. */
  byId: Map<string, RowRecord>;
  /** What the page gave last time, if that was under other rules. */
  underOtherRules?: RowRecord[];
  /** What the page gave before, if one of its rows may be such a row with an edit. */
  onPage?: RowRecord[];
  /** The page is as it was, or no watch has seen it before, so no difference is the site's doing. */
  silent: boolean;
  /** Hears of a row's one lost value, and says whether the row may wait to be judged. */
  mayWait(held: RowRecord, field: string): boolean;
}

export interface JudgedRow {
  source?: KeyedRow;
  record: RowRecord;
  /** Whether the record is as it was. */
  same?: boolean;
  /** The id that the row had under the earlier rules, or before it was edited. */
  replaces?: string;
  change?: Change;
  /** The sinks have the row as it was last shown, on that page. */
  sentFrom?: string;
  /** It has lost one value, and stays as it is on record until the run has shown why. */
  waiting?: { field: string; judge(isLost: boolean): JudgedRow };
}

export function judgeRows(rows: KeyedRow[], earlier: Earlier, context: RowContext): JudgedRow[] {
  const { page, at, run, extracts } = context;
  const ids = new Set(rows.map(({ id }) => id));
  const unclaimed = new Set(earlier.underOtherRules?.filter(({ id }) => !ids.has(id)));
  const left = earlier.onPage?.filter(({ id, gone }) => !ids.has(id) && !gone) ?? [];
  return rows.map((source): JudgedRow => {
    const { id, row, cells, rules } = source;
    const held = earlier.byId.get(id) ?? takeMatch(source, unclaimed, rows.length === 1) ?? beforeEdit(source, left);
    const { foundIn = run, firstSeen = at, changedAt = at } = held ?? {};
    const record: RowRecord = { id, page, table: row.table, url: row.url, cells, rules, foundIn, firstSeen, changedAt };
    if (extracts) record.sent = true;
    const replaces = held?.id === id ? undefined : held?.id;
    const judged = { source, record, replaces };
    if (held === undefined || held.gone) {
      const comparable = earlier.underOtherRules?.some((other) => sharedFields(source, other).length > 0) ?? true;
      if (!held && (earlier.silent || !comparable)) return judged;
      record.changedAt = at;
      return { ...judged, change: changeOf('new', undefined, record, Object.keys(cells), context, held) };
    }
    const shared = sharedFields(record, held);
    const filled = shared.filter((name) => !isEmpty(held.cells[name]));
    const lost = filled.filter((name) => isEmpty(cells[name]));
    const judge = (isLost: boolean): JudgedRow => {
      const kept = isLost ? [] : lost.map((name) => [name, held.cells[name]]);
      const next = { ...record, cells: kept.length > 0 ? { ...cells, ...Object.fromEntries(kept) } : cells };
      const fields = earlier.silent ? [] : shared.filter((name) => differs(name, next, held));
      if (fields.length > 0) {
        next.changedAt = at;
        return { ...judged, record: next, change: changeOf('changed', held, next, fields, context) };
      }
      const sentFrom = held.sent && isAlike(record, held) ? held.page : undefined;
      if (sentFrom !== undefined) next.sent = true;
      return { ...judged, record: next, sentFrom, same: isDeepStrictEqual(next, held) };
    };
    // When a page loses several values or all, a redesign has broken the rules. And one list may show less than another.
    const isAlone = lost.length === 1 && filled.length > 1 && page === held.page && !replaces && !earlier.silent;
    if (!isAlone || !earlier.mayWait(held, lost[0])) return judge(false);
    return { source, record: held, same: true, sentFrom: judge(false).sentFrom, waiting: { field: lost[0], judge } };
  });
}

export function judgeGone(rows: RowRecord[], context: RowContext): JudgedRow[] {
  return rows
    .filter(({ gone }) => !gone)
    .map((held) => ({
      record: { ...held, gone: true, changedAt: context.at },
      change: changeOf('gone', held, undefined, Object.keys(held.cells), context),
    }));
}

type Fields = Pick<RowRecord, 'cells' | 'rules'>;

function sharedFields(row: Fields, other: Fields): string[] {
  return Object.keys(row.rules).filter((name) => row.rules[name] === other.rules[name]);
}

/** Whether `row` has no field, and no value that counts, that `other` lacks. */
function isAlike(row: Fields, other: Fields): boolean {
  return Object.keys(row.cells).every(
    (name) => name in other.cells && (!(name in row.rules) || isEmpty(row.cells[name]) || !differs(name, row, other)),
  );
}

function differs(name: string, { cells }: Fields, other: Fields): boolean {
  const [one, another] = [cells[name], other.cells[name]];
  return !(isEmpty(one) && isEmpty(another)) && JSON.stringify(one) !== JSON.stringify(another);
}

export function isEmpty(cell: Cell): boolean {
  return isBlank(typeof cell === 'object' && cell !== null && 'json' in cell ? cell.json : cell);
}

/** Other rules may give a row another key. A page's only row is still itself, and an item is known by what it says. */
function takeMatch(row: KeyedRow, unclaimed: Set<RowRecord>, isOnly: boolean): RowRecord | undefined {
  for (const other of unclaimed) {
    const shared = sharedFields(row, other);
    if (!(isOnly && unclaimed.size === 1) && (shared.length === 0 || shared.some((name) => differs(name, row, other))))
      continue;
    unclaimed.delete(other);
    return other;
  }
  return undefined;
}

function beforeEdit(row: KeyedRow, left: RowRecord[]): RowRecord | undefined {
  return left.find(
    (other) => other.table === row.row.table && row.editedKey?.every((name) => !differs(name, row, other)),
  );
}

/** Its id names the version that it follows. So another node, or the run after one that was given up, gives the same. */
function changeOf(
  change: Change['change'],
  before: RowRecord | undefined,
  after: RowRecord | undefined,
  fields: string[],
  { at, task }: RowContext,
  held = before,
): Change {
  const { id, table, url } = (after ?? before) as RowRecord;
  const [earlier, later] = [before, after].map((row) => (row ? JSON.parse(JSON.stringify(valuesOf(row))) : null));
  const time = new Date(at).toISOString();
  return { change, table, url, fields, before: earlier, after: later, at: time, id: idOf([task, id, held?.changedAt]) };
}

export function valuesOf({ cells }: RowRecord): Record<string, Value> {
  return Object.fromEntries(Object.entries(cells).map(([name, cell]) => [name, fromCell(cell)]));
}
