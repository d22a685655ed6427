// Opens everything that a crawl needs and wires it together.
import { mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { openSaver } from '../archive/open-saver.js';
import type { Saver } from '../archive/page.js';
import type { Extraction } from '../extract/extraction.js';
import type { RecordHooks } from '../extract/hooks.js';
import { restoreFrontier } from '../frontier/failed-list.js';
import type { Frontier } from '../frontier/frontier.js';
import { LocalFrontier } from '../frontier/local-frontier.js';
import { type HttpClient, openHttpClient } from '../http/client.js';
import type { Logger } from '../logger.js';
import { type Memory, openMemory } from '../memory/memory.js';
import { type LoadedPlugin, loadPlugin } from '../plugins/load.js';
import type { Journal } from '../state/journal.js';
import type { CrawlTask } from '../task/crawl-task.js';
import type { Task } from '../task/task.js';
import { Admission } from './admission.js';
import { type BuiltInContext, linkPlugins, networkPlugins, startChromium } from './built-ins.js';
import { Downloader } from './downloader.js';
import { DriftWatch } from './drift-watch.js';
import { Engine } from './engine.js';
import { chainHooks, HOOK_NAMES, type HookChain, warnOfMisspelledHooks } from './hook-chain.js';
import type { CrawlHooks } from './hooks.js';
import { HostBudget } from './host-budget.js';
import { LinkFinder } from './link-finder.js';
import type { ListingReader } from './listings/listing-reader.js';
import { Network } from './network.js';
import type { RunOptions } from './options.js';
import { PageHandler } from './page-handler.js';
import { PageStore } from './page-store.js';
import { openRunRecord, type RunRecord } from './run-record.js';
import { ScanPool } from './scan/scan-pool.js';
import { StoredLinkSample } from './stored-link-sample.js';
import type { Topic } from './topic.js';
import { Visitor } from './visitor.js';

export interface RunContext extends RunOptions {
  whole: Task;
  task: CrawlTask;
  stateDir: string;
  journal: Journal;
  logger: Logger;
  /** The user's plugins. */
  loaded: LoadedPlugin<CrawlHooks>[];
  /** Registers what must be closed after the journal, even if the assembly fails half way. */
  onClose(close: () => Promise<void>): void;
}

export interface Assembly {
  record: RunRecord;
  frontier: Frontier;
  client: HttpClient;
  network: Network;
  hooks: HookChain;
  admission: Admission;
  finder: LinkFinder;
  engine: Engine;
  watch: DriftWatch;
  savers: Saver[];
  extraction?: Extraction;
  topic?: Topic;
  sample?: StoredLinkSample;
}

/** A replay is a trial: it neither skips what real runs stored, nor makes them skip anything. */
const NO_MEMORY: Memory = { has: () => false, remember: () => {}, rememberTopicMatch: () => {} };

export const frontierPath = (journal: Journal): string => join(journal.dir, 'frontier');

/** The task's plugins, then the caller's, then the savers that are plugins. */
export async function loadPlugins(task: CrawlTask, given: CrawlHooks[] = []): Promise<LoadedPlugin<CrawlHooks>[]> {
  const loaded: LoadedPlugin<CrawlHooks>[] = [];
  for (const spec of task.plugins) loaded.push(await loadPlugin(spec, [...HOOK_NAMES, 'onRecord']));
  loaded.push(...given.map(named));
  for (const spec of task.savers) if (spec.type === 'plugin') loaded.push(await loadPlugin(spec, ['save']));
  return loaded;
}

export async function assemble(context: RunContext): Promise<Assembly> {
  const { whole, task, stateDir, journal, logger, signal, shared } = context;
  const chromium = await startChromium(task, context.replay);
  if (chromium) context.onClose(() => chromium.close());
  const retrying = context.retryFailed === true && !journal.resumed && restoreFrontier(stateDir, frontierPath(journal));
  const record = openRunRecord(journal, task, whole.file, retrying);
  const { counts } = record;
  const client = await openClient(context);
  const memory = context.replay
    ? NO_MEMORY
    : await openMemory(task, { journal, logger, signal, sharedRun: shared?.runId });
  const extraction = context.extract ? await openRows(context, record.retrying) : undefined;
  const frontier = journal.attach('frontier', await openFrontier(context));
  const savers = await openSavers(context);

  const watch = new DriftWatch(task);
  const admission = new Admission(task, frontier, memory, counts, watch);
  const finder = new LinkFinder(task, admission);
  const topic = task.topic && new (await import('./topic.js')).Topic(task.topic, journal, whole.timeZone);
  const network: Network = new Network({
    client,
    counts,
    logger,
    paceOf: (host) => engine.scheduler.hostNamed(host).pace,
    robots: () => visitor.robots,
  });
  const lent = { task, timeZone: whole.timeZone, logger, admission, network, client, chromium };
  const hooks = await chainPlugins({ ...lent, replay: context.replay }, context.loaded, topic);
  const seesPages = [hooks.onPage, hooks.onParsed, hooks.onLink, hooks.save].some(({ length }) => length > 0);
  const pageHooks = seesPages ? new (await import('./page-hooks.js')).PageHooks(hooks) : undefined;
  const recrawl = task.recrawl
    ? await (await import('./recrawl.js')).Recrawl.open(stateDir, journal, (visit) => admission.keyOf(visit))
    : undefined;
  if (recrawl) context.onClose(() => recrawl.close());
  const budget =
    task.maxPagesPerHost === undefined ? undefined : new HostBudget(task.maxPagesPerHost, record.hostPages);
  const maxDepth = task.maxDepth ?? 0;
  const sample =
    maxDepth > 1 && task.followStoredLinks === undefined && !shared
      ? new StoredLinkSample(maxDepth, admission, frontier)
      : undefined;

  const store = journal.attach('spool', new PageStore({ savers, memory, extraction, topic }));
  const openListings = async (): Promise<ListingReader> =>
    new (await import('./listings/listing-reader.js')).ListingReader(lent);
  const keepsFiles = hooks.save.length > 0 || task.savers.some(({ type }) => type !== 'pages');
  const needsAllLinks = pageHooks || recrawl || shared || task.obeyNofollow || finder.wantsMedia;
  const scans = needsAllLinks || extraction ? undefined : new ScanPool();
  if (scans) context.onClose(() => scans.close());
  const pages = new PageHandler({
    scans,
    task,
    counts,
    watch,
    finder,
    store,
    openListings,
    keepsFiles,
    pageHooks,
    budget,
    recrawl,
    sample,
  });
  const downloader = new Downloader(network, hooks, task.maxBodyBytes);
  const visitor = new Visitor({ task, counts, frontier, admission, downloader, pages, budget, recrawl });
  const engine = new Engine({ task, counts, frontier, visitor, logger, abortRequests: () => void client.close() });
  return {
    record,
    frontier,
    client,
    network,
    hooks,
    admission,
    finder,
    engine,
    watch,
    savers,
    extraction,
    topic,
    sample,
  };
}

async function chainPlugins(
  context: BuiltInContext,
  loaded: LoadedPlugin<CrawlHooks>[],
  topic?: Topic,
): Promise<HookChain> {
  for (const plugin of loaded) warnOfMisspelledHooks(plugin, context.logger);
  const last = [...(await networkPlugins(context)), ...(topic ? [topic] : [])];
  return chainHooks([...(await linkPlugins(context)).map(named), ...loaded, ...last.map(named)]);
}

function named(instance: CrawlHooks, index: number): LoadedPlugin<CrawlHooks> {
  return { name: instance.name ?? `number ${index + 1}`, instance };
}

async function openClient({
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
  const client = await openHttpClient(task, { seeds, logger, lookup, spoolDir });
  onClose(async () => {
    await client.close();
    rmSync(spoolDir, { recursive: true, force: true });
  });
  return client;
}

async function openFrontier({ task, journal, shared, retryFailed }: RunContext): Promise<Frontier> {
  return (
    shared?.openFrontier(journal) ??
    new LocalFrontier(frontierPath(journal), { maxDepth: task.maxDepth, order: task.order, retryFailed })
  );
}

async function openSavers({ task, journal, logger }: RunContext): Promise<Saver[]> {
  const savers: Saver[] = [];
  for (const spec of task.savers) {
    if (spec.type === 'plugin') continue;
    const key = `${spec.type} ${resolve(spec.baseDir)}${'taskName' in spec ? ` ${spec.taskName}` : ''}`;
    savers.push(journal.attach(key, await openSaver(spec, { mark: journal.markOf(key), logger, dir: journal.dir })));
  }
  return savers;
}

async function openRows(
  { whole, journal, logger, signal, stdout, shared, loaded }: RunContext,
  retrying: boolean,
): Promise<Extraction> {
  const { openExtraction } = await import('../extract/extraction.js');
  const pipelines = loaded.flatMap(({ name, instance }): RecordHooks[] =>
    instance.onRecord ? [{ name, onRecord: instance.onRecord.bind(instance) }] : [],
  );
  // A retry adds to the rows of the run that it completes.
  const sinks = whole.extract?.sinks.map((sink) => (retrying && 'append' in sink ? { ...sink, append: true } : sink));
  return openExtraction(whole, { sinks, journal, logger, signal, stdout, pipelines, sharedRun: shared?.runId });
}
