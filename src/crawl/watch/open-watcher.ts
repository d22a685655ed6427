import { crawlScope } from '../../drift/scope.js';
import type { Extraction } from '../../extract/extraction.js';
import type { Sink } from '../../sinks/sink.js';
import { recall, remember } from '../../state/remembered.js';
import type { WatchSpec } from '../../task/watch-spec.js';
import type { DuePages } from '../history/due-pages.js';
import type { RunRecords } from '../history/run-records.js';
import type { RunContext } from '../run-context.js';
import { ChangeFeed } from './change-feed.js';
import { LinkWatch, type LinkWatchParts } from './link-watch.js';
import { RowReader } from './page-rows.js';
import { RowLabels } from './row-labels.js';
import { RowWatch } from './row-watch.js';
import { Watcher } from './watcher.js';

/** More seeds, or another budget, give a known list nothing new to show. */
const NO_STARTS = { seeds: [], sitemaps: [], seedFile: undefined, maxPages: undefined, maxPagesPerHost: undefined };

interface Parts extends Pick<LinkWatchParts, 'history' | 'admission' | 'finder' | 'frontier'> {
  due: DuePages;
  extraction?: Extraction;
  keyed: Sink[];
}

export async function openWatcher(spec: WatchSpec, context: RunContext, parts: Parts): Promise<Watcher> {
  const { task, whole, journal, shared } = context;
  const { history, admission, extraction, keyed } = parts;
  const records = history.records as RunRecords;
  const recheck = task.recrawl || context.recheck === true || recall<boolean>(journal, 'recheck') === true;
  remember(journal, 'recheck', () => recheck);
  parts.due.recheck = recheck;
  const scope = crawlScope({ ...task, ...NO_STARTS }).id;
  const feed = await ChangeFeed.open(spec, context, records);
  const reader = await RowReader.open(spec, context, extraction);
  const rows = new RowWatch({ reader, labels: new RowLabels(spec, records), records, feed, keyed, task: whole.name });
  const links = new LinkWatch({ ...parts, records, scope, recheck, maxDepth: task.maxDepth ?? Infinity });
  const retrying = context.record.retrying || shared?.retrying === true;
  const own = { history, records, admission, links, rows, intervals: spec, scope, recheck, retrying };
  return new Watcher(own, feed, reader.extraction);
}
