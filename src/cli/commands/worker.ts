import { type Command, InvalidArgumentError } from 'commander';
import { type AllowOptions, addAllowOptions, allowancesOf } from '../options/allow.js';
import { type ClusterOptions, leaseOption, redisOption } from '../options/cluster.js';
import { type LogOptions, logFileOption, logLevelOption } from '../options/common.js';
import { dataDirOption } from '../options/server.js';
import { printResult } from '../results.js';
import { printError } from '../terminal.js';

interface Options extends Required<ClusterOptions>, AllowOptions, LogOptions {
  name?: string;
  dataDir: string;
}

const EXAMPLES = `
A task may do on a node only what both the node and the master allow.
CRAWLERENGINE_REDIS_PASSWORD keeps the password of Redis out of the process list.

Examples:
  crawlerengine worker --redis redis://10.0.0.5:6379
  crawlerengine worker --redis rediss://redis.example.org:6380 --name beijing-1 --data-dir /var/lib/crawlerengine`;

export function define(command: Command): void {
  command
    .description('Be a node of a cluster: run the jobs that its master hands out.')
    .addOption(redisOption("the cluster's Redis").makeOptionMandatory())
    .addOption(leaseOption())
    .option('--name <name>', "what jobs call this node (default: the machine's name)", nodeName)
    .addOption(dataDirOption("this node's data folder"));
  addAllowOptions(command)
    .addOption(logLevelOption())
    .addOption(logFileOption())
    .addHelpText('after', EXAMPLES)
    .action(run);
}

/** It becomes part of file names, and `--nodes` must be able to tell it from a number. */
function nodeName(text: string): string {
  if (/^(?!\d+$)[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u.test(text)) return text;
  throw new InvalidArgumentError('Use up to 64 letters, digits, dots, hyphens and underscores, and not only digits.');
}

async function run(options: Options): Promise<void> {
  const [{ ClusterNode }, { clusterSettings }, { createDataFolder }, { openReporter }, { interruptSignal }] =
    await Promise.all([
      import('../../jobs/distributed/worker-node.js'),
      import('../../cluster/settings.js'),
      import('../../jobs/data-folder.js'),
      import('../reporter.js'),
      import('../interrupt.js'),
    ]);
  const cluster = clusterSettings(options.redis, options.lease);
  const sandbox = { folder: createDataFolder(options.dataDir), allowed: allowancesOf(options) };
  const { logger, close } = openReporter(options);
  const interrupted = new Promise((done) => interruptSignal().addEventListener('abort', done));
  const node = await ClusterNode.start({ cluster, name: options.name, sandbox, logger });
  printError(`Node ${node.name} is ready, with its data in ${sandbox.folder.root}`);
  printResult({ node: node.name, dataDir: sandbox.folder.root });
  await Promise.race([interrupted, node.failed]).finally(() => node.close().finally(close));
}
