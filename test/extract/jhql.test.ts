import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compileJhql, jhqlProblems } from '../../src/extract/jhql/compile.js';
import { PageView } from '../../src/extract/page-view.js';
import type { Json } from '../../src/json.js';
import { evaluate, pageOf } from './support.js';

interface Vector {
  name: string;
  html: string;
  expression?: Json;
  expressionText?: string;
  context: Record<string, string>;
  stripScripts?: boolean;
  expected?: Json;
  error?: boolean;
}

const vectors: Vector[] = JSON.parse(readFileSync(new URL('../fixtures/vectors/jhql.json', import.meta.url), 'utf8'));

describe("the Java program's answers", () => {
  test.each(vectors.filter(({ error }) => !error))('$name', ({ html, expression, context, stripScripts, expected }) => {
    const page = new PageView({ ...pageOf(html), headers: context }, { stripScripts: stripScripts ?? true });
    expect(JSON.stringify(compileJhql(expression as Json).evaluate(page))).toBe(JSON.stringify(expected));
  });

  // Java refuses a date with no format, which is read here.
  test.each(vectors.filter(({ error, name }) => error && name !== 'error: missing dateFormat'))(
    '$name',
    ({ expression, expressionText }) => {
      expect(() => compileJhql(expression ?? JSON.parse(expressionText as string))).toThrow(/JHQL|JSON/);
    },
  );
});

describe('problems', () => {
  test('all are reported at once, each with its path and a remedy', () => {
    const problems = jhqlProblems({
      a: 'txet://h1',
      b: { _type: 'date', value: '//p[', dateformat: 'yyyy' },
      c: { _type: 'list', from: 'count(//p)', select: { d: '//h1', e: 'text:$.name', f: 'html://p' } },
      g: { _type: 'first', of: ['text:column:Price', ['text://p']] },
      h: { _type: 'zip', from: { i: 'text://p' } },
    });
    expect(problems.map(({ path, message }) => `${path.join('.')}: ${message}`)).toEqual([
      'a: unknown type "txet"; did you mean "text"?',
      'b.dateformat: the type "date" has no property "dateformat"; did you mean "dateFormat"?',
      expect.stringMatching(/^b\.value: .*XPath/),
      expect.stringMatching(/^c\.from: .*must select nodes/),
      expect.stringMatching(/^c\.select\.d: .*"text:\/\/h1"/),
      expect.stringMatching(/^c\.select\.e: .*"json:\$\.name"/),
      expect.stringMatching(/^c\.select\.f: .*"innerHtml"/),
      expect.stringMatching(/^g\.of\.0: .*only in the "select" of a table/),
      expect.stringMatching(/^g\.of\.1: .*"first"/),
      expect.stringMatching(/^h\.from\.i: a zip joins lists/),
    ]);
  });

  test('any JSON either has problems or runs', () => {
    const selector = fc.constantFrom('//p', '.', '//@id', '//table', 'css:td', 'json:$..a', 'json:@', 'label:a', "'x'");
    const scalar = fc.constantFrom('text', 'int', 'decimal', 'url', 'innerHtml', 'json', 'pairs', 'table', 'toString');
    const { expression } = fc.letrec<{ expression: unknown }>((tie) => ({
      expression: fc.oneof(
        { maxDepth: 3 },
        fc.tuple(scalar, selector).map((parts) => parts.join(':')),
        fc.record({ _type: fc.constantFrom('list', 'single', 'table'), from: selector, select: tie('expression') }),
        fc.record({
          _type: fc.constant('first'),
          of: fc.array(tie('expression'), { maxLength: 2 }),
          required: fc.boolean(),
        }),
        fc.record({ _type: fc.constant('zip'), from: fc.record({ a: tie('expression') }) }),
        fc.dictionary(fc.constantFrom('a', '__proto__', '_type'), tie('expression')),
        fc.jsonValue({ maxDepth: 1 }),
      ),
    }));
    const body = fc.constantFrom('<p id="[1]">1<table><tr><th>a<td>2<tr><td>3</table>', '{"a":[{"a":null},2]}', '');
    fc.assert(
      fc.property(expression, body, (written, page) => {
        if (jhqlProblems(written as Json).length > 0) expect(() => compileJhql(written as Json)).toThrow('JHQL');
        else expect(evaluate(written as Json, page)).not.toBeUndefined();
      }),
      { seed: 1, numRuns: 1500 },
    );
  });
});

test('field names are data', () => {
  const expression = JSON.parse('{"__proto__": {"x": "text://p"}, "constructor": "context:constructor"}');
  expect(JSON.stringify(evaluate(expression, '<p>a'))).toBe('{"__proto__":{"x":"a"},"constructor":null}');
});

