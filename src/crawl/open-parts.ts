// Opens the parts of a crawl that live in other folders.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { openSaver } from '../archive/open-saver.js';
import type { Saver } from '../archive/page.js';
import type { Extraction } from '../extract/extraction.js';
import type { RecordHooks } from '../extract/hooks.js';
import type { Frontier } from '../frontier/frontier.js';
import { LocalFrontier } from '../frontier/local-frontier.js';
import { RequestSecrets } from '../frontier/request-secrets.js';
import { openStoredUrls, type StoredUrls } from '../history/stored-urls.js';
import { type HttpClient, openHttpClient } from '../http/client.js';
import { rowSourceOf } from '../sinks/files/run-facts.js';
import type { Sink } from '../sinks/sink.js';
import type { WorkerPool } from '../workers/pool.js';
import { CrawlHistory } from './history/crawl-history.js';
import { RunRecords } from './history/run-records.js';
import { frontierPath, type RunContext } from './run-context.js';

/** A replay is a trial: it neither skips what real runs stored, nor makes them skip anything. */
const NOTHING_STORED: StoredUrls = { has: () => false, remember: () => {}, rememberTopicMatch: () => {} };

export async function openHistory(context: RunContext): Promise<CrawlHistory> {
  const { task, stateDir, journal, logger, signal, shared } = context;
  if (context.replay) return new CrawlHistory(task, NOTHING_STORED);
  const stored = await openStoredUrls(task, { journal, logger, signal, sharedRun: shared?.runId });
  const records = new RunRecords(stateDir, journal, context.runNumber, shared?.records ? shared : undefined);
  const history = new CrawlHistory(task, stored, records, context.whole.watch !== undefined);
  context.onClose(async () => records.store?.close({ removeIfEmpty: !history.keepsStored }));
  return history;
}

export async function openClient({
  task,
  journal,
  logger,
  lookup,
  trustedSeeds = [],
  onClose,
}: RunContext): Promise<HttpClient> {
  const spoolDir = join(journal.dir, 'spool');
  rmSync(spoolDir, { recursive: true, force: true });
  mkdirSync(spoolDir);
  const seeds = [
    ...task.seeds.map(({ url }) => url),
    ...task.sitemaps,
    ...trustedSeeds,
    ...(task.login ? [task.login.url] : []),
  ];
  const client = await openHttpClient(task, { seeds, logger, maxThreads: task.maxThreads, lookup, spoolDir });
  onClose(async () => {
    await client.close();
    rmSync(spoolDir, { recursive: true, force: true });
  });
  return client;
}

export function openLocalFrontier({ task, journal, retryFailed }: RunContext): Frontier {
  const { maxDepth, order } = task;
  return new LocalFrontier(frontierPath(journal), { maxDepth, order, retryFailed, secrets: new RequestSecrets(task) });
}

export async function openSavers(context: RunContext, pool: WorkerPool): Promise<Saver[]> {
  const { task, whole, journal, logger, signal, shared } = context;
  const live = shared !== undefined || whole.watch !== undefined || rowSourceOf(whole).adds !== undefined;
  const surroundings = { logger, signal, pool, live, s3: whole.s3, dir: journal.dir, runId: journal.runId };
  const savers: Saver[] = [];
  for (const spec of task.savers) {
    if (spec.type === 'plugin') continue;
    const key = journal.keyOf(spec.type, spec.baseDir, 'taskName' in spec ? ` ${spec.taskName}` : '');
    savers.push(journal.attach(key, await openSaver(spec, { ...surroundings, mark: journal.markOf(key) })));
  }
  return savers;
}

export async function openRows(
  { whole, journal, logger, signal, stdout, shared, loaded, replay }: RunContext,
  retrying: boolean,
  keyed: Sink[] | undefined,
): Promise<Extraction> {
  const { openExtraction } = await import('../extract/extraction.js');
  const pipelines = loaded.flatMap(({ name, instance }): RecordHooks[] =>
    instance.onRecord ? [{ name, onRecord: instance.onRecord.bind(instance) }] : [],
  );
  const source = rowSourceOf(whole);
  source.live = shared !== undefined || (source.adds !== undefined && !replay);
  if (source.recrawls && !replay) source.adds = 'versions';
  // A retry adds to the rows of the run that it completes.
  if (retrying || shared?.retrying) source.adds ??= 'update';
  const context = { source, journal, logger, signal, stdout, pipelines, keyed, sharedRun: shared?.runId };
  return openExtraction(whole, context);
}
