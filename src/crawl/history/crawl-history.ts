// What earlier runs know of a page, and what this run adds. The history table and the Bloom file say that a page was
// stored; its record says all else, and overrules them.
import { crawlScope } from '../../drift/scope.js';
import { LimitError } from '../../errors.js';
import type { PageResult } from '../../extract/page-result.js';
import type { Failure, Lease, Link, Visit } from '../../frontier/frontier.js';
import { RequestSecrets } from '../../frontier/request-secrets.js';
import {
  type FailureEvent,
  isQuiet,
  type PageRecord,
  type PageRequest,
  type Sighting,
} from '../../history/page-record.js';
import type { StoredUrls } from '../../history/stored-urls.js';
import { compileIgnoredParams } from '../../http/dedupe-key.js';
import { UrlPattern } from '../../java/url-pattern.js';
import { fingerprint, newFingerprint } from '../../state/fingerprint.js';
import { FingerprintSet } from '../../state/fingerprint-set.js';
import type { CrawlTask } from '../../task/crawl-task.js';
import type { FetchItem } from '../fetch/fetch-item.js';
import type { CrawlRequest } from '../hooks/hooks.js';
import type { Plan, Skip } from '../links/admission.js';
import { pageKey, rememberedAs } from '../links/page-key.js';
import { RuleSet, stores } from '../links/rules.js';
import type { Outcome } from '../outcome.js';
import type { Download, KnownPage } from '../pages/download.js';
import type { SkipReason } from '../summary.js';
import { makeConditional, sightingOf } from './recrawl.js';
import type { RunRecords } from './run-records.js';

/** How a page that has arrived compares with its record. */
export interface Comparison {
  unchanged?: boolean;
  sighting?: Sighting;
  activeAt?: number;
  /** False if it is unchanged in its rows alone, and so repeats no archived body. */
  original?: Sighting | false;
  /** Its rows, if the comparison has made them. */
  result?: PageResult;
  /** What it adds to the run, if not all the links that the rules admit. */
  links?: Link[];
}

/** What the engine asks and tells of each page. */
export interface PageHistory<Result extends Comparison = Comparison> {
  /** Undefined for a new page. It may make the request conditional. */
  lookUp(item: FetchItem, plan: Plan, request: CrawlRequest): Promise<KnownPage | undefined> | undefined;
  /** What a 404 or 410 means, if not a failure. */
  gone?(item: FetchItem, known: KnownPage, status: number): Promise<Outcome | undefined>;
  /** `queued` gives the links that the rules admit and the run lacks, and `followed` all of them. */
  compare(
    page: Download,
    queued: () => Link[],
    refusal: () => Skip | undefined,
    followed: () => Visit[],
  ): Promise<Result> | undefined;
  /** Call it as the page is written. `skipped` is why a page that the rules would store was not stored. */
  record(page: Download, skipped: SkipReason | undefined, comparison?: Result): void;
  /** A lease has ended in some other way than a failure. */
  finished(lease: Lease, outcome: Outcome): void;
  failed(lease: Lease, failure: Failure): void;
}

export class CrawlHistory implements PageHistory {
  /** Whether the task keeps a record of the pages that it stores. */
  readonly keepsStored: boolean;
  readonly secrets: RequestSecrets;
  private readonly ignoredParams?: RegExp;
  private readonly print = newFingerprint();
  /** The pages that failed or were forgotten before this sitting, and of those the forgotten ones. */
  private readonly pending = new FingerprintSet();
  private readonly forgotten = new FingerprintSet();
  /** A doubt can come before its page is written. */
  private readonly doubted = new FingerprintSet();
  private forgottenPatterns: UrlPattern[] = [];
  private cachedScope?: string;
  private rules?: RuleSet;

  /** A replay has no `records`. */
  constructor(
    private readonly task: CrawlTask,
    private readonly stored: StoredUrls,
    readonly records?: RunRecords,
    /** A Watcher then decides on each page, and asks here what the history table and the Bloom file hold. */
    readonly watched = false,
  ) {
    this.keepsStored =
      records !== undefined && (watched || task.recrawl || (task.history ?? task.bloomPath) !== undefined);
    this.secrets = new RequestSecrets(task);
    this.ignoredParams = compileIgnoredParams(task.ignoreParams);
  }

