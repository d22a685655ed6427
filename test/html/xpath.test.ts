import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { LimitError } from '../../src/errors.js';
import { parseHtml } from '../../src/html/parse.js';
import { parseXml } from '../../src/html/parse-xml.js';
import type { Tree } from '../../src/html/tree.js';
import { compileXPath } from '../../src/html/xpath/compile.js';
import { Evaluation } from '../../src/html/xpath/evaluation.js';
import { ownerElement, stringValue } from '../../src/html/xpath/nodes.js';
import { formatNumber, parseNumber } from '../../src/html/xpath/values.js';
import { allNodes, pages, paths } from './xpath-reference.js';

const parse = (html: string): Tree => parseHtml(Buffer.from(html));

const page = parse(
  '<html lang="zh-CN"><h1 id="top">标题</h1><ul><li n="1">a</li><li n="2" class="x &amp; y">b</li><li n="3">c</li></ul>' +
    '<ul lang="en"><li n="10">d</li><li n="ten">top</li></ul><div><o:p>word</o:p><!--note--><mod>5</mod></div>',
);

afterEach(() => vi.restoreAllMocks());

describe('values', () => {
  it.each([
    ['//li[1]', 'ad'],
    ['(//li)[1]', 'a'],
    ['(//li)[last()]', 'top'],
    ['//li[3]/preceding-sibling::*[1]', 'b'],
    ['(//li[3]/preceding-sibling::*)[1]', 'a'],
    ['//li[@class="x & y"]/@*', '2x & y'],
    ['//li[2]/@n | //h1 | //li[2]', '标题b2topten'],
    ['//li[1.5] | //li[0] | //namespace::* | //processing-instruction("x") | //LI', ''],
    ['//comment()', 'note'],
    ['//o:p | //o:*', 'word'],
    ['//div/mod mod 3', '2'],
    ['count(//*)*2', '28'],
    ['count(/)', '1'],
    ['1 + 2 * 3 - 4 - 5', '-2'],
    ['1 or 0 and 0', 'true'],
    ['3 > 2 > 1', 'false'],
    ['- -2', '2'],
    ['-5 mod 2', '-1'],
    ['1 div 0', 'Infinity'],
    ['1 div -0', '-Infinity'],
    ['0 div 0', 'NaN'],
    ['-0', '0'],
    ['1000000 * 1000000 * 1000000 * 1500', '1500000000000000000000'],
    ['-1 div 80000000', '-0.0000000125'],
    ['concat(round(2.5), round(-2.5), floor(-1.5), ceiling(.5))', '3-2-21'],
    ['concat(number(" 12. "), number("1e3"), number("+1"), number(""), number(true()))', '12NaNNaNNaN1'],
    ['sum(//ul[1]/li/@n)', '6'],
    ['sum(//@n)', 'NaN'],
    ['substring("12345", 1.5, 2.6)', '234'],
    ['substring("12345", 0, 3)', '12'],
    ['substring("12345", 0 div 0, 3)', ''],
    ['substring("12345", -42, 1 div 0)', '12345'],
    ['substring("12345", -1 div 0, 1 div 0)', ''],
    ['concat(substring("a😀b", 2, 1), string-length("a😀b"))', '😀3'],
    ['concat(substring-before("a-b-c", "-"), substring-after("a-b-c", "-"), substring-after("x", ""))', 'ab-cx'],
    ['concat(substring-before("a", "z"), substring-after("a", "z"))', ''],
    ['translate("--aaa😀", "aa😀-", "AB!")', 'AAA!'],
    ['normalize-space(" a \n b\u00a0 ")', 'a b\u00a0'],
    ['normalize-space("  ")', ''],
    ['concat(upper-case("é"), lower-case("É"), ends-with("ab", "b"), starts-with("ab", "b"))', 'Éétruefalse'],
    ['concat(name(//o:p), local-name(//o:p), name(//@n), name(//none), namespace-uri(//h1))', 'o:ppn'],
    ['id("none top")', '标题'],
    ['id(//li)/@id', 'top'],
    ['//li[lang("ZH")]', 'abc'],
    ['//li[lang("e")]', ''],
    ['//li[string-length() = 3]', 'top'],
    ['//li[@n > 2]', 'cd'],
    ['//li[@n != 2]', 'acdtop'],
    ['//li[@class != "z"]', 'b'],
    ['//li[@n = 2.0]', 'b'],
    ['//li[@n = "2.0"]', ''],
    ['//li[//h1/@id = .]', 'top'],
    ['//li[//mod < @n]', 'd'],
    ['//li[@n < //ul[1]/li/@n]', 'ab'],
    ['concat(//li != //li, //h1 != //h1, //none != //li, //none = //none)', 'truefalsefalsefalse'],
    ['concat(//none = false(), //li > false(), "0" = true(), "1.0" = 1, "10" > "9")', 'truetruetruetruetrue'],
    ['concat(boolean(0 div 0), boolean("false"), not(//none))', 'falsetruetrue'],
  ])('%s is %j', (source, expected) => {
    expect(compileXPath(source).text(page)).toBe(expected);
  });

  it('gives attributes as nodes that know their element', () => {
    const [attribute] = compileXPath('//@class').nodes(page);
    expect([stringValue(page, attribute), page.text(ownerElement(page, attribute))]).toEqual(['x & y', 'b']);
    expect(compileXPath('../following-sibling::li').text(page, attribute)).toBe('c');
  });

  it('gives no nodes for a number', () => {
    const count = compileXPath('count(//li)');
    expect([count.selectsNodes, count.nodes(page)]).toEqual([false, []]);
  });

  it('keeps nothing of one page for the next, and shares no result with its caller', () => {
    const heading = compileXPath('//h1');
    heading.nodes(page, 1).length = 0;
    expect([heading.text(page, 1), heading.text(parse('<p><h1>other'), 1)]).toEqual(['标题', 'other']);
  });

  it('finds an XML element with or without its prefix', () => {
    const feed = parseXml(Buffer.from('<rss xmlns:dc="urn:dc"><dc:creator>Li</dc:creator><pubDate>1</pubDate></rss>'));
    expect(compileXPath('concat(//dc:creator, //creator, //pubDate)').text(feed)).toBe('LiLi1');
  });

  it('reads back every number that it writes', () => {
    const finite = fc.double({ noNaN: true, noDefaultInfinity: true });
    fc.assert(
      fc.property(finite, (value) => parseNumber(formatNumber(value)) === value),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe('paths', () => {
  it('select what the definitions of the axes say, from every node', () => {
    fc.assert(
      fc.property(pages, paths(1), (html, { source, meaning }) => {
        const tree = parse(html);
        const path = compileXPath(source);
        const first = compileXPath(`(${source})[1]`);
        for (const node of allNodes(tree)) {
          const expected = meaning(tree, node);
          expect(path.nodes(tree, node), `${source} from ${node}`).toEqual(expected);
          expect(first.nodes(tree, node), `first ${source} from ${node}`).toEqual(expected.slice(0, 1));
        }
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe('syntax errors', () => {
  it.each([
    ['', 'column 1: expected a path, a value or a function, but the expression ends'],
    ['//p[@id=', 'column 9: expected a path'],
    ['//p[@id="a]', 'column 9: unexpected " (this quote is never closed)'],
    ['//p[1', 'column 6: expected ], but the expression ends'],
    ['//p]', 'column 4: expected an operator or the end, but found ]'],
    ['//p/', 'column 5: expected a name'],
    ['//p[contians(., "a")]', 'column 5: unknown function "contians"; did you mean "contains"?'],
    ['//p/folowing-sibling::a', 'column 5: unknown axis "folowing-sibling"; did you mean "following-sibling"?'],
    ['//p/txt()', 'did you mean "text"?'],
    ['//p/string()', 'put the path inside string(...)'],
    ['constructor()', 'unknown function "constructor"; use one of last,'],
    ['substring("a")', 'substring() takes 2 or 3 arguments, not 1'],
    ['count("a")', 'the argument of count() must select nodes, but is a string'],
    ['//p | 1', 'each side of | must select nodes'],
    ['//p[@id=“a”]', 'use straight quotes'],
    ['//p[@a && @b]', 'write "and"'],
    ['//p[@a || @b]', 'write "or"'],
    ['//p[$x]', 'there are no variables'],
    ['div#main', 'start it with "css:"'],
    ['('.repeat(5000), 'more than 400 nested brackets'],
    [`1${'+1'.repeat(5000)}`, 'more than 400 nested brackets or chained operators'],
  ])('case %#', (source, message) => {
    expect(() => compileXPath(source)).toThrow(SyntaxError);
    expect(() => compileXPath(source)).toThrow(message);
  });

  it('are the only errors, whatever is written', () => {
    const words = `/ // . .. @ * ( ) [ ] | , :: - = < 1 'a' li n or div text node last count id name child "`.split(
      ' ',
    );
    const sources = fc.array(fc.constantFrom(...words), { maxLength: 8 }).map((tokens) => tokens.join(''));
    const runs = (source: string): void => {
      try {
        expect(compileXPath(source).text(page)).toBeTypeOf('string');
      } catch (error) {
        expect(error).toBeInstanceOf(SyntaxError);
      }
    };
    fc.assert(fc.property(sources, runs), { seed: 1, numRuns: 2000 });
  });
});

describe('cost', () => {
  const count = 3000;
  const wide = parse(`<h1>t</h1><div>${'<a>1</a><p>2</p>'.repeat(count)}<p id="z">3</p></div>`);
  const deep = parse(`<h1>t</h1>${'<div><p>2</p><a>1</a>'.repeat(count)}<p id="z">3</p>`);

  function stepsOf(run: () => void): number {
    let steps = 0;
    const original = Evaluation.prototype.spend;
    Evaluation.prototype.spend = (more) => {
      steps += more;
    };
    try {
      run();
    } finally {
      Evaluation.prototype.spend = original;
    }
    return steps;
  }

  it.each([
    ['//div//p[last()]', 1, count],
    ['//a/following::p[1]', count, count],
    ['//a/following::p[@id][1]', 1, 1],
    ['//a/following::p', count + 1, count],
    ['//a/preceding::h1[1]', 1, 1],
    ['//p[//h1]', count + 1, count + 1],
    ['//p[. = //a]', 0, 0],
    ['//a[following-sibling::*[@id]]', count, 1],
    ['//a/preceding-sibling::p[last()]', 1, count],
    ['//p[count(preceding-sibling::h1) = 0]', count + 1, count + 1],
    ['//p/ancestor::div', 1, count],
    ['//p[ancestor::body][ancestor::div]', count + 1, count + 1],
    ['//div[.//*[@id]]', 1, count],
  ])('of %s grows in step with the page', (source, inWide, inDeep) => {
    const path = compileXPath(source);
    for (const [tree, expected] of [[wide, inWide] as const, [deep, inDeep] as const]) {
      expect(stepsOf(() => expect(path.nodes(tree).length).toBe(expected))).toBeLessThan(20 * tree.size);
    }
  });

  it('is shared among the rows of a list', () => {
    const field = compileXPath('following::p[@id][1] | //h1');
    const steps = stepsOf(() => {
      for (const row of wide.elementsNamed('a')) expect(field.text(wide, row)).toBe('t3');
    });
    expect(steps).toBeLessThan(20 * wide.size);
  });

  it('stops at the first match when only that is wanted', () => {
    expect(stepsOf(() => compileXPath('(//p[. = 2])[1]').nodes(wide))).toBeLessThan(20);
  });

  it('is limited, and the selector still works afterwards', () => {
    let now = 0;
    vi.spyOn(performance, 'now').mockImplementation(() => (now += 1000));
    const path = compileXPath('//*[count(following::*[count(preceding::*) > 1]) > 1]');
    expect(() => path.nodes(wide)).toThrow(LimitError);
    expect(path.nodes(page).length).toBeGreaterThan(0);
  });
});