test('int reads digits of any script, as Java does, within 32 bits', () => {
  const texts = ['１２３', '-2147483648', '2147483648', '-0', '1.0', '٤٢'];
  const html = texts.map((text) => `<p>${text}</p>`).join('');
  expect(evaluate({ _type: 'list', from: '//p', select: 'int:.' }, html)).toEqual([123, -(2 ** 31), null, 0, null, 42]);
});

test('CSS stands wherever XPath does', () => {
  const select = { name: 'text:css:b', link: 'text:css:a::attr(href)' };
  const html = '<li class="x"><b>one</b><a href="/1"></a><li><b>no</b><li class="x y"><b>two</b>';
  expect(evaluate({ _type: 'list', from: 'css:li.x', select }, html)).toEqual([
    { name: 'one', link: '/1' },
    { name: 'two', link: '' },
  ]);
});

test('innerHtml keeps markup and escapes text', () => {
  expect(evaluate('innerHtml://div', '<div> <p class=a>1 &lt; 2<br></div>')).toBe('<p class="a">1 &lt; 2<br></p>');
});

describe('url', () => {
  const all = { _type: 'list', from: '//li', select: 'url:.' };

  test('takes the first link in an element, and resolves it against the page', () => {
    const html =
      '<li><a href=" ../x y#z "></a><li><img src="//example.com/i.png"><li><a href="mailto:a@example.org"></a><li><a href="http://[oops"></a><li>';
    expect(evaluate(all, html)).toEqual([
      'http://example.org/x%20y#z',
      'http://example.com/i.png',
      'mailto:a@example.org',
      null,
      null,
    ]);
  });

  test('honours base', () => {
    expect(evaluate('url://a/@href', '<base href="/b/"><a href="x.html"></a><a href="y">')).toBe(
      'http://example.org/b/x.html',
    );
  });

  test("writes a query in the page's charset", () => {
    expect(evaluate('url://a', '<meta charset=gbk><a href="洪?k=洪#a">')).toBe(
      'http://example.org/a/%E6%B4%AA?k=%BA%E9#a',
    );
  });
});

describe('dates', () => {
  test.each([
    ['yyyy年MM月dd日HH:mm', '2021年01月26日15:07', '2021-01-26T07:07:00.000Z'],
    ["yyyy-MM-dd'T'HH:mm:ssX", '2018-09-26T10:00:00Z', '2018-09-26T10:00:00.000Z'],
    ['iso', '2018-09-26T10:00:00.123456+0200', '2018-09-26T08:00:00.123Z'],
    ['iso', '2018-09-26 10:00', '2018-09-26T02:00:00.000Z'],
    ['iso', '2018-09-26', '2018-09-25T16:00:00.000Z'],
    ['iso', '0000-00-00 00:00:00', null],
    ['epochSeconds', '1537956000', '2018-09-26T10:00:00.000Z'],
    ['epochMillis', '1537956000001', '2018-09-26T10:00:00.001Z'],
    ['epochMillis', '', null],
  ])('%s reads %s in Shanghai', (dateFormat, text, expected) => {
    expect(evaluate({ _type: 'date', value: '//p', dateFormat }, `<p>${text}`, {}, 'Asia/Shanghai')).toBe(expected);
  });
});

describe('first and required', () => {
  test('the first non-empty choice wins, and zero is not empty', () => {
    expect(evaluate({ _type: 'first', of: ['text://h1', { a: 'text://h2' }, 'int://p', 'literal:x'] }, '<p>0')).toBe(0);
    expect(evaluate({ _type: 'first', of: ['int://h1', 'text://h2'] }, '<p>0')).toBe('');
  });

  test('an empty required field takes out its list item, its choice, or the page', () => {
    const select = { id: 'text:@id', name: { _type: 'text', value: './/b', required: true } };
    expect(evaluate({ _type: 'list', from: '//p', select }, '<p id=1><p id=2><b>x')).toEqual([{ id: '2', name: 'x' }]);
    expect(evaluate({ _type: 'first', of: [select, 'literal:other'] }, '<p>')).toBe('other');
    expect(evaluate({ nested: select }, '<p>')).toBeNull();
  });

  test('columns have a type that holds every choice', () => {
    const { columns } = compileJhql({
      a: { _type: 'first', of: ['int://p', 'decimal://p'] },
      b: { _type: 'first', of: ['int://p', 'literal:none'] },
      c: { _type: 'single', from: '//p', select: 'int:.' },
      d: { _type: 'list', from: '//p', select: 'int:.' },
    });
    expect(Object.fromEntries(columns)).toEqual({ a: 'decimal', b: 'text', c: 'integer', d: 'json' });
  });
});

