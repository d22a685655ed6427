// The crawl's loop: starts jobs while there is room, applies their outcomes, and knows when it is over.

import type { Frontier } from '../frontier/frontier.js';
import type { Logger } from '../logger.js';
import type { Committer } from '../state/committer.js';
import { addToTally } from '../tally.js';
import type { CrawlTask } from '../task/crawl-task.js';
import { LONGEST_TIMER_MS } from '../time.js';
import type { Outcome } from './outcome.js';
import { type Host, type Job, Scheduler } from './scheduler.js';
import { type Budget, isShared, type SharedFrontier } from './sharing.js';
import type { CrawlCounts } from './summary.js';
import type { Visitor } from './visitor.js';

/** A rest longer than this would look like a hang. */
const NOTABLE_REST_MS = 15_000;

export type Stop = 'drained' | 'interrupted' | Budget;

export interface EngineParts {
  task: CrawlTask;
  counts: CrawlCounts;
  frontier: Frontier;
  visitor: Visitor;
  logger: Logger;
  /** Makes the requests in flight end at once. */
  abortRequests(): void;
}

export class Engine {
  readonly scheduler: Scheduler;
  private readonly shared?: SharedFrontier;
  private committer?: Committer;
  private stop?: Stop;
  private failure?: { error: unknown };
  /** Sources that may still bring seeds. */
  private openSources = 0;
  private settle?: () => void;
  private readonly restsExplained = new Set<Host>();

  constructor(private readonly parts: EngineParts) {
    this.scheduler = new Scheduler(parts.task, parts.frontier, () => this.advance());
    if (isShared(parts.frontier)) this.shared = parts.frontier;
  }

  /** Resolves when nothing is in flight and nothing more will start. */
  async run(committer: Committer, signal: AbortSignal): Promise<Stop> {
    const { task, frontier } = this.parts;
    this.committer = committer;
    const interrupt = (): void => this.halt('interrupted');
    const deadline =
      task.maxTimeMs && setTimeout(() => this.halt('time-budget'), Math.min(task.maxTimeMs, LONGEST_TIMER_MS));
    signal.addEventListener('abort', interrupt);
    if (signal.aborted) interrupt();
    this.shared?.join({
      paceOf: (host) => this.scheduler.hostNamed(host).pace,
      commitSoon: () => committer.wrote(1, 0),
      halt: (why) => this.halt(why),
      fail: (error) => {
        this.fail(error);
        this.advance();
      },
    });
    frontier.watch(
      (host) => this.scheduler.noteWork(host),
      () => this.advance(),
    );
    // Waiting for seeds or for other nodes may involve no timer or socket that would keep the process alive.
    const keepAlive = setInterval(() => {}, LONGEST_TIMER_MS);
    await new Promise<void>((resolve) => {
      this.settle = resolve;
      this.advance();
    });
    this.settle = undefined;
    clearInterval(keepAlive);
    clearTimeout(deadline);
    signal.removeEventListener('abort', interrupt);
    this.shared?.leave();
    this.scheduler.close();
    if (this.failure) throw this.failure.error;
    return this.stop ?? 'drained';
  }

  /** The crawl does not run dry before `source` has settled. */
  awaitSeeds(source: Promise<void>): void {
    this.openSources++;
    source
      .catch((error) => this.fail(error))
      .finally(() => {
        this.openSources--;
        this.advance();
      });
  }

  /** Starts whatever can start. Call it whenever that may have changed. */
  advance(): void {
    const { scheduler, committer, settle, shared } = this;
    if (settle === undefined || committer === undefined) return;
    const { task, counts, frontier } = this.parts;
    const maxPages = shared ? Infinity : (task.maxPages ?? Infinity);
    if (committer.failure !== undefined) this.fail(committer.failure);
    // An interruption ends the sources too, with seeds left unread.
    if (this.openSources === 0 && !this.stop) shared?.seeded();
    const over = frontier.drained && this.openSources === 0;
    if (!over && counts.fetched >= maxPages) this.stop ??= 'page-budget';
    try {
      while (!this.stop && !committer.congested && counts.fetched + scheduler.inFlight < maxPages) {
        const job = scheduler.next();
        if (job === undefined) break;
        void this.work(job, committer);
      }
    } catch (error) {
      this.fail(error);
    }
    if (shared && !this.stop && !committer.congested && scheduler.inFlight < task.maxThreads) shared.wantWork();
    if (scheduler.inFlight > 0 || !(this.stop || over)) return;
    // A budget that ran out with the last page has left nothing undone. An interruption may have left seeds unread.
    if (over && (shared || this.stop !== 'interrupted')) this.stop = 'drained';
    settle();
  }

  private halt(why: Stop): void {
    this.stop ??= why;
    this.advance();
  }

  private fail(error: unknown): void {
    if (this.failure) return;
    this.failure = { error };
    this.stop = 'interrupted';
    this.parts.abortRequests();
  }

  private async work(job: Job, committer: Committer): Promise<void> {
    let outcome: Outcome | undefined;
    try {
      outcome = await this.parts.visitor.visit(job);
    } catch (error) {
      this.fail(error);
    }
    this.scheduler.release(job);
    this.shared?.notePace(job.host.name);
    this.explainRest(job.host);
    try {
      if (outcome && !this.failure) this.apply(job, outcome, committer);
    } catch (error) {
      // The page may be in some outputs and not in others, so nothing more may be committed.
      void committer.stop();
      this.fail(error);
    }
    this.advance();
  }

  /** Once for each host, and not for a delay that the task itself sets. */
  private explainRest(host: Host): void {
    const { readyAt, delayMs, settings } = host.pace;
    if (readyAt === 0 || this.restsExplained.has(host)) return;
    const restMs = readyAt - performance.now();
    if (restMs <= Math.max(NOTABLE_REST_MS, settings.delayMs)) return;
    this.restsExplained.add(host);
    const cause = restMs <= delayMs ? 'the Crawl-delay in its robots.txt asks' : 'it is busy or failing';
    this.parts.logger.warn({ host: host.name }, `waiting ${Math.round(restMs / 1000)} s for ${host.name}, as ${cause}`);
  }

  /** One synchronous stretch, so that a commit has all of a page or none of it. */
  private apply(job: Job, outcome: Outcome, committer: Committer): void {
    const { counts, frontier, logger } = this.parts;
    const { url } = job.visit;
    if (outcome.kind === 'again') {
      this.scheduler.defer(job, outcome.afterMs);
      return;
    }
    if (outcome.kind === 'done') {
      outcome.record?.();
      frontier.finish(job.lease, outcome.links, outcome.step, outcome.record !== undefined);
    } else if (outcome.kind === 'skip') {
      addToTally(counts.skipped, outcome.reason, url, outcome.detail);
      frontier.finish(job.lease, [], 0);
    } else {
      const failure = { url, reason: outcome.reason, detail: outcome.detail };
      addToTally(counts.failed, outcome.reason, url, outcome.detail);
      frontier.fail(job.lease, failure);
      logger.warn({ ...failure, referer: job.visit.referer }, 'page failed');
    }
    committer.wrote(1, outcome.kind === 'done' ? outcome.bytes : 0);
  }
}
