// Writes numbered pages to sinks and the history, resuming from its last commit, and is killed at a seeded moment.

import { openStoredUrls } from '../../dist/history/stored-urls.js';
import { silentLogger as logger } from '../../dist/logger.js';
import { openSink } from '../../dist/sinks/open-sink.js';
import { Journal } from '../../dist/state/journal.js';

const { sinks, task, pages, killAtPage, killAfterTurns } = JSON.parse(process.argv[2]);
const PAGES_PER_COMMIT = 25;

const journal = await Journal.open('state');
let next = journal.markOf('place')?.state ?? 0;
journal.attach('place', { checkpoint: async () => ({ state: next }), sync: async () => {}, close: async () => {} });
const stored = await openStoredUrls(task, { journal, logger });
const outputs = [];
for (const [at, spec] of sinks.entries()) {
  const key = `sink ${at}`;
  outputs.push(journal.attach(key, await openSink(spec, { journal, key, logger, tables: new Map() })));
}

function killAfter(turns) {
  if (turns === 0) process.kill(process.pid, 'SIGKILL');
  else setTimeout(killAfter, 1, turns - 1);
}

await journal.commit();
await journal.sync();
while (next < pages) {
  const url = `http://example.org/${next}`;
  const values = { n: next, title: next % 50 === 0 ? null : 'a title', ...(next > pages / 2 && { late: 'yes' }) };
  for (const sink of outputs) sink.write({ table: 't', url, values });
  stored.remember(url);
  if (++next % PAGES_PER_COMMIT > 0) continue;
  if (next === killAtPage) killAfter(killAfterTurns);
  await journal.commit();
  await journal.sync();
}
await journal.close(true);
