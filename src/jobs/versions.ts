// Showing and restoring the earlier versions of a job's task.
import { changeJob } from './definitions.js';
import type { TaskText } from './job.js';
import type { Master } from './master.js';
import { requireJob, requireTask } from './queries.js';
import { Refusal } from './refusal.js';
import { maskSecrets } from './secrets.js';
import { type TaskVersion, versionsOf } from './store/versions.js';

export interface VersionView extends Omit<TaskVersion, 'task'>, Omit<TaskText, 'text'> {
  /** With its secrets masked. */
  task: string;
}

export async function listVersions({ store: { sql } }: Master, name: string): Promise<VersionView[]> {
  const { salt } = await requireTask(sql, name);
  return (await versionsOf(sql, name)).map(({ task, ...version }) => {
    const { text, define } = maskSecrets(task, salt);
    return { ...version, task: text, define };
  });
}

/** It is saved as any task is, so the one that it replaces becomes a version too. */
export async function restoreVersion(master: Master, name: string, wanted: number): Promise<void> {
  await requireJob(master.store.sql, name);
  const found = (await versionsOf(master.store.sql, name)).find(({ version }) => version === wanted);
  if (!found) throw new Refusal('not-found', `job ${name} has no earlier version ${wanted}`);
  await changeJob(master, name, { task: found.task.text, define: found.task.define });
}
