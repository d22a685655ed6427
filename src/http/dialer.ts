import { once } from 'node:events';
import { connect, type OnReadOpts, type Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import type { HttpSettings } from '../task/crawl-task.js';
import { AddressGuard } from './address-guard.js';
import type { Connection, Route } from './connection.js';
import { DnsCache, type Lookup } from './dns-cache.js';
import { type Endpoint, endpointOf } from './endpoint.js';
import { HttpError } from './exchange.js';
import { toHttpError } from './faults.js';
import { directReading, H1Connection } from './h1-connection.js';
import { forwards, type ProxyServer } from './proxy.js';
import type { TlsLayer } from './tls.js';

/** How long one address may take while others are left to try. */
const ADDRESS_TIMEOUT_MS = 3000;
/** Leaves time, within a request's deadline, to go through another proxy. */
const PROXY_SHARE_OF_TIMEOUT = 1 / 3;

/** Opens every socket that the client uses, so that none gets past the address guard or the proxy. */
export class Dialer {
  private readonly dns: DnsCache;
  readonly guard: AddressGuard;
  private tls: Promise<TlsLayer> | undefined;

  constructor(
    private readonly settings: HttpSettings,
    lookup: Lookup | undefined,
  ) {
    this.dns = new DnsCache(lookup);
    this.guard = new AddressGuard(this.dns, settings.allowPrivateAddresses);
  }

  /** Loaded on first use. Rejects if the task's caFile is bad. */
  tlsLayer(): Promise<TlsLayer> {
    this.tls ??= import('./tls.js').then(({ TlsLayer }) => new TlsLayer(this.settings));
    return this.tls;
  }

  async dial({ origin, proxy, avoidsHttp2 }: Route, signal: AbortSignal): Promise<Connection> {
    const target = endpointOf(new URL(origin));
    let socket = proxy ? await this.throughProxy(proxy, target, signal) : await this.directly(target, signal);
    if (target.secure) {
      const offersHttp2 = this.settings.http2 && !avoidsHttp2;
      socket = await (await this.tlsLayer()).secure(socket, target.hostname, offersHttp2, signal);
    }
    if ((socket as TLSSocket).alpnProtocol !== 'h2') return new H1Connection(socket);
    return new (await import('./h2-connection.js')).H2Connection(socket, origin);
  }

  private async directly({ hostname, port, secure }: Endpoint, signal: AbortSignal): Promise<Socket> {
    const onread = secure ? undefined : directReading();
    return connectToAny(await this.guard.addressesOf(hostname), port, signal, { onread });
  }

  private async throughProxy(proxy: ProxyServer, target: Endpoint, signal: AbortSignal): Promise<Socket> {
    await this.guard.checkProxied(target.hostname);
    const { openTunnel, TargetUnreached } = await import('./proxy-tunnel.js');
    let socket: Socket | undefined;
    try {
      const addresses = await this.dns.resolve(proxy.hostname);
      const lastTimeoutMs = this.settings.timeoutMs * PROXY_SHARE_OF_TIMEOUT;
      socket = await connectToAny(addresses, proxy.port, signal, { lastTimeoutMs });
      if (proxy.secure) socket = await (await this.tlsLayer()).secure(socket, proxy.hostname, false, signal);
      if (!forwards(proxy, target.secure)) await openTunnel(socket, proxy, target);
      return socket;
    } catch (error) {
      socket?.destroy();
      const failure = toHttpError(error);
      if (failure instanceof TargetUnreached || failure.fault === 'proxy') throw failure;
      throw new HttpError('proxy', `the proxy ${proxy.name} failed: ${failure.message}`, failure.fault !== 'tls');
    }
  }
}

async function connectToAny(
  addresses: string[],
  port: number,
  signal: AbortSignal,
  { lastTimeoutMs = 0, onread }: { lastTimeoutMs?: number; onread?: OnReadOpts },
): Promise<Socket> {
  let firstError: unknown;
  for (const [index, host] of addresses.entries()) {
    signal.throwIfAborted();
    const timeout = index < addresses.length - 1 ? ADDRESS_TIMEOUT_MS : lastTimeoutMs;
    const socket = connect({ host, port, timeout, noDelay: true, onread });
    const giveUp = (): void => void socket.destroy(new HttpError('connection', 'the connection timed out', true));
    // Whoever uses the socket sees its errors. This covers the moments when nobody does.
    socket.on('error', () => {}).once('timeout', giveUp);
    signal.addEventListener('abort', giveUp);
    try {
      await once(socket, 'connect');
      return socket.setTimeout(0);
    } catch (error) {
      signal.removeEventListener('abort', giveUp);
      firstError ??= error;
    }
  }
  throw firstError;
}