  /** A digest of the task's seeds and rules that their dates do not change. */
  get scope(): string {
    this.cachedScope ??= crawlScope(this.task).id;
    return this.cachedScope;
  }

  keyOf(visit: Visit): string {
    return pageKey(visit, this.ignoredParams);
  }

  /** Call it once an interrupted run's events are delivered, and before any link is admitted. */
  async load(): Promise<void> {
    const store = this.records?.store;
    if (store === undefined) return;
    this.forgottenPatterns = (await store.forgottenPatterns()).map((pattern) => new UrlPattern(pattern));
    for await (const [page, { request, forgotten }] of store.pending()) {
      const key = request ? this.keyOf(this.secrets.reveal(request.visit)) : page;
      if (key !== page) await store.rename(page, key);
      this.pending.add(fingerprint(key, this.print));
      if (forgotten) this.forgotten.add(this.print);
    }
  }

  /** Whether an earlier run stored it for certain. When only its record can tell, false. */
  remembers(visit: Visit): boolean {
    if (this.watched || !this.stored.has(rememberedAs(visit))) return false;
    return !this.isIn(this.forgotten, visit) && !this.matchesForgotten(visit);
  }

  /** Whether a run stored it, watched or not, and it has not been forgotten since. */
  wasStored(visit: Visit, record: PageRecord = {}): boolean {
    if (record.seenAt !== undefined || record.forgotten) return !record.forgotten;
    return this.stored.has(rememberedAs(visit)) && !this.matchesForgotten(visit);
  }

  lookUp({ visit }: FetchItem, plan: Plan, request: CrawlRequest): Promise<KnownPage | undefined> | undefined {
    if (!this.keepsStored || !plan.store || visit.forgotten) return undefined;
    return this.task.recrawl || this.stored.has(rememberedAs(visit)) ? this.read(visit, plan, request) : undefined;
  }

  compare(page: Download, queued: () => Link[], _: unknown, followed: () => Visit[]): Promise<Comparison> | undefined {
    const { item, plan, known } = page;
    if (!plan.store) return undefined;
    if (known?.linksOnly) return item.visit.seed ? undefined : this.lastActive(queued(), known, page.fetchedAt);
    if (!this.task.recrawl) return undefined;
    if (page.response.status === 304) return Promise.resolve({ unchanged: true });
    const links = plan.follow ? followed().map((link) => this.secrets.conceal(link)) : undefined;
    return sightingOf(page, links, known?.sighting).then((sighting) => ({
      sighting,
      unchanged: sighting.digest === known?.sighting?.digest,
    }));
  }

  record(page: Download, skipped: SkipReason | undefined, comparison?: Comparison): void {
    const { item, plan, fetchedAt: at } = page;
    const { visit, lease } = item;
    const { sighting, activeAt, unchanged } = comparison ?? {};
    if (!plan.store || !this.remember(page, skipped) || !this.keepsStored) return;
    if (skipped === undefined || skipped === 'off-topic') {
      const request = this.requestOf(visit, lease.depth, plan.ruleIndex);
      this.records?.push(this.keyOf(visit), { type: 'stored', at, request, sighting });
    } else if (unchanged || activeAt !== undefined) {
      this.records?.push(this.keyOf(visit), { type: 'seen', at, sighting, activeAt });
    }
  }

  /** Adds a stored page to the history table and the Bloom file. False for one that may not be the real page. */
  remember({ item: { visit, lease }, doubtful }: Download, skipped: SkipReason | undefined): boolean {
    if (doubtful || this.isIn(this.doubted, visit)) {
      if (skipped === undefined) this.doubt(visit, lease.depth);
      return false;
    }
    if (skipped === undefined && this.task.topic) this.stored.rememberTopicMatch(rememberedAs(visit));
    // An off-topic page need not be examined again.
    if (this.keepsStored && (skipped === undefined || skipped === 'off-topic'))
      this.stored.remember(rememberedAs(visit));
    return true;
  }

