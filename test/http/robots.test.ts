import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { retryAfterMs } from '../../src/http/retry-after.js';
import { parseRobots } from '../../src/http/robots.js';
import { bytes, hex } from './helpers.js';

const allows = (file: string | Buffer, path: string, agent = 'OurBot/1.0'): boolean =>
  parseRobots(bytes(file), agent).allows(`http://a.test${path}`);
const forAll = (rules: string): string => `User-agent: *\n${rules}`;

describe('robots.txt', () => {
  test.each([
    ['Disallow:', '/a', true],
    ['Disallow: /', '/robots.txt', true],
    ['Disallow: /a\nAllow: /a', '/a', true],
    ['Allow: /a/\nDisallow: /a/b', '/a/b', false],
    ['Disallow: /a # why', '/ab', false],
    ['Disallow: /*?s=', '/a?s=1', false],
    ['Disallow: /新闻', '/%e6%96%b0%e9%97%bb/1', false],
    ['Disallow: /你', '/%E4%BD%A1', true],
    ['Disallow: /%7Eme', '/~me', false],
    ['Disallow: /a%2Fb', '/a/b', true],
    ['Disallow: /a%2A', '/a*', false],
    ['Disallow: /a$b', '/a$b', false],
  ])('%j for %s', (rules, path, allowed) => expect(allows(forAll(rules), path)).toBe(allowed));

  test('our own groups are merged, and replace the general one', () => {
    const file = `${forAll('Disallow: /')}\rUser-agent: ourbot\rUser-agent: x\rDisallow: /a\rUser-agent: OURBOT/2\rDisallow: /b`;
    expect(['/a', '/b', '/c'].map((path) => allows(file, path))).toEqual([false, false, true]);
    expect(allows(file, '/c', 'Mozilla/5.0 (compatible; OurBot/1.0)')).toBe(true);
    expect(allows(file, '/c', 'OurBotTwo')).toBe(false);
  });

  test('a byte order mark and a GBK comment do no harm', () => {
    expect(allows(bytes('\ufeffUser-agent: * #', hex('d6d0'), '\nDisallow: /'), '/a')).toBe(false);
  });

  test('gives our delay and every sitemap', () => {
    const file = 'Sitemap: http://a.test/图.xml\nUser-agent: x\nCrawl-delay: 9\nUser-agent: *\nCrawl-delay: 0.5';
    expect(parseRobots(bytes(file), 'OurBot')).toMatchObject({
      crawlDelayMs: 500,
      sitemaps: ['http://a.test/%E5%9B%BE.xml'],
    });
  });

  test('reads 500 KiB, and not a rule cut off there', () => {
    const start = forAll('Disallow: /early\n#').padEnd(500 * 1024 - '\nDisallow: /'.length, 'x');
    expect(['/early', '/late'].map((path) => allows(`${start}\nDisallow: /late`, path))).toEqual([false, true]);
  });

  test('many wildcards do not blow up', () => {
    expect(allows(forAll(`Disallow: /${'*a'.repeat(500)}b`), `/${'a'.repeat(2000)}`)).toBe(true);
  });

  test('wildcards match as a regex would', () => {
    const text = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
    const property = fc.property(
      text('a', 'b', '*'),
      fc.constantFrom('', '$'),
      text('a', 'b'),
      (pattern, end, path) => {
        const barred = new RegExp(`^${pattern.replaceAll('*', '.*')}${end}`).test(path);
        return allows(forAll(`Disallow: /${pattern}${end}`), `/${path}`) === !barred;
      },
    );
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

test.each([
  ['2', 2000],
  [' 2, 2', 2000],
  ['Sun, 06 Nov 1994 08:49:37 GMT', 37_000],
  ['Sunday, 06-Nov-94 08:49:37 GMT', 37_000],
  ['Sun Nov  6 08:49:37 1994', 37_000],
  ['Sat, 05 Nov 1994 08:49:37 GMT', 0],
  ['-1', undefined],
  ['soon 5', undefined],
  [undefined, undefined],
])('Retry-After: %s', (header, ms) => expect(retryAfterMs(header, Date.UTC(1994, 10, 6, 8, 49))).toBe(ms));