describe('JSON', () => {
  const api =
    '{"page":2,"items":[{"id":9007199254740993,"price":1.299,"tags":["a","b"],"to":"x?y"},{"id":7,"tags":[]}]}';
  const select = { id: 'text:json:@.id', price: 'decimal:json:@.price', tags: 'json:@.tags', page: 'int:json:$.page' };

  test.each(['json:$.items', 'json:$.items[*]'])('%s gives a row for each item, with 64-bit ids whole', (from) => {
    expect(evaluate({ _type: 'list', from, select }, api)).toEqual([
      { id: '9007199254740993', price: 1.299, tags: ['a', 'b'], page: 2 },
      { id: '7', price: null, tags: [], page: 2 },
    ]);
  });

  test('several matches are a list for json, and the first for other types', () => {
    const expression = { all: 'json:$..tags[*]', one: 'text:json:$..tags[*]', to: 'url:json:$..to' };
    expect(evaluate(expression, `cb(${api});`)).toEqual({ all: ['a', 'b'], one: 'a', to: 'http://example.org/a/x?y' });
  });

  test('JSON-LD is found though scripts are stripped, in lists and graphs, past a broken block', () => {
    const html = [
      '{oops',
      '{"@graph":[{"@type":"WebSite","name":"Site"},{"@type":"Product","name":"Two\nlines","offers":{"price":"9.90"}}]}',
      '//<![CDATA[\n[{"author":[{"name":"A"},{"name":"B"}]}]\n//]]>',
    ].map((block) => `<script type="application/ld+json">${block}</script>`);
    const expression = {
      name: "text:json:$[?@['@type']=='Product'].name",
      price: 'decimal:json:$.offers.price',
      authors: { _type: 'list', from: 'json:$.author', select: 'text:json:@.name' },
    };
    expect(evaluate(expression, html.join(''))).toEqual({ name: 'Two\nlines', price: 9.9, authors: ['A', 'B'] });
  });

  test('@ reads the text of a node as JSON', () => {
    expect(evaluate({ _type: 'single', from: '//@data-x', select: 'int:json:@.n' }, `<p data-x='{"n":3}'>`)).toBe(3);
  });

  test('any JSON comes through unchanged', () => {
    const isSafe = (_: string, value: unknown): unknown =>
      typeof value === 'number' && Math.abs(value) > 9e15 ? 0 : value;
    fc.assert(
      fc.property(fc.jsonValue(), (value) => {
        const text = JSON.stringify({ value, digits: '1234567890123456' }, isSafe);
        expect(evaluate('json:$.value', text)).toEqual(JSON.parse(text).value);
      }),
      { seed: 2, numRuns: 200 },
    );
  });
});

describe('XML', () => {
  const rss =
    '<?xml version="1.0"?><!-- <html> --><rss xmlns:dc="d"><channel><item><title><![CDATA[A & B]]></title><link>/1</link><dc:creator>Li</dc:creator><pubDate>x</pubDate></item></channel></rss>';
  const select = { title: 'text:title', link: 'url:link', by: 'text:creator', at: 'text:pubDate' };

  test.each([{}, { 'Content-Type': 'application/rss+xml' }, { 'Content-Type': 'text/html' }])(
    'a feed with %o',
    (headers) => {
      expect(evaluate({ _type: 'list', from: '//item', select }, rss, headers)).toEqual([
        { title: 'A & B', link: 'http://example.org/1', by: 'Li', at: 'x' },
      ]);
    },
  );

  test('other XML keeps its case, and XHTML gets the tree of a browser', () => {
    expect(evaluate('text:/Rates/Rate', '<Rates><Rate>1</Rate></Rates>', { 'Content-Type': 'text/xml' })).toBe('1');
    expect(evaluate('text://tbody', '<?xml version="1.0"?><!-- x --><html><table><tr><td>1</table>')).toBe('1');
  });
});

const ITEMS = { _type: 'list', from: '//li', select: { name: 'text:.' } };
test.each([
  [{ value: ITEMS }, true],
  [{ _type: 'first', of: [{ name: 'text://h1' }, { name: 'text://title' }] }, true],
  [ITEMS, false],
  [{ _type: 'first', of: [ITEMS, { name: 'text://h1' }] }, false],
])('whether %j is sure to give one row', (expression, single) => {
  expect(compileJhql(expression).single).toBe(single);
});
