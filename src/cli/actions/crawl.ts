import { relative } from 'node:path';
import { type ClusterSettings, clusterSettings } from '../../cluster/settings.js';
import { crawl, crawlerOf, hasWorkToRetry } from '../../crawl/crawl.js';
import type { RunOptions } from '../../crawl/run-context.js';
import type { CrawlProgress, CrawlSummary } from '../../crawl/summary.js';
import { acceptDrift, reportDirOf } from '../../drift/folder.js';
import { type Problem, RunError, TaskError } from '../../errors.js';
import { hasUnfinishedRun } from '../../state/journal.js';
import { totalOf } from '../../tally.js';
import { loadTask } from '../../task/load.js';
import type { Task } from '../../task/task.js';
import { tuneCrawlIfLong } from '../../tuning.js';
import { interruptSignal } from '../interrupt.js';
import { crawlSummaryLines } from '../lines/crawl-summary.js';
import type { ClusterOptions } from '../options/cluster.js';
import type { DriftOptions, RunFlags } from '../options/run-flags.js';
import { openReporter, type Reporter } from '../reporter.js';
import { printFailure, printResult, rowStream } from '../results.js';
import { stateDirFor } from '../state-dir.js';
import { EXIT, grouped, printError } from '../terminal.js';

/** The live rate is taken over this many progress reports. */
const RATE_WINDOW = 12;

interface Options extends ClusterOptions, RunFlags {
  extract?: boolean;
  fresh?: boolean;
  recheck?: boolean;
  retryFailed?: boolean;
  replay?: string;
}

/** Gives a summary, or says why there was nothing to do. */
type Crawl = (task: Task, options: RunOptions & { stateDir: string }) => Promise<CrawlSummary | string>;

export async function runCrawls(files: string[], options: Options): Promise<void> {
  const { extract, fresh, retryFailed, threads, define, failOnDrift } = options;
  const replay = options.replay === undefined ? undefined : [options.replay];
  const defined = Object.entries(define ?? {}).sort();
  const start = options.redis === undefined ? alone : asNode(clusterSettings(options.redis, options.lease), defined);
  const tasks = await loadAll(files, options);
  const signal = interruptSignal();
  const command = [files.map((file) => relative('.', file)), defined, replay, retryFailed];
  const list =
    tasks.length > 1 ? await (await import('../task-list.js')).TaskList.open(tasks, command, fresh) : undefined;
  let unfinished = false;
  for (const [index, task] of tasks.entries()) {
    const stateDir = stateDirFor(task, define, replay);
    const reportDir = reportDirOf(task);
    const { days, status: earlier } = list?.turnOf(index) ?? {};
    if (tasks.length > 1) printError(`${task.file}:`);
    if (earlier !== undefined) skip(task, 'It finished before the interruption. Add --fresh to run every task again.');
    else if (options.acceptDrift) acceptDrift(reportDir, extract ? ['crawl', 'extract'] : ['crawl']);
    const status =
      earlier ??
      (await runOne(start, task, openReporter(options), {
        extract,
        fresh,
        recheck: options.recheck,
        retryFailed,
        replay,
        threads,
        signal,
        stateDir,
        reportDir,
        failOnDrift,
        days,
        // The run of a cluster has not finished just because one node's journal is done with it.
        onBegun: () => options.redis ?? list?.note(index, { begunIn: relative('.', stateDir) }),
      }));
    if (status === EXIT.interrupted || hasUnfinishedRun(stateDir)) unfinished = true;
    else list?.note(index, { status });
    // Drift in one task must not hide that another could not run.
    if (status !== EXIT.ok && (status !== EXIT.drift || !process.exitCode)) process.exitCode = status;
    if (signal.aborted && (unfinished || index < tasks.length - 1)) {
      if (status === EXIT.ok) process.exitCode ||= EXIT.interrupted;
      return list?.close('interrupted');
    }
  }
  list?.close(unfinished ? 'unfinished' : 'finished');
}

