import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { EXTRACT } from '../../src/extract/extract-work.js';
import { defineTask } from '../../src/index.js';
import { WorkerPool } from '../../src/workers/pool.js';

const { rules } = defineTask({ extract: { rules: [{ fields: { text: 'text://p', url: 'context:URL' } }] } }).extract;
const setup = { rules, timeZone: undefined };
const head = (url = 'http://example.org/') => ({ url, headers: { URL: url } });

function spin(ms) {
  for (const until = performance.now() + ms; performance.now() < until; );
}

function poolOf(options) {
  const pool = new WorkerPool(options);
  onTestFinished(() => pool.close());
  return pool;
}

test('a worker gives what the main thread would, from shared memory or not, for pages of any size', async () => {
  const pool = poolOf({ threads: 2 });
  const here = await EXTRACT.open(setup);
  const run = pool.use(EXTRACT, setup, () => spin(1));
  pool.start(1);
  const slowPage = Buffer.from('<p>a'.repeat(20_000));
  while ((await run(slowPage, head())) === undefined) await sleep(10);

  const body = fc
    .tuple(fc.string(), fc.constantFrom(0, 700_000, 1_500_000), fc.boolean())
    .map(([text, gap, shared]) => {
      const bytes = Buffer.from(`<h1>A story</h1><!--${' '.repeat(gap)}--><p>文 ${text}`);
      return shared ? Buffer.from(new SharedArrayBuffer(bytes.length + 3), 3).fill(bytes) : bytes;
    });
  const property = fc.asyncProperty(fc.tuple(body, body), async (bodies) => {
    // Quick pages would stay on the main thread.
    await run(slowPage, head());
    const results = bodies.map((bytes, at) => run(bytes, head(`http://example.org/${at}`)));
    expect(await Promise.all(results)).toEqual(
      bodies.map((bytes, at) => here(bytes, head(`http://example.org/${at}`))),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test.each([
  ['slow pages with more to come', { threads: 2 }, 2, 1],
  ['slow pages near the end', { threads: 2, isLong: () => false }, 2, 0],
  ['one thread', { threads: 1 }, 2, 0],
])('workers for %s', (_, options, pageMs, workers) => {
  const pool = poolOf(options);
  const run = pool.use(EXTRACT, setup, () => spin(pageMs));
  for (let page = 0; page < 300; page++) run(Buffer.alloc(0), head());
  expect(pool.size).toBe(workers);
});

test('a polite crawl starts no worker, however long it is', async () => {
  const pool = poolOf({ threads: 2 });
  const run = pool.use(EXTRACT, setup, () => spin(1));
  for (let page = 0; page < 3; page++) await sleep(200, run(Buffer.alloc(0), head()));
  expect(pool.size).toBe(0);
});
