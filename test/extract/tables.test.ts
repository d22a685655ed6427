import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LimitError } from '../../src/errors.js';
import { uniqueHeadings } from '../../src/extract/values.js';
import { evaluate } from './support.js';

const PRICES = `<table><tr><th colspan=3>Prices</th></tr>
  <tr><th rowspan=2>City<th colspan=2>Price<tr><th>Low<th>High
  <tr><td rowspan=2><a href="/bj">北京</a><td>1.5<td>2<tr><td colspan=2>3
  <tr><th>City<th>Low<th>High<tr><td>上海<td><table><tr><td>4</table>
  <tfoot><tr><td>Total<td>8.5<td>5</table>`;

test('a table gives a row of text for each data row, with spans filled in', () => {
  expect(evaluate('table:(//table)[1]', PRICES)).toEqual([
    { City: '北京', 'Price Low': '1.5', 'Price High': '2' },
    { City: '北京', 'Price Low': '3', 'Price High': '3' },
    { City: '上海', 'Price Low': '4', 'Price High': '' },
  ]);
});

test('column: finds a cell by its whole heading or the lowest part', () => {
  const select = {
    to: 'url:column:city',
    low: 'decimal:column:Low',
    high: 'int:column:Price High',
    n: 'int:count(td)',
  };
  expect((evaluate({ _type: 'table', from: '//body', select }, PRICES) as object[]).slice(0, 2)).toEqual([
    { to: 'http://example.org/bj', low: 1.5, high: 2, n: 3 },
    { to: 'http://example.org/bj', low: 3, high: 3, n: 1 },
  ]);
});

test('without th the first row is the heading; blank and repeated headings get names', () => {
  const html = '<table><tr><td>序　号<td><td>a<td>a<td>__proto__<tr><td>1<td>2<td>3<td>4<td>5</table>';
  expect(JSON.stringify(evaluate('table://table', html))).toBe(
    '[{"序 号":"1","column 2":"2","a":"3","a 2":"4","__proto__":"5"}]',
  );
});

test('headings are always made distinct', () => {
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom('', 'a', 'a 2', 'a 3', 'a 2 2', 'column 1', 'column 2', 'column 1 2')),
      (headings) => {
        expect(new Set(uniqueHeadings(headings)).size).toBe(headings.length);
      },
    ),
    { seed: 3, numRuns: 500 },
  );
});

test('a column of row spans reads as its cells repeated', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1 }), (spans) => {
      const rows = spans.map((span, n) => `<tr><td>x<td rowspan=${span}>${n}<td>y${'<tr><td>x<td>y'.repeat(span - 1)}`);
      expect(evaluate('table://table', `<table><tr><th>a<th>b<th>c${rows.join('')}</table>`)).toEqual(
        spans.flatMap((span, n) => Array(span).fill({ a: 'x', b: String(n), c: 'y' })),
      );
    }),
    { seed: 4, numRuns: 50 },
  );
});

test('spans cannot blow a small page up', () => {
  const html = `<table><tr>${'<td colspan=1000 rowspan=0>'.repeat(100)}${'<tr>'.repeat(3000)}</table>`;
  expect(() => evaluate('table://table', html)).toThrow(LimitError);
});

const SPECS = `<table><tr><th colspan=2>Details<tr><th>Colour:<td>Silver<td>功　率：<td>1,800 瓦</table>
  <dl><dt>Ships<dd>Monday<dd>Friday<dt>Warranty</dl>`;

test('pairs gives every label with its value', () => {
  expect(evaluate('pairs://table | //dl', SPECS)).toEqual({
    Colour: 'Silver',
    '功 率': '1,800 瓦',
    Ships: 'Monday\nFriday',
    Warranty: '',
  });
});

test('label: finds one value', () => {
  const days = { _type: 'list', from: 'label:Ships', select: 'text:.' };
  expect(
    evaluate({ a: 'text:label:colour', b: 'decimal:label:功率', days, none: 'text:label:Details' }, SPECS),
  ).toEqual({
    a: 'Silver',
    b: 1800,
    days: ['Monday', 'Friday'],
    none: '',
  });
});
