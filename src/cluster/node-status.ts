// What a master or a node says of itself with each heartbeat.
import { hostname } from 'node:os';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { VERSION } from '../version.js';

const LAG_RESOLUTION_MS = 20;

/** What a process, or several together, take of their machine. */
export interface Load {
  /** Of one core, since the reading before. */
  cpuPercent: number;
  memoryBytes: number;
  /** The longest that the event loop was held up since the reading before. */
  lagMs: number;
}

export interface NodeStatus extends Load {
  name: string;
  role: 'master' | 'standby' | 'worker';
  host: string;
  pid: number;
  version: string;
  startedAt: number;
  seenAt: number;
  /** It has missed its heartbeats. */
  lost: boolean;
  /** The jobs that it has workers for. Their load is part of its own. */
  jobs: string[];
}

export interface LoadMeter {
  read(): Load;
  close(): void;
}

export function openLoadMeter(): LoadMeter {
  const delays = monitorEventLoopDelay({ resolution: LAG_RESOLUTION_MS });
  delays.enable();
  let before = { at: performance.now(), cpu: process.cpuUsage() };
  return {
    read(): Load {
      const { user, system } = process.cpuUsage(before.cpu);
      const cpuPercent = Math.round((user + system) / 10 / Math.max(1, performance.now() - before.at));
      const lagMs = Math.max(0, Math.round(delays.max / 1e6 - LAG_RESOLUTION_MS));
      before = { at: performance.now(), cpu: process.cpuUsage() };
      delays.reset();
      return { cpuPercent, memoryBytes: process.memoryUsage.rss(), lagMs };
    },
    close: () => void delays.disable(),
  };
}

/** The status of this process. `loads` are its own and its workers'. */
export function statusOf(facts: Pick<NodeStatus, 'name' | 'role' | 'jobs'>, loads: Load[]): NodeStatus {
  return {
    ...facts,
    host: hostname(),
    pid: process.pid,
    version: VERSION,
    startedAt: Math.round(performance.timeOrigin),
    seenAt: Date.now(),
    lost: false,
    cpuPercent: loads.reduce((sum, { cpuPercent }) => sum + cpuPercent, 0),
    memoryBytes: loads.reduce((sum, { memoryBytes }) => sum + memoryBytes, 0),
    lagMs: Math.max(...loads.map(({ lagMs }) => lagMs)),
  };
}
