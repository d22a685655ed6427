// Each subject's latest reading, and its earlier ones.
import { bodies, selectIds } from '../jobs/store/store.js';
import type { Session } from '../sql/driver.js';
import { putRow } from '../sql/write-rows.js';
import type { Health, Monitor, Reading, Subject } from './reading.js';

const MAX_RECENT = 20;
const MAX_POINTS = 300;
const STALE_AFTER_MS = 8 * 24 * 3600_000;
/** What MySQL can index. A host's name may be longer. */
const MAX_KEY_LENGTH = 191;

const keyOf = (name: string): string => name.slice(0, MAX_KEY_LENGTH);

export function subjectsOf<M extends Monitor>(sql: Session, monitor: M): Promise<Subject<M>[]> {
  return bodies(sql, 'SELECT body FROM ce_subjects WHERE monitor = ? ORDER BY subject', [monitor]);
}

export async function findSubject<M extends Monitor>(
  sql: Session,
  monitor: M,
  name: string,
): Promise<Subject<M> | undefined> {
  const query = 'SELECT body FROM ce_subjects WHERE monitor = ? AND subject = ?';
  return (await bodies<Subject<M>>(sql, query, [monitor, keyOf(name)]))[0];
}

/** `reading` becomes the latest. It joins the history if its health is new, or `everyMs` have passed. */
export async function record<M extends Monitor>(
  sql: Session,
  monitor: M,
  name: string,
  reading: Reading<M>,
  everyMs = 0,
): Promise<void> {
  const { at, health } = reading;
  const recent = (await findSubject(sql, monitor, name))?.recent ?? [];
  const last = recent.at(-1);
  const row = { monitor, subject: keyOf(name), taken_at: at };
  if (last?.health !== health || Math.abs(at - last.at) >= everyMs) {
    const values = [...Object.values(row), JSON.stringify(reading)];
    await sql.run('INSERT INTO ce_readings (monitor, subject, taken_at, body) VALUES (?, ?, ?, ?)', values);
    recent.push({ at, health });
  }
  const body = JSON.stringify({ name, latest: reading, recent: recent.slice(-MAX_RECENT) });
  await putRow(sql, 'ce_subjects', ['monitor', 'subject'], { ...row, body });
}

/** Oldest first. A long history is thinned evenly, and keeps its newest reading. */
export async function historyOf<M extends Monitor>(
  sql: Session,
  monitor: M,
  name: string,
  since: number,
): Promise<Reading<M>[]> {
  const source = 'ce_readings WHERE monitor = ? AND subject = ? AND taken_at >= ? ORDER BY taken_at DESC, id DESC';
  const all = await selectIds(sql, source, [monitor, keyOf(name), since]);
  const stride = Math.ceil(all.length / MAX_POINTS);
  const ids = all.filter((_, index) => index % stride === 0);
  if (ids.length === 0) return [];
  return bodies(sql, `SELECT body FROM ce_readings WHERE id IN (${ids.map(() => '?')}) ORDER BY taken_at, id`, ids);
}

export async function forgetSubject(sql: Session, monitor: Monitor, name: string): Promise<void> {
  for (const table of ['ce_subjects', 'ce_readings']) {
    await sql.run(`DELETE FROM ${table} WHERE monitor = ? AND subject = ?`, [monitor, keyOf(name)]);
  }
}

/** A host or a proxy that no crawl has met for over a week is left out, or a dead one would count for months. */
export async function countHealth(sql: Session, monitor: Monitor): Promise<Record<Health, number>> {
  const since = monitor === 'sites' || monitor === 'proxies' ? Date.now() - STALE_AFTER_MS : 0;
  const counts = { ok: 0, warn: 0, bad: 0, unknown: 0 };
  for (const { latest } of await subjectsOf(sql, monitor)) if (latest.at >= since) counts[latest.health]++;
  return counts;
}
