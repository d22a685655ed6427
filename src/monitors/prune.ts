import { setImmediate as nextTurn } from 'node:timers/promises';
import { deleteIn, type JobStore, selectIds } from '../jobs/store/store.js';
import type { Session } from '../sql/driver.js';

/** Rows to a transaction, so that a first pruning does not hold up the runs. */
const BATCH = 200;

/** Deletes the history from before `cutoff`. Each job keeps its latest run, and no file is touched. */
export async function prune(store: JobStore, cutoff: number, signal: AbortSignal): Promise<void> {
  for (const pruneSome of [pruneRuns, pruneReadings]) {
    while (!signal.aborted && (await store.step(({ sql }) => pruneSome(sql, cutoff))) === BATCH) await nextTurn();
  }
  await store.step(async ({ sql }) => {
    await sql.run('DELETE FROM ce_subjects WHERE taken_at < ?', [cutoff]);
    await sql.run('DELETE FROM ce_incidents WHERE closed_at < ?', [cutoff]);
  });
}

async function pruneRuns(sql: Session, cutoff: number): Promise<number> {
  const old = 'created_at < ? AND pending = 0 AND id < (SELECT last_run FROM ce_jobs j WHERE j.name = r.job)';
  const ids = await selectIds(sql, `ce_runs r WHERE ${old} LIMIT ${BATCH}`, [cutoff]);
  await deleteIn(sql, 'ce_entries WHERE run', ids);
  await deleteIn(sql, 'ce_workers WHERE run', ids);
  await deleteIn(sql, 'ce_runs WHERE id', ids);
  return ids.length;
}

async function pruneReadings(sql: Session, cutoff: number): Promise<number> {
  const ids = await selectIds(sql, `ce_readings WHERE taken_at < ? LIMIT ${BATCH}`, [cutoff]);
  await deleteIn(sql, 'ce_readings WHERE id', ids);
  return ids.length;
}
