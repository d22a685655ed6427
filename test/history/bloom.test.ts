import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RunError } from '../../src/errors.js';
import { readBloomFile } from '../../src/history/bloom-file.js';
import { BloomSet } from '../../src/history/bloom-set.js';
import { rawSpellings, UrlKeys } from '../../src/history/url-keys.js';
import { scratch } from '../support/scratch.js';
import { openSitting, pages, runWith } from './sitting.js';

const JAVA_FILTER = readFileSync(new URL('../fixtures/vectors/bloom/filter.bf', import.meta.url));
const { nonMembers } = JSON.parse(
  readFileSync(new URL('../fixtures/vectors/bloom/expected.json', import.meta.url), 'utf8'),
);

test('a Java filter keeps its members, also after more are added than it was made for', async () => {
  const bloomPath = join(scratch({ 'a.bf': JAVA_FILTER }), 'a.bf');
  expect(pages(0, 1000).every((await runWith({ bloomPath })).has)).toBe(true);
  expect(readFileSync(bloomPath).equals(JAVA_FILTER)).toBe(true);
  await runWith({ bloomPath }, pages(5000, 15_000));
  const { has } = readBloomFile(bloomPath);
  expect([...pages(0, 1000), ...pages(5000, 15_000)].every(has)).toBe(true);
  expect(nonMembers.some(has)).toBe(false);
});

test('a Java filter is asked for a URL as that program spelt it', () => {
  expect(rawSpellings('http://example.org/%E6%96%B0?k=%BA%E9%81@&x=%2F')).toContain(
    'http://example.org/新?k=洪丂&x=%2F',
  );
  expect(rawSpellings('http://example.org/a%20b?k=%E6%B4%AA')).toContain('http://example.org/a b?k=洪');
  expect(rawSpellings('http://example.org/')).toContain('http://example.org');
});

test('the stated rate holds far past the first capacity', () => {
  const [set, keys] = [new BloomSet(0.001), new UrlKeys()];
  const members = pages(0, 450_000);
  for (const url of members) set.add(keys.of(url));
  expect(set.layers).toHaveLength(3);
  expect(members.every((url) => set.has(keys.of(url)))).toBe(true);
  expect(pages(500_000, 700_000).filter((url) => set.has(keys.of(url))).length).toBeLessThan(200);
});

test('the format and its hashing never change', async () => {
  const bloomPath = join(scratch(), 'a.bf');
  await runWith({ bloomPath }, pages(0, 100));
  expect(crc32(readFileSync(bloomPath).subarray(0, -4))).toMatchInlineSnapshot(`4036456527`);
});

test('tasks that share a file lose nothing', async () => {
  const bloomPath = join(scratch(), 'new/a.bf');
  const tasks = await Promise.all([0, 1, 2].map(() => openSitting({ bloomPath })));
  await Promise.all(tasks.map(({ finish }, at) => finish(pages(at * 10, at * 10 + 10))));
  expect(pages(0, 40).filter(readBloomFile(bloomPath).has)).toEqual(pages(0, 30));
  expect(readdirSync(dirname(bloomPath))).toEqual(['a.bf']);
});

test('only committed URLs reach the file, and do so after a resume', async () => {
  const dir = scratch();
  const bloomPath = join(dir, 'a.bf');
  const [committed, lost] = pages(0, 2);
  const { stored, journal } = await openSitting({ bloomPath }, { dir });
  stored.remember(committed);
  await journal.commit();
  stored.remember(lost);
  await journal.close(false);
  expect([committed, lost].filter(readBloomFile(bloomPath).has)).toEqual([]);
  await (await openSitting({ bloomPath }, { dir })).finish();
  expect([committed, lost].filter(readBloomFile(bloomPath).has)).toEqual([committed]);
});

test('a changed or shortened file is refused', async () => {
  const bloomPath = join(scratch(), 'a.bf');
  await runWith({ bloomPath, falsePositive: 0.1 }, pages(0, 9));
  const sound = readFileSync(bloomPath);
  const flipped = (at: number) => Buffer.from(sound).fill(sound[at] ^ 4, at, at + 1);
  const places = fc.oneof(fc.nat(200), fc.nat(sound.length - 1));
  const damaged = fc.oneof(
    places.map(flipped),
    places.map((at) => sound.subarray(0, at)),
    fc.nat(JAVA_FILTER.length - 2).map((at) => JAVA_FILTER.subarray(0, at)),
  );
  const isRefused = (bytes: Buffer): void => {
    writeFileSync(bloomPath, bytes);
    expect(() => readBloomFile(bloomPath)).toThrow(`cannot use the Bloom file ${bloomPath}`);
  };
  fc.assert(fc.property(damaged, isRefused), { seed: 3, numRuns: 200 });

  writeFileSync(bloomPath, flipped(999));
  await expect(runWith({ bloomPath }, pages(0, 1))).rejects.toThrow(RunError);
  expect(readFileSync(bloomPath).equals(flipped(999))).toBe(true);
  writeFileSync(bloomPath, 'CrawlerEngine Bloom filter 2\n');
  expect(() => readBloomFile(bloomPath)).toThrow('needs a newer CrawlerEngine');
});
