import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { entriesIn, entriesOfXml } from '../../src/crawl/sitemaps/entries.js';
import { readDate } from '../../src/dates/read-date.js';
import { openTimeZone } from '../../src/dates/time-zone.js';
import { parseXml } from '../../src/html/parse-xml.js';
import { html, links, redirect, startSite } from '../support/site.js';
import { keptWarnings, served, urlset, xml } from './site-support.js';
import { crawlSite } from './support.js';

const crawlSitemap = (origin: string, path: string, settings = {}, options = {}) =>
  crawlSite(origin, { seeds: [], sitemaps: origin + path, rules: [{ store: '.*/p/.*' }], ...settings }, options);

test('robots.txt leads to an index, and that to sitemaps in every packing', async () => {
  const site = await startSite({ '*': 'page' });
  const { origin } = site;
  const children = ['plain', 'once.gz', 'labelled.gz', 'twice.gz', 'thrice.gz', 'list.txt', 'moved', 'index.xml'];
  const packed = (path: string) => gzipSync(urlset(`${origin}/p/${path}`));
  Object.assign(site.routes, {
    '/robots.txt': served('text/plain', `User-agent: *\nDisallow: /p/barred\nSitemap: ${origin}/index.xml`),
    '/index.xml': xml(
      `<sitemapindex>${children.map((name) => `<sitemap><loc>${origin}/${name}</loc></sitemap>`).join('')}`,
    ),
    '/plain': html(urlset(`${origin}/p/a?x=1&amp;y=2`, `${origin}/p/barred`, `${origin}/other`, 'http://[oops')),
    '/once.gz': served('text/xml', packed('once')),
    '/labelled.gz': served('application/gzip', packed('labelled'), { 'content-encoding': 'gzip' }),
    '/twice.gz': served('application/gzip', gzipSync(packed('twice')), { 'content-encoding': 'gzip' }),
    '/thrice.gz': served('application/octet-stream', gzipSync(packed('file'))),
    '/list.txt': served('text/plain', `\ufeff${origin}/p/text\r\n\r\n ${origin}/p/新 \r\n`),
    '/moved': redirect('/there'),
    '/there': xml(urlset('/p/relative')),
  });
  const { stored, summary } = await crawlSitemap(origin, '/robots.txt', { maxDepth: 1 });
  const expected = ['%E6%96%B0', 'a?x=1&y=2', 'file', 'labelled', 'once', 'relative', 'text', 'twice'];
  expect(stored).toEqual(expected.map((name) => `/p/${name}`));
  expect(summary.skipped).toMatchObject({
    robots: { count: 1 },
    'no-rule': { count: 1 },
    'invalid-link': { count: 1 },
  });
});

test.each(['sitemaps', 'seeds'])('a JSON Feed among the %s gives its items, page by page', async (property) => {
  const site = await startSite({ '*': 'page' });
  const feed = (rest: object) =>
    served(
      'application/feed+json',
      JSON.stringify({ ...rest, version: 'https://jsonfeed.org/version/1.1' }).replaceAll('/', '\\/'),
    );
  const items = [
    {
      id: 1,
      url: '/p/new',
      external_url: '/p/cited',
      content_text: 'x'.repeat(9000),
      attachments: [{ url: '/p/attached' }],
    },
    { id: `${site.origin}/p/by-id`, date_published: '2020-01-01T00:00:00Z', date_modified: '2025-01-01T00:00:00Z' },
    { id: '3', url: '/p/old', date_published: '2020-01-01T00:00:00Z' },
    null,
  ];
  Object.assign(site.routes, {
    '/feed': feed({ items, next_url: '/more' }),
    '/more': feed({ items: [{ url: '/p/more' }] }),
  });
  const rules = [{ store: '.*/p/.*' }, { follow: '.*/feed' }];
  const settings = { seeds: [], [property]: [`${site.origin}/feed`], rules, modifiedSince: '2024-01-01' };
  expect((await crawlSite(site.origin, settings)).stored).toEqual(['/p/attached', '/p/by-id', '/p/more', '/p/new']);
});

test('modifiedSince skips and counts old entries and old sitemaps, and keeps the undated', async () => {
  const site = await startSite({
    '/index': xml(
      '<sitemapindex><sitemap><loc>/old</loc><lastmod>2020-01-01</lastmod></sitemap><sitemap><loc>/new</loc></sitemap></sitemapindex>',
    ),
    '/new': xml(urlset('/p/old|2024-03-05T07:00:00Z', '/p/same-day|2024-03-05', '/p/undated', '/p/odd|soon')),
    '*': 'page',
  });
  const { stored, summary } = await crawlSitemap(site.origin, '/index', { modifiedSince: '2024-03-05T08:00:00Z' });
  expect(stored).toEqual(['/p/odd', '/p/same-day', '/p/undated']);
  expect(summary.skipped['not-modified-since']?.count).toBe(2);
  expect(site.paths()).not.toContain('/old');
});

