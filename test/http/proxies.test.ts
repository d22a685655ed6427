import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { endpointOf } from '../../src/http/endpoint.js';
import { compileNoProxy } from '../../src/http/proxy-env.js';
import { type ProxyOptions, startHttpProxy, startSocksProxy } from '../support/proxy.js';
import { startSite } from '../support/site.js';
import { CA_FILE, certificate, closedPort, open, startRaw, startSecure } from './helpers.js';

const withUser = (url: string, credentials: string): string => url.replace('//', `//${credentials}@`);

describe.each([
  ['HTTP', startHttpProxy],
  ['HTTPS', (options?: ProxyOptions) => startHttpProxy({ ...options, tls: certificate() })],
  ['SOCKS5', startSocksProxy],
])('a proxy for %s', (_, start) => {
  test('carries http, https and HTTP/2, and keeps its credentials to itself', async () => {
    const [proxy, site, secure] = await Promise.all([
      start({ credentials: 'me:p@ss' }),
      startSite({ '/': 'plain' }),
      startSecure(),
    ]);
    const client = await open({ proxies: [withUser(proxy.url, 'me:p%40ss')], caFile: CA_FILE });
    const responses = [
      await client.send({ url: `${site.origin}/` }),
      await client.send(secure),
      await client.send({ url: secure.url, method: 'POST', body: 'a' }),
    ];
    expect(responses.map(({ body, wire }) => `${body} ${wire?.httpVersion}`)).toEqual([
      'plain 1.1',
      'secure 2',
      'secure 1.1',
    ]);
    expect(proxy.seen.slice(1)).toEqual([`site.test:${secure.port}`, `site.test:${secure.port}`]);
    expect(JSON.stringify([site.requests, responses.map(({ wire }) => wire)])).not.toContain('proxy-authorization');
    expect(client.proxyHealth()).toEqual([
      { proxy: withUser(proxy.url, 'me'), requests: 3, failures: 0, resting: false },
    ]);
  });

  test.each(['http', 'https'])(
    'that refuses our password fails an %s request, which does not go direct',
    async (scheme) => {
      const [proxy, site] = await Promise.all([start({ credentials: 'me:right' }), startRaw(() => {})]);
      const client = await open({ proxies: [withUser(proxy.url, 'me:wrong')], caFile: CA_FILE });
      const sent = client.send({ url: site.url.replace('http', scheme) });
      await expect(sent).rejects.toMatchObject({
        fault: 'proxy',
        message: expect.stringContaining('check the user and password'),
      });
      expect(JSON.stringify(client.proxyHealth())).not.toContain('wrong');
      expect(site.sockets.size).toBe(0);
    },
  );

  test('is not rested for a dead target', async () => {
    const client = await open({ proxies: [(await start()).url], caFile: CA_FILE });
    const sent = client.send({ url: `https://site.test:${await closedPort()}/` });
    await expect(sent).rejects.toMatchObject({ fault: 'connection', retryable: true });
    expect(client.proxyHealth()[0].resting).toBe(false);
  });
});

test('a sloppy server is read through the proxy too', async () => {
  const [proxy, site] = await Promise.all([
    startSocksProxy(),
    startRaw((socket) => socket.end('HTTP/1.1 200 OK\n\npage')),
  ]);
  expect(String((await (await open({ proxies: [proxy.url] })).send(site)).body)).toBe('page');
  expect(proxy.seen).toHaveLength(site.requests.length);
});

describe('a pool', () => {
  test('rotates, rests a dead proxy without failing a request, and tries it again later', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const [first, second, site] = await Promise.all([startHttpProxy(), startHttpProxy(), startSite({ '/': 'ok' })]);
    const client = await open({ proxies: [first.url, second.url] });
    const sendFour = async (): Promise<void> => {
      for (let i = 0; i < 4; i++) expect((await client.send({ url: `${site.origin}/` })).status).toBe(200);
    };
    await sendFour();
    expect([first.seen.length, second.seen.length]).toEqual([2, 2]);

    await first.stop();
    await sendFour();
    expect(client.proxyHealth()[0]).toMatchObject({
      failures: 1,
      resting: true,
      lastError: expect.stringContaining('refused'),
    });

    const revived = await startHttpProxy({ port: first.port });
    vi.setSystemTime(Date.now() + 6000);
    await sendFour();
    expect([revived.seen.length, client.proxyHealth()[0].resting]).toEqual([2, false]);
  });

  test('rests a proxy that keeps hanging up', async () => {
    const [broken, site] = await Promise.all([startRaw((socket) => socket.destroy()), startSite({})]);
    const client = await open({ proxies: [broken.url] });
    for (let i = 0; i < 3; i++)
      await expect(client.send({ url: `${site.origin}/` })).rejects.toMatchObject({ retryable: true });
    expect([client.proxyHealth()[0].resting, site.requests]).toEqual([true, []]);
  });

  test.each(['ftp://me:secret@host', 'http://me:se#cret@host', 'http://me:12/cret@host', 'http://'])(
    'refuses %s',
    async (url) => {
      await expect(open({ proxies: [url] })).rejects.toThrow(/^proxies: (?!.*cret).* is not a proxy/);
    },
  );
});

describe('the environment', () => {
  test.each([
    ['HTTP_PROXY', '', 1],
    ['all_proxy', 'other.test', 1],
    ['https_proxy', '', 1],
    ['http_proxy', 'localhost, 127.0.0.1', 0],
  ])('%s with NO_PROXY=%s', async (variable, NO_PROXY, proxied) => {
    const [proxy, site] = await Promise.all([startHttpProxy(), startSite({})]);
    const client = await open({}, { env: { [variable]: `127.0.0.1:${proxy.port}`, NO_PROXY } });
    await client.send({ url: `${site.origin}/` });
    expect([proxy.seen.length, site.requests.length]).toEqual([proxied, 1]);
  });

  test("does not count beside the task's proxies", async () => {
    const [proxy, site] = await Promise.all([startHttpProxy(), startSite({})]);
    const client = await open({ proxies: [proxy.url] }, { env: { http_proxy: 'not://one', no_proxy: '*' } });
    await client.send({ url: `${site.origin}/` });
    expect(proxy.seen).toHaveLength(1);
  });

  test.each([
    ['*', 'http://a.test', true],
    ['.a.test', 'http://a.test', true],
    ['A.test', 'http://www.a.test', true],
    ['a.test', 'http://ba.test', false],
    ['a.test:443', 'https://a.test', true],
    ['a.test:443', 'http://a.test', false],
    ['127.0.0.0/8', 'http://127.1.2.3', true],
    ['127.0.0.0/8', 'http://a.test', false],
    ['::1', 'http://[::1]:81', true],
    ['[::1]:82', 'http://[::1]:81', false],
  ])('NO_PROXY=%s covers %s: %s', (list, url, covered) => {
    expect(compileNoProxy(list)(endpointOf(new URL(url)))).toBe(covered);
  });
});
