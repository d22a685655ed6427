import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { ROOT } from '../support/command.js';

async function score(script: string, ...options: string[]) {
  const crawler = [process.execPath, 'bin/runcrawl', 'test/rough-web/task.spring.xml'];
  const run = promisify(execFile)(process.execPath, [`test/rough-web/${script}`, ...options, '--', ...crawler], {
    cwd: ROOT,
  });
  return (await run.catch((failure) => failure)).stdout;
}

test('every case of the misbehaving site passes', { timeout: 120_000 }, async () => {
  expect(await score('run.mjs')).toMatch(/^63 passed, 0 failed$/m);
});

test.each([1, 2, 3])('five SIGKILLs with seed %i lose, repeat and tear nothing', { timeout: 300_000 }, async (seed) => {
  const report = await score('kill-resume.mjs', '--seed', String(seed));
  expect(report).toContain('5000 pages: 0 lost, 0 stored twice, 0 torn');
  expect(Number(/(\d+) requests repeated/.exec(report)?.[1])).toBeLessThan(500);
});
