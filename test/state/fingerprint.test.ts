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
