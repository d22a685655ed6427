// Requests here lead only to our own loopback server. Other kinds of address meet only the pure classifier.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { classifyAddress } from '../../src/http/address-class.js';
import { DnsCache, type Lookup } from '../../src/http/dns-cache.js';
import { startHttpProxy } from '../support/proxy.js';
import { startSite } from '../support/site.js';
import { open } from './helpers.js';

const REFUSED = {
  fault: 'private-address',
  retryable: false,
  message: expect.stringContaining('allowPrivateAddresses'),
};
const failing = (code: string) => vi.fn<Lookup>(() => Promise.reject(Object.assign(new Error(code), { code })));

async function site() {
  const { origin, requests } = await startSite({ '*': 'inside' });
  return { requests, at: (host: string) => ({ url: `${origin.replace('127.0.0.1', host)}/` }) };
}

test.each(
  Object.entries({
    loopback: '127.0.0.1 127.255.0.9 0.0.0.0 ::1 :: ::ffff:127.0.0.1 ::ffff:7f00:1 64:ff9b::7f00:1 2002:7f00:1::',
    private: '10.1.2.3 172.16.0.0 172.31.255.255 192.168.1.1 100.64.0.1 fd12::1 fec0::1 0:0:0:0:0:ffff:a00:1',
    'link-local': '169.254.1.1 fe80::1%eth0 febf::1 ::ffff:169.254.1.1',
    reserved: '0.1.2.3 198.19.0.1 224.0.0.1 255.255.255.255 ff02::1 ::10.0.0.1 64:ff9b:1::1 2001::1',
    public: '203.0.113.7 172.15.255.255 172.32.0.0 100.128.0.0 2001:db8::1 ::ffff:203.0.113.7 64:ff9b::cb00:7107',
  }),
)('%s addresses', (kind, addresses) => {
  expect(addresses.split(' ').filter((address) => classifyAddress(address) !== kind)).toEqual([]);
});

describe('the guard', () => {
  test.each(['127.0.0.1', 'inward.test', '[::ffff:7f00:1]'])('keeps a link from %s', async (host) => {
    const { at, requests } = await site();
    const client = await open({}, { seeds: [] });
    await expect(client.send(at(host))).rejects.toMatchObject(REFUSED);
    await expect(client.send({ ...at(host), method: 'POST' })).rejects.toMatchObject(REFUSED);
    expect(requests).toEqual([]);
  });

  test.each([
    ['the task allows it', { allowPrivateAddresses: true }, []],
    ['a seed is on such an address', {}, ['http://127.0.0.1/']],
    ['a seed that was never requested resolves to one', {}, ['http://seed.test/']],
  ])('lets it through when %s', async (_, settings, seeds) => {
    const { at } = await site();
    expect((await (await open(settings, { seeds })).send(at('inward.test'))).status).toBe(200);
  });

  test('is not opened by a seed that does not resolve', async () => {
    const lookup = async (name: string): Promise<string[]> => (name === 'seed.test' ? [] : ['127.0.0.1']);
    const client = await open({}, { seeds: ['http://seed.test/'], lookup });
    await expect(client.send((await site()).at('inward.test'))).rejects.toMatchObject(REFUSED);
  });

  test('holds behind a proxy, which still gets the names that only it knows', async () => {
    const [{ at }, proxy] = await Promise.all([site(), startHttpProxy()]);
    const lookup = async (name: string): Promise<string[]> => (name === 'inward.test' ? ['127.0.0.1'] : []);
    const client = await open({ proxies: [proxy.url] }, { seeds: [], lookup });
    for (const host of ['127.0.0.1', 'inward.test', 'a.localhost']) {
      await expect(client.send(at(host))).rejects.toMatchObject(REFUSED);
    }
    await client.send(at('far.test'));
    expect(proxy.seen).toEqual([at('far.test').url]);
  });
});

describe('names', () => {
  test('are looked up once for many connections', async () => {
    const { at } = await site();
    const lookup = vi.fn(async () => ['127.0.0.1']);
    const client = await open({}, { lookup });
    await Promise.all([1, 2].map(() => client.send(at('a.test'))));
    await Promise.all([1, 2, 3, 4].map(() => client.send(at('a.test'))));
    expect(lookup.mock.calls).toEqual([['a.test']]);
  });

  test('are looked up again later, and outlast an outage of the resolver', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const lookup = failing('ENOTFOUND').mockResolvedValueOnce(['127.0.0.1']);
    const dns = new DnsCache(lookup);
    await dns.resolve('a.test');
    vi.setSystemTime(Date.now() + 61_000);
    expect(await dns.resolve('a.test')).toEqual(['127.0.0.1']);
    expect(lookup).toHaveBeenCalledTimes(2);
  });

  test.each([
    ['ENOTFOUND', false, 1],
    ['EAI_AGAIN', true, 2],
  ])('that fail with %s: retryable is %s', async (code, retryable, lookups) => {
    const lookup = failing(code);
    const client = await open({}, { lookup });
    for (let i = 0; i < 2; i++) {
      await expect(client.send({ url: 'http://gone.test/' })).rejects.toMatchObject({ fault: 'dns', retryable });
    }
    expect(lookup).toHaveBeenCalledTimes(lookups);
  });
});
