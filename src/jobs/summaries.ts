// Adds up what the workers of a run have counted.
import { groupBy } from '../collections.js';
import type { CrawlProgress, HostHealth } from '../crawl/summary.js';
import type { ExtractTotals, FieldYield, RuleYield } from '../extract/summary.js';
import type { SinkReport } from '../sinks/sink.js';
import { mergeTallies, type Tally, totalOf } from '../tally.js';
import type { Progress, RunSummary, Totals } from './job.js';

type CrawlPart = NonNullable<RunSummary['crawl']>;

export const NO_TOTALS: Totals = { pages: 0, stored: 0, rows: 0, failed: 0, skipped: 0, queued: 0, bytes: 0 };

export function progressOf(crawl?: CrawlProgress, extract?: ExtractTotals): Progress {
  const counts = crawl ?? extract;
  const totals = {
    pages: crawl?.fetched ?? extract?.pages ?? 0,
    stored: crawl?.stored ?? 0,
    rows: extract?.rows ?? crawl?.rows ?? 0,
    failed: totalOf(counts?.failed ?? {}),
    skipped: totalOf(counts?.skipped ?? {}),
    queued: crawl?.queued ?? 0,
    bytes: crawl?.bytes ?? 0,
  };
  return {
    totals,
    statuses: { ...crawl?.statuses },
    latency: [...(crawl?.latency ?? [])],
    hosts: crawl?.hosts,
    proxies: crawl?.proxies,
  };
}

export function mergeProgress(parts: Progress[]): Progress {
  return parts.reduce(
    (a, b) => ({
      // The workers of a run share one queue.
      totals: { ...addCounts(a.totals, b.totals), queued: Math.max(a.totals.queued, b.totals.queued) },
      statuses: addCounts(a.statuses, b.statuses),
      latency: addLists(a.latency, b.latency),
    }),
    progressOf(),
  );
}

export function mergeSummaries(parts: RunSummary[]): RunSummary {
  const crawls = parts.flatMap(({ crawl }) => crawl ?? []);
  const extracts = parts.flatMap(({ extract }) => extract ?? []);
  return {
    crawl: crawls.length > 0 ? crawls.reduce(mergeCrawls) : undefined,
    extract: extracts.length > 0 ? extracts.reduce(mergeExtracts) : undefined,
  };
}

/** What the summaries of a crawl and of an extraction both have. */
function mergeCommon<Part extends CrawlPart | ExtractTotals>(a: Part, b: Part): Part {
  return {
    ...addCounts(a, b),
    ending: a.ending === 'finished' ? b.ending : a.ending,
    resumed: a.resumed || b.resumed,
    seconds: Math.max(a.seconds, b.seconds),
    skipped: addTallies(a.skipped, b.skipped),
    failed: addTallies(a.failed, b.failed),
    notes: [...new Set([...a.notes, ...b.notes])],
  };
}

function mergeCrawls(a: CrawlPart, b: CrawlPart): CrawlPart {
  const [larger] = [a, b].sort((x, y) => y.fetched + totalOf(y.failed) - x.fetched - totalOf(x.failed));
  return {
    ...mergeCommon(a, b),
    queued: Math.max(a.queued, b.queued),
    statuses: addCounts(a.statuses, b.statuses),
    latency: addLists(a.latency, b.latency),
    rules: pairUp(a.rules, b.rules, addCounts),
    hosts: mergeBy([...a.hosts, ...b.hosts], ({ host }) => host, mergeHosts),
    proxies: [...a.proxies, ...b.proxies],
    drift: mergeBy(
      [...a.drift, ...b.drift],
      ({ stage, rule, kind, field }) => [stage, rule, kind, field].join(),
      (first) => first,
    ),
    changes: a.changes &&
      b.changes && {
        ...addCounts(a.changes, b.changes),
        sinks: mergeBy([...a.changes.sinks, ...b.changes.sinks], ({ location }) => location, mergeSinks),
      },
    mostlyRefused: larger.mostlyRefused,
    driftFree: a.driftFree && b.driftFree,
    usual: a.usual && b.usual ? { ...addCounts(a.usual, b.usual), seconds: a.usual.seconds } : undefined,
    locations: [...new Set([...a.locations, ...b.locations])],
  };
}

function mergeHosts(a: HostHealth, b: HostHealth): HostHealth {
  const sum = addCounts(a, b);
  return { ...sum, meanLatencyMs: (a.meanLatencyMs * a.requests + b.meanLatencyMs * b.requests) / (sum.requests || 1) };
}

function mergeExtracts(a: ExtractTotals, b: ExtractTotals): ExtractTotals {
  return {
    ...mergeCommon(a, b),
    rules: pairUp(a.rules, b.rules, mergeYields),
    sinks: mergeBy([...a.sinks, ...b.sinks], ({ location }) => location, mergeSinks),
    damage: [...a.damage, ...b.damage],
  };
}

function mergeYields(a: RuleYield, b: RuleYield): RuleYield {
  const fields = mergeBy<[string, FieldYield]>(
    [...Object.entries(a.fields), ...Object.entries(b.fields)],
    ([name]) => name,
    ([name, x], [, y]) => [
      name,
      { ...addCounts(x, y), sizes: addLists(x.sizes, y.sizes), emptyAt: x.emptyAt.length > 0 ? x.emptyAt : y.emptyAt },
    ],
  );
  return { ...addCounts(a, b), fields: Object.fromEntries(fields) };
}

function mergeSinks(a: SinkReport, b: SinkReport): SinkReport {
  const rejected = a.rejected && b.rejected ? addCounts(a.rejected, b.rejected) : (a.rejected ?? b.rejected);
  return { ...addCounts(a, b), rejected };
}

/** Adds the properties that are numbers in both, and takes the others from `a` where it has them. */
function addCounts<T extends object>(a: T, b: T): T {
  const sum = { ...b, ...a };
  for (const key of Object.keys(a) as (keyof T)[]) {
    const [x, y] = [a[key], b[key]];
    if (typeof x === 'number' && typeof y === 'number') Object.assign(sum, { [key]: x + y });
  }
  return sum;
}

function addTallies(a: Tally<string>, b: Tally<string>): Tally<string> {
  const sum = { ...a };
  mergeTallies(sum, b);
  return sum;
}

function addLists(a: number[], b: number[]): number[] {
  return Array.from({ length: Math.max(a.length, b.length) }, (_, index) => (a[index] ?? 0) + (b[index] ?? 0));
}

function pairUp<T>(a: T[], b: T[], merge: (a: T, b: T) => T): T[] {
  return [...a.map((item, index) => (index < b.length ? merge(item, b[index]) : item)), ...b.slice(a.length)];
}

function mergeBy<T>(items: T[], keyOf: (item: T) => string, merge: (a: T, b: T) => T): T[] {
  return [...groupBy(items, keyOf).values()].map((group) => group.reduce(merge));
}
