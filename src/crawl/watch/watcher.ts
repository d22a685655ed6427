// A watched task's history: it fetches only what is due, and judges each page that arrives by its rows.
import type { Extraction } from '../../extract/extraction.js';
import type { Failure, Lease, Link, Visit } from '../../frontier/frontier.js';
import {
  isDue,
  type ListState,
  type PageEvent,
  type PageRecord,
  type WatchEvent,
  type Watched,
} from '../../history/page-record.js';
import { type Intervals, isPollDue, NO_RATE, pollIntervalMs, rateAfter, recheckAt } from '../../history/schedule.js';
import { hostOf } from '../../http/url.js';
import { DAY_MS } from '../../time.js';
import { type FetchItem, forgoTurn } from '../fetch/fetch-item.js';
import type { Comparison, CrawlHistory, PageHistory } from '../history/crawl-history.js';
import { makeConditional, sightingOf } from '../history/recrawl.js';
import type { RunRecords } from '../history/run-records.js';
import type { CrawlRequest } from '../hooks/hooks.js';
import type { Admission, Plan, Skip } from '../links/admission.js';
import type { Outcome } from '../outcome.js';
import type { Download, KnownPage } from '../pages/download.js';
import type { SkipReason } from '../summary.js';
import type { ChangeFeed } from './change-feed.js';
import type { FollowedPage, LinkWatch } from './link-watch.js';
import type { JudgedRow } from './row-changes.js';
import type { ComparedRows, RowWatch } from './row-watch.js';

/** A date on a page may be of anything, so it counts for no more age than this. */
const MAX_GIVEN_AGE_MS = 14 * DAY_MS;
/** A page that is gone is asked for a few more times, within this long. */
const GONE_FOR_GOOD_MS = 30 * DAY_MS;
/** A new page that has looked like a block page in this many runs is taken for what it is. */
const MAX_DOUBTS = 2;
const LEFT_AS_THEY_ARE: SkipReason[] = ['not-due', 'gone', 'remembered', 'host-budget'];

export interface WatcherParts {
  history: CrawlHistory;
  records: RunRecords;
  admission: Admission;
  links: LinkWatch;
  rows: RowWatch;
  intervals: Intervals;
  scope: string;
  recheck: boolean;
  /** The run tries again what has failed, however recently. */
  retrying: boolean;
}

interface Judgement extends Comparison {
  followed: FollowedPage;
  rows?: ComparedRows;
}

export class Watcher implements PageHistory<Judgement> {
  /** Whether every list that the run came to has shown its links. */
  readAllLists = true;
  /** Whether a seed that had not failed was left for a later run. */
  sparedSeeds = false;
  /** Whether the run came to a page that an earlier one had read. To store nothing is then no fault. */
  knewPages = false;
  /** True for a host that has given a page, and false for one that has only failed a seed. */
  private readonly answering = new Map<string, boolean>();
  /** The pages with a row that waits for the end of the run. */
  private readonly waiting = new Map<string, { visit: Visit; event: WatchEvent; rows: JudgedRow[]; isNew: boolean }>();
  private readonly recordOf = new WeakMap<Lease, PageRecord>();

  /** `extraction` gives the rows that pages are judged on, whether or not the run has sinks for them. */
  constructor(
    private readonly parts: WatcherParts,
    readonly feed: ChangeFeed,
    readonly extraction: Extraction,
  ) {}

  async lookUp(item: FetchItem, plan: Plan, request: CrawlRequest): Promise<KnownPage> {
    const { history, records, links, rows } = this.parts;
    const { visit } = item;
    const record = (await (await records.open()).get(history.keyOf(visit))) ?? {};
    const { list } = record.watched ?? {};
    this.knewPages ||= record.watched !== undefined;
    if (visit === item.lease.visit) {
      this.recordOf.set(item.lease, record);
      if (!this.isWanted(visit, plan, record)) {
        forgoTurn(item);
        if (record.failure) this.noteFailure(visit);
        else this.sparedSeeds ||= visit.referer === undefined;
        if (list) this.readAllLists = false;
        const write = (): Link[] => (list ? links.listsBehind(list, visit.url) : []);
        return { instead: { kind: 'skip', reason: 'not-due', step: plan.step, write } };
      }
    }
    const { sighting, watched } = record;
    const mustRead = visit.walk || visit.linksOnly || visit.forgotten || (list && links.mustRead(list));
    if (!sighting || !watched || watched.unsure || mustRead || (plan.store ? !rows.isCurrent(record) : !list))
      return { record };
    makeConditional(request, { ...plan, follow: false }, sighting);
    return { record, sighting };
  }

