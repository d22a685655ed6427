// A worker thread: applies the rules to each batch of pages that it is sent.
import { parentPort, workerData } from 'node:worker_threads';
import type { ArchivedPage } from '../archive/page.js';
import { openRules } from './rules.js';
import type { PackedPages, WorkerSetup } from './workers.js';

function unpack({ memories, pages }: PackedPages): ArchivedPage[] {
  return pages.map(({ url, headers, memory, start, length }) => ({
    url,
    headers,
    body: Buffer.from(memories[memory], start, length),
  }));
}

const setup = workerData as WorkerSetup;
// Its bundle can have no top-level await. A rejection ends the thread with an error all the same.
void openRules(setup.rules, setup.timeZone).then((rules) => {
  parentPort?.on('message', (packed: PackedPages) => parentPort?.postMessage(unpack(packed).map(rules.apply)));
  parentPort?.postMessage('ready');
});
