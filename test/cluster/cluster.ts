import { join } from 'node:path';
import { startServe } from '../jobs/harness.js';
import { startRedis } from '../support/redis.js';
import { scratch } from '../support/scratch.js';
import { ROWS, startProcess, type startTree, storedIn } from './support.js';

/** A master and nodes as processes. The nodes share one data folder, which is not the master's. */
export async function startCluster(names: string[], lease: string[], ...serveArgs: string[]) {
  const redis = await startRedis();
  const [masterDir, nodesDir] = [scratch(), scratch()];
  const cluster = ['--redis', redis.url, ...lease];
  const startMaster = () => startServe(masterDir, ...cluster, ...serveArgs);
  async function startNode(name: string, ...args: string[]) {
    const node = startProcess('crawlerengine', ['worker', ...cluster, '--name', name, '--data-dir', nodesDir, ...args]);
    await node.says('is ready');
    return node;
  }
  const [master, ...nodes] = await Promise.all([startMaster(), ...names.map((name) => startNode(name))]);
  const workspace = (job: string) => join(nodesDir, 'jobs', job);
  const stored = (job: string) => storedIn(join(workspace(job), 'pages'));
  return { redis, cluster, master, nodes, startMaster, startNode, workspace, stored };
}

type Tree = Awaited<ReturnType<typeof startTree>>;

export const taskFor = (site: Tree, crawl = {}) => ({
  crawl: { ...site.crawl, savers: [{ pages: 'pages' }], ...crawl },
  extract: { ...ROWS, sinks: ['rows.sqlite'] },
});

export const statesOf = ({ workers }) => workers.map(({ node, state }) => `${node} ${state}`);
