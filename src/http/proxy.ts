import { unescape as percentDecode } from 'node:querystring';
import { UsageError } from '../errors.js';
import { type Endpoint, endpointOf } from './endpoint.js';
import { HttpError } from './exchange.js';

export interface ProxyServer extends Endpoint {
  /** Its URL, without the password. */
  name: string;
  socks: boolean;
  user: string;
  password: string;
  /** The Proxy-Authorization header's name and value, or nothing. */
  headers: string[];
}

/** `source` names the setting or variable, for the error. */
export function parseProxy(text: string, source: string): ProxyServer {
  const address = text.includes('://') ? text.trim() : `http://${text.trim()}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (
    !url?.hostname ||
    !/^(?:https?|socks5h?):$/.test(url.protocol) ||
    /[@#]/.test(url.pathname + url.search + url.hash)
  ) {
    const form = 'http://, https:// or socks5://, then [user:password@]host:port, with any # / ? in a password escaped';
    throw new UsageError(`${source}: ${address.replace(/\/\/.*@/s, '//***@')} is not a proxy; write ${form}`);
  }
  const user = percentDecode(url.username);
  const password = percentDecode(url.password);
  return {
    ...endpointOf(url),
    name: `${url.protocol}//${url.username === '' ? '' : `${url.username}@`}${url.host}`,
    socks: url.protocol.startsWith('socks'),
    user,
    password,
    headers: user === '' && password === '' ? [] : ['proxy-authorization', basicCredentials(user, password)],
  };
}

export function basicCredentials(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

/** Plain HTTP is handed to an HTTP proxy to forward, since many allow tunnels only to port 443. */
export function forwards(proxy: ProxyServer, secureTarget: boolean): boolean {
  return !proxy.socks && !secureTarget;
}

export function proxyRefusedUs({ name }: ProxyServer): HttpError {
  return new HttpError('proxy', `the proxy ${name} did not let us in; check the user and password in its URL`, false);
}
