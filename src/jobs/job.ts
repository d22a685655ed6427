// Jobs, runs and workers as the store holds them. Times are milliseconds since 1970.
import type { CrawlSummary, HostHealth } from '../crawl/summary.js';
import type { DriftVerdict } from '../drift/report.js';
import type { ExtractTotals } from '../extract/summary.js';
import type { ProxyHealth } from '../http/proxy-pool.js';
import type { Json } from '../json.js';
import type { RunState, WorkerState } from './states.js';

export interface TaskText {
  /** In any format. */
  text: string;
  /** Values of the task's placeholders. */
  define: Record<string, string>;
}

export interface Schedule {
  cron: string;
  /** By default the server's. */
  timeZone?: string;
  /** What becomes of ticks that passed while no master ran: one run for them all, or none. */
  missed: 'once' | 'skip';
}

/** Makes a job depend on the job named here. */
export interface Edge {
  job: string;
  mode: 'serial' | 'parallel';
  /** A Java regex. The upstream's links that match it become seeds. */
  links?: string;
  /** The URLs in this field of the upstream's records become seeds. */
  field?: string;
}

export interface Job {
  name: string;
  schedule?: Schedule;
  after: Edge[];
  /** How many nodes of a cluster work on a run, or their names. */
  nodes: number | string[];
  /** The origins of the task's first seeds and sitemaps. */
  sites: string[];
  createdAt: number;
  updatedAt: number;
  nextTick?: number;
  lastRun?: number;
  /** When the site was last accepted as it then was. The drift alarm forgets what it knew before. */
  driftAcceptedAt?: number;
  /** The latest run whose warning has been taken off the overview. */
  dismissedRun?: number;
}

export type Trigger =
  | { type: 'manual' }
  | { type: 'retry' }
  /** It extracts archived pages again. That `version` of the task read them wrongly, at the latest from `since` on. */
  | { type: 'repair'; version: number; since: number }
  | { type: 'cron'; tick: number }
  | { type: 'upstream'; runs: { job: string; run: number; mode: Edge['mode'] }[] };

export interface Run {
  id: number;
  job: string;
  state: RunState;
  /** Why it failed, or came to its state unasked. */
  reason?: string;
  trigger: Trigger;
  createdAt: number;
  startedAt?: number;
  endedAt?: number;
  /** How often workers have been started for it. Reports from an earlier sitting are ignored. */
  sitting: number;
  /** The workers of the latest sitting have not all ended. */
  live: boolean;
  /** Sittings that ended with a worker's death, since it began or was last resumed. */
  losses: number;
  /** It took its state from a parallel upstream, and goes on when that one moves. */
  following?: boolean;
  /** It came to its end and FAILED, since most of its pages were refused. Nothing is left to resume. */
  refused?: boolean;
  totals: Totals;
  /** Of the latest second, while it is live. */
  pagesPerSecond?: number;
  /** When its progress was last sampled, and the time between samples. */
  sampling?: { at: number; everyMs: number };
}

export interface Totals {
  /** Pages fetched or, by a task that only extracts, read. */
  pages: number;
  stored: number;
  rows: number;
  failed: number;
  skipped: number;
  queued: number;
  bytes: number;
}

/** Counts that only grow over a run, from which rates are worked out. */
export interface Progress {
  totals: Totals;
  statuses: Record<string, number>;
  /** As in `CrawlCounts`. */
  latency: number[];
  /** Of one worker's present sitting. */
  hosts?: HostHealth[];
  proxies?: ProxyHealth[];
}

export interface RunSummary {
  crawl?: Omit<CrawlSummary, 'extract'>;
  /** After a crawl, its drift is among the crawl's. */
  extract?: ExtractTotals & Partial<DriftVerdict>;
}

/** How one worker's sitting ended. */
export interface WorkerOutcome {
  ending: 'finished' | 'interrupted' | 'failed';
  reason?: string;
  /** Over all the sittings of this worker. */
  summary?: RunSummary;
  /** The last carried seed that the crawl took. */
  seedsThrough?: number;
}

export interface WorkerId {
  run: number;
  sitting: number;
  /** The same in each sitting that continues the same counts. */
  name: string;
  node: string;
  /** How many workers of this name the sitting had before, on a node that was lost or stopped and came back. */
  restarts?: number;
}

export interface Worker extends WorkerId {
  pid?: number;
  state: WorkerState;
  startedAt: number;
  seenAt: number;
  progress?: Progress;
  pagesPerSecond?: number;
  outcome?: WorkerOutcome;
}

export interface LogLine {
  at: number;
  level: 'info' | 'warn' | 'error';
  message: string;
  worker?: string;
  fields?: object;
}

export interface SampleRecord {
  table: string;
  url: string;
  values: Record<string, Json>;
}
