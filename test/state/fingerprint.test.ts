import { expect, test } from 'vitest';
import { fingerprint, newFingerprint } from '../../src/state/fingerprint.js';
import { FingerprintSet } from '../../src/state/fingerprint-set.js';
import { digestOf } from '../../src/state/state-dir.js';

test('the function is the one that stored state was written with', () => {
  expect(digestOf('http://example.org/新闻/1.html')).toBe('2818061c1e0cc062');
});

test('URLs that differ only a little are all told apart', () => {
  const set = new FingerprintSet();
  const print = newFingerprint();
  const urlOf = (index: number) => `http://example.org/${index % 700}/item-${Math.floor(index / 700)}.html`;
  for (let index = 0; index < 300_000; index++) set.add(fingerprint(urlOf(index), print));
  expect(set.size).toBe(300_000);
  expect(set.find(fingerprint(urlOf(1234), print))).toBe(1235);
  expect(set.find(fingerprint(urlOf(300_000), print))).toBe(0);
});

test.each([1, 716, 717, 1434, 50_000])('%i members that come at once are all found, and so are later ones', (count) => {
  const set = new FingerprintSet();
  const printOf = (index: number) => fingerprint(`page ${index}`, newFingerprint());
  const numbers = Array.from({ length: 2 * count }, (_, index) => index + 1);
  for (const number of numbers.slice(0, count)) set.insert(printOf(number));
  for (const number of numbers.slice(count)) set.add(printOf(number));
  expect(numbers.map((number) => set.find(printOf(number)))).toEqual(numbers);
  expect(set.find(printOf(0))).toBe(0);
});