/** A task with nothing to try again is no fault, and must not keep the next task from its turn. */
const alone: Crawl = async (task, options) =>
  options.retryFailed && !hasWorkToRetry(options.stateDir)
    ? `The last run of ${task.file} left no failed URLs to try again.`
    : crawl(task, options);

/** Nodes on other machines have other paths, so a crawl is known by its name, its first site and its -D values. */
function asNode(cluster: ClusterSettings, defined: unknown): Crawl {
  return async (task, options) => {
    const { claimNodeFolder } = await import('../../cluster/node-folder.js');
    const [{ RunOver, sharedCrawl }, folder] = await Promise.all([
      import('../../cluster/shared-crawl.js'),
      claimNodeFolder(options.stateDir),
    ]);
    const site = task.crawl?.seeds[0]?.url ?? task.crawl?.sitemaps[0];
    const identity = [task.name, site && new URL(site).host, defined];
    return sharedCrawl(task, options, { cluster, identity, folder, askedAt: 0 })
      .catch((error) => (error instanceof RunOver ? error.message : Promise.reject(error)))
      .finally(folder.release);
  };
}

/** Every file's problems are reported before any crawl starts. */
async function loadAll(files: string[], { define, extract, logFile }: Options): Promise<Task[]> {
  const tasks: Task[] = [];
  const problems: Problem[] = [];
  for (const file of files) {
    try {
      const task = await loadTask(file, { define });
      await crawlerOf(task, { extract });
      if (logFile)
        (await import('../../extract/refuse-overwriting.js')).refuseOverwriting(task, {
          sinks: extract ? task.extract?.sinks : [],
          logFile,
        });
      tasks.push(task);
    } catch (error) {
      if (!(error instanceof TaskError)) throw error;
      problems.push(...error.problems);
    }
  }
  if (problems.length > 0) throw new TaskError(problems);
  return tasks;
}

/** Gives the exit status. A task that cannot be carried out does not keep the others from running. */
async function runOne(
  start: Crawl,
  task: Task,
  reporter: Reporter,
  { failOnDrift, ...options }: Parameters<Crawl>[1] & DriftOptions,
): Promise<number> {
  try {
    const run = start(task, {
      ...options,
      stdout: rowStream(),
      logger: reporter.logger,
      onProgress: progressShower(reporter),
    });
    const summary = await run.finally(reporter.close);
    if (typeof summary === 'string') return skip(task, summary);
    printResult({ task: task.file, summary });
    printError((await crawlSummaryLines(summary)).join('\n'));
    if (summary.ending === 'interrupted') return EXIT.interrupted;
    if (summary.ending === 'unreachable' || summary.mostlyRefused) return EXIT.failed;
    return failOnDrift && summary.drift.length > 0 ? EXIT.drift : EXIT.ok;
  } catch (error) {
    if (!(error instanceof RunError)) throw error;
    return printFailure(error, { task: task.file });
  }
}

function skip(task: Task, why: string): number {
  printResult({ task: task.file, skipped: why });
  printError(why);
  return EXIT.ok;
}

function progressShower(reporter: Reporter): (progress: CrawlProgress) => void {
  const recent: CrawlProgress[] = [];
  return (progress) => {
    if (recent.push(progress) > RATE_WINDOW) recent.shift();
    const { fetched: done, stored, queued, failed, seconds } = progress;
    tuneCrawlIfLong(done);
    const rate = (done - recent[0].fetched) / (seconds - recent[0].seconds) || 0;
    const errors = totalOf(failed);
    const speed = rate < 10 ? rate.toFixed(1) : grouped(rate);
    const line = `${grouped(done)} done, ${grouped(stored)} stored, ${grouped(queued)} queued, ${speed} pages/s, ${grouped(errors)} errors`;
    reporter.progress(line, { done, stored, queued, pagesPerSecond: Number(rate.toFixed(1)), errors });
  };
}
