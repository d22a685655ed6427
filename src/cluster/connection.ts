// A connection to a Redis that is fit for a cluster. Once open it outlasts a restart of the server: commands
// wait, and those that got no answer are sent again, so every script must be safe to repeat.

import { isIP } from 'node:net';
import { Redis } from 'ioredis';
import { codeOf, messageOf, RunError } from '../errors.js';
import { authorityOf } from '../http/endpoint.js';
import type { Logger } from '../logger.js';
import { type ClusterSettings, RedisAway } from './settings.js';

/** Every key and channel starts with it. */
export const ROOT = 'crawlerengine';
/** The version of all that we keep in Redis, and of the messages that pass through it. */
const LAYOUT = 1;
const OLDEST_REDIS = [6, 2];
const CONNECT_PATIENCE_MS = 10_000;
const LEAVE_PATIENCE_MS = 5000;
const LONGEST_RECONNECT_PAUSE_MS = 1000;

export class RedisConnection {
  /** For messages. */
  readonly name: string;
  readonly redis: Redis;
  private readonly listeners = new Map<string, (message: string) => void>();
  private readonly scriptNames = new Map<string, string>();
  private subscriber?: Redis;
  private state: 'opening' | 'up' | 'down' | 'closed' = 'opening';
  private lastError?: unknown;

  /** Throws a RunError that says what is wrong with the server. */
  static async open(settings: ClusterSettings, logger: Logger): Promise<RedisConnection> {
    const connection = new RedisConnection(settings, logger);
    try {
      const usable = connection.redis.connect().then(() => connection.check());
      if (!(await settlesWithin(usable, CONNECT_PATIENCE_MS))) throw new Error('it does not answer');
      await usable;
    } catch (error) {
      connection.close();
      throw error instanceof RunError ? error : connection.refusal(connection.lastError ?? error);
    }
    connection.state = 'up';
    return connection;
  }

  private constructor(
    readonly settings: ClusterSettings,
    readonly logger: Logger,
  ) {
    const { host, port, db, tls, username, password } = settings;
    this.name = `Redis at ${authorityOf({ hostname: host, port })}`;
    this.redis = new Redis({
      ...{ host, port, db, username, password },
      tls: tls ? { servername: isIP(host) ? undefined : host } : undefined,
      lazyConnect: true,
      maxRetriesPerRequest: null,
      keepAlive: 10_000,
      disconnectTimeout: 100,
      retryStrategy: (tries) => (this.state === 'opening' ? null : Math.min(tries * 100, LONGEST_RECONNECT_PAUSE_MS)),
    });
    this.redis.on('error', (error) => {
      this.lastError ??= error;
    });
    this.redis.on('close', () => {
      if (this.state !== 'up') return;
      this.state = 'down';
      logger.warn({}, `${this.name} has gone; waiting for it to come back`);
    });
    this.redis.on('ready', () => {
      if (this.state !== 'down') return;
      this.state = 'up';
      logger.info({}, `${this.name} is back`);
    });
  }

  get up(): boolean {
    return this.state === 'up';
  }

