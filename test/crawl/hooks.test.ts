import { expect, test } from 'vitest';
import { html, links, reply, startSite } from '../support/site.js';
import { crawlSite, inTurn, numbered } from './support.js';

test('request hooks run in order, response hooks in reverse, and page hooks around the parse', async () => {
  const site = await startSite({ '/': links('mailto:x', '/'), '/robots.txt': reply(404) });
  const calls: string[] = [];
  const names = ['onStart', 'onRequest', 'onResponse', 'onPage', 'onParsed', 'onLink', 'save', 'onEnd'];
  const plugin = (id) => Object.fromEntries(names.map((name) => [name, () => void calls.push(`${name} ${id}`)]));
  await crawlSite(site.origin, {}, { plugins: [plugin(1), plugin(2)] });
  const reversed = ['onResponse', 'onEnd'];
  expect(calls).toEqual(
    names.flatMap((name) => (reversed.includes(name) ? [2, 1] : [1, 2]).map((id) => `${name} ${id}`)),
  );
});

test('a request hook can change, answer, drop and put off', async () => {
  const site = await startSite({ '/': links('/answered', '/dropped', '/later'), '*': 'page' });
  const onRequest = (request) => {
    request.headers['X-Token'] = 'abc';
    if (request.url.endsWith('answered')) return { respond: { body: '<p>自己的</p>' } };
    if (request.url.endsWith('dropped')) return { drop: 'not today' };
    if (request.url.endsWith('later') && request.attempt === 0) return { retryAfterMs: 10 };
  };
  const { pages, stored, summary } = await crawlSite(
    site.origin,
    { retries: 0 },
    { plugins: [{ name: 'gate', onRequest }] },
  );
  expect(stored).toEqual(['/', '/answered', '/later']);
  expect(pages.find(({ path }) => path === '/answered')?.text).toBe('<p>自己的</p>');
  expect(site.paths()).toEqual(['/', '/later']);
  expect(site.requests.at(-1)?.headers['x-token']).toBe('abc');
  expect(summary.skipped.dropped?.samples[0].detail).toBe('gate: not today');
});

test('response and error hooks can rescue a page', async () => {
  const site = await startSite({
    '/': links('/gone', '/reset'),
    '/gone': reply(404, {}, 'still useful'),
    '/reset': (request) => request.socket.destroy(),
  });
  const plugin = {
    onResponse: (response) => (response.status === 404 ? { respond: { body: response.body } } : undefined),
    onError: () => ({ respond: { body: 'from a cache' } }),
  };
  const { pages } = await crawlSite(site.origin, {}, { plugins: [plugin] });
  expect(
    pages
      .slice(1)
      .map(({ text }) => text)
      .sort(),
  ).toEqual(['from a cache', 'still useful']);
});

test('page and link hooks can rewrite, add, drop and skip', async () => {
  const site = await startSite({
    '/': `<button data-to="/hidden"></button>${links('/old', '/ad')}`,
    '/hidden': '<h1>Sold</h1>',
    '*': 'page',
  });
  const plugin = {
    onPage: (page) => page.text.replace('/old', '/new'),
    onParsed(page) {
      for (const button of page.$('button')) page.links.push({ url: page.$(button).attr('data-to') });
      if (page.xpath('//h1')[0] === 'Sold') page.skip('sold');
    },
    onLink: (link) => !link.url.endsWith('/ad'),
  };
  const { stored, pages } = await crawlSite(site.origin, {}, { plugins: [plugin] });
  expect(site.paths().sort()).toEqual(['/', '/hidden', '/new']);
  expect(stored).toEqual(['/', '/new']);
  expect(pages[0].text).toContain('/new');
});

test.each(['onRequest', 'onPage', 'save'])(
  'a plugin that throws in %s is named and fails that page alone',
  async (hook) => {
    const site = await startSite({ '/': links('/bad', '/good'), '*': 'page' });
    const fail = ({ url }) => {
      if (url.endsWith('bad')) throw new Error('boom');
    };
    const { stored, summary } = await crawlSite(site.origin, {}, { plugins: [{ name: 'brittle', [hook]: fail }] });
    expect(stored).toEqual(['/', '/good']);
    expect(summary.failed.plugin?.samples).toEqual([
      { url: `${site.origin}/bad`, detail: `plugin brittle, ${hook}: boom` },
    ]);
  },
);

test('a hook that returns nonsense is told what it may return', async () => {
  const site = await startSite({ '/': 'page' });
  const { summary } = await crawlSite(site.origin, {}, { plugins: [{ onRequest: () => true }] });
  expect(summary.failed.plugin?.samples[0].detail).toMatch(/returned a boolean; return nothing, \{drop/);
});

test('a challenge reaches its hook, and an ordinary page with a CAPTCHA on it does not', async () => {
  const challenge = reply(403, { 'content-type': 'text/html' }, '<title>安全验证</title>');
  const site = await startSite({ '/': inTurn(challenge, html('<title>News</title><img alt="captcha">')) });
  const seen: number[] = [];
  const onChallenge = (response) => seen.push(response.status) && { retryAfterMs: 0 };
  expect((await crawlSite(site.origin, {}, { plugins: [{ onChallenge }] })).stored).toEqual(['/']);
  expect(seen).toEqual([403]);
});

test('two crawls in one process share nothing', async () => {
  const site = await startSite({ '/': html(links(...numbered(10)), { 'set-cookie': 'id=1' }), '*': 'page' });
  const runs = await Promise.all([crawlSite(site.origin), crawlSite(site.origin)]);
  expect(runs.map(({ stored }) => stored.length)).toEqual([11, 11]);
  expect(site.requests.filter(({ url }) => url === '/').map(({ headers }) => headers.cookie)).toEqual([
    undefined,
    undefined,
  ]);
});

test('the crawl waits for moreSeeds', async () => {
  const site = await startSite({ '*': 'page' });
  async function* moreSeeds() {
    await new Promise((resolve) => setTimeout(resolve, 200));
    yield [`${site.origin}/late`, `${site.origin}/`];
  }
  expect((await crawlSite(site.origin, {}, { moreSeeds: moreSeeds() })).stored).toEqual(['/', '/late']);
});
