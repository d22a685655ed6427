// A BullMQ queue whose jobs are taken one at a time, when there is room for them, and held for as long as needed.
// BullMQ gives the locks, and hands a job to someone else when its holder has fallen silent.
import { randomUUID } from 'node:crypto';
import type { Job, Queue, Worker } from 'bullmq';
import { loadBundled } from '../entries.js';
import { messageOf } from '../errors.js';
import type { RedisConnection } from './connection.js';

const bullmq = loadBundled<typeof import('bullmq')>('bullmq');

const RENEWALS_PER_LEASE = 5;
/** BullMQ hands a job on at the second check that finds it without a lock. */
const STALL_CHECKS_PER_LEASE = 5;
const LONGEST_WAIT_SECONDS = 1;

export interface Held<Data> {
  id: string;
  data: Data;
  /** Names this one taking of the job. */
  token: string;
  /** Until when nobody else can have it, on the clock of `performance.now`. */
  safeUntil: number;
}

export interface LeaseEvents<Data> {
  /** The lease ran out. Someone else has the job, or soon will. */
  onLost(held: Held<Data>): void;
  onRenewed?(): void;
}

/** Finished jobs and their events are of no use to us, and would fill the server. */
export function openQueue<Data>({ redis, logger }: RedisConnection, prefix: string, name: string): Queue<Data> {
  return new bullmq.Queue<Data>(name, {
    connection: redis,
    prefix,
    skipVersionCheck: true,
    streams: { events: { maxLen: 1 } },
    defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
  }).on('error', (error) => logger.debug({}, messageOf(error)));
}

/** Without a `processor`, jobs are taken by hand. Close it by force. */
export function openWorker<Data>(
  { redis, logger }: RedisConnection,
  { name, leaseMs, ...options }: { prefix: string; name: string; leaseMs: number; runRetryDelay?: number },
  processor?: (job: Job<Data>) => Promise<void>,
): Worker<Data> {
  const worker = new bullmq.Worker<Data>(name, processor, {
    ...options,
    connection: redis,
    skipVersionCheck: true,
    lockDuration: leaseMs,
    stalledInterval: Math.ceil(leaseMs / STALL_CHECKS_PER_LEASE),
    maxStalledCount: Number.MAX_SAFE_INTEGER,
    drainDelay: LONGEST_WAIT_SECONDS,
  });
  // After a freeze BullMQ opens its blocking connection anew, even if the worker has been closed meanwhile.
  // That would keep the process from ever ending.
  worker.backend.blockingClient?.then(
    (client) => client.on('connect', () => worker.closing && client.disconnect()),
    () => {},
  );
  return worker.on('error', (error) => logger.debug({ queue: name }, messageOf(error)));
}

export class LeaseQueue<Data extends object> {
  private readonly queue: Queue;
  private readonly worker: Worker<Data>;
  private readonly jobs = new Map<Held<Data>, Job<Data>>();
  private readonly renewals: NodeJS.Timeout;
  private renewing = false;
  private taking?: Promise<unknown>;

  constructor(
    private readonly connection: RedisConnection,
    prefix: string,
    private readonly name: string,
    private readonly events: LeaseEvents<Data>,
  ) {
    const { leaseMs } = connection.settings;
    this.queue = openQueue(connection, prefix, name);
    this.worker = openWorker(connection, { prefix, name, leaseMs });
    this.worker.startStalledCheckTimer().catch((error) => this.note(error));
    this.renewals = setInterval(() => void this.renew(), leaseMs / RENEWALS_PER_LEASE);
  }

  /** A job whose id is in the queue already is not added again. */
  async add(jobs: { id: string; data: Data }[]): Promise<void> {
    await this.queue.addBulk(jobs.map(({ id, data }) => ({ name: this.name, data, opts: { jobId: id } })));
  }

  /** Undefined when no job came within a moment. */
  take(): Promise<Held<Data> | undefined> {
    const taking = this.next();
    this.taking = taking.catch(() => {});
    return taking;
  }

  complete(held: Held<Data>): Promise<void> {
    return this.end(held, (job) => job.moveToCompleted(undefined, held.token, false));
  }

  /** Offers the job to the others, now or after a while. */
  giveBack(held: Held<Data>, afterMs = 0): Promise<void> {
    return this.end(held, (job) =>
      afterMs > 0 ? job.moveToDelayed(Date.now() + afterMs, held.token) : job.moveToWait(held.token),
    );
  }

  /** Gives back what is still held. */
  async close(): Promise<void> {
    clearInterval(this.renewals);
    // A job that is taken at the last moment would otherwise be kept from the others for a whole lease.
    await this.connection.tryBriefly(Promise.all([this.worker.close(true), this.taking]));
    await this.connection.tryBriefly(Promise.all([...this.jobs.keys()].map((held) => this.giveBack(held))));
    await this.connection.tryBriefly(this.queue.close());
  }

  private async next(): Promise<Held<Data> | undefined> {
    const token = randomUUID();
    const job: Job<Data> | undefined = await this.worker.getNextJob(token);
    if (job === undefined) return undefined;
    const safeUntil = performance.now() + this.connection.settings.leaseMs;
    const held = { id: job.id as string, data: job.data, token, safeUntil };
    this.jobs.set(held, job);
    return held;
  }

  /** If this fails, the job stalls and comes round again, which its takers must bear anyway. */
  private async end(held: Held<Data>, move: (job: Job<Data>) => Promise<unknown>): Promise<void> {
    const job = this.jobs.get(held);
    this.jobs.delete(held);
    if (job) await move(job).catch((error) => this.note(error));
  }

  private async renew(): Promise<void> {
    const all = [...this.jobs.keys()];
    if (this.renewing || all.length === 0) return;
    this.renewing = true;
    const { leaseMs } = this.connection.settings;
    const safeUntil = performance.now() + leaseMs;
    try {
      const [ids, tokens] = [all.map(({ id }) => id), all.map(({ token }) => token)];
      const lost = new Set(await this.worker.extendJobLocks(ids, tokens, leaseMs));
      for (const held of all) {
        if (!lost.has(held.id)) held.safeUntil = safeUntil;
        else if (this.jobs.delete(held)) this.events.onLost(held);
      }
      this.events.onRenewed?.();
    } catch (error) {
      this.note(error);
    }
    this.renewing = false;
  }

  private note(error: unknown): void {
    this.connection.logger.debug({ queue: this.name }, messageOf(error));
  }
}