  /** For a caller that would rather hear of an outage than wait it out. */
  async promptly<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.up ? work() : undefined;
    if (result && (await settlesWithin(result, CONNECT_PATIENCE_MS))) return result;
    throw new RedisAway(`${this.name} does not answer; try again when it is back`);
  }

  /** Runs a Lua script. Its first argument is `request`, as JSON. */
  run<Reply>(lua: string, request: unknown, args: (string | number)[] = []): Promise<Reply> {
    let name = this.scriptNames.get(lua);
    if (name === undefined) {
      name = `script${this.scriptNames.size}`;
      this.scriptNames.set(lua, name);
      this.redis.defineCommand(name, { lua, numberOfKeys: 0 });
    }
    const commands = this.redis as unknown as Record<string, (args: (string | number)[]) => Promise<Reply>>;
    return commands[name]([JSON.stringify(request), ...args]).catch((error) => Promise.reject(this.fault(error)));
  }

  /** Redis counts a channel's listeners, so listening also shows that this process is still there. */
  async listen(channel: string, onMessage: (message: string) => void = () => {}): Promise<void> {
    this.subscriber ??= this.redis
      .duplicate()
      .on('error', () => {}) // The main connection reports an outage.
      .on('message', (from, message) => this.listeners.get(from)?.(message));
    this.listeners.set(channel, onMessage);
    await this.subscriber.subscribe(channel).catch((error) => Promise.reject(this.fault(error)));
  }

  /** Words a command's failure for the user. */
  fault(error: unknown): RunError {
    if (error instanceof RunError) return error;
    const full = /\bOOM\b/.test(messageOf(error));
    const message = full ? 'is full; raise its maxmemory, and run the same command again' : `says: ${messageOf(error)}`;
    return new RunError(`${this.name} ${message}`, { cause: error });
  }

  /** For the last words of a process that is leaving, which an outage must not keep from leaving. */
  async tryBriefly(work: Promise<unknown>): Promise<void> {
    await settlesWithin(work, this.up ? LEAVE_PATIENCE_MS : 0);
  }

  close(): void {
    this.state = 'closed';
    this.redis.disconnect();
    this.subscriber?.disconnect();
  }

  private async check(): Promise<void> {
    const info = await this.redis.info();
    // A database number that the server lacks is only reported, and leaves the connection on database 0.
    if (this.lastError) throw this.lastError;
    const fact = (name: string): string => new RegExp(`^${name}:(.*)$`, 'm').exec(info)?.[1].trim() ?? '';
    const unfit = unfitness(fact);
    if (unfit) throw new RunError(`${this.name} ${unfit}`);
    await this.redis.set(`${ROOT}:layout`, LAYOUT, 'NX');
    const layout = await this.redis.get(`${ROOT}:layout`);
    if (Number(layout) !== LAYOUT) {
      throw new RunError(
        `${this.name} holds a cluster of layout ${layout}, and this release uses layout ${LAYOUT}; run one release on every node, or give another database number`,
      );
    }
    if (fact('aof_enabled') === '0') {
      this.logger.warn(
        {},
        `${this.name} keeps no append-only file, so its restart would lose the run; set appendonly yes`,
      );
    }
  }

  private refusal(error: unknown): RunError {
    const said = messageOf(error) || codeOf(error) || '';
    const remedy = 'in the URL or in CRAWLERENGINE_REDIS_PASSWORD';
    if (/NOAUTH/.test(said)) return new RunError(`${this.name} wants a password; give it ${remedy}`);
    if (/WRONGPASS/.test(said)) return new RunError(`${this.name} refuses the user or password; check it ${remedy}`);
    if ((error as Error).name === 'ReplyError') return this.fault(error);
    const cause = codeOf(error) === 'ECONNREFUSED' ? 'nothing listens there' : said;
    const scheme = this.settings.tls ? 'that it speaks TLS' : 'whether it wants rediss://';
    return new RedisAway(`cannot reach ${this.name}: ${cause}; check that it runs, the address, and ${scheme}`);
  }
}

function unfitness(fact: (name: string) => string): string | undefined {
  const [major, minor] = fact('redis_version').split('.').map(Number);
  if ((major - OLDEST_REDIS[0] || minor - OLDEST_REDIS[1]) < 0)
    return `is version ${fact('redis_version')}; a cluster needs ${OLDEST_REDIS.join('.')} or later`;
  if (fact('cluster_enabled') === '1') return 'is part of a Redis Cluster, which is not supported; use a single server';
  if (fact('role') === 'slave') return 'is a replica; give the address of its primary';
  const policy = fact('maxmemory_policy');
  if (policy === '' || policy === 'noeviction') return undefined;
  return `is set to evict keys (maxmemory-policy ${policy}), which would lose pages; set maxmemory-policy noeviction`;
}

/** Whether `work` resolved or rejected in time. */
export function settlesWithin(work: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, false);
    const settle = (): void => {
      clearTimeout(timer);
      resolve(true);
    };
    work.then(settle, settle);
  });
}
