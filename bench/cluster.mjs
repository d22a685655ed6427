// Four nodes against one on slow hosts, and what a URL costs Redis in memory and CPU.
//   node bench/cluster.mjs [SCALE]
// The first part waits on its hosts and not on the CPU, so it means something even on two cores. It needs redis-server.
import { once } from 'node:events';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { crawlOf, ourCommand, taskFile } from './harness/ours.mjs';
import { archivedUrls } from './harness/pages.mjs';
import { Session } from './harness/session.mjs';
import { serveGenerated } from './servers/generated.mjs';
import { freePort, waitForPort } from './servers/port.mjs';

const SLOW = { pages: 8000, hosts: 50, delayMs: 200 };
const SLOW_THREADS = 16;
const FAST = { pages: 100_000, hosts: 50, bytes: 0 };
const FAST_THREADS = 32;

const session = new Session('cluster', { scale: Number(process.argv[2] ?? 1) });
process.on('SIGINT', () => process.exit(130));

const port = await freePort();
const flags = [
  '--port',
  `${port}`,
  '--bind',
  '127.0.0.1',
  '--dir',
  session.folder(),
  '--save',
  '',
  '--appendonly',
  'yes',
];
await waitForPort(session.spawn(['redis-server', ...flags], { stdio: 'ignore' }), port);
const redis = new Redis(port, '127.0.0.1');

async function redisFacts() {
  const info = await redis.info();
  const fact = (name) => Number(new RegExp(`^${name}:(.*)$`, 'm').exec(info)[1]);
  return {
    bytes: fact('used_memory') - fact('mem_clients_normal') - fact('mem_aof_buffer'),
    cpu: fact('used_cpu_sys') + fact('used_cpu_user'),
  };
}

/** Timed from the start of the first process to the end of the last. Each has a folder, as on a machine of its own. */
async function crawlWith(nodes, site, settings) {
  const task = taskFile(session, { crawl: crawlOf(site, settings) });
  const command = ourCommand('runcrawl', task, '--redis', `redis://127.0.0.1:${port}`);
  const dirs = Array.from({ length: nodes }, () => session.folder());
  const env = { ...process.env, NO_PROXY: '*', no_proxy: '*' };
  const before = await redisFacts();
  const began = performance.now();
  const exits = await Promise.all(
    dirs.map((cwd) => once(session.spawn(command, { cwd, env, stdio: 'ignore' }), 'exit')),
  );
  const seconds = (performance.now() - began) / 1000;
  const redisMicros = (((await redisFacts()).cpu - before.cpu) * 1e6) / site.pages;
  const urls = (await Promise.all(dirs.map((dir) => archivedUrls(join(dir, 'out'))))).flatMap((part) => [...part]);
  session.check(
    exits.every(([status]) => status === 0) && urls.length === site.pages && new Set(urls).size === site.pages,
    `${nodes} node(s) stored ${urls.length} of ${site.pages} pages in ${seconds.toFixed(1)} s`,
  );
  return { rate: site.pages / seconds, redisMicros };
}

const slow = await serveGenerated(session, { ...SLOW, pages: session.scaled(SLOW.pages) });
const one = await crawlWith(1, slow, { maxThreads: SLOW_THREADS });
const four = await crawlWith(4, slow, { maxThreads: SLOW_THREADS });

// One seed fails, so that Redis keeps what the run has seen for a retry, and it can be weighed.
const fast = await serveGenerated(session, { ...FAST, pages: session.scaled(FAST.pages) });
const busy = await crawlWith(4, fast, {
  maxThreads: FAST_THREADS,
  seeds: [fast.seed, new URL('/gone', fast.seed).href],
});
const full = await redisFacts();
await redis.flushall('SYNC');
const bytesPerUrl = (full.bytes - (await redisFacts()).bytes) / fast.pages;

const slowSite = `${slow.pages} pages on ${SLOW.hosts} hosts that take ${SLOW.delayMs} ms, ${SLOW_THREADS} requests a node`;
console.log(`| Measure | Result | Target |
| --- | --- | --- |
| One node: ${slowSite} | ${one.rate.toFixed(1)} pages/s | |
| Four nodes | ${four.rate.toFixed(1)} pages/s | |
| Four against one | ${(four.rate / one.rate).toFixed(2)}× | at least 3.4× |
| Redis CPU per URL, four nodes on the slow hosts | ${four.redisMicros.toFixed(0)} µs | |
| Redis CPU per URL, four nodes at full speed: ${fast.pages} pages of ${fast.links} links | ${busy.redisMicros.toFixed(0)} µs | |
| Redis memory per seen URL | ${bytesPerUrl.toFixed(1)} bytes | under 20 |`);
redis.disconnect();
session.close();
