import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDecimal } from '../../src/extract/jhql/numbers.js';

test.each([
  ['1,299.00', 1299],
  ['1.299,00 €', 1299],
  ['1 299', 1299],
  ['1\u202f299,5', 1299.5],
  ["CHF 1'299.50", 1299.5],
  ['1.299.000', 1299000],
  ['12,34,567', 1234567],
  ['12,5', 12.5],
  ['0,125', 0.125],
  ['.5', 0.5],
  ['No.5', 5],
  ['¥1.2万', 12000],
  ['1.1万', 11000],
  ['3亿2000万', 320000000],
  ['1万5', 15000],
  ['1万2千5', 12500],
  ['2万亿', 2e12],
  ['3千克', 3],
  ['3百万', 3e6],
  ['1千2百', 1200],
  ['1013百帕', 1013],
  ['$1.2 million', 1.2e6],
  ['1.2k views', 1200],
  ['5kg', 5],
  ['￥１，２９９．５０', 1299.5],
  ['共3，5个', 3],
  ['1,299元', 1299],
  ['$1,299', 1299],
  ['-$5.20', -5.2],
  ['−3.5%', -3.5],
  ['Price - 5', 5],
  ['X-15', 15],
  ['10-20', 10],
  ['90m²', 90],
  ['1.5e-3', 0.0015],
  ['1,299', 'ambiguous'],
  ['1.299 €', 'ambiguous'],
  ['$1.299', 'ambiguous'],
  ['2024.03.05', null],
  ['1,2,3', null],
  ['面议', null],
  ['1e999', null],
])('%s is %s', (text, expected) => {
  expect(parseDecimal(text)).toBe(expected);
});

test('a separator settles the doubt, and refuses what contradicts it', () => {
  expect([parseDecimal('1,299', '.'), parseDecimal('1,299', ','), parseDecimal('12,5', '.')]).toEqual([
    1299,
    1.299,
    null,
  ]);
});

test('a number written in any locale is read right or called ambiguous, never misread', () => {
  const locales = ['en-US', 'de-DE', 'fr-FR', 'de-CH', 'en-IN', 'sv-SE', 'zh-CN-u-nu-fullwide'];
  const formats = locales.map((locale) => new Intl.NumberFormat(locale, { maximumFractionDigits: 4 }));
  const numbers = fc
    .tuple(fc.integer(), fc.nat(4), fc.nat(8))
    .map(([n, places, cut]) => (Math.trunc(n / 10 ** cut) || 1) / 10 ** places);
  fc.assert(
    fc.property(numbers, fc.constantFrom(...formats), (number, format) => {
      const text = format.format(number);
      expect([number, 'ambiguous']).toContain(parseDecimal(text));
      expect(parseDecimal(text, format.format(0.5)[1] as '.' | ',')).toBe(number);
    }),
    { seed: 5, numRuns: 2000 },
  );
});
