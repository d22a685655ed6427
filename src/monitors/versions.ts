// The site version monitor: what the drift alarm said of each finished run, and how full its fields were.
import type { Run, RunSummary } from '../jobs/job.js';
import { record } from './history.js';
import { raise, recover, type Watch } from './incidents.js';
import type { FieldFill } from './reading.js';

export async function readVersion(watch: Watch, { id: run, job, endedAt }: Run, summary: RunSummary): Promise<void> {
  const { drift = [], driftFree = false } = summary.crawl ?? summary.extract ?? {};
  const findings = drift.map(({ message, samples }) => ({ message, samples }));
  // A run that was too small to judge neither raises the alarm nor ends it.
  const health = findings.length > 0 ? 'bad' : driftFree ? 'ok' : 'unknown';
  await record(watch.sql, 'versions', job, {
    at: endedAt ?? watch.now,
    health,
    run,
    findings,
    fields: fillsOf(summary),
  });
  if (health === 'ok') await recover(watch, 'site-changed', job);
  if (health === 'bad')
    await raise(watch, { kind: 'site-changed', subject: job, job, run, detail: findings[0].message });
}

/** Several rules may fill one table. */
function fillsOf({ extract }: RunSummary): FieldFill[] {
  const fills = new Map<string, FieldFill>();
  for (const { table, rows, fields } of extract?.rules ?? []) {
    for (const [field, { filled }] of rows > 0 ? Object.entries(fields) : []) {
      const key = JSON.stringify([table, field]);
      const before = fills.get(key) ?? { rows: 0, filled: 0 };
      fills.set(key, { table, field, rows: before.rows + rows, filled: before.filled + filled });
    }
  }
  return [...fills.values()];
}
