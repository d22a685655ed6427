import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';

export type Handler = (request: IncomingMessage, response: ServerResponse) => void;
/** A string is served as a UTF-8 HTML page. */
export type Route = string | Handler;

export const links = (...hrefs: string[]) => hrefs.map((href) => `<a href="${href}">${href}</a>`).join('\n');

export const reply =
  (status: number, headers = {}, body: string | Buffer = ''): Handler =>
  (_, response) =>
    response.writeHead(status, headers).end(body);

export const html = (body: string | Buffer, headers = {}) =>
  reply(200, { 'content-type': 'text/html; charset=utf-8', ...headers }, body);

export const redirect = (location: string, headers = {}) => reply(302, { location, ...headers });

/** Serves `routes` on loopback until the current test ends. They may be changed meanwhile; `*` takes the rest. */
export async function startSite(routes: Record<string, Route>, host = '127.0.0.1') {
  const requests: { url: string; method: string; headers: IncomingMessage['headers']; at: number }[] = [];
  const server = createServer((request, response) => {
    const { url = '', method = '', headers } = request;
    requests.push({ url, method, headers, at: performance.now() });
    const route = routes[url] ?? routes['*'] ?? reply(404);
    (typeof route === 'string' ? html(route) : route)(request, response);
  }).listen(0, host);
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://${host}:${(server.address() as AddressInfo).port}`;
  /** What was asked for, robots.txt aside. */
  const paths = () => requests.map(({ url }) => url).filter((url) => url !== '/robots.txt');
  return { origin, routes, requests, paths, server };
}
