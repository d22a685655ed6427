import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { csvRows } from '../../src/extract/csv-rows.js';

const ROWS = [
  { name: 'Tea', price: '1,5', note: '' },
  { name: '茶', price: '2,25', note: 'x' },
];

test.each([
  ['commas', 'name,price,note\nTea,"1,5",\n茶,"2,25",x'],
  ['semicolons', 'name;price;note\r\nTea;1,5;\r\n茶;2,25;x\r\n'],
  ['tabs and short lines', 'name\tprice\tnote\rTea\t1,5\r茶\t2,25\tx'],
  ["Excel's sep line", 'sep=|\nname|price|note\nTea|1,5|\n茶|2,25|x'],
  [
    'titles, blank lines and trailing delimiters',
    'Prices;;;\nMay 2024\n\nname;price;note;\nTea;1,5;;\n;;;\n茶;2,25;x;',
  ],
  ['blanks around cells', 'name, price, note\nTea, "1,5", \n茶, "2,25", x'],
])('%s', (_, text) => {
  expect(csvRows(text)).toEqual(ROWS);
});

test('a cell beyond the heading is kept', () => {
  expect(csvRows('a,b\n1,2\n3,4,5').at(-1)).toEqual({ a: '3', b: '4', 'column 3': '5' });
});

test('an error page and an unclosed quote fail', () => {
  expect(() => csvRows('<!DOCTYPE html><p>Log in')).toThrow('not CSV');
  expect(() => csvRows('a,b\n1,"2\n')).toThrow(/quote.*line/i);
});

test('what a CSV writer wrote comes back', () => {
  const cell = fc.string({ unit: fc.constantFrom('a', '字', ',', ';', '"', '\n', '\r', ' ', '\t', '|') });
  const rows = fc.array(fc.record({ id: fc.nat().map(String), b: cell, c: cell }, { noNullPrototype: true }));
  fc.assert(
    fc.property(rows, fc.constantFrom(',', ';', '\t'), (written, delimiter) => {
      const text = stringify(written, { delimiter, header: true, columns: ['id', 'b', 'c'], quoted_string: true });
      expect(csvRows(text)).toEqual(written);
    }),
    { seed: 6, numRuns: 150 },
  );
});
