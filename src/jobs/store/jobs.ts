import type { Session } from '../../sql/driver.js';
import type { Job, TaskText } from '../job.js';
import { bodies } from './store.js';

export interface StoredTask {
  task: TaskText;
  /** Keeps the masks of its secrets from being guessed. It never leaves the server. */
  salt: string;
}

export function allJobs(sql: Session): Promise<Job[]> {
  return bodies(sql, 'SELECT body FROM ce_jobs ORDER BY name');
}

export function dueJobs(sql: Session, now: number): Promise<Job[]> {
  return bodies(sql, 'SELECT body FROM ce_jobs WHERE next_tick <= ? ORDER BY next_tick', [now]);
}

export async function findJob(sql: Session, name: string): Promise<Job | undefined> {
  return (await bodies<Job>(sql, 'SELECT body FROM ce_jobs WHERE name = ?', [name]))[0];
}

export async function writeJob(sql: Session, job: Job): Promise<void> {
  const row = [job.name, job.nextTick ?? null, job.lastRun ?? null, JSON.stringify(job)];
  await sql.run('REPLACE INTO ce_jobs (name, next_tick, last_run, body) VALUES (?, ?, ?, ?)', row);
}

export async function findTask(sql: Session, job: string): Promise<StoredTask | undefined> {
  const [row] = await sql.all<{ salt: string; body: string }>('SELECT salt, body FROM ce_tasks WHERE job = ?', [job]);
  return row && { task: JSON.parse(row.body), salt: row.salt };
}

export async function writeTask(sql: Session, job: string, { task, salt }: StoredTask): Promise<void> {
  await sql.run('REPLACE INTO ce_tasks (job, salt, body) VALUES (?, ?, ?)', [job, salt, JSON.stringify(task)]);
}

export async function deleteJob(sql: Session, name: string): Promise<void> {
  for (const table of ['ce_workers', 'ce_entries']) {
    await sql.run(`DELETE FROM ${table} WHERE run IN (SELECT id FROM ce_runs WHERE job = ?)`, [name]);
  }
  for (const table of ['ce_runs', 'ce_tasks', 'ce_signals', 'ce_seeds']) {
    await sql.run(`DELETE FROM ${table} WHERE job = ?`, [name]);
  }
  await sql.run('DELETE FROM ce_jobs WHERE name = ?', [name]);
}
