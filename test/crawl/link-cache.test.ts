import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LinkReader, openLinkReader } from '../../src/crawl/links/link-reader.js';
import { linkUnpacker, packLinks } from '../../src/crawl/links/page-link.js';
import { scanLinks } from '../../src/html/link-scan.js';
import { LinkResolver } from '../../src/http/url.js';
import { links } from '../support/site.js';

const PIECES = [
  'a',
  'b.html',
  '/',
  '//',
  '..',
  '../',
  '../',
  '.',
  '?',
  '#',
  ' ',
  '\n',
  '\\',
  ':',
  'http:',
  'https://',
  '&#47;',
  '&#35;',
  '&#32;',
  '&quest;',
  '%2e',
  '中',
];
const reference = fc.array(fc.constantFrom(...PIECES), { maxLength: 4 }).map((pieces) => pieces.join(''));
const address = fc.constantFrom(
  'http://x/',
  'http://x/a',
  'http://x/b?c/d',
  'http://x/a/b',
  'https://x/a/b',
  'http://x/a/a/b',
  'http://x/a//b',
  'http://x/a/',
  'http://y/a/c?q',
);

function urlsOf(text, { url, charset }) {
  const { hrefs, base } = scanLinks(text);
  const resolver = new LinkResolver();
  const from = resolver.baseOf(url, base, charset);
  return hrefs.map((href) => resolver.resolve(href, from, charset)).filter(Boolean);
}

/** Reads pages as a worker does, and gives their links as the main thread gets them. */
function worker() {
  const reader = new LinkReader({ task: { rules: [] } }, undefined);
  const unpack = linkUnpacker();
  return (text, { url, charset = 'utf-8' }) => {
    const page = { text, mediaType: 'text/html', charset, remarks: {} };
    return unpack(structuredClone(packLinks(reader.read(page, { url, ruleIndex: -1, links: 'follow' }))));
  };
}

const distinct = (urls) => [...new Set(urls)];

test('each page gives all its links, in its order, whatever earlier pages had', () => {
  const context = fc.record({ url: address, charset: fc.constantFrom('utf-8', 'gbk') });
  const read = worker();
  const property = fc.property(
    fc.array(reference, { maxLength: 30, size: 'max' }),
    fc.array(fc.tuple(context, fc.option(reference, { freq: 2 }))),
    (hrefs, pages) => {
      for (const [page, base] of pages) {
        const text = Buffer.from(links(...hrefs) + (base === null ? '' : `<base href="${base}">`));
        expect(distinct(read(text, page).map(({ url }) => url))).toEqual(distinct(urlsOf(text, page)));
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('so it does when it has more links than the cache has slots', () => {
  const read = worker();
  const page = { url: 'http://x/', charset: 'utf-8' };
  for (const first of [0, 0, 30_000, 0, 30_000]) {
    const text = Buffer.from(Array.from({ length: 70_000 }, (_, at) => `<a href=/${first + at}>`).join(''));
    expect(
      read(text, page)
        .map(({ url }) => url)
        .join(),
    ).toBe(urlsOf(text, page).join());
  }
});

test('from its second showing, a link that is sure to lead to the same URL is the same object', () => {
  const read = worker();
  const linksAt = (url, ...hrefs) => read(Buffer.from(links(...hrefs)), { url });
  linksAt('http://x/a/1', '/root', 'near#1', '?page=2', 'http://z/');
  const known = linksAt('http://x/a/2', '/root', 'near#1', '?page=2', 'http://z/');
  const again = (...page) =>
    linksAt(...page)
      .filter((link) => known.includes(link))
      .map(({ url }) => url);
  expect(again('http://x/a/3', '/root', 'near#2', '?page=2')).toEqual(['http://x/root', 'http://x/a/near']);
  expect(again('http://x/a/c/d/1', '../../near', '../near')).toEqual(['http://x/a/near']);
  expect(again('https://y/', '/root', 'near', 'http://z/')).toEqual(['http://z/']);
});

test('a link carries the fields of the first other page that has it, whatever else that page links to', async () => {
  const setup = { task: { rules: [{ carry: { words: 'text:.' } }] } };
  const anchor = fc.tuple(fc.constantFrom('0', '1#top', '1', '2', '3', '4', '5'), fc.constantFrom('', 'a', 'b', 'c'));
  const property = fc.asyncProperty(fc.array(fc.array(anchor), { maxLength: 6 }), async (pages) => {
    const reader = await openLinkReader(setup);
    const found = new Set();
    for (const [number, anchors] of pages.entries()) {
      const url = `http://x/${number}`;
      const text = Buffer.from(anchors.map(([href, words]) => `<a href="${href}">${words}</a>`).join(''));
      const page = { text, mediaType: 'text/html', charset: 'utf-8', remarks: {} };
      for (const link of reader.read(page, { url, ruleIndex: 0, links: 'follow' })) {
        if (link.url === url || found.has(link.url)) continue;
        found.add(link.url);
        const words = anchors.find(([href, words]) => words && link.url.endsWith(href[0]))?.[1];
        expect(link.extras.carried).toEqual(words ? { words } : {});
      }
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
