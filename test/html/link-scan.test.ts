import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { scanLinks, scanTokens } from '../../src/html/link-scan.js';
import { parseHtml } from '../../src/html/parse.js';
import { linksInTree } from '../../src/html/tree-links.js';
import { ROOT } from '../support/command.js';
import { brokenHtml } from './broken-html.js';
import { linkSet, referenceLinks } from './parse5-oracle.js';

const hrefsOf = (page: string, media = false) => scanLinks(Buffer.from(page), { media }).hrefs;

describe('scanLinks', () => {
  it("finds the links in parse5's tree of broken HTML", () => {
    fc.assert(
      fc.property(brokenHtml, (page) => {
        const utf8 = Buffer.from(page);
        expect(linkSet(scanLinks(utf8))).toEqual(referenceLinks(page));
        const media = { media: true };
        expect(linkSet(scanLinks(utf8, media))).toEqual(linkSet(linksInTree(parseHtml(utf8), [0], media)));
      }),
      { seed: 6, numRuns: 1000 },
    );
  });

  it('is misled by no quote or bracket, wherever in a block of bytes it falls', () => {
    const piece = fc.oneof(
      fc.constantFrom('<p', '</p', '<p a=', '<p a="', "<p a='", '<p>', '<?', '<!x', '<!--', '-->', '</'),
      fc.constantFrom('"', "'", '=', '="', "='", ' ', '\n', '/', '<', '>', '>', ' b'),
      fc.nat(70).map((length) => 'x'.repeat(length)),
      fc.nat(999).map((n) => `<area href=${n}>`),
    );
    const property = fc.property(fc.array(piece, { maxLength: 30, size: 'max' }), (pieces) => {
      const page = pieces.join('');
      expect(linkSet(scanLinks(Buffer.from(page)))).toEqual(referenceLinks(page));
    });
    fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 3000) });
  });

  it('reads robots and refresh however they are spelled', () => {
    const page =
      '<meta name=" robots" content=a><meta name=&#82;obots content=b><meta http-equiv=&#114;efresh content=0;1>';
    expect(scanLinks(Buffer.from(page))).toEqual({ hrefs: ['1'], nofollow: [], robots: 'a,b' });
  });

  it.each([
    ['<a href=1><area href=2><iframe src=3><a href=no></iframe><link href=no><img src=no><a name=no>', ['1', '2', '3']],
    ['<!-- <a href=no> --><textarea><a href=no></textarea><title><a href=no></title><a href=1>', ['1']],
    ['<script><!--<script></script><a href=no></script><a href=1>', ['1']],
    ['<template><a href=no></template><noscript><a href=1></noscript>', ['1']],
    ['<svg><title>t</title><style/><a xlink:href=1></a><![CDATA[><a href=no>]]></svg><a href=2>', ['1', '2']],
    ['<select><option>a</select><A HREF=1 href=no>', ['1']],
    ['<a href="?a&copy=1&amp;b&lt&#x4e2d;">', ['?a&copy=1&b<中']],
    ['<a href="a\r\nb\0"><a href="cut off', ['a\nb\ufffd']],
  ])('reads %j without a tree', (page, hrefs) => {
    expect(scanTokens(Buffer.from(page), {})?.hrefs).toEqual(hrefs);
  });

  it.each([
    ['<frameset><frame src=1></frameset><a href=no>', ['1']],
    ['<select><a href=no><input><a href=1>', ['1']],
    ['<div><svg></div><style><a href=no></style><a href=1>', ['1']],
    ['<noscript><meta http-equiv=refresh content="0;no"></noscript><meta http-equiv=refresh content="0;1">', ['1']],
  ])('asks the tree about %j', (page, hrefs) => {
    expect(hrefsOf(page)).toEqual(hrefs);
  });

  it.each([
    ['0; url=a', ['a']],
    [" 1.5 , URL = 'a b' c", ['a b']],
    ["0;url='a", ['a']],
    ['.5 a;b', ['a;b']],
    ['0; urla', ['urla']],
    ['5', []],
    ['5;', []],
    ['url=a', []],
    ['5x; url=a', []],
  ])('reads the refresh %j', (content, hrefs) => {
    expect(hrefsOf(`<meta content="${content}" http-equiv=REFRESH>`)).toEqual(hrefs);
  });

  it('gives nofollow, the first base and every robots tag', () => {
    const page = `<base target=x><base href=/b/><base href=/c/><meta name=Robots content=NoIndex>
      <meta name=robots content=nofollow><a href=1 rel=nofollowed></a><a href=2 rel="ugc NoFollow">`;
    expect(scanLinks(Buffer.from(page))).toEqual({
      hrefs: ['1', '2'],
      nofollow: [1],
      base: '/b/',
      robots: 'noindex,nofollow',
    });
  });

  it('adds media when asked', () => {
    const page = `<img src=1 srcset="2,a 1x,3 (a,b) 2x , 4, 5"><image src=6><video src=7 poster=8><source src=9></video>
      <object data=10></object>`;
    expect(hrefsOf(page, true)).toEqual(['1', '2,a', '3', '4', '5', '6', '7', '8', '9', '10']);
  });

  it('gives strings that do not keep their page alive', () => {
    const script = `const { scanLinks } = require('#dist/html/link-scan.js');
      const kept = [];
      for (let n = 0; n < 100; n++) kept.push(scanLinks(Buffer.from('<a href=/a/long/path/to/page/' + n + '>' + ' '.repeat(1e6))));
      gc(); gc();
      const { heapUsed, external } = process.memoryUsage();
      console.log(kept.length === 100 && heapUsed + external < 30e6);`;
    const output = execFileSync(process.execPath, ['--expose-gc', '--input-type=commonjs', '-e', script], {
      cwd: ROOT,
    });
    expect(String(output)).toBe('true\n');
  });
});

describe('linksInTree', () => {
  it("gives each link within the roots once, with its element, and the page's base", () => {
    const page = `<base href=/b/><meta http-equiv=refresh content="0;no"><a href=no></a>
      <div><a href=1></a><div><a href=2 rel=nofollow></a></div></div><a href=no></a>`;
    const tree = parseHtml(Buffer.from(page));
    expect(linksInTree(tree, tree.elementsNamed('div').toReversed())).toEqual({
      hrefs: ['1', '2'],
      nofollow: [1],
      elements: tree.elementsNamed('a').slice(1, 3),
      base: '/b/',
    });
  });
});
