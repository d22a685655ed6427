// The node monitor: the history of the heartbeats, and who has gone missing.
import type { NodeStatus } from '../cluster/node-status.js';
import { record, subjectsOf } from './history.js';
import { close, findOpen, raise, recover, type Watch } from './incidents.js';
import type { Subject } from './reading.js';

const HISTORY_EVERY_MS = 60_000;
const WORRYING_LAG_MS = 1000;

export async function readNodes(watch: Watch, nodes: NodeStatus[]): Promise<void> {
  const { sql, now } = watch;
  const known = await subjectsOf(sql, 'nodes');
  for (const { name, lost, role, jobs, seenAt, cpuPercent, memoryBytes, lagMs } of nodes) {
    if (lost && known.some((node) => node.name === name && node.latest.health === 'bad')) continue;
    const health = lost ? 'bad' : lagMs > WORRYING_LAG_MS ? 'warn' : 'ok';
    const facts = { role, jobs, seenAt, cpuPercent, memoryBytes, lagMs };
    await record(sql, 'nodes', name, { at: now, health, ...facts }, HISTORY_EVERY_MS);
    const detail = `no heartbeat since ${new Date(seenAt).toISOString()}`;
    if (lost) await raise(watch, { kind: 'node-lost', subject: name, detail });
    else await recover(watch, 'node-lost', name);
  }
  for (const node of known) if (!nodes.some(({ name }) => name === node.name)) await noteAbsence(watch, node);
}

/** A node that was well has taken its leave. A lost one stays lost, until someone has dismissed its incident. */
async function noteAbsence(watch: Watch, { name, latest }: Subject<'nodes'>): Promise<void> {
  if (latest.health === 'unknown') return;
  const incident = await findOpen(watch.sql, 'node-lost', name);
  if (incident && !incident.dismissed) return;
  if (incident) await close(watch, incident);
  await record(watch.sql, 'nodes', name, { ...latest, at: watch.now, health: 'unknown' });
}
