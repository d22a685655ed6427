import { type Command, InvalidArgumentError, Option } from 'commander';
import { ALERT_FORMATS, type AlertFormat } from '../../alerts/formats.js';
import { type AllowOptions, addAllowOptions, allowancesOf } from '../options/allow.js';
import { type ClusterOptions, leaseOption, redisOption } from '../options/cluster.js';
import { type LogOptions, logFileOption, logLevelOption, positiveInteger } from '../options/common.js';
import { DEFAULT_MAX_RUNS, DEFAULT_PORT, dataDirOption } from '../options/server.js';
import { printResult } from '../results.js';
import { printError } from '../terminal.js';

interface Options extends AllowOptions, ClusterOptions, LogOptions {
  port: number;
  host: string;
  dataDir: string;
  store?: string;
  maxRuns: number;
  alertWebhook?: string;
  alertFormat?: AlertFormat;
  alertSecret?: string;
  keepDays: number;
  allowHost?: string[];
}

const EXAMPLES = `
Every request needs a token: the value of CRAWLERENGINE_TOKEN, or else one that is made at the first start.
Runs that are going on when the server stops, or is killed, resume at its next start.

Examples:
  crawlerengine serve
  crawlerengine serve --port 9000 --data-dir /var/lib/crawlerengine
  crawlerengine serve --allow-path /srv/archives --allow-env DB_PASSWORD
  crawlerengine serve --redis redis://10.0.0.5:6379`;

export function define(command: Command): void {
  command
    .description('Run jobs on their schedules, and serve the console and its API.')
    .option('--port <port>', 'the port to listen on; 0 takes a free one', port, DEFAULT_PORT)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .addOption(dataDirOption())
    .addOption(
      new Option(
        '--store <url>',
        'keep the jobs in a database: mysql:// or postgres://USER:PASSWORD@HOST/DATABASE',
      ).env('CRAWLERENGINE_STORE'),
    )
    .addOption(redisOption('be the master of a cluster, or its standby'))
    .addOption(leaseOption())
    .option('--max-runs <count>', 'how many runs may go on at a time', positiveInteger, DEFAULT_MAX_RUNS)
    .addOption(
      new Option('--alert-webhook <url>', 'post alerts and recoveries to this URL').env('CRAWLERENGINE_ALERT_WEBHOOK'),
    )
    .addOption(
      new Option('--alert-format <name>', "the webhook's format (default: what its URL shows)")
        .choices(ALERT_FORMATS)
        .env('CRAWLERENGINE_ALERT_FORMAT'),
    )
    .addOption(
      new Option('--alert-secret <secret>', "a Feishu or DingTalk bot's signing secret").env(
        'CRAWLERENGINE_ALERT_SECRET',
      ),
    )
    .option('--keep-days <days>', 'how long runs, readings and incidents are kept', positiveInteger, 90)
    .option('--allow-host <name...>', 'further names by which browsers reach this server');
  addAllowOptions(command)
    .addOption(logLevelOption())
    .addOption(logFileOption())
    .addHelpText('after', EXAMPLES)
    .action(run);
}

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

async function run(options: Options): Promise<void> {
  const [{ serve }, { parseStoreUrl }, { clusterSettings }, { openReporter }, { interruptSignal }] = await Promise.all([
    import('../../console/serve.js'),
    import('../../jobs/store/store-url.js'),
    import('../../cluster/settings.js'),
    import('../reporter.js'),
    import('../interrupt.js'),
  ]);
  const { redis, lease, allowHost = [] } = options;
  const reporter = openReporter(options);
  const interrupted = new Promise((done) => interruptSignal().addEventListener('abort', done));
  const serving = await serve({
    ...options,
    store: options.store ? parseStoreUrl(options.store) : undefined,
    cluster: redis === undefined ? undefined : clusterSettings(redis, lease),
    allowed: allowancesOf(options),
    allowedHosts: allowHost,
    logger: reporter.logger,
  });
  if (serving.newToken)
    printError(`Token: ${serving.newToken.token}\nIt is shown only now, and kept in ${serving.newToken.path}`);
  printError(`Serving ${serving.dataDir} at ${serving.url}${serving.standby ? ' as a standby' : ''}`);
  printResult({ url: serving.url, dataDir: serving.dataDir, standby: serving.standby });
  await interrupted;
  await serving.close().finally(reporter.close);
}
