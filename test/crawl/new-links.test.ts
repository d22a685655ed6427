import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { NewLinkScanner } from '../../src/crawl/scan/new-links.js';
import { ScanPool } from '../../src/crawl/scan/scan-pool.js';
import { scanLinks } from '../../src/html/link-scan.js';
import { LinkResolver } from '../../src/http/url.js';
import { links } from '../support/site.js';

const PIECES = [
  'a',
  'b.html',
  '/',
  '//',
  '..',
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
const reference = fc.array(fc.constantFrom(...PIECES), { maxLength: 3 }).map((pieces) => pieces.join(''));
const address = fc.constantFrom(
  'http://x/',
  'http://x/a',
  'http://x/b?c/d',
  'http://x/a/b',
  'https://x/a/b',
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

test('the second thread gives each page its own links, however the pages fill its memory', async () => {
  const pool = new ScanPool();
  let serial = 0;
  const scan = (size: number) => {
    const href = `/${serial++}`;
    return {
      href,
      result: pool.scan(Buffer.from(`${' '.repeat(size)}${links(href)}`), {
        url: 'http://x/',
        charset: 'utf-8',
        step: 0,
      }),
    };
  };
  await vi.waitUntil(() => scan(5 << 20) && scan(1 << 20).result instanceof Promise, 30_000);
  const sizes = fc.sample(fc.integer({ min: 1000, max: 900_000 }), { seed: 1, numRuns: 200, unbiased: true });
  const inTurn = async () => {
    for (let size = sizes.pop(); size; size = sizes.pop()) {
      const { href, result } = scan(size);
      expect((await result).hrefs).toEqual([href]);
    }
  };
  await Promise.all(Array.from({ length: 12 }, inTurn));
  await pool.close();
});
