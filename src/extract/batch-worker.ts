// A worker thread: applies the rules to each batch of pages that it is sent.
import { parentPort, workerData } from 'node:worker_threads';
import { type PackedPages, packResult, unpackPages } from './batch-messages.js';
import type { PageResult } from './page-result.js';
import { openRules } from './rules.js';
import type { WorkerSetup } from './workers.js';

const setup = workerData as WorkerSetup;
// Its bundle can have no top-level await. A rejection ends the thread with an error all the same.
void openRules(setup.rules, setup.timeZone).then((rules) => {
  parentPort?.on('message', (packed: PackedPages) => {
    // Only a plugin would give a promise.
    parentPort?.postMessage(unpackPages(packed).map((page) => packResult(rules.apply(page) as PageResult)));
  });
  parentPort?.postMessage('ready');
});
