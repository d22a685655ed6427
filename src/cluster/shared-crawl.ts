// Runs a crawl as one of any number of nodes that share it through Redis.

import { crawl, crawlerOf } from '../crawl/crawl.js';
import type { RunOptions } from '../crawl/run-context.js';
import type { CrawlSummary } from '../crawl/summary.js';
import { reportDirOf } from '../drift/folder.js';
import { RunError, UsageError } from '../errors.js';
import { silentLogger } from '../logger.js';
import type { CrawlTask } from '../task/crawl-task.js';
import { dayOf } from '../task/schema/dates.js';
import type { Task } from '../task/task.js';
import { RedisConnection } from './connection.js';
import { type NodeFolder, useFolderFor, withOwnFiles } from './node-folder.js';
import { RedisFrontier } from './redis-frontier.js';
import { type JoinRefusal, type Membership, type RunTotals, SharedRuns, startOf, type Turn } from './runs.js';
import type { ClusterSettings } from './settings.js';
import { withSharedBaselines } from './shared-baselines.js';
import { recordsInRedis } from './shared-records.js';

export interface Sharing {
  cluster: ClusterSettings;
  /** The same on all the nodes that mean the same crawl. */
  identity: unknown;
  folder: NodeFolder;
  turn?: Turn;
  /** When the command was given, on the clock of `performance.now`. */
  askedAt?: number;
}

/** The other nodes finished the run before this one could join it. Nothing is wrong. */
export class RunOver extends Error {}

/** Like `crawl`. The summary counts what this node did, and lists the failures of all. */
export async function sharedCrawl(whole: Task, options: RunOptions, sharing: Sharing): Promise<CrawlSummary> {
  const { fresh, retryFailed, logger = silentLogger } = options;
  const { turn, askedAt } = sharing;
  const task = await crawlerOf(whole, options);
  const connection = await RedisConnection.open(sharing.cluster, logger);
  const runs = new SharedRuns(connection, sharing.identity);
  try {
    const ageMs = askedAt === undefined ? undefined : performance.now() - askedAt;
    const membership = await runs.join(task, { fresh, retryFailed, turn, ageMs });
    if ('refusal' in membership) throw refusalOf(membership.refusal, whole);
    try {
      if (!(await runs.extractsAlike(membership, options.extract ? whole.extract : undefined))) {
        throw new UsageError(
          `This node would not extract the rows that the run's other nodes do. Give every node the same extraction rules, and --extract to all or none.`,
        );
      }
      announce(membership, options);
      await connection.tryBriefly(runs.leave());
      const dir = options.reportDir ?? reportDirOf(whole, sharing.folder.stateDir);
      return await withSharedBaselines(connection, { key: runs.baselinesKey, dir }, () =>
        takePart(whole, task, options, sharing, runs, membership),
      );
    } finally {
      await connection.tryBriefly(runs.leave(membership.id));
    }
  } finally {
    connection.close();
  }
}

function refusalOf(refusal: JoinRefusal, { file, name }: Task): Error {
  switch (refusal) {
    case 'nothing-failed':
      return new UsageError(`The last shared run of ${file ?? name} left no failed URLs to try again.`);
    case 'other-task':
      return new UsageError(
        `Other nodes are crawling ${name} with other seeds, rules or limits than ${file ?? 'this task'} has. Give every node the same task, or give this one another name.`,
      );
    case 'over':
      return new RunOver('The other nodes finished the run before this one could join it.');
    case 'outdated':
      return new RunError('A later run of the job has begun.');
  }
}

function announce({ id, others, edited }: Membership, { fresh, logger = silentLogger }: RunOptions): void {
  logger.info({ run: id, others }, others > 0 ? `joining run ${id}` : `first node of run ${id}`);
  if (fresh && others > 0) logger.warn({}, 'other nodes are at work on this run, so --fresh does not give it up');
  if (edited) logger.warn({}, 'the task was edited since the run began; pages that were visited are not visited again');
}

async function takePart(
  whole: Task,
  task: CrawlTask,
  options: RunOptions,
  { folder, turn }: Sharing,
  { connection, recordsKey }: SharedRuns,
  membership: Membership,
): Promise<CrawlSummary> {
  const { id, round } = membership;
  const { stateDir } = folder;
  await useFolderFor(folder, `${id} ${round}`);
  let frontier: RedisFrontier | undefined;
  const openFrontier = async (): Promise<RedisFrontier> => {
    frontier = new RedisFrontier(connection, membership, task);
    return frontier;
  };
  // A job's task is loaded as of the run's start already.
  const days = task.dated && !turn ? [dayOf(startOf(membership), whole.timeZone)] : undefined;
  // A history table is shared already, and spares Redis a record for each page.
  const records = whole.watch || task.recrawl ? recordsInRedis(connection, recordsKey) : undefined;
  const shared = {
    runId: id,
    openFrontier,
    records,
    retrying: round > 0,
    fetchedByAll: () => frontier?.totals?.fetched,
  };
  const own = { ...options, days, stateDir, fresh: false, retryFailed: false, shared };
  const summary = await crawl(withOwnFiles(whole, folder), own);
  return frontier?.totals ? withTotals(summary, frontier.totals, round) : summary;
}

function withTotals(summary: CrawlSummary, { fetched, failures, first }: RunTotals, round: number): CrawlSummary {
  const unreachable = summary.ending === 'finished' && round === 0 && fetched === 0 && failures.length > 0;
  const [pages, failed] = [fetched, failures.length].map((count) => count.toLocaleString('en-US'));
  // What the run left unfetched is counted by one node, so that the nodes' summaries add up.
  const { 'too-deep': _deep, 'page-budget': _pages, 'time-budget': _time, ...ownSkips } = summary.skipped;
  return {
    ...summary,
    skipped: first ? summary.skipped : ownSkips,
    ending: unreachable ? 'unreachable' : summary.ending,
    notes: [...summary.notes, `All nodes together: ${pages} fetched, ${failed} failed.`],
  };
}
