// What is kept beside a run: its log, samples of its progress and records, and its summary. Each is bounded.
import type { Session } from '../../sql/driver.js';
import type { LogLine, Progress, RunSummary, SampleRecord } from '../job.js';
import { deleteIn, insertAll, selectIds } from './store.js';

const MAX_LOG_LINES = 2000;
const MAX_SAMPLES = 240;
export const MAX_RECORDS = 50;

export interface Sample extends Progress {
  at: number;
  sitting: number;
}

interface Entries {
  log: LogLine;
  sample: Sample;
  record: SampleRecord;
  summary: RunSummary;
}

/** Oldest first. `id` grows, so a reader can ask for what came `after` the last that it saw. */
export async function readEntries<Kind extends keyof Entries>(
  sql: Session,
  run: number,
  kind: Kind,
  after = 0,
): Promise<{ id: number; entry: Entries[Kind] }[]> {
  const query = 'SELECT id, body FROM ce_entries WHERE run = ? AND kind = ? AND id > ? ORDER BY id';
  const rows = await sql.all<{ id: number; body: string }>(query, [run, kind, after]);
  return rows.map(({ id, body }) => ({ id, entry: JSON.parse(body) }));
}

/** Keeps the latest lines. */
export async function addLog(sql: Session, run: number, lines: LogLine[]): Promise<void> {
  if (lines.length === 0) return;
  await add(sql, run, 'log', lines);
  await remove(sql, (await idsOf(sql, run, 'log')).slice(0, -MAX_LOG_LINES));
}

/** Keeps the first records. */
export async function addRecords(sql: Session, run: number, records: SampleRecord[]): Promise<void> {
  if (records.length === 0) return;
  const room = MAX_RECORDS - (await idsOf(sql, run, 'record')).length;
  await add(sql, run, 'record', records.slice(0, room));
}

/** Drops every other sample when there are too many, and then returns true. Counts only grow, so none is lost. */
export async function addSample(sql: Session, run: number, sample: Sample): Promise<boolean> {
  await add(sql, run, 'sample', [sample]);
  const ids = await idsOf(sql, run, 'sample');
  if (ids.length <= MAX_SAMPLES) return false;
  const everyOther = ids.filter((_, index) => index % 2 === 1);
  await remove(sql, everyOther);
  return true;
}

export async function writeSummary(sql: Session, run: number, summary: RunSummary): Promise<void> {
  await remove(sql, await idsOf(sql, run, 'summary'));
  await add(sql, run, 'summary', [summary]);
}

export async function findSummary(sql: Session, run: number): Promise<RunSummary | undefined> {
  return (await readEntries(sql, run, 'summary'))[0]?.entry;
}

function add(sql: Session, run: number, kind: keyof Entries, entries: object[]): Promise<void> {
  return insertAll(
    sql,
    'ce_entries (run, kind, body)',
    entries.map((entry) => [run, kind, JSON.stringify(entry)]),
  );
}

function idsOf(sql: Session, run: number, kind: keyof Entries): Promise<number[]> {
  return selectIds(sql, 'ce_entries WHERE run = ? AND kind = ? ORDER BY id', [run, kind]);
}

const remove = (sql: Session, ids: number[]): Promise<void> => deleteIn(sql, 'ce_entries WHERE id', ids);