  /** For a 404 or 410. A host whose seeds fail and that gives no other page is down, whatever it says. */
  async gone({ visit, lease }: FetchItem, { record }: KnownPage, status: number): Promise<Outcome | undefined> {
    const { history, records, rows } = this.parts;
    const { watched } = record ?? {};
    if (!watched?.rows || this.answering.get(hostOf(visit.url)) === false) return undefined;
    const [key, at] = [history.keyOf(visit), Date.now()];
    // A list that shrinks loses its last page, and not the items that were on it.
    const judged = watched.paged ? [] : await rows.gone(key, at);
    const { goneAt = at } = watched;
    const dueAt = at - goneAt > GONE_FOR_GOOD_MS ? undefined : recheckAt(at, goneAt - 2 * DAY_MS, 0);
    const write = (): Link[] => {
      const request = history.requestOf(visit, lease.depth);
      const state = { ...watched, at, run: records.run, goneAt };
      records.push(key, { type: 'watched', request, watched: state, dueAt, update: rows.write(judged) });
      return [];
    };
    return { kind: 'skip', reason: 'gone', detail: `HTTP ${status}`, write };
  }

  async compare(page: Download, queued: () => Link[], refusal: () => Skip | undefined): Promise<Judgement> {
    const { history, links, rows: rowWatch } = this.parts;
    const { item, plan, response, fetchedAt } = page;
    const { record = {} } = page.known ?? {};
    const earlier = record.watched;
    if (response.status === 304) {
      const { list } = earlier ?? {};
      if (list) this.readAllLists = false;
      else rowWatch.lostValues.sawUnmodified(hostOf(item.visit.url));
      const followed: FollowedPage = { links: list ? links.listsBehind(list, item.visit.url) : [], events: [] };
      followed.list = list && { ...list, rate: rateAfter(list.rate, 0, fetchedAt - (earlier as Watched).at) };
      return { unchanged: plan.store, followed, links: followed.links, sighting: record.sighting };
    }
    if (!earlier?.rows && (record.tries?.count ?? 0) >= MAX_DOUBTS && !record.failure) page.doubtful = false;
    const seen = await sightingOf(page, undefined, record.sighting);
    const isJudged = plan.store && !page.doubtful && refusal() === undefined;
    const storedBefore = isJudged && !earlier?.rows && history.wasStored(item.visit, record);
    const rows = isJudged
      ? await rowWatch.compare(page, history.keyOf(item.visit), record, seen.digest, storedBefore)
      : undefined;
    const followed = await links.follow(page, queued(), record, rows);
    const unchanged = rows?.unchanged && !item.visit.forgotten;
    // The sighting goes on describing the body that the archive has, which a revisit record must equal.
    const { etag, lastModified } = seen;
    const sighting = unchanged && record.sighting ? { ...record.sighting, etag, lastModified } : seen;
    const original = sighting.digest === seen.digest ? sighting : false;
    return { unchanged, original, sighting, result: rows?.result, links: followed.links, followed, rows };
  }

  record(page: Download, skipped: SkipReason | undefined, { followed, rows, sighting }: Judgement): void {
    const { history, records } = this.parts;
    const { item, plan, fetchedAt: at } = page;
    const { visit, lease } = item;
    for (const event of followed.events) records.push(...event);
    const stored = plan.store && skipped === undefined;
    if (!history.remember(page, plan.store ? skipped : 'no-rule') || visit.linksOnly) return;
    this.answering.set(hostOf(visit.url), true);
    const key = history.keyOf(visit);
    const { list, paged, tail } = followed;
    if (paged && !tail && !plan.store) {
      records.push(key, { type: 'dropped' });
      return;
    }

    const earlier = page.known?.record?.watched;
    const givenAt = Math.max(Math.min(rows?.writtenAt ?? at, at), at - MAX_GIVEN_AGE_MS);
    const sameSince = earlier === undefined ? givenAt : rows?.changed ? at : earlier.sameSince;
    const wasDatedLater = visit.due && page.known?.record?.dated !== undefined && !this.parts.recheck;
    const falseDates = rows?.changed ? 0 : (earlier?.falseDates ?? 0) + Number(wasDatedLater ?? false);
    const watched: Watched = { at, run: records.run, sameSince, rows: rows?.state ?? earlier?.rows, list, paged, tail };
    if (earlier?.unsure && !rows) watched.unsure = true;
    if (falseDates > 0) watched.falseDates = falseDates;
    const walk = paged ? { since: records.run, tail: tail ? true : undefined } : undefined;
    const request = history.requestOf({ ...visit, walk }, lease.depth, plan.ruleIndex);
    const update = rows && this.parts.rows.write(rows.judged);
    const dueAt = this.dueAt(visit, watched);
    const event: WatchEvent = { type: 'watched', request, watched, dueAt, sighting, stored };
    const waiting = rows?.judged.filter((row) => row.waiting) ?? [];
    if (waiting.length === 0) {
      records.push(key, { ...event, update });
      return;
    }
    this.waiting.set(key, { visit, event, rows: waiting, isNew: !earlier?.unsure });
    // If this sitting is killed, the next run judges the page.
    records.push(key, { ...event, update, watched: { ...watched, unsure: true }, dueAt: dueAt && at });
  }