test('modifiedSince says when no entry has a date', async () => {
  const site = await startSite({ '/map': xml(urlset('/p/undated', '/p/odd|soon')), '*': 'page' });
  const { warnings, logger } = keptWarnings();
  await crawlSitemap(site.origin, '/map', { modifiedSince: '2024-03-05' }, { logger });
  expect(warnings.join()).toContain('/map has a date, so "modifiedSince" leaves none out');
});

test.each([
  ['2024-03-05T10:00+02:00', '2024-03-05T08:00:00'],
  ['2024-03-05 10:00:00', '2024-03-05T02:00:00'],
  ['2024/3/5 9:30', '2024-03-05T01:30:00'],
  ['2024年3月5日', '2024-03-05T15:59:59'],
  ['2024-02', '2024-02-29T15:59:59'],
  ['Tue, 05 Mar 2024 10:00:00 +0100', '2024-03-05T09:00:00'],
  ['5 Mar 24 10:00 GMT', '2024-03-05T10:00:00'],
  ['星期二, 05 Mar 2024 10:00:00 CST', '2024-03-05T16:00:00'],
  ['0000-00-00', undefined],
  ['', undefined],
])('the date %j means %s at the latest', (text, moment) => {
  expect(readDate(text, { zone: openTimeZone('Asia/Shanghai') })?.latest).toBe(moment && Date.parse(`${moment}Z`));
});

test('feeds and sitemaps that are met as followed pages give their links', async () => {
  const site = await startSite({
    '/': links('/rss', '/atom', '/rdf', '/map.xml.gz'),
    '/rss': html('<rss><channel><link>/p/home</link><item><link><![CDATA[/p/rss]]></link></item></channel></rss>'),
    '/atom': xml(
      '<feed xml:base="/p/"><entry><link rel="edit" href="edit"/><link href="atom"/><source><link href="x"/></source></entry></feed>',
    ),
    '/rdf': xml('<?xml version="1.0"?><!-- x --><rdf:RDF><channel/><item><link>/p/rdf</link></item></rdf:RDF>'),
    '/map.xml.gz': served('application/gzip', gzipSync(urlset('/p/map'))),
    '*': 'page',
  });
  const { stored } = await crawlSite(site.origin, { rules: [{ store: '.*/p/.*' }, { follow: '.*' }] });
  expect(stored).toEqual(['/p/atom', '/p/map', '/p/rdf', '/p/rss']);
});

test('a sitemap of 50 MB is read, though it is over maxBodyBytes', async () => {
  const filler = `<caption>${'x'.repeat(10_000)}</caption>`;
  const entries = Array.from({ length: 5000 }, (_, index) => `<url><loc>/q/${index}</loc>${filler}</url>`);
  const site = await startSite({
    '/map': xml(`<urlset>${entries.join('')}<url><loc>/p/last</loc></url></urlset>`),
    '*': 'page',
  });
  const { stored, summary } = await crawlSitemap(site.origin, '/map');
  expect(stored).toEqual(['/p/last']);
  expect(summary.skipped['no-rule']?.count).toBe(5000);
});

test('what is no sitemap is said to be none', async () => {
  const site = await startSite({
    '/page': '<html><h1>Map of the site</h1>',
    '/cut.gz': served('application/gzip', gzipSync(urlset('/p/1')).subarray(0, 30)),
  });
  const { warnings, logger } = keptWarnings();
  const sitemaps = ['/page', '/cut.gz'].map((path) => site.origin + path);
  const { summary } = await crawlSitemap(site.origin, '', { sitemaps, retries: 0 }, { logger });
  expect(warnings.join()).toContain('/page is no sitemap or feed');
  expect(summary.failed['bad-response']?.samples[0].url).toBe(sitemaps[1]);
});

test('any list of URLs comes back out of a sitemap', () => {
  const property = fc.property(fc.array(fc.webUrl({ withQueryParameters: true })), (urls) => {
    const tree = parseXml(Buffer.from(urlset(...urls.map((url) => url.replaceAll('&', '&amp;')))));
    expect(entriesIn(tree).map(({ href }) => href)).toEqual(urls);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test('a large sitemap has the same entries in slices as whole', () => {
  const entry = (id: number) =>
    `<url><loc>http://a.test/${id}</loc><lastmod>2024-01-0${(id % 9) + 1}</lastmod></url>\n`;
  const some = (from: number) => Array.from({ length: 8000 }, (_, at) => entry(from + at)).join('');
  const body = `${some(0)}<!--${some(10_000)}-->${some(20_000)}<url><a><![CDATA[${some(30_000)}]]></a></url>${some(40_000)}`;
  const xml = Buffer.from(`<?xml version="1.0"?>\n<urlset xmlns="x">${body}</urlset>`);
  const sliced = [...entriesOfXml(xml)];
  const linesOf = (entries) => entries.map(({ href, dates }) => `${href} ${dates}`).join('\n');
  expect(linesOf(sliced)).toBe(linesOf(entriesIn(parseXml(xml))));
  // Each slice numbers its nodes anew.
  expect([sliced.length, new Set(sliced.map(({ node }) => node)).size < 24_000]).toEqual([24_000, true]);
});
