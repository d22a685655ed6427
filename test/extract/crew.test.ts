import { availableParallelism } from 'node:os';
import { afterEach, expect, test, vi } from 'vitest';
import { Crew } from '../../src/extract/crew.js';

const MB = 1 << 20;

afterEach(() => vi.restoreAllMocks());

test.skipIf(availableParallelism() < 2).each([
  ['a run that is still on trial', 200, 10, 0.01, false],
  ['a run that is mostly done after its trial', 200, 150, 5, false],
  ['a run with most of its work ahead', 200, 50, 5, true],
  ['a slow run with little text', 20, 1, 5, false],
  ['a huge archive', 2000, 0, 0, true],
])('workers for %s', async (_, megabytes, read, cpuSeconds, expected) => {
  const crew = new Crew({ rules: [], timeZone: undefined }, megabytes * MB, undefined);
  vi.spyOn(process, 'cpuUsage').mockReturnValue({ user: cpuSeconds * 1e6, system: 0 });
  crew.advance(read * MB);
  await crew.close();
  expect(crew.workers.length > 0).toBe(expected);
});
