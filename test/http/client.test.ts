import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { scratch } from '../support/scratch.js';
import { html, reply, startSite } from '../support/site.js';
import { closedPort, open, startRaw } from './helpers.js';

const OK = 'HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok';
const CHUNKED = 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n';
const allClosed = ({ sockets }: { sockets: Set<unknown> }) =>
  expect.poll(() => sockets.size, { timeout: 10_000 }).toBe(0);

describe('a response', () => {
  test('keeps its own bytes among many that come in pieces at once', async () => {
    const bodies = Array.from({ length: 40 }, (_, n) => randomBytes(1 + n ** 4));
    const inPieces = (body, stated) => async (_, response) => {
      response.writeHead(200, stated ? { 'content-length': body.length } : {});
      for (let at = 0; at < body.length; at += 70_001)
        await new Promise((sent) => response.write(body.subarray(at, at + 70_001), sent));
      response.end();
    };
    const site = await startSite(Object.fromEntries(bodies.map((body, n) => [`/${n}`, inPieces(body, n % 2 === 1)])));
    const client = await open({ maxBodyBytes: 4 << 20 });
    const responses = await Promise.all(bodies.map((_, n) => client.send({ url: `${site.origin}/${n}` })));
    expect(responses.filter(({ body }, n) => body.equals(bodies[n]))).toHaveLength(bodies.length);
  });

  test('comes decoded, with what was on the wire', async () => {
    const payload = gzipSync('page');
    const headers = { 'Content-Encoding': 'gzip', Vary: ['a', 'b'], constructor: 'c', Location: ['/\xe4', '/\xe4'] };
    const { origin } = await startSite({ '/a?b': html(payload, headers) });
    const response = await (await open()).send({ url: `${origin}/a?b` });
    expect(response).toMatchObject({ status: 200, body: Buffer.from('page') });
    expect(response.headers).toMatchObject({ vary: 'a, b', constructor: 'c', location: '/\xe4' });
    expect(response.wire).toMatchObject({ statusText: 'OK', payload, address: '127.0.0.1' });
    expect(response.wire?.responseHeaders).toContain('Content-Encoding');
    expect(response.wire?.requestHeaders.slice(0, 2)).toEqual(['host', origin.slice(7)]);
  });

  test.each([
    ['short of its length', 'HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nok'],
    ['short of its length, on a closing connection', 'HTTP/1.0 200 OK\r\nContent-Length: 9\r\n\r\nok'],
    ['without its last chunk', `${CHUNKED}\r\n2\r\nok\r\n`],
    ['without its last chunk, on a closing connection', `${CHUNKED}Connection: close\r\n\r\n2\r\nok\r\n`],
    ['cut in its head', 'HTTP/1.1 200 OK\r\nServ'],
    ['that is empty', ''],
  ])('%s fails, and may be retried', async (_, text) => {
    const server = await startRaw((socket) => socket.end(text));
    await expect((await open()).send(server)).rejects.toMatchObject({ fault: 'connection', retryable: true });
    expect(server.requests).toHaveLength(1);
  });

  test('that has no length and ends in a reset is not whole', async () => {
    const server = await startRaw((socket) => socket.write('HTTP/1.0 200 OK\r\n\r\npart'));
    const sent = (await open()).send(server, () => {
      for (const socket of server.sockets) socket.resetAndDestroy();
      return true;
    });
    await expect(sent).rejects.toMatchObject({ fault: 'connection' });
  });

  test.each([
    ['GET', 304],
    ['HEAD', 200],
  ])('to %s with status %i has no body, whatever length it states', async (method, status) => {
    const { url } = await startRaw((socket) => socket.write(`HTTP/1.1 ${status} X\r\nContent-Length: 999\r\n\r\n`));
    expect(await (await open({ maxBodyBytes: 9 })).send({ url, method })).toMatchObject({
      status,
      body: Buffer.alloc(0),
    });
  });
});

