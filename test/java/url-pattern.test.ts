import { expect, test } from 'vitest';
import { UrlPattern } from '../../src/java/url-pattern.js';

test.each([
  ['/新闻/\\d+', '/新闻/1', true],
  ['/新闻/\\d+', '/%E6%96%B0%E9%97%BB/1', true],
  ['/新闻/\\d+', '/%e6%96%b0%e9%97%bb/1', true],
  ['/新闻/\\d+', '/%E6%96%B0/1', false],
  ['/新闻\\?k=洪', '/%E6%96%B0%E9%97%BB?k=%BA%E9', true],
  ['/\\?k=女', '/?k=%C5%AE', true],
  ['/\\?k=丄a', '/?k=%81Aa', true],
  ['/新闻/[\\w%]+', '/%E6%96%B0%E9%97%BB/%E5%A4%A9', true],
  ['/[\\u4e00-\\u9fa5]+x', '/%E5%A4%A9%E6%B0%94x', true],
  ['/\\p{IsHan}{2}', '/%CC%EC%C6%F8', true],
  ['/(?!.*广告).*', '/a/%E5%B9%BF%E5%91%8A', false],
  ['/(?!.*广告).*', '/a/%E5%A4%A9', true],
  ['/(天|%E5%A4%A9%E6%B0%94)', '/%E5%A4%A9%E6%B0%94', true],
  ['/a/b', '/a%2Fb', false],
  ['/a', '/ab', false],
])('%s on %s gives %s', (path, url, matches) => {
  const pattern = new UrlPattern(`http://example\\.org${path}`);
  expect(pattern.matches(`http://example.org${url}`)).toBe(matches);
  if (matches) expect(`http://example.org${url}`.startsWith(pattern.literalPrefix)).toBe(true);
});

test('a host matches its Punycode', () => {
  const pattern = new UrlPattern('http://a例\\.example/.*');
  expect(pattern.matches(new URL('http://a例.example/x').href)).toBe(true);
  expect(pattern.literalPrefix).toBe('http://');
});
