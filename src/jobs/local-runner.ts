import { rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { clearFailures, readFailures } from '../frontier/failed-list.js';
import type { Confinement } from './confinement.js';
import type { Runner } from './runner.js';
import { startWorker } from './worker-process.js';

/** Gives each run one worker on this machine, whatever its `nodes`. */
export function localRunner(confinement: Confinement): Runner {
  const { state } = confinement.folder;
  return {
    start(order, report) {
      const id = { run: order.run, sitting: order.sitting, name: 'local', node: hostname() };
      return startWorker(order, confinement, (message) => report(id, message));
    },
    failedUrls: async (job) => readFailures(state(job)),
    clearFailed: async (job) => clearFailures(state(job)),
    forget: (job) => rm(state(job), { recursive: true, force: true }),
  };
}