  /** For a page that this run stores, or has stored, and that may not be the real one. The next run stores it again. */
  doubt(visit: Visit, depth?: number): void {
    const request = this.requestOf(visit, depth);
    const rule = this.task.rules[request.rule ?? -1];
    const storedEarlier = !this.task.recrawl && this.remembers(visit);
    if (!this.keepsStored || !rule || !stores(rule.action) || storedEarlier) return;
    this.doubted.add(fingerprint(this.keyOf(visit), this.print));
    this.records?.push(this.keyOf(visit), { type: 'doubted', at: Date.now(), request });
  }

  finished({ visit }: Lease, outcome: Outcome): void {
    if (!this.isIn(this.pending, visit) || (outcome.kind === 'skip' && outcome.reason === 'host-budget')) return;
    this.records?.push(this.keyOf(visit), { type: 'settled' });
  }

  failed(lease: Lease, failure: Failure): void {
    this.records?.push(...this.failureEvent(lease, failure));
  }

  failureEvent({ visit, depth }: Lease, failure: Failure): [page: string, event: FailureEvent] {
    // A challenge that many pages redirect to says nothing of where to find them.
    const { via, referer, seed, carried, walk } = visit;
    const wanted = via && failure.reason === 'blocked' ? { url: via[0], referer, seed, carried, walk } : visit;
    const request = this.requestOf(wanted, depth);
    return [this.keyOf(wanted), { type: 'failed', at: Date.now(), request, failure }];
  }

  private async read(visit: Visit, plan: Plan, request: CrawlRequest): Promise<KnownPage | undefined> {
    const record = (await this.records?.store?.get(this.keyOf(visit))) ?? {};
    if (record.forgotten || (record.seenAt === undefined && this.matchesForgotten(visit))) return undefined;
    if (!this.task.recrawl) {
      const skip = !plan.follow || (!visit.seed && isQuiet(record, Date.now()));
      return {
        instead: skip ? { kind: 'skip', reason: 'remembered' } : undefined,
        linksOnly: true,
        activeAt: record.activeAt,
      };
    }
    if (record.sighting === undefined) return undefined;
    makeConditional(request, plan, record.sighting);
    const links = record.sighting.links?.map((link) => this.secrets.reveal(link));
    return { sighting: { ...record.sighting, links } };
  }

  /** A page is as active as the pages that the run reaches through it, so the way to a busy list stays open. */
  private async lastActive(queued: Link[], known: KnownPage, now: number): Promise<Comparison> {
    let activeAt = known.activeAt ?? now;
    for (const { visit } of queued) {
      if (activeAt >= now) break;
      const record = await this.records?.store?.get(this.keyOf(visit));
      activeAt = Math.max(activeAt, record?.activeAt ?? now);
    }
    return { activeAt };
  }

  requestOf({ linksOnly, forgotten, due, ...visit }: Visit, depth?: number, rule?: number): PageRequest {
    // By the next run, the items of the page before may have moved on to this one.
    visit.walk &&= { ...visit.walk, shown: undefined };
    rule ??= this.ruleOf(visit);
    visit.rule = undefined;
    return { visit: this.secrets.conceal(visit), depth, rule, scope: this.scope };
  }

  private ruleOf({ url, judgedAs = url, rule }: Visit): number | undefined {
    this.rules ??= new RuleSet(this.task.rules);
    try {
      return rule ?? this.rules.match(judgedAs);
    } catch (error) {
      if (error instanceof LimitError) return undefined;
      throw error;
    }
  }

  private isIn(pages: FingerprintSet, visit: Visit): boolean {
    return pages.size > 0 && pages.find(fingerprint(this.keyOf(visit), this.print)) !== 0;
  }

  private matchesForgotten({ url }: Visit): boolean {
    return this.forgottenPatterns.some((pattern) => pattern.matches(url));
  }
}
