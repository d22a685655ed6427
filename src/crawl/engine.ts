// The crawl's loop: starts fetches while there is room, has their pages processed, applies the outcomes, and knows
// when it is over.

import type { Frontier } from '../frontier/frontier.js';
import type { Logger } from '../logger.js';
import type { Committer } from '../state/committer.js';
import { addToTally } from '../tally.js';
import type { CrawlTask } from '../task/crawl-task.js';
import { LONGEST_TIMER_MS } from '../time.js';
import type { FetchItem } from './fetch/fetch-item.js';
import type { Fetcher } from './fetch/fetcher.js';
import type { HostGate } from './fetch/host-gate.js';
import type { PageHistory } from './history/crawl-history.js';
import type { Outcome } from './outcome.js';
import type { PagePipeline } from './pages/page-pipeline.js';
import { Scheduler } from './scheduler.js';
import type { Budget, Peers } from './sharing.js';
import type { CrawlCounts } from './summary.js';

export type Stop = 'drained' | 'interrupted' | Budget;

export interface EngineParts {
  task: CrawlTask;
  /** The budget that this process has to keep. */
  maxPages: number;
  counts: CrawlCounts;
  frontier: Frontier;
  peers: Peers;
  gate: HostGate;
  fetcher: Fetcher;
  pages: PagePipeline;
  history: PageHistory;
  logger: Logger;
  /** Makes the requests in flight end at once. */
  abortRequests(): void;
}

export class Engine {
  /** Items that are being fetched or processed. */
  active = 0;
  private readonly scheduler: Scheduler;
  /** Pages that have arrived make room for more requests, so that the workers and the network are both kept busy. */
  private readonly maxActive: number;
  private committer?: Committer;
  private stop?: Stop;
  private failure?: { error: unknown };
  /** Sources that may still bring seeds. */
  private openSources = 0;
  private lastSource?: () => Promise<void>;
  private seeded = false;
  private settle?: () => void;

  constructor(private readonly parts: EngineParts) {
    const { maxThreads } = parts.task;
    this.scheduler = new Scheduler(maxThreads, parts.frontier, parts.gate, () => this.advance());
    // With one request at a time, a page's links are known before the next page is chosen.
    this.maxActive = 3 * maxThreads - 2;
  }

  /** What waits in the frontier, or to be tried again. */
  get queued(): number {
    return this.parts.frontier.waiting + this.scheduler.deferred;
  }

  /** Resolves when nothing is in flight and nothing more will start. */
  async run(committer: Committer, signal: AbortSignal): Promise<Stop> {
    const { task, frontier, peers, gate } = this.parts;
    this.committer = committer;
    const interrupt = (): void => this.halt('interrupted');
    const deadline =
      task.maxTimeMs && setTimeout(() => this.halt('time-budget'), Math.min(task.maxTimeMs, LONGEST_TIMER_MS));
    signal.addEventListener('abort', interrupt);
    if (signal.aborted) interrupt();
    peers.join({
      hostNamed: (name) => gate.hostNamed(name),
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
    peers.leave();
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

  /** Calls `source` for more work when the crawl has run dry, unless it stops before. */
  afterwards(source: () => Promise<void>): void {
    this.lastSource = source;
  }

  /** Starts whatever can start. Call it whenever that may have changed. */
  advance(): void {
    const { scheduler, committer, settle } = this;
    if (settle === undefined || committer === undefined) return;
    const { task, maxPages, counts, frontier, peers } = this.parts;
    if (committer.failure !== undefined) this.fail(committer.failure);
    // An interruption ends the sources too, with seeds left unread.
    if (!this.seeded && this.openSources === 0 && !this.stop) {
      this.seeded = true;
      peers.seeded();
    }
    if (this.lastSource && frontier.drained && this.openSources === 0 && !this.stop) {
      this.awaitSeeds(Promise.resolve().then(this.lastSource));
      this.lastSource = undefined;
    }
    const over = frontier.drained && this.openSources === 0;
    if (!over && counts.fetched >= maxPages) this.stop ??= 'page-budget';
    if (this.active === 0 && frontier.waiting === 0) scheduler.noteIdle();
    const room = Math.min(this.maxActive, maxPages - counts.fetched);
    try {
      while (!this.stop && this.active < room && !committer.congested) {
        const item = scheduler.next();
        if (item) void this.work(item, committer);
        else {
          if (scheduler.inFlight < task.maxThreads) peers.wantWork();
          break;
        }
      }
    } catch (error) {
      this.fail(error);
    }
    if (this.active > 0 || !(this.stop || over)) return;
    // A budget or an interruption that came with the last page has left nothing undone.
    if (over && (this.seeded || this.stop !== 'interrupted')) this.stop = 'drained';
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

  private async work(item: FetchItem, committer: Committer): Promise<void> {
    const { fetcher, pages, peers, gate } = this.parts;
    const { host } = item;
    this.active++;
    let outcome: Outcome | undefined;
    try {
      const fetched = await fetcher.fetch(item);
      this.scheduler.release(item);
      if ('kind' in fetched) outcome = fetched;
      else {
        this.advance();
        // The pages that came with this one get their successors requested first, so the server works while we do.
        await undefined;
        outcome = await pages.process(fetched);
      }
    } catch (error) {
      this.fail(error);
    }
    this.active--;
    peers.notePace(host.name);
    gate.explainBackoff(host);
    try {
      if (outcome && !this.failure) this.apply(item, outcome, committer);
    } catch (error) {
      // The page may be in some outputs and not in others, so nothing more may be committed.
      void committer.stop();
      this.fail(error);
    }
    this.scheduler.ended(host);
    this.advance();
  }

  /** One synchronous stretch, so that a commit has all of a page or none of it. */
  private apply(item: FetchItem, outcome: Outcome, committer: Committer): void {
    const { counts, frontier, history, logger } = this.parts;
    const { url } = item.visit;
    if (outcome.kind === 'again') {
      this.scheduler.defer(item, outcome.afterMs, outcome.orWhenIdle);
      return;
    }
    if (outcome.kind === 'page') {
      frontier.finish(item.lease, outcome.write(), outcome.step, true);
    } else if (outcome.kind === 'redirect') {
      frontier.finish(item.lease, outcome.links, 0);
    } else if (outcome.kind === 'skip') {
      addToTally(counts.skipped, outcome.reason, url, outcome.detail);
      frontier.finish(item.lease, outcome.write?.() ?? [], outcome.step ?? 0);
    } else {
      const failure = { url, reason: outcome.reason, detail: outcome.detail };
      addToTally(counts.failed, outcome.reason, url, outcome.detail);
      frontier.fail(item.lease, failure);
      history.failed(item.lease, failure);
      logger.warn({ ...failure, referer: item.visit.referer }, 'page failed');
    }
    if (outcome.kind !== 'fail') history.finished(item.lease, outcome);
    committer.wrote(1, outcome.kind === 'page' ? outcome.bytes : 0);
  }
}
