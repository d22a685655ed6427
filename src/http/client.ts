import pLimit, { type LimitFunction } from 'p-limit';
import { RunError } from '../errors.js';
import type { Logger } from '../logger.js';
import type { HttpSettings } from '../task/crawl-task.js';
import { Batcher } from './batcher.js';
import { BrokenHttp2, type Connection, type Outgoing, type Route, valuesOf } from './connection.js';
import { ConnectionPool, socketAllowance } from './connection-pool.js';
import { decompress } from './content-coding.js';
import { Cookies } from './cookies.js';
import { Deadlines } from './deadlines.js';
import { Dialer } from './dialer.js';
import type { Lookup } from './dns-cache.js';
import { endpointOf } from './endpoint.js';
import type { HttpError, HttpRequest, HttpResponse, SendOptions, Wanted } from './exchange.js';
import { aborted, toHttpError } from './faults.js';
import { forwards, proxyRefusedUs } from './proxy.js';
import type { Environment } from './proxy-env.js';
import { type PooledProxy, type ProxyHealth, ProxyPool } from './proxy-pool.js';
import { RequestBuilder } from './request-builder.js';
import { Transfer, type TransferOptions } from './transfer.js';
import { trimOldest } from './trim-oldest.js';
import { originOf } from './url.js';

const MAX_HTTP_1_ORIGINS = 10_000;
/** Plugins and browsers make requests beside the crawl's own. */
const SPARE_SOCKETS = 2000;

export interface HttpContext {
  /** They decide where credentials go, and which addresses beyond the public ones may be reached. */
  seeds: string[];
  logger: Logger;
  /** How many requests the crawl keeps in flight. */
  maxThreads?: number;
  /** Stands in for the system's resolver. */
  lookup?: Lookup;
  /** Where large binary bodies go. Without it they stay in memory. */
  spoolDir?: string;
  /** Where the proxy variables are read. The process's by default. */
  env?: Environment;
}

/** Rejects with UsageError if a proxy, the cookie file or the CA file cannot be used. */
export async function openHttpClient(settings: HttpSettings, context: HttpContext): Promise<HttpClient> {
  const dialer = new Dialer(settings, context.lookup);
  if (settings.caFile !== undefined) await dialer.tlsLayer();
  const cookies = new Cookies();
  if (settings.cookieFile !== undefined) {
    const { readCookieFile } = await import('./cookie-file.js');
    for (const { url, header } of await readCookieFile(settings.cookieFile)) cookies.store(url, header);
  }
  const client = new HttpClient(settings, context, cookies, dialer, new RequestBuilder(settings, cookies));
  client.trust(context.seeds);
  return client;
}

export class HttpClient {
  private readonly proxies: ProxyPool;
  private readonly pool: ConnectionPool;
  private readonly inFlight = new Deadlines<Transfer>();
  private readonly batcher = new Batcher();
  private readonly http1Origins = new Set<string>();
  private readonly transferOptions: TransferOptions;
  private readonly logger: Logger;
  /** Holds requests back where the system allows few open files. */
  private readonly limit?: LimitFunction;
  private closed = false;

  constructor(
    private readonly settings: HttpSettings,
    { logger, maxThreads = 0, spoolDir, env = process.env }: HttpContext,
    /** The jar that `send` uses, for whatever else acts in the same session. */
    readonly cookies: Cookies,
    private readonly dialer: Dialer,
    private readonly builder: RequestBuilder,
  ) {
    this.logger = logger;
    this.proxies = new ProxyPool(settings.proxies, env, logger);
    const maxSockets = socketAllowance();
    this.pool = new ConnectionPool(maxSockets);
    if (maxSockets < maxThreads + SPARE_SOCKETS) this.limit = pLimit(maxSockets);
    const { timeoutMs, maxBodyBytes } = settings;
    const onOver = (transfer: Transfer): void => {
      this.inFlight.delete(transfer);
      if (transfer.connection) this.pool.put(transfer.route, transfer.connection);
    };
    this.transferOptions = { timeoutMs, maxBodyBytes, spoolDir, onOver };
  }

  /** Adds to the seeds that the client was opened with. */
  trust(seeds: string[]): void {
    for (const origin of new Set(seeds.map(originOf))) {
      const seed = URL.parse(origin);
      if (seed === null) continue;
      this.dialer.guard.trust(endpointOf(seed).hostname);
      this.builder.trust(seed);
    }
  }

  /**
   * Makes one hop: no redirect is followed. A request is sent again only when a kept-alive connection, a proxy or
   * HTTP/2 was at fault. Rejects with HttpError, or with RunError when the disk cannot take a body.
   */
  send(request: HttpRequest, wanted?: Wanted, options?: SendOptions): Promise<HttpResponse> {
    const received = this.limit
      ? this.limit(() => this.exchange(request, wanted, options))
      : this.exchange(request, wanted, options);
    if (options?.keepCoding) return received;
    return received.then((response) => decompress(response, options?.maxBodyBytes ?? this.settings.maxBodyBytes));
  }

