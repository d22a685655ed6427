import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findAddress } from '../../src/console/access.js';
import { dataFolderAt } from '../../src/jobs/data-folder.js';
import { REDIS } from '../support/redis.js';
import { startCluster, statesOf, taskFor } from './cluster.js';
import { distinct, eventually, LONG_LEASE, rowsIn, SHORT_LEASE, startTree } from './support.js';

/** A job on nodes `a` and `b`, held in the middle of its run. */
async function startRun(lease: string[], mastersLease = lease) {
  const [cluster, site] = await Promise.all([startCluster(['a', 'b'], lease, ...mastersLease), startTree(150)]);
  await cluster.master.add('tree', taskFor(site), { nodes: 2 });
  await cluster.master.control('tree', 'run');
  await site.advance(50, 4).catch(async (cause) => {
    throw new Error(`the run does not advance: ${JSON.stringify(await cluster.master.lastRun('tree'))}`, { cause });
  });
  async function expectComplete(master = cluster.master) {
    site.allow();
    const run = await master.reaches('tree', 'FINISHED');
    expect(distinct(await cluster.stored('tree'))).toEqual(site.all);
    expect(await rowsIn(join(cluster.workspace('tree'), 'rows.sqlite'))).toEqual(site.all);
    return run;
  }
  const shows = (state: string) =>
    eventually(async () => expect(statesOf(await cluster.master.lastRun('tree'))).toContain(state));
  return { ...cluster, site, shows, expectComplete };
}

describe.skipIf(!REDIS)('a job in a cluster', () => {
  test('outlives a killed node, and takes it back', async () => {
    const { nodes, startNode, shows, expectComplete } = await startRun(SHORT_LEASE);
    await nodes[0].kill();
    await shows('a DESTROY');
    await startNode('a');
    await shows('a STARTED');
    expect(statesOf(await expectComplete())).toEqual(expect.arrayContaining(['a DESTROY', 'a FINISHED', 'b FINISHED']));
  });

  test('outlives a node that is frozen past its lease and wakes', async () => {
    const { master, nodes, site, shows, expectComplete } = await startRun(SHORT_LEASE);
    await shows('a STARTED');
    const { workers } = await master.lastRun('tree');
    const pids = [nodes[0].child.pid, workers.findLast(({ node }) => node === 'a')?.pid] as number[];
    for (const pid of pids) process.kill(pid, 'SIGSTOP');
    try {
      site.allow(80);
      await shows('a DESTROY');
    } finally {
      for (const pid of pids) process.kill(pid, 'SIGCONT');
    }
    await expectComplete();
  });

  test('outlives a restart of Redis and the orderly end of a node, with no page twice', async () => {
    const { redis, nodes, site, stored, expectComplete } = await startRun(LONG_LEASE);
    await redis.stop('SIGTERM');
    site.allow(60);
    await nodes[0].says('waiting for it to come back');
    await redis.start();
    await site.advance(80, 2);
    const left = nodes[0].kill('SIGTERM');
    expect((await expectComplete()).totals.stored).toBe(150);
    expect(await left).toMatchObject({ status: 0 });
    expect(await stored('tree')).toEqual(site.all);
  });

  test('passes to a standby when the master is killed, and no tick fires twice', async () => {
    const { master, startMaster, site, stored, expectComplete } = await startRun(LONG_LEASE, SHORT_LEASE);
    const standby = await startMaster();
    expect(standby.output.stderr).toContain('as a standby');
    const empty = { crawl: { seeds: [`${site.origin}/tick`], rules: [{ follow: '.*' }] } };
    site.routes['/tick'] = 'tock';
    await standby.add('clock', empty, { schedule: { cron: '* * * * * *' } });
    await eventually(async () => expect(await standby.runs('clock')).not.toEqual([]));
    await master.kill();
    const killedAt = Date.now();
    await eventually(() => expect(findAddress(dataFolderAt(master.dataDir))).toBe(standby.url));
    await expectComplete(standby);
    expect(await stored('tree')).toEqual(site.all);
    await eventually(async () => expect((await standby.runs('clock'))[0].createdAt).toBeGreaterThan(killedAt));
    const ticks = (await standby.runs('clock')).map(({ trigger }) => trigger.type === 'cron' && trigger.tick);
    expect(ticks).toEqual(distinct(ticks));
    expect(await standby.runs('tree')).toHaveLength(1);
  });

  test('passes to a standby at once when the master is stopped', async () => {
    const { master, startMaster, site, stored, expectComplete } = await startRun(LONG_LEASE);
    const standby = await startMaster();
    const trickle = setInterval(() => site.allow(site.stats.answered + 1), 300);
    expect(await master.kill('SIGTERM').finally(() => clearInterval(trickle))).toMatchObject({ status: 0 });
    expect((await expectComplete(standby)).totals.stored).toBe(150);
    expect(await stored('tree')).toEqual(site.all);
  });

  test('passes to a standby when the master is frozen, which is a standby when it wakes, and can be stopped', async () => {
    const { master, startMaster, expectComplete } = await startRun(LONG_LEASE, SHORT_LEASE);
    const standby = await startMaster();
    // Not while it holds the store's lock, which with SQLite nobody could take from it.
    await eventually(async () => {
      void master.kill('SIGSTOP');
      const writable = standby.call('PATCH', '/jobs/tree', { nodes: 2 }).then(() => true);
      if (await Promise.race([writable, new Promise((resolve) => setTimeout(resolve, 1500))])) return;
      void master.kill('SIGCONT');
      await writable;
      throw new Error('frozen in a transaction');
    });
    await eventually(() => expect(standby.output.stderr).toContain('is now the master'));
    void master.kill('SIGCONT');
    await eventually(() => expect(master.output.stderr).toContain('is now a standby'));
    await expectComplete(standby);
    expect(await master.kill('SIGTERM')).toMatchObject({ status: 0 });
  });
});
