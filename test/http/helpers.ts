import { readFileSync } from 'node:fs';
import { createSecureServer, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import { createServer, type Socket } from 'node:net';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { type HttpClient, type HttpContext, openHttpClient } from '../../src/http/client.js';
import { silentLogger } from '../../src/logger.js';
import type { HttpSettings } from '../../src/task/crawl-task.js';
import { listen } from '../support/proxy.js';

const fixture = (name: string): string => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

export const CA_FILE = fixture('authority.pem');
export const certificate = (name = 'site.pem') => ({
  key: readFileSync(fixture('test-only-key.pem')),
  cert: readFileSync(fixture(name)),
});

export const SETTINGS: HttpSettings = {
  userAgent: 'TestBot/1.0',
  headers: {},
  cookies: true,
  proxies: [],
  timeoutMs: 20_000,
  maxBodyBytes: 32 << 20,
  verifyCertificates: true,
  http2: true,
  allowPrivateAddresses: false,
};

/** A client for the current test. Every name resolves to 127.0.0.1, so it can reach no other machine. */
export async function open(
  settings: Partial<HttpSettings> = {},
  context: Partial<HttpContext> = {},
): Promise<HttpClient> {
  const client = await openHttpClient(
    { ...SETTINGS, ...settings },
    { seeds: ['http://127.0.0.1/'], logger: silentLogger, env: {}, lookup: async () => ['127.0.0.1'], ...context },
  );
  onTestFinished(() => client.close());
  return client;
}

/** A server that writes its own bytes. `turn` counts the requests on one connection, from 0. */
export async function startRaw(answer: (socket: Socket, turn: number) => void) {
  const requests: string[] = [];
  const server = createServer((socket) => {
    let turn = 0;
    socket.on('data', (bytes) => {
      requests.push(bytes.toString('latin1'));
      answer(socket, turn++);
    });
  });
  const listening = await listen(server);
  return { ...listening, requests, url: `http://127.0.0.1:${listening.port}/` };
}

/** An HTTPS server that offers HTTP/2 and HTTP/1.1. */
export async function startSecure(
  handle: (request: Http2ServerRequest, response: Http2ServerResponse) => void = (_, response) =>
    response.end('secure'),
  certificateName?: string,
) {
  const server = createSecureServer({ ...certificate(certificateName), allowHTTP1: true }, handle);
  const listening = await listen(server);
  return { ...listening, server, url: `https://site.test:${listening.port}/` };
}

/** A loopback port that we had a moment ago and that now refuses connections. */
export async function closedPort(): Promise<number> {
  const { port, stop } = await listen(createServer());
  await stop();
  return port;
}

export const hex = (digits: string): Buffer => Buffer.from(digits, 'hex');
export const bytes = (...parts: (string | Buffer)[]): Buffer => Buffer.concat(parts.map((part) => Buffer.from(part)));
