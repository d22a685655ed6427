import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NewLinkScanner } from '../../src/crawl/links/new-links.js';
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

function urlsOf({ hrefs, base }, { url, charset }) {
  const resolver = new LinkResolver();
  const from = (base !== undefined && resolver.resolve(base, url, charset)) || url;
  return hrefs.map((href) => resolver.resolve(href, from, charset));
}

test('leaving out repeats never leaves out a URL that no earlier page gave', () => {
  const context = fc.record({ url: address, charset: fc.constantFrom('utf-8', 'gbk'), step: fc.constant(0) });
  const property = fc.property(
    fc.array(reference, { maxLength: 30, size: 'max' }),
    fc.array(fc.tuple(context, fc.option(reference, { freq: 2 }))),
    (hrefs, pages) => {
      const scanner = new NewLinkScanner();
      const given = new Set();
      for (const [page, base] of pages) {
        const text = Buffer.from(links(...hrefs) + (base === null ? '' : `<base href="${base}">`));
        for (const url of urlsOf(scanner.scan(text, page), page)) given.add(url);
        expect(urlsOf(scanLinks(text), page).filter((url) => !given.has(url))).toEqual([]);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a link is left out where it is sure to lead to the same URL', () => {
  const scanner = new NewLinkScanner();
  const scan = (url: string) =>
    scanner.scan(Buffer.from(links('/root', 'near#1', 'near#2', '?page=2')), { url, charset: 'utf-8', step: 0 }).hrefs;
  expect(scan('http://x/a/1')).toEqual(['/root', 'near#1', '?page=2']);
  expect(scan('http://x/a/2')).toEqual(['?page=2']);
  expect(scan('http://x/b/1')).toEqual(['near#1', '?page=2']);
});

test('so is one that climbs to a directory seen before, or names its host', () => {
  const scanner = new NewLinkScanner();
  const scan = (url: string, ...hrefs: string[]) =>
    scanner.scan(Buffer.from(links(...hrefs)), { url, charset: 'utf-8', step: 0 }).hrefs;
  expect(scan('http://x/a/1', 'b', 'http://z/')).toEqual(['b', 'http://z/']);
  expect(scan('http://x/a/c/d/1', '../../b', '../b')).toEqual(['../b']);
  expect(scan('https://y/', 'http://z/')).toEqual([]);
});
