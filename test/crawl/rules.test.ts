import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { RuleSet } from '../../src/crawl/links/rules.js';
import { html, links, redirect, reply, startSite } from '../support/site.js';
import { crawlSite, numbered, slowly } from './support.js';

describe('actions', () => {
  const routes = () => ({
    '/': links('/list', '/store', '/both', '/avoid', '/uncovered'),
    '/list': links('/store2'),
    '/store': links('/store3'),
    '/both': links('/store4'),
    '*': 'leaf',
  });
  const rules = [{ store: '.*/store.*' }, { follow: '.*/list' }, { followStore: '.*/both' }, { avoid: '.*/avoid' }];

  test('each does what its name says, and an uncovered seed is followed', async () => {
    const site = await startSite(routes());
    const { stored, summary } = await crawlSite(site.origin, { rules });
    expect(stored).toEqual(['/both', '/store', '/store2', '/store4']);
    expect(site.paths().sort()).toEqual(['/', '/both', '/list', '/store', '/store2', '/store4']);
    expect(summary).toMatchObject({
      ending: 'finished',
      fetched: 6,
      stored: 4,
      skipped: { avoided: { count: 1 }, 'no-rule': { count: 1 } },
    });
  });

  test('followStoredLinks makes STORE follow', async () => {
    const site = await startSite(routes());
    expect((await crawlSite(site.origin, { rules, followStoredLinks: true })).stored).toContain('/store3');
  });

  test('the summary names pages that only STORE pages lead to, unless the task has decided', async () => {
    const site = await startSite(routes());
    const { summary } = await crawlSite(site.origin, { rules, maxDepth: 3 });
    expect(summary.notes.join()).toMatch(/\/store3.*FOLLOW_STORE.*followStoredLinks/);
    expect((await crawlSite(site.origin, { rules, maxDepth: 3, followStoredLinks: false })).summary.notes).toEqual([]);
  });

  test("a stored seed's links are followed, and negative inverts a rule", async () => {
    const site = await startSite({ '/': links('/a', '/b'), '*': links('/ab') });
    const { stored } = await crawlSite(site.origin, {
      rules: [{ avoid: '.*/(a.*)?', negative: true }, { store: '.*' }],
    });
    expect(stored).toEqual(['/', '/a']);
  });

  test('a run that stores nothing shows refused URLs and their rule', async () => {
    const site = await startSite({ '/': links('/news/1.html') });
    const { summary } = await crawlSite(site.origin, { rules: [{ store: '/news/.*' }, { avoid: '.*html' }] });
    expect(summary.notes[0]).toContain(`${site.origin}/news/1.html - rule 2: AVOID .*html`);
    expect(summary.locations).toEqual([]);
  });

  test('the index of prefixes picks the same rule as trying them all', () => {
    const path = fc.string({ unit: fc.constantFrom('a', 'b', '/'), maxLength: 4 });
    const pattern = fc.tuple(path, fc.constantFrom('', '.*', 'a?', '|b')).map((parts) => parts.join(''));
    const rule = fc.record({
      patterns: fc.array(pattern, { minLength: 1, maxLength: 2 }),
      negative: fc.boolean(),
      action: fc.constant('STORE'),
    });
    const property = fc.property(fc.array(rule, { maxLength: 8 }), path, (rules, url) => {
      const applies = ({ patterns, negative }) =>
        patterns.some((source) => new RegExp(`^(?:${source})$`).test(url)) !== negative;
      expect(new RuleSet(rules).match(url)).toBe(rules.findIndex(applies));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test('the search for literal parts picks the same rule as trying them all', () => {
    const words = ['/news/', '/a+b(c)/', '.shtml', '?page=', '1', '/'];
    const literal = (word) => word.replace(/\W/g, '\\$&');
    const part = fc.oneof(
      fc.constantFrom('.*', '.*', '\\d+'),
      fc.constantFrom(...words).map(literal),
      fc.constantFrom(...words).chain((word) => {
        return fc.constantFrom(
          ...['(X)', '(X)?', '(X|1)', '(?!X)', '(?=X)', '(X){2}'].map((form) => form.replace('X', literal(word))),
        );
      }),
    );
    const pattern = fc.array(part, { minLength: 1, maxLength: 2 }).map((parts) => `.*${parts.join('')}.*`);
    const rule = fc.record({
      patterns: fc.array(
        pattern.filter((source) => source.length > 8),
        { minLength: 1, maxLength: 2 },
      ),
      negative: fc.nat(20).map((value) => value === 7),
      action: fc.constant('STORE'),
    });
    const url = fc.array(fc.constantFrom(...words), { maxLength: 3 }).map((parts) => parts.join(''));
    const property = fc.property(fc.array(rule, { minLength: 8, maxLength: 16 }), url, (rules, url) => {
      const applies = ({ patterns, negative }) =>
        patterns.some((source) => new RegExp(`^(?:${source})$`).test(url)) !== negative;
      expect(new RuleSet(rules).match(url)).toBe(rules.findIndex(applies));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe('depth', () => {
  test('FOLLOW keeps it, and a URL is fetched while it is under maxDepth', async () => {
    const site = await startSite({
      '/': links('/l1'),
      '/l1': links('/l2'),
      '/l2': links('/a'),
      '/a': links('/b'),
      '/b': links('/c'),
    });
    const { stored, summary } = await crawlSite(site.origin, {
      maxDepth: 2,
      rules: [{ followStore: '.*/[abc]' }, { follow: '.*' }],
    });
    expect(stored).toEqual(['/a', '/b']);
    expect(summary.skipped['too-deep']).toEqual({ count: 1, samples: [{ url: `${site.origin}/c` }] });
  });

  test('a shorter path found late opens what lay too deep, with no page fetched twice', async () => {
    const site = await startSite({
      '/': links('/a', '/list'),
      '/list': slowly(300, html(links('/c'))),
      '/a': links('/b'),
      '/b': links('/c'),
      '/c': links('/d'),
      '/d': links('/e'),
      '/e': links('/f'),
    });
    const { stored } = await crawlSite(site.origin, {
      maxDepth: 3,
      rules: [{ followStore: '.*/[a-f]' }, { follow: '.*' }],
    });
    expect(stored).toEqual(['/a', '/b', '/c', '/d', '/e']);
    expect(site.paths()).toHaveLength(7);
  });
});

describe('order', () => {
  const routes = () => ({ '/': links('/a', '/b'), '/a': links('/a1'), '/b': links('/b1'), '*': 'leaf' });

  test.each([
    [{ order: 'breadth' }, ['/', '/a', '/b', '/a1', '/b1']],
    [{ order: 'depth' }, ['/', '/a', '/a1', '/b', '/b1']],
    [{ rules: [{ followStore: '.*/b.*', priority: 5 }, { followStore: '.*' }] }, ['/', '/b', '/b1', '/a', '/a1']],
  ])('%j', async (settings, order) => {
    const site = await startSite(routes());
    await crawlSite(site.origin, { maxThreads: 1, ...settings });
    expect(site.paths()).toEqual(order);
  });
});

describe('redirects', () => {
  test('a hop faces the rules, unless it only adds a slash', async () => {
    const site = await startSite({
      '/': links('/a', '/b'),
      '/a': redirect('/a/'),
      '/b': redirect('/login'),
      '*': 'page',
    });
    const { stored } = await crawlSite(site.origin, { rules: [{ store: '.*/[ab]' }] });
    expect(stored).toEqual(['/a/']);
    expect(site.paths()).not.toContain('/login');
  });

  test('a Refresh header is followed like the meta tag', async () => {
    const site = await startSite({ '/': html('moving', { refresh: '0; url=moved' }), '/moved': 'page' });
    expect((await crawlSite(site.origin)).stored).toEqual(['/', '/moved']);
  });

  test('a kept action is not lost to a plain link that only follows', async () => {
    const site = await startSite({ '/': links('/a/', '/a'), '/a': redirect('/a/'), '/a/': 'page' });
    expect((await crawlSite(site.origin, { rules: [{ store: '.*/a' }, { follow: '.*' }] })).stored).toEqual(['/a/']);
  });

  test('a kept action that only follows does not swallow a plain link that stores', async () => {
    const site = await startSite({ '/news': redirect('/news/'), '/news/': links('/news/', '/news/1'), '*': 'page' });
    const settings = { seeds: [`${site.origin}/news`], rules: [{ followStore: '.*/news/.*' }] };
    expect((await crawlSite(site.origin, settings)).stored).toEqual(['/news/', '/news/1']);
  });

  test('a redirect that sets a cookie still brings a page that lay too deep within reach', async () => {
    const site = await startSite({
      '/': links('/a', '/old'),
      '/a': links('/new'),
      '/old': redirect('/new', { 'set-cookie': 'visit=1' }),
      '/new': 'page',
    });
    expect((await crawlSite(site.origin, { maxDepth: 2, maxThreads: 1 })).stored).toEqual(['/', '/a', '/new']);
  });

  test('a page behind a gate is stored once, though a redirect reaches it before its own link', async () => {
    const site = await startSite({
      '/': links('/old', '/new'),
      '/old': redirect('/new', { 'set-cookie': 'visit=1' }),
      '/new': (request, response) =>
        (request.headers.cookie?.includes('passed') ? html('page') : redirect('/gate'))(request, response),
      '/gate': redirect('/new', { 'set-cookie': 'passed=1' }),
    });
    expect((await crawlSite(site.origin, { maxThreads: 1 })).stored).toEqual(['/', '/new']);
  });

  test("a seed's redirect is a seed, and the Referer is the linking page", async () => {
    const site = await startSite({
      '/': redirect('/home'),
      '/home': links('/old'),
      '/old': redirect('/new'),
      '/new': 'page',
    });
    expect((await crawlSite(site.origin, { rules: [{ store: '.*/(old|new)' }] })).stored).toEqual(['/new']);
    expect(site.requests.at(-1)?.headers.referer).toBe(`${site.origin}/home`);
  });

  test('pages that each bounce through one gate are all stored, once', async () => {
    const guarded = (request, response) =>
      (request.headers.cookie?.includes(`passed=${request.url}`)
        ? html('page')
        : redirect('/gate', { 'set-cookie': `from=${request.url}` }))(request, response);
    const gate = (request, response) => {
      const from = /from=([^;]*)/.exec(request.headers.cookie)?.[1] as string;
      redirect(from, { 'set-cookie': `passed=${from}` })(request, response);
    };
    const site = await startSite({
      '/': links('/a', '/b', '/c'),
      '/gate': gate,
      '/robots.txt': reply(404),
      '*': guarded,
    });
    expect((await crawlSite(site.origin, { maxThreads: 1 })).stored).toEqual(['/', '/a', '/b', '/c']);
  });

  test('credentials and custom headers stay with their origin', async () => {
    const other = await startSite({ '/there': 'page' });
    const site = await startSite({ '/': redirect('/same'), '/same': redirect(`${other.origin}/there`) });
    const seeds = [{ url: `${site.origin}/`, headers: { 'X-Seed': '1' } }];
    await crawlSite(site.origin, { seeds, headers: { 'X-Key': 'k' }, auth: { type: 'bearer', token: 't' } });
    expect(site.requests.at(-1)?.headers).toMatchObject({ 'x-seed': '1', 'x-key': 'k', authorization: 'Bearer t' });
    expect(other.paths()).toEqual(['/there']);
    expect(other.requests.flatMap(({ headers }) => Object.keys(headers)).join()).not.toMatch(
      /x-seed|x-key|authorization/,
    );
  });

  test('a POST stays one only through 307 and 308', async () => {
    const site = await startSite({
      '/keep': reply(307, { location: '/kept' }),
      '/drop': redirect('/dropped'),
      '*': 'page',
    });
    await crawlSite(site.origin, {
      obeyRobots: false,
      seeds: ['/keep', '/drop'].map((path) => ({ url: site.origin + path, form: { q: '1' } })),
    });
    const methods = Object.fromEntries(site.requests.map(({ url, method }) => [url, method]));
    expect(methods).toEqual({ '/keep': 'POST', '/kept': 'POST', '/drop': 'POST', '/dropped': 'GET' });
  });
});

describe('dedupe', () => {
  test('ignored parameters make no new page, and the URL is requested as written', async () => {
    const site = await startSite({ '/': links('/a?utm_source=x&id=1', '/a?id=1'), '*': 'page' });
    expect((await crawlSite(site.origin, { ignoreParams: ['utm_*'] })).stored).toEqual(['/', '/a?utm_source=x&id=1']);
  });

  test('the key covers the body', async () => {
    const site = await startSite({ '/search': 'results' });
    const seeds = [1, 2, 1].map((page) => ({ url: `${site.origin}/search`, json: { page } }));
    expect((await crawlSite(site.origin, { seeds })).stored).toEqual(['/search', '/search']);
  });
});

describe('budgets and traps', () => {
  const wide = () => ({ '/': links(...numbered(30)), '*': 'page' });

  test('maxPages is exact', async () => {
    const site = await startSite(wide());
    const { summary } = await crawlSite(site.origin, { maxPages: 10 });
    expect(site.paths()).toHaveLength(10);
    expect(summary).toMatchObject({ ending: 'budget', stored: 10, skipped: { 'page-budget': { count: 21 } } });
  });

  test('maxPagesPerHost is exact for each host', async () => {
    const sites = [await startSite(wide()), await startSite(wide())];
    const { summary } = await crawlSite('', { seeds: sites.map(({ origin }) => `${origin}/`), maxPagesPerHost: 5 });
    expect(sites.map((site) => site.paths().length)).toEqual([5, 5]);
    expect(summary.skipped['host-budget']?.count).toBe(52);
  });

  test('maxTimeMs ends an endless site', async () => {
    let next = 0;
    const site = await startSite({ '*': (request, response) => html(links(`/${++next}`))(request, response) });
    const { summary } = await crawlSite(site.origin, { maxTimeMs: 300 });
    expect(summary).toMatchObject({ ending: 'budget', skipped: { 'time-budget': { count: 1 } } });
  });

  test('long URLs and repeating paths are counted and left', async () => {
    const site = await startSite({ '/': links('a/', `/${'x'.repeat(300)}`, 'http://[oops'), '*': links('a/') });
    const { stored, summary } = await crawlSite(site.origin, { maxUrlLength: 200, maxSegmentRepeats: 2 });
    expect(stored).toEqual(['/', '/a/', '/a/a/']);
    expect(Object.keys(summary.skipped).sort()).toEqual(['invalid-link', 'repeating-path', 'url-length']);
  });

  test('a regex that runs too long refuses that link alone', async () => {
    const site = await startSite({ '/': links(`/${'a'.repeat(60)}!`, '/ok'), '*': 'page' });
    const { stored, summary } = await crawlSite(site.origin, {
      rules: [{ store: '.*/ok' }, { store: '(?i).*/(a+)+b' }],
    });
    expect(stored).toEqual(['/ok']);
    expect(summary.skipped.limit?.count).toBe(1);
  });
});

test('files are linked and stored only where a rule asks for their type', async () => {
  const png = reply(200, { 'content-type': 'image/png' }, Buffer.alloc(3 << 20, 1));
  const site = await startSite({
    '/': '<img src="/photos/a.png"><img src="/logo.png">',
    '/photos/a.png': png,
    '/logo.png': png,
  });
  const { dir } = await crawlSite(site.origin);
  const rules = [{ store: '.*/photos/.*', types: ['image/*'] }, { followStore: '.*' }];
  const { summary } = await crawlSite(site.origin, { rules, savers: [{ files: dir }] });
  expect(summary.stored).toBe(2);
  expect(site.paths()).toEqual(['/', '/', '/photos/a.png']);
});

test('a link to a host that resolves to loopback is refused, unless a seed is there or the task allows it', async () => {
  const site = await startSite({ '/': 'inside' });
  const inside = `http://inside.test:${new URL(site.origin).port}/`;
  const lookup = async () => ['127.0.0.1'];
  const run = (settings) =>
    crawlSite('', { seeds: [], ...settings }, { lookup, plugins: [{ onStart: (crawl) => crawl.addSeeds([inside]) }] });
  expect((await run({})).summary.failed).toHaveProperty('private-address');
  expect(site.requests).toEqual([]);
  expect((await run({ allowPrivateAddresses: true })).stored).toEqual(['/']);
  expect((await run({ seeds: [inside] })).stored).toEqual(['/']);
});
