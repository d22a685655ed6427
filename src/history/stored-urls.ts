// The URLs that earlier runs stored, in the history table and the Bloom file.

import { JAVA_BLOOM_PATH } from '../java/bloom-file.js';
import type { WriterContext } from '../sql/idempotent-writer.js';
import { FingerprintSet } from '../state/fingerprint-set.js';
import type { Journal } from '../state/journal.js';
import type { HistorySpec } from '../task/common-specs.js';
import type { CrawlTask } from '../task/crawl-task.js';
import { bloomHas, updateBloom } from './bloom-file.js';
import { BloomOutput } from './bloom-output.js';
import type { HistoryWriter } from './history-writer.js';
import { UrlKeys } from './url-keys.js';

/** A Java filter that errs more often than this is worth a warning. */
const POOR_RATE = 0.001;

export interface StoredUrls {
  /** Whether an earlier run stored it. */
  has(url: string): boolean;
  /** It reaches the table and the file once the commit that it is part of is durable. */
  remember(url: string): void;
  rememberTopicMatch(url: string): void;
}

type StoreContext = Omit<WriterContext, 'key'> & { journal: Journal };

interface Store {
  has(url: string): boolean;
  add(url: string): void;
}

/** Attaches its outputs to the journal, which closes them, also when this fails half way. */
export async function openStoredUrls(task: CrawlTask, context: StoreContext): Promise<StoredUrls> {
  const keys = new UrlKeys(task.ignoreParams);
  const open = async (key: string, spec: HistorySpec | undefined): Promise<HistoryWriter | undefined> =>
    spec && (await import('./history-writer.js')).openHistoryWriter(spec, keys, { ...context, key });

  const history = await open('history', task.history);
  const topicHistory = isSameTable(task.history, task.topic?.history)
    ? undefined
    : await open('topic history', task.topic?.history);
  const { bloomPath } = task;
  const stored =
    bloomPath === undefined ? await loadTable(history, keys) : await openBloom(bloomPath, task, history, keys, context);
  const matches = await loadTable(topicHistory, keys);
  return {
    has: (url) => stored?.has(url) ?? false,
    remember: (url) => addIfNew(stored, url),
    rememberTopicMatch: (url) => addIfNew(matches, url),
  };
}

/** A recrawl stores known pages again. */
function addIfNew(store: Store | undefined, url: string): void {
  if (store && !store.has(url)) store.add(url);
}

function isSameTable(a: HistorySpec | undefined, b: HistorySpec | undefined): boolean {
  return JSON.stringify([a?.dataSource, a?.tableName]) === JSON.stringify([b?.dataSource, b?.tableName]);
}

async function loadTable(history: HistoryWriter | undefined, keys: UrlKeys): Promise<Store | undefined> {
  if (history === undefined) return undefined;
  const known = new FingerprintSet();
  await history.table.read((print) => known.add(print));
  return { has: (url) => keys.isIn(url, (print) => known.find(print) > 0), add: history.add };
}

async function openBloom(
  path: string,
  { falsePositive: rate }: CrawlTask,
  history: HistoryWriter | undefined,
  keys: UrlKeys,
  { journal, logger }: StoreContext,
): Promise<Store> {
  if (path === JAVA_BLOOM_PATH) logger.info({}, `Using the Bloom file ${path} in the working directory.`);
  const bloom = await updateBloom(path, { rate }, async (file) => ((await history?.table.readInto(file)) ?? 0) > 0);
  if (bloom.java && bloom.java.rate > POOR_RATE) {
    const share = `${(bloom.java.rate * 100).toPrecision(2)}%`;
    logger.warn(
      {},
      `The Java filter in ${path} takes ${share} of new pages for old ones. createbloomfilter --fresh builds a better one.`,
    );
  }
  const output = journal.attach('bloom', new BloomOutput(path, rate, journal, 'bloom'));
  return {
    has: (url) => bloomHas(bloom, keys, url),
    add(url): void {
      output.add(keys.of(url));
      history?.add(url);
    },
  };
}