describe('connections', () => {
  test('are kept alive, through unwanted bodies too', async () => {
    const turns: number[] = [];
    const server = await startRaw((socket, turn) => turns.push(turn) && socket.write(OK));
    const client = await open();
    const bodies = [];
    for (const wanted of [true, false, true]) bodies.push(String((await client.send(server, () => wanted)).body));
    expect([bodies, turns]).toEqual([
      ['ok', '', 'ok'],
      [0, 1, 2],
    ]);
  });

  test.each(['end', 'resetAndDestroy'] as const)('closed under us (%s) are replaced at once', async (close) => {
    const server = await startRaw((socket, turn) => (turn === 0 ? socket.write(OK) : socket[close]()));
    const client = await open();
    for (let i = 0; i < 3; i++) expect(String((await client.send(server)).body)).toBe('ok');
  });

  test.each([
    ['HTTP/1.0 200 OK', [0, 0]],
    ['HTTP/1.0 200 OK\r\nConnection: Keep-Alive', [0, 1]],
    ['HTTP/1.1 200 OK\r\nConnection: x, Close', [0, 0]],
  ])('after %j are used as the server wishes', async (head, expected) => {
    const turns: number[] = [];
    const server = await startRaw(
      (socket, turn) => turns.push(turn) && socket.write(`${head}\r\nContent-Length: 0\r\n\r\n`),
    );
    const client = await open();
    for (const _ of expected) await client.send(server);
    expect(turns).toEqual(expected);
  });

  test.each([
    ['the late end of the last response', `</html>\r\n${OK}`],
    ['a 408', 'HTTP/1.1 408 Request Timeout\r\nContent-Length: 0\r\n\r\n'],
  ])('that bring %s are replaced at once', async (_, stale) => {
    const server = await startRaw((socket, turn) => socket.write(turn === 0 ? OK : stale));
    const client = await open();
    for (let i = 0; i < 3; i++) expect(String((await client.send(server)).body)).toBe('ok');
  });

  test.each([
    ['', 59_000, [0, 1]],
    ['', 61_000, [0, 0]],
    ['Keep-Alive: timeout=5, max=100\r\n', 3000, [0, 1]],
    ['Keep-Alive: timeout=5, max=100\r\n', 4600, [0, 0]],
  ])('with %j and idle for %d ms are used in the turns %j', async (hint, idleMs, expected) => {
    vi.useFakeTimers({ toFake: ['performance'] });
    onTestFinished(() => void vi.useRealTimers());
    const turns: number[] = [];
    const server = await startRaw((socket, turn) => turns.push(turn) && socket.write(OK.replace('\n', `\n${hint}`)));
    const client = await open();
    await client.send(server);
    vi.advanceTimersByTime(idleMs);
    await client.send(server);
    expect(turns).toEqual(expected);
    await expect.poll(() => server.sockets.size).toBe(1);
  });

  test('are closed when idle', async () => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    onTestFinished(() => void vi.useRealTimers());
    const server = await startRaw((socket) => socket.write(OK));
    await (await open()).send(server);
    vi.advanceTimersByTime(10_000);
    vi.useRealTimers();
    await allClosed(server);
  });

  test('do not pile up over many hosts', async () => {
    const server = await startRaw((socket) => socket.write(OK));
    const client = await open();
    for (let i = 0; i < 520; i++) await client.send({ url: `http://h${i}.test:${server.port}/` });
    await expect.poll(() => server.sockets.size).toBeLessThan(512);
  });

  test('go to the next address when one refuses', async ({ skip }) => {
    const { port } = await startRaw((socket) => socket.write(OK));
    const probe = createServer().listen(port, '127.0.0.2');
    await once(probe, 'listening').catch(() => skip('this system has no free second loopback address'));
    await once(probe.close(), 'close');
    const client = await open({}, { lookup: async () => ['127.0.0.2', '127.0.0.1'] });
    expect((await client.send({ url: `http://two.test:${port}/` })).wire?.address).toBe('127.0.0.1');
  });

  test('that are refused may be retried', async () => {
    const sent = (await open()).send({ url: `http://127.0.0.1:${await closedPort()}/` });
    await expect(sent).rejects.toMatchObject({
      fault: 'connection',
      message: 'the connection was refused',
      retryable: true,
    });
  });

  test('end with the client, which aborts what is in flight', async () => {
    const client = await open();
    const server = await startRaw(() => client.close());
    await expect(client.send(server)).rejects.toMatchObject({ fault: 'aborted' });
    await expect(client.send(server)).rejects.toMatchObject({ fault: 'aborted' });
    await allClosed(server);
  });
});