  private async exchange(request: HttpRequest, wanted?: Wanted, options?: SendOptions): Promise<HttpResponse> {
    const origin = originOf(request.url);
    const outgoing = this.builder.build(request, origin, options);
    const limits = options?.maxBodyBytes || options?.inMemory ? this.limitsFor(options) : this.transferOptions;
    let deadline = performance.now() + this.settings.timeoutMs;
    let proxy = this.proxies.next(origin);
    for (let mayReuse = true; !this.closed && !options?.signal?.aborted; mayReuse = false) {
      const route = { origin, proxy: proxy?.server, avoidsHttp2: this.avoidsHttp2(origin, outgoing) };
      const transfer = new Transfer(route, addressed(outgoing, route), wanted, deadline, limits);
      const kept = mayReuse ? this.pool.take(route) : undefined;
      this.begin(transfer, kept);
      try {
        const response = await (options?.signal ? unlessAborted(transfer, options.signal) : transfer.result);
        // The server had tired of the idle connection, and says so in place of an answer.
        if (kept && response.status === 408) continue;
        if (proxy) judgeProxy(proxy, route, response);
        this.keepCookies(request.url, response);
        await this.batcher.join();
        return response;
      } catch (error) {
        if (error instanceof RunError) throw error;
        deadline = transfer.deadline;
        if (error instanceof BrokenHttp2 && this.fallBack(transfer, error)) continue;
        const failure = toHttpError(error);
        if (kept && transfer.response === undefined && isStale(failure, outgoing)) continue;
        if (failure.fault !== 'aborted') proxy?.failed(failure);
        if (failure.fault !== 'proxy' || !this.proxies.anyAwake(origin)) throw failure;
        proxy = this.proxies.next(origin);
      }
    }
    throw aborted();
  }

  proxyHealth(): ProxyHealth[] {
    return this.proxies.health();
  }

  /** Aborts what is in flight. */
  async close(): Promise<void> {
    this.closed = true;
    this.pool.close();
    this.dialer.dns.close();
    for (const transfer of this.inFlight.items) transfer.onFailure(aborted());
    this.inFlight.stop();
  }

  private limitsFor({ maxBodyBytes = this.settings.maxBodyBytes, inMemory }: SendOptions): TransferOptions {
    return { ...this.transferOptions, maxBodyBytes, ...(inMemory && { spoolDir: undefined }) };
  }

  /** A request that may change something cannot be sent again if HTTP/2 fails, so it starts out with HTTP/1. */
  private avoidsHttp2(origin: string, outgoing: Outgoing): boolean {
    return mayChangeThings(outgoing) || (this.http1Origins.size > 0 && this.http1Origins.has(origin));
  }

  private fallBack({ route }: Transfer, error: BrokenHttp2): boolean {
    this.logger.debug({ origin: route.origin, reason: error.message }, 'using HTTP/1.1 for this origin from now on');
    this.http1Origins.add(route.origin);
    trimOldest(this.http1Origins, MAX_HTTP_1_ORIGINS);
    return !route.avoidsHttp2;
  }

  private begin(transfer: Transfer, kept: Connection | undefined): void {
    this.inFlight.add(transfer);
    if (kept) transfer.start(kept);
    else void this.dialFor(transfer);
  }

  private async dialFor(transfer: Transfer): Promise<void> {
    try {
      const signal = transfer.dialSignal();
      const { origin, proxy } = transfer.route;
      const turn = this.dialer.dns.turnOf((proxy ?? endpointOf(new URL(origin))).hostname);
      if (turn) await transfer.withClockStopped(turn);
      const connection = await this.dialer.dial(transfer.route, signal);
      if (transfer.over) return connection.close();
      transfer.start(connection);
      if (connection.multiplexed) this.pool.put(transfer.route, connection);
    } catch (error) {
      transfer.onFailure(error);
    }
  }

  private keepCookies(url: string, { headers, wire }: HttpResponse): void {
    if (headers['set-cookie'] === undefined || !this.settings.cookies || wire === undefined) return;
    for (const value of valuesOf(wire.responseHeaders, 'set-cookie')) this.cookies.store(url, value);
  }
}

function mayChangeThings({ method }: Outgoing): boolean {
  return method !== 'GET' && method !== 'HEAD';
}

/** Whether a kept connection may be to blame: it was closed under us, or brought the late end of its last response. */
function isStale({ fault }: HttpError, outgoing: Outgoing): boolean {
  return fault === 'connection' || (fault === 'bad-response' && !mayChangeThings(outgoing));
}

function unlessAborted(transfer: Transfer, signal: AbortSignal): Promise<HttpResponse> {
  const abort = (): void => transfer.onFailure(aborted());
  signal.addEventListener('abort', abort);
  return transfer.result.finally(() => signal.removeEventListener('abort', abort));
}

/** A request that a proxy forwards names its whole URL and carries the proxy's credentials. */
function addressed(outgoing: Outgoing, { origin, proxy }: Route): Outgoing {
  if (proxy === undefined || !forwards(proxy, origin.startsWith('https:'))) return outgoing;
  return { ...outgoing, path: origin + outgoing.path, headers: [...outgoing.headers, ...proxy.headers] };
}

/** A proxy that forwards reports its own failures as responses. */
function judgeProxy(proxy: PooledProxy, { origin }: Route, { status }: HttpResponse): void {
  const forwarded = forwards(proxy.server, origin.startsWith('https:'));
  if (forwarded && status === 407) throw proxyRefusedUs(proxy.server);
  if (forwarded && (status === 502 || status === 504))
    proxy.failed({ fault: 'connection', message: `status ${status}` });
  else proxy.succeeded();
}
