import type { Socket } from 'node:net';
import { messageOf } from '../errors.js';
import { authorityOf, type Endpoint } from './endpoint.js';
import { HttpError } from './exchange.js';
import { closedEarly } from './faults.js';
import { requestHead } from './h1-connection.js';
import { H1Parser } from './h1-parser.js';
import { type ProxyServer, proxyRefusedUs } from './proxy.js';

/** The proxy works, but did not reach the target. */
export class TargetUnreached extends HttpError {
  constructor(proxy: ProxyServer, target: Endpoint, reason: string, retryable: boolean) {
    super('connection', `the proxy ${proxy.name} did not connect to ${authorityOf(target)} (${reason})`, retryable);
  }
}

/** Turns a socket to `proxy` into one to `target`. The proxy looks the target's name up. */
export function openTunnel(socket: Socket, proxy: ProxyServer, target: Endpoint): Promise<void> {
  return proxy.socks ? socksTunnel(socket, proxy, target) : connectTunnel(socket, proxy, target);
}

async function connectTunnel(socket: Socket, proxy: ProxyServer, target: Endpoint): Promise<void> {
  const authority = authorityOf(target);
  socket.write(requestHead('CONNECT', authority, ['host', authority, ...proxy.headers]), 'latin1');
  const status = await readStatus(socket);
  if (status === 407) throw proxyRefusedUs(proxy);
  if (status >= 300) throw new TargetUnreached(proxy, target, `status ${status}`, status >= 500 || status === 429);
}

function readStatus(socket: Socket): Promise<number> {
  return new Promise((resolve, reject) => {
    const onClose = (): void => reject(closedEarly());
    const onData = (bytes: Buffer): void => {
      try {
        parser.push(bytes);
      } catch (error) {
        reject(error);
      }
    };
    const parser = new H1Parser('CONNECT', {
      onHead: ({ status }) => {
        socket.off('data', onData).off('close', onClose).pause();
        resolve(status);
      },
      onData: () => {},
    });
    socket.on('data', onData).on('close', onClose);
  });
}

async function socksTunnel(socket: Socket, proxy: ProxyServer, target: Endpoint): Promise<void> {
  const { SocksClient } = await import('socks');
  try {
    await SocksClient.createConnection({
      command: 'connect',
      existing_socket: socket,
      proxy: { type: 5, host: proxy.hostname, port: proxy.port, userId: proxy.user, password: proxy.password },
      destination: { host: target.hostname, port: target.port },
      // The request's own deadline closes the socket long before.
      timeout: 3_600_000,
    });
    // The library sets the socket flowing in the next turn of the loop, and a reader attached before then loses data.
    await new Promise(setImmediate);
    socket.pause();
  } catch (error) {
    const message = messageOf(error);
    if (/authentication/i.test(message)) throw proxyRefusedUs(proxy);
    const reason = /rejected connection - (\w+)/.exec(message)?.[1];
    // The library's error holds its options, password included, so only its message goes on.
    throw reason ? new TargetUnreached(proxy, target, reason, reason !== 'NotAllowed') : new Error(message);
  }
}