  /** Judges the rows that have lost one value. Call it after a finished run's last page, and before its last commit. */
  async conclude(): Promise<void> {
    const { records, rows: rowWatch } = this.parts;
    for (const [key, { visit, event, rows, isNew }] of this.waiting) {
      const decision = await rowWatch.decide(key, rows);
      const witnesses = await (await records.open()).getMany(isNew ? decision.witnesses : []);
      const update = rowWatch.writeDecided(decision);
      const { at, sameSince } = event.watched;
      const unsure = decision.unsure || undefined;
      const watched = { ...event.watched, unsure, sameSince: update.changes.length > 0 ? at : sameSince };
      const dueAt = witnesses.size > 0 ? event.dueAt && at : this.dueAt(visit, watched);
      records.push(key, { ...event, watched, dueAt, update });
      for (const [other, { request }] of witnesses)
        if (request) records.push(other, { type: 'found', at, request, force: true });
    }
  }

  /** A page that redirects or is passed over needs a record too, or it would seem new whenever it is linked. */
  finished(lease: Lease, outcome: Outcome): void {
    if (outcome.kind === 'page' || (outcome.kind === 'skip' && LEFT_AS_THEY_ARE.includes(outcome.reason))) return;
    const { history, records, admission, links, scope } = this.parts;
    const { visit, depth } = lease;
    const at = Date.now();
    const hops = outcome.kind === 'redirect' ? outcome.links : [];
    for (const hop of hops)
      for (const owed of links.owe(hop, depth, at, hop.visit.walk !== undefined)) records.push(...owed);
    const earlier = this.recordOf.get(lease)?.watched;
    const plan = admission.plan(visit);
    const isList = 'store' in plan && (!plan.store || visit.seed) && !visit.walk;
    const list: ListState | undefined = isList
      ? {
          rate: earlier?.list ? rateAfter(earlier.list.rate, 0, at - earlier.at) : NO_RATE,
          shown: [],
          links: hops.map((hop) => history.secrets.conceal(hop.visit)),
          scope,
        }
      : undefined;
    const watched: Watched = { sameSince: at, ...earlier, at, run: records.run, list, tail: undefined };
    const dueAt = 'store' in plan ? this.dueAt(visit, watched) : undefined;
    const event: PageEvent = { type: 'watched', request: history.requestOf(visit, depth), watched, dueAt };
    records.push(history.keyOf(visit), visit.walk && !watched.rows ? { type: 'dropped' } : event);
  }

  failed(lease: Lease, failure: Failure): void {
    const { history, records } = this.parts;
    this.noteFailure(lease.visit);
    const [key, event] = history.failureEvent(lease, failure);
    records.push(key, { ...event, watched: true });
  }

  private noteFailure(visit: Visit): void {
    const host = hostOf(visit.url);
    const plan = this.parts.admission.plan(visit);
    if (visit.seed && 'store' in plan && !plan.store && !this.answering.has(host)) this.answering.set(host, false);
  }

  private isWanted(visit: Visit, plan: Plan, record: PageRecord): boolean {
    const { recheck, retrying, intervals, scope } = this.parts;
    const { watched, failure, tries, dueAt = Infinity } = record;
    const now = Date.now();
    if (visit.linksOnly) return watched?.list !== undefined || !watched?.rows;
    if (recheck || (retrying && failure) || visit.due || visit.walk || visit.forgotten) return true;
    const isList = !plan.store || visit.seed || watched?.list !== undefined;
    if (!isList) return isDue(record, now);
    // A list that fails has brought nothing for that long.
    if (failure && tries?.at) return isPollDue(tries.at, { items: 0, ms: tries.at - tries.since }, intervals, now);
    if (!watched || dueAt <= now || record.forgotten || (watched.list && watched.list.scope !== scope)) return true;
    return isPollDue(watched.at, watched.list?.rate ?? NO_RATE, intervals, now);
  }

  /** When a run asks for the page, linked or not. A list is polled only while a seed leads to it. */
  private dueAt({ seed }: Visit, { at, sameSince, rows, list, tail, goneAt }: Watched): number | undefined {
    if (list && tail === 'growing') return Math.round(at + pollIntervalMs(list.rate, this.parts.intervals));
    return seed || goneAt || !(rows || tail) ? undefined : recheckAt(at, sameSince, Math.random());
  }
}
