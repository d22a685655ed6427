import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compileIgnoredParams, dedupeKey } from '../../src/http/dedupe-key.js';
import { hostOf, LinkResolver, originOf, redactUrl, resolveLocation } from '../../src/http/url.js';

const BASE = 'http://a.test/x/y/p.html?q=1';
const joined = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 7 }).map((all) => all.join(''));

describe('links', () => {
  test('to or on an origin that has been met resolve as the standard says', () => {
    const resolver = new LinkResolver();
    const origin = fc.constantFrom(
      'http://a',
      'http://A',
      'http://a:80',
      'http://u@a',
      'https://a',
      'http://1.2',
      'http://1.0.0.2',
    );
    const rest = joined('/', '/', 'b', '.', '..', '%2E', '?', '#', "'", '\\', ' ', '@', ':', '[', '中');
    const url = fc.tuple(origin, rest).map((parts) => parts.join(''));
    const property = fc.property(fc.oneof(url, fc.constantFrom('', 'c', '?q', '../c')), url, (link, page) => {
      // Node 20's parser drops a base's empty query, which the standard keeps.
      fc.pre(URL.canParse(page) && URL.canParse(link, page) && !/\? *(#|$)/.test(page));
      const { href } = Object.assign(new URL(link, page), { hash: '', username: '', password: '' });
      expect(resolver.resolve(link, page)).toBe(href);
    });
    fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 3000) });
  });

  test('resolve as the URL standard says, whatever the cache holds', () => {
    const resolver = new LinkResolver();
    const href = joined(
      ...['a', 'b.html', '/', '//', '../', './', '..', '.', '%2e', '?', '#', ':', '@', '\\', ' ', '\n', "'", '|', '^'],
      ...['[', '%', '中', '\ud800', 'http:', 'HTTP://', 'https://', 'http://a.test', 'mailto:', '&', '80'],
    );
    const base = fc.constantFrom(
      BASE,
      'http://a.test/x/y/',
      'http://a.test/x/y/o?/',
      'https://a.test/',
      'http://b.test:81/z#f',
    );
    const property = fc.property(href, base, (link, page) => {
      const resolved = resolver.resolve(link, page);
      if (/^\s*(?!https?:)[a-z][a-z\d.]*:/i.test(link.replaceAll('\n', ''))) return !resolved;
      if (!URL.canParse(link, page)) return resolved === undefined;
      return resolved === Object.assign(new URL(link, page), { hash: '', username: '', password: '' }).href;
    });
    fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 5000) });
  });

  test.each([
    ['中文?q=洪', 'gbk', 'http://a.test/x/y/%E4%B8%AD%E6%96%87?q=%BA%E9'],
    ['?q=洪#洪', 'gb18030', 'http://a.test/x/y/p.html?q=%BA%E9'],
    ['/?q=😀', 'gbk', 'http://a.test/?q=%26%23128512%3B'],
    ['/?q=é', 'windows-1252', 'http://a.test/?q=%E9'],
    ['/?q=洪', 'utf-16le', 'http://a.test/?q=%E6%B4%AA'],
    ['/?q=洪', 'utf-8', 'http://a.test/?q=%E6%B4%AA'],
    ['/s?id=1&id=2&a=x+y%252F', 'gbk', 'http://a.test/s?id=1&id=2&a=x+y%252F'],
    ['//me:secret@例子.test:80', 'gbk', 'http://xn--fsqu00a.test/'],
    [' JavaScript:go()', 'utf-8', ''],
    ['http://[oops', 'utf-8', undefined],
  ])('%s on a %s page', (href, charset, url) => {
    expect(new LinkResolver().resolve(href, BASE, charset)).toBe(url);
  });

  test('raw bytes in Location are escaped as they came', () => {
    expect(resolveLocation(Buffer.from('/新闻#top').toString('latin1'), BASE)).toBe('http://a.test/%E6%96%B0%E9%97%BB');
    expect(resolveLocation('/\xd0\xc2?\xce\xc5', BASE)).toBe('http://a.test/%D0%C2?%CE%C5');
    expect(resolveLocation('ftp://a.test/', BASE)).toBeUndefined();
  });

  test('origin and host', () => {
    expect([originOf('http://a/b/'), hostOf('http://a/b/')]).toEqual(['http://a', 'a']);
    expect([originOf('https://[::1]:8/'), hostOf('https://[::1]:8/')]).toEqual(['https://[::1]:8', '[::1]:8']);
  });

  test.each([
    ['socks5://me:p@ss@host:1/', 'socks5://me:***@host:1/'],
    ['http://me:pa/ss@host', 'http://me:***@host'],
    ['me:pass@host:1', 'me:***@host:1'],
    ['http://host:81/a?to=me@host', 'http://host:81/a?to=me@host'],
  ])('%s is shown as %s', (url, shown) => expect(redactUrl(url)).toBe(shown));
});

describe('the dedupe key', () => {
  const key = (path: string, ignored: string[] = []): string =>
    dedupeKey(`http://a.test${path}`, compileIgnoredParams(ignored));

  test.each([
    ['/p?a=1&b=2', '/p?b=2&a=1'],
    ['/caf%c3%a9', '/caf%C3%A9'],
    ['/%7Eme/%61', '/~me/a'],
    ['/p?', '/p'],
    ['/p?b=1&&a=2&b=0', '/p?a=2&b=1&b=0'],
  ])('%s is %s', (a, b) => expect(key(a)).toBe(key(b)));

  test.each([
    ['/p?a=1&a=2', '/p?a=2&a=1'],
    ['/a%2Fb', '/a/b'],
    ['/%252F', '/%2F'],
    ['/p?a=x+y', '/p?a=x%2By'],
    ['/A', '/a'],
  ])('%s is not %s', (a, b) => expect(key(a)).not.toBe(key(b)));

  test('leaves out ignored parameters', () => {
    const ignored = ['utm_*', 'a.b', '来源'];
    expect(key('/p?UTM_source=x&id=1&a.b&axb=2&%e6%9d%a5%e6%ba%90=3', ignored)).toBe('http://a.test/p?axb=2&id=1');
    expect(key('/p?utm_source=x', ignored)).toBe('http://a.test/p');
  });

  test('is its own key', () => {
    const path = joined('a', 'b', '%', '4', '1', '%34', '%2f', '?', '&', '=');
    fc.assert(
      fc.property(path, (text) => dedupeKey(key(`/${text}`)) === key(`/${text}`)),
      { seed: 1, numRuns: 2000 },
    );
  });
});
