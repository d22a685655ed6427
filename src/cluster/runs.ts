// The runs of one crawl in Redis: joining one, leaving it, and what is left of it afterwards.
import { randomBytes } from 'node:crypto';
import type { Failure } from '../frontier/frontier.js';
import { digestOf } from '../state/state-dir.js';
import type { CrawlTask } from '../task/crawl-task.js';
import type { ExtractTask } from '../task/extract-task.js';
import { type RedisConnection, ROOT } from './connection.js';
import { parseEntry, parseFailure } from './entries.js';
import { DROP, JOIN, LEAVE } from './lua/run-members.js';
import { recordKeys } from './shared-records.js';

const RUNS = `${ROOT}:run:`;
const FAILURES_PER_READ = 5000;
/** How long a node that was away can still learn how its run ended. */
const KEEP_ENDING_SECONDS = 7 * 86_400;

/** A run of a job. Of two, the one that started later replaces the other. */
export interface Turn {
  startedAt: number;
  sitting: number;
}

export interface JoinOptions {
  fresh?: boolean;
  retryFailed?: boolean;
  turn?: Turn;
  /** How long ago the command was given. A run that has ended since is the one that was meant. */
  ageMs?: number;
}

export interface Membership {
  id: string;
  /** How often the run was opened again after its end, to retry its failures. */
  round: number;
  /** The nodes that were in it already. */
  others: number;
  /** The node before had other seeds or rules. */
  edited: boolean;
  /** Tickets that joining issued, whose jobs are still to be added. */
  tickets: string[];
  /** Every key of the run starts with it. */
  prefix: string;
  /** What each of the run's scripts is told. */
  terms: object;
}

export type JoinRefusal = 'outdated' | 'over' | 'nothing-failed' | 'other-task';

/** What all the nodes did together. */
export interface RunTotals {
  fetched: number;
  failures: Failure[];
  tooDeep: { count: number; urls: string[] };
  /** No other node has read them. */
  first: boolean;
}

export class SharedRuns {
  readonly baselinesKey: string;
  readonly recordsKey: string;
  private readonly keys: { root: string; crawl: string };
  private readonly node = `${ROOT}:member:${randomBytes(8).toString('hex')}`;

  /** `identity` is the same for all who mean the same crawl. */
  constructor(
    readonly connection: RedisConnection,
    identity: unknown,
  ) {
    this.keys = { root: RUNS, crawl: `${ROOT}:crawl:${digestOf(identity)}` };
    this.recordsKey = `${ROOT}:records:${digestOf(identity)}`;
    this.baselinesKey = `${ROOT}:baselines:${digestOf(identity)}`;
  }

  async join(task: CrawlTask, options: JoinOptions): Promise<Membership | { refusal: JoinRefusal }> {
    const { node, connection } = this;
    const { maxDepth, maxPages, maxPagesPerHost, maxTimeMs, maxThreads: threads } = task;
    const { leaseMs } = connection.settings;
    const terms = { root: RUNS, node, leaseMs, threads, maxDepth, maxPages, maxPagesPerHost };
    const newRun = `${Date.now().toString(36)}-${randomBytes(4).toString('hex')}`;
    const request = { ...this.keys, ...terms, ...options, maxTimeMs, newRun, task: digestOfReach(task) };
    await connection.listen(node);
    const reply = JSON.parse(await connection.run<string>(JOIN, request));
    return reply.refusal ? reply : { ...reply, prefix: `${RUNS}${reply.id}:`, terms: { ...terms, run: reply.id } };
  }

  /** Whether this node would give the rows that the others give. The first to resume a run may bring new rules. */
  async extractsAlike({ prefix, others }: Membership, extraction: ExtractTask | undefined): Promise<boolean> {
    const { redis } = this.connection;
    const key = `${prefix}extraction`;
    const own = extraction
      ? digestWithoutPlaces(extraction.rules.map(({ table, processor }) => [table, processor]))
      : '';
    const theirs = (await redis.set(key, own, 'NX')) ? own : await redis.get(key);
    if (theirs === own) return true;
    if (others > 0 || own === '') return false;
    await redis.set(key, own);
    return true;
  }

  /** Also clears away the runs that have ended and that nobody is in. Without a `run`, it does only that. */
  async leave(run?: string): Promise<void> {
    const { redis } = this.connection;
    for (const id of await this.connection.run<string[]>(LEAVE, { ...this.keys, node: this.node, run })) {
      const record = `${RUNS}${id}:run`;
      for await (const keys of redis.scanStream({ match: `${RUNS}${id}:*`, count: 5000 })) {
        const bulk = (keys as string[]).filter((key) => key !== record);
        if (bulk.length > 0) await redis.unlink(bulk);
      }
      await redis.expire(record, KEEP_ENDING_SECONDS);
      await redis.srem(`${RUNS}past`, id);
    }
  }

  /** The URLs that the latest run failed on. */
  async failures(): Promise<Failure[]> {
    const crawl = await this.connection.redis.get(this.keys.crawl);
    return crawl === null ? [] : failuresInRedis(this.connection, `${RUNS}${JSON.parse(crawl).run}:`);
  }

  clearFailures(): Promise<void> {
    return this.drop(false);
  }

  /** Gives up the latest run, ended or not. */
  async forget(): Promise<void> {
    await this.connection.redis.unlink(this.baselinesKey, ...recordKeys(this.recordsKey));
    await this.drop(true);
  }

  private async drop(giveUp: boolean): Promise<void> {
    await this.connection.run(DROP, { ...this.keys, giveUp });
    await this.leave();
  }
}

export async function readTotals(connection: RedisConnection, { prefix, round }: Membership): Promise<RunTotals> {
  const { redis } = connection;
  const { fetched, ahead, later } = JSON.parse((await redis.get(`${prefix}run`)) as string);
  const urls = (await redis.lrange(`${prefix}too-deep`, 0, 2)).map((entry) => parseEntry(entry).visit.url);
  const tooDeep = { count: Math.max(0, ahead.size - later), urls };
  const first = (await redis.sadd(`${prefix}totals-read`, round)) === 1;
  return { fetched, failures: await failuresInRedis(connection, prefix), tooDeep, first };
}

async function failuresInRedis({ redis }: RedisConnection, prefix: string): Promise<Failure[]> {
  const failures: Failure[] = [];
  for (;;) {
    const part = await redis.lrange(`${prefix}failures`, failures.length, failures.length + FAILURES_PER_READ - 1);
    failures.push(...part.map(parseFailure));
    if (part.length < FAILURES_PER_READ) return failures;
  }
}

/** When the run began, by the clock of its first node. */
export function startOf({ id }: Membership): Date {
  return new Date(Number.parseInt(id, 36));
}

/** What decides the set of pages. Nodes may differ in the rest, such as their folders, proxies and threads. */
function digestOfReach(task: CrawlTask): string {
  const { dated, maxDepth, maxPages, maxPagesPerHost, ignoreParams } = task;
  // A node that joins after midnight has the same task.
  const { seeds } = dated ?? task;
  const rules = task.rules.map((rule, at) => ({ ...rule, patterns: dated?.patterns[at] ?? rule.patterns }));
  const reach = [seeds.map(({ url }) => url), rules, maxDepth, maxPages, maxPagesPerHost, ignoreParams];
  return digestWithoutPlaces(reach);
}

function digestWithoutPlaces(part: object): string {
  return digestOf(JSON.stringify(part, (name, value) => (name === 'place' ? undefined : value)));
}
