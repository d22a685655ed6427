import { load } from 'cheerio';
import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { LimitError } from '../../src/errors.js';
import { compileCss } from '../../src/html/css.js';
import { parseHtml } from '../../src/html/parse.js';
import { compileSelector } from '../../src/html/selector.js';
import { pages } from './xpath-reference.js';

const page = parseHtml(
  Buffer.from(
    '<div id="main" class="a 新闻"><p>one <b>bold</b> two</p><p><a href="/x" title="X">link</a></p></div>' +
      '<dl><dt>k1<dd>v1<dt>k2<dd>v2</dl><svg viewBox="0 1"><linearGradient>g</linearGradient></svg><i><!--c--></i>',
  ),
);

afterEach(() => vi.restoreAllMocks());

describe('CSS selectors', () => {
  it.each([
    ['#main > P:first-child', 'one bold two'],
    ['.新闻 b', 'bold'],
    ['p::text', 'one  two'],
    ['p ::text', 'one bold twolink'],
    ['a::attr(href)', '/x'],
    ['div ::attr("title")', 'X'],
    ['a::attr(title), b, a, b', 'boldlinkX'],
    ['dt:contains(k2) + dd', 'v2'],
    ['p:has(> a[href^="/"])', 'link'],
    ['dd:not(:nth-last-of-type(1))', 'v1'],
    ['svg[viewBox] linearGradient', 'g'],
    ['b:empty, table', ''],
  ])('%s gives %j', (selector, expected) => {
    expect(compileCss(selector).text(page)).toBe(expected);
  });

  it.each([
    ['p', 'b', 'bold'],
    ['p', 'p', ''],
    ['p', 'div b', ''],
    ['p', 'p b', 'bold'],
    ['div', '> b', ''],
    ['div', '> p > b', 'bold'],
    ['dt', '+ dd', 'v1'],
    ['dt', '~ dd', 'v1v2'],
    ['a', '::attr(href)', '/x'],
    ['p', ':scope::text', 'one  two'],
  ])('from the first %s, %s gives %j', (context, selector, expected) => {
    expect(compileCss(selector).text(page, page.elementsNamed(context)[0])).toBe(expected);
  });

  it.each([
    ['', 'it is empty'],
    ['p >', 'it ends with a combinator'],
    ['p[', 'CSS selector `p[`'],
    ['p:frist-child', 'Unknown pseudo-class :frist-child'],
    ['p:not(:nth-child(x))', "couldn't be parsed"],
    ['p::before', 'write ::text or ::attr(name)'],
    ['a::attr()', 'write ::text or ::attr(name)'],
    ['p::text b', 'must come last'],
    ['//p', 'remove "css:"'],
  ])('refuses %j', (selector, message) => {
    expect(() => compileCss(selector)).toThrow(SyntaxError);
    expect(() => compileCss(selector)).toThrow(message);
  });

  it('select what cheerio does', () => {
    const compounds = fc.tuple(
      fc.constantFrom('div', 'span', '*'),
      fc.constantFrom(
        ...['', '', '[id]', '[id="2"]', ':nth-child(2)', ':nth-last-child(odd)', ':nth-of-type(2n)', ':last-child'],
        ...[':nth-last-of-type(1)', ':only-of-type', ':empty', ':has(span)', ':has(+ div)', ':not([k])'],
      ),
      fc.constantFrom(' ', ' > ', ' + ', ' ~ ', ', '),
    );
    const selectors = fc
      .array(compounds, { minLength: 1, maxLength: 3 })
      .map((each) => each.flat().slice(0, -1).join(''));
    fc.assert(
      fc.property(pages, selectors, (html, selector) => {
        const tree = parseHtml(Buffer.from(html));
        const elements = compileSelector('//*').nodes(tree);
        const $ = load(html);
        const matched = new Set($(selector));
        const expected = [...$('*')].flatMap((element, at) => (matched.has(element) ? elements[at] : []));
        expect(compileCss(selector).nodes(tree)).toEqual(expected);
      }),
      { seed: 1, numRuns: 400 },
    );
  });

  it('follow combinators along long lists and deep pages without running out of time', () => {
    let now = 0;
    vi.spyOn(performance, 'now').mockImplementation(() => (now += 1000));
    const tree = parseHtml(Buffer.from(`<h1></h1>${'<p></p>'.repeat(5000)}${'<div>'.repeat(5000)}`));
    const counts = ['h1 ~ p:nth-child(2n)', 'h2 ~ p', 'body div div div'].map(
      (each) => compileCss(each).nodes(tree).length,
    );
    expect(counts).toEqual([2500, 0, 4998]);
  });

  it('have the time limit of XPath', () => {
    let now = 0;
    vi.spyOn(performance, 'now').mockImplementation(() => (now += 1000));
    const deep = parseHtml(Buffer.from('<div>'.repeat(400)));
    expect(() => compileCss('div:is(p div div div div)').nodes(deep)).toThrow(LimitError);
  });
});

describe('compileSelector', () => {
  it('takes an XPath, or a CSS selector after css:', () => {
    expect(['//dd[2]', 'css:dd:last-child'].map((source) => compileSelector(source).text(page))).toEqual(['v2', 'v2']);
  });
});
