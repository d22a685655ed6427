// Puts the master together: the store, the runner, the HTTP server and the scheduler.

import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { AlertChannel } from '../alerts/channel.js';
import type { AlertFormat } from '../alerts/formats.js';
import type { ClusterSettings } from '../cluster/settings.js';
import { codeOf, messageOf, RunError } from '../errors.js';
import { createDataFolder } from '../jobs/data-folder.js';
import { singleServer } from '../jobs/deployment.js';
import type { JobEvent } from '../jobs/events.js';
import type { Master } from '../jobs/master.js';
import type { Allowances } from '../jobs/sandbox.js';
import { JobScheduler } from '../jobs/scheduler.js';
import { JobStore } from '../jobs/store/store.js';
import type { Logger } from '../logger.js';
import { startMonitors } from '../monitors/monitors.js';
import { acquireLock } from '../state/lock.js';
import type { DataSource } from '../task/common-specs.js';
import { findAddress, findToken, keepToken, makeToken, publishAddress, withdrawAddress } from './access.js';
import { JobData } from './data/job-data.js';
import { urlHost } from './guards.js';
import { createHttpServer } from './http-server.js';
import { consoleRoutes } from './routes.js';

export interface ServeOptions {
  dataDir: string;
  host: string;
  port: number;
  /** By default a SQLite file in the data folder. */
  store?: DataSource;
  /** With it the server runs no job itself, and may have standbys. */
  cluster?: ClusterSettings;
  maxRuns: number;
  allowed: Allowances;
  allowedHosts: string[];
  alertWebhook?: string;
  alertFormat?: AlertFormat;
  alertSecret?: string;
  /** How long the history is kept. By default for good. */
  keepDays?: number;
  logger: Logger;
}

export interface Serving {
  url: string;
  dataDir: string;
  /** Another master of the cluster was there first. */
  standby: boolean;
  /** Set only when this start made the token. */
  newToken?: { token: string; path: string };
  /** Lets the workers finish what is in flight. Their runs go on at the next start. */
  close(): Promise<void>;
}

type Cleanup = () => unknown;

export async function serve(options: ServeOptions): Promise<Serving> {
  const cleanups: Cleanup[] = [];
  const close = async (): Promise<void> => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  };
  try {
    return { ...(await assemble(options, (cleanup) => cleanups.push(cleanup))), close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function assemble(options: ServeOptions, onClose: (cleanup: Cleanup) => void): Promise<Omit<Serving, 'close'>> {
  const { logger, host, port, maxRuns, cluster, alertWebhook, alertFormat: format, alertSecret: secret } = options;
  const webhook = alertWebhook ? new AlertChannel({ url: alertWebhook, format, secret }) : undefined;
  const folder = createDataFolder(options.dataDir);
  const lock = await acquireLock(join(folder.private, 'serve.lock'), {
    refusal: (pid) => `Process ${pid} already serves ${folder.root}. Stop it, or give another --data-dir.`,
    waitMs: cluster && 2000,
  });
  // The masters of a cluster may share a folder, since only one of them leads.
  if (cluster) lock.release();
  else onClose(() => lock.release());

  const store = await JobStore.open(
    options.store ?? { type: 'sqlite', path: join(folder.private, 'jobs.sqlite') },
    logger,
  );
  onClose(() => store.close());
  store.subscribe((event) => logEvent(event, logger));
  const sandbox = { folder, allowed: options.allowed };
  const deployment = cluster
    ? await (await import('../jobs/distributed/master-node.js')).joinAsMaster(cluster, { store, sandbox, logger })
    : singleServer(sandbox);
  onClose(() => deployment.close());
  const master: Master = { store, sandbox, runner: deployment.runner, nodes: deployment.nodes };

  const data = new JobData(master);
  onClose(() => data.close());

  const knownToken = findToken(folder);
  const token = knownToken ?? makeToken();
  const server = createHttpServer({
    routes: consoleRoutes(master, data),
    token,
    allowedHosts: [host, ...options.allowedHosts],
    logger,
  });
  const url = await listen(server, host, port);
  onClose(() => server.close().closeAllConnections());
  // Only now, or a start that failed would leave a token that was never shown.
  const newToken = knownToken ? undefined : { token, path: keepToken(folder, token) };
  if (!deployment.standby || !findAddress(folder)) publishAddress(folder, url);
  onClose(() => withdrawAddress(folder, url));

  const stopDuties = deployment.whileLeading(() => {
    publishAddress(folder, url);
    const stopMonitors = startMonitors({ master, webhook, keepDays: options.keepDays, logger });
    const scheduler = new JobScheduler({ store, runner: master.runner, maxRuns, logger });
    return () => scheduler.close().finally(stopMonitors);
  });
  onClose(stopDuties);
  return { url, dataDir: folder.root, standby: deployment.standby, newToken };
}

async function listen(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const cause = codeOf(error) === 'EADDRINUSE' ? 'it is in use' : messageOf(error);
    throw new RunError(`cannot listen on ${urlHost(host)}:${port}: ${cause}; give another --port or --host`);
  }
  const bound = server.address() as AddressInfo;
  return `http://${['0.0.0.0', '::'].includes(bound.address) ? '127.0.0.1' : urlHost(bound.address)}:${bound.port}`;
}

function logEvent(event: JobEvent, logger: Logger): void {
  if (event.type === 'run-state') {
    const { job, id, state, reason } = event.run;
    logger[state === 'FAILED' ? 'error' : 'info']({ job, run: id, state, reason }, `run ${id} of ${job} is ${state}`);
  } else if (event.type === 'tick-skipped') {
    const { job, reason } = event;
    const why = reason === 'overlap' ? 'its last run has not ended' : 'it was missed';
    logger.warn({ job, tick: new Date(event.tick).toISOString() }, `skipped a tick of ${job}: ${why}`);
  }
}