describe('limits', () => {
  test('the deadline covers a body that drips', async () => {
    const server = await startRaw((socket) => {
      socket.write(`${CHUNKED}\r\n`);
      const timer = setInterval(() => socket.write('1\r\na\r\n'), 10);
      socket.on('close', () => clearInterval(timer));
    });
    await expect((await open({ timeoutMs: 200 })).send(server)).rejects.toMatchObject({
      fault: 'timeout',
      retryable: true,
    });
    await allClosed(server);
  });

  test('the deadline covers a resolver that never answers', async () => {
    const client = await open({ timeoutMs: 50 }, { lookup: () => new Promise(() => {}) });
    await expect(client.send({ url: 'http://slow.test/' })).rejects.toThrow('no connection was made within 50 ms');
  });

  test.each([
    ['an announced body', 'HTTP/1.1 200 OK\r\nContent-Length: 1001\r\n\r\n'],
    ['an unannounced body', `HTTP/1.1 200 OK\r\n\r\n${'a'.repeat(1001)}`],
    ['headers', `HTTP/1.1 200 OK\r\nX: ${'a'.repeat(300_000)}\r\n`],
    ['sloppy headers', `HTTP/1.1 200 OK\n${'X: aaaaaaaaaaaaaaaaaaaaaaaaaa\n'.repeat(10_000)}`],
  ])('%s past the limit ends the connection', async (_, text) => {
    const server = await startRaw((socket) => socket.write(text));
    const sent = (await open({ maxBodyBytes: 1000 })).send(server);
    await expect(sent).rejects.toMatchObject({ fault: 'too-large', retryable: false });
    await allClosed(server);
  });

  test.each([9, 9_000_000])('an unwanted body of %i bytes is not waited for', async (length) => {
    const server = await startRaw((socket) => socket.write(`HTTP/1.1 404 No\r\nContent-Length: ${length}\r\n\r\n`));
    expect((await (await open()).send(server, (status) => status === 200)).status).toBe(404);
    await allClosed(server);
  });
});

describe('a large body', () => {
  const body = randomBytes(6 << 20);
  const PDF = { 'content-type': 'application/pdf' };

  test.each(['GET', 'POST'])('goes to a file when it is binary (%s)', async (method) => {
    const { origin } = await startSite({ '/pdf': reply(200, PDF, body), '/html': html(body) });
    const client = await open({}, { spoolDir: join(scratch(), 'spool') });
    const { file, body: kept } = await client.send({ url: `${origin}/pdf`, method });
    expect([file?.size, kept.length]).toEqual([body.length, 0]);
    expect(readFileSync(file?.path ?? '').equals(body)).toBe(true);
    expect((await client.send({ url: `${origin}/html`, method })).body.equals(body)).toBe(true);
  });

  test('leaves no file when it fails', async () => {
    const spoolDir = scratch();
    const { origin } = await startSite({ '/': reply(200, PDF, body) });
    const sent = (await open({ maxBodyBytes: 5 << 20 }, { spoolDir })).send({ url: `${origin}/` });
    await expect(sent).rejects.toMatchObject({ fault: 'too-large' });
    await expect.poll(() => readdirSync(spoolDir)).toEqual([]);
  });

  test('stops the run when the disk cannot take it', async () => {
    const { origin } = await startSite({ '/': reply(200, PDF, body) });
    const client = await open({}, { spoolDir: join(scratch({ file: '' }), 'file') });
    await expect(client.send({ url: `${origin}/` })).rejects.toMatchObject({ name: 'RunError' });
  });
});
