// Decides what a watched page adds to the run, and what there is to remember of it as a list.
import type { Frontier, Link, Visit, Walk } from '../../frontier/frontier.js';
import type { ListState, PageRecord, Watched } from '../../history/page-record.js';
import type { KeyedEvent } from '../../history/page-records.js';
import { NO_RATE, rateAfter } from '../../history/schedule.js';
import { fingerprint, newFingerprint } from '../../state/fingerprint.js';
import { FingerprintSet } from '../../state/fingerprint-set.js';
import { DAY_MS } from '../../time.js';
import type { CrawlHistory } from '../history/crawl-history.js';
import type { RunRecords } from '../history/run-records.js';
import type { Admission } from '../links/admission.js';
import type { LinkFinder } from '../links/link-finder.js';
import type { Download } from '../pages/download.js';
import { isDatedLater, type ListPage, readList, type Target, wantsLink, wantsPage } from './list-links.js';
import { type Markup, markupOf } from './pager.js';

/** A first page may hold nothing but pinned items, so the second is read this often whatever the first shows. */
const PAGE_ON_AFTER_MS = 7 * DAY_MS;
/** A stored page with as many links to others, which make up most of its text, is a list. */
const LEAST_LISTED = 5;

export interface LinkWatchParts {
  history: CrawlHistory;
  records: RunRecords;
  admission: Admission;
  finder: LinkFinder;
  frontier: Frontier;
  maxDepth: number;
  /** A digest of the crawl's rules. Under others, a list may have more to give. */
  scope: string;
  recheck: boolean;
}

/** What a stored page's rows have shown. */
export interface RowNews {
  changed: boolean;
  /** For a list of rows: the ids of those that have changed, or were first seen after that run. */
  freshSince?(run: number): string[];
}

export interface FollowedPage extends Pick<Watched, 'list' | 'paged' | 'tail'> {
  links: Link[];
  events: KeyedEvent[];
}

export class LinkWatch {
  private readonly seeds = new FingerprintSet();
  private readonly print = newFingerprint();

  constructor(private readonly parts: LinkWatchParts) {}

  /** Whether a list has to be read, even if it says that it is as it was. */
  mustRead({ scope, pagedAt = Infinity }: ListState): boolean {
    return this.parts.recheck || scope !== this.parts.scope || Date.now() > pagedAt + PAGE_ON_AFTER_MS;
  }

  /** The other lists that a list led to when it was last read. */
  listsBehind({ links }: ListState, referer: string): Link[] {
    const { admission, history } = this.parts;
    return links.flatMap((link) => admission.admit({ ...history.secrets.reveal(link), referer }, 0) ?? []);
  }

  async follow(page: Download, admitted: Link[], record: PageRecord, rows?: RowNews): Promise<FollowedPage> {
    const { item, plan, fetchedAt: at } = page;
    const { walk, seed, referer, url } = item.visit;
    const earlier = record.watched;
    if (seed && plan.follow) this.seeds.add(fingerprint(url, this.print));
    const markup = this.markupIfList(page, earlier, rows);
    const targets = await this.targetsOf(page, admitted, markup !== undefined);
    if (markup === undefined) return this.queue(page, targets, () => undefined);

    const isFirst = walk === undefined || (earlier?.list !== undefined && earlier.tail === undefined);
    const last = earlier?.list?.scope === this.parts.scope ? earlier.run : 0;
    const since = this.parts.recheck ? 0 : Math.min(walk?.since ?? last, record.owedSince ?? Infinity);
    const freshRows = rows?.freshSince?.(since);
    const list: ListPage = { url, referer, seed, plan, markup, since, walk, freshRows, isNew: earlier === undefined };
    const listed = readList(list, targets);
    const { pager, shown, fresh } = listed;
    const { pagedAt = at, shown: shownBefore = shown, rate = NO_RATE } = earlier?.list ?? {};
    // Old threads that replies have brought to the top may have pushed a new one to the next page.
    const isReordered = shown.some((story) => !shownBefore.includes(story)) || at > pagedAt + PAGE_ON_AFTER_MS;
    const pagesOn = fresh.length > 0 || listed.isBlind || (isFirst ? isReordered : earlier?.tail !== undefined);
    // When all is new to it, a last page that is checked by itself learns nothing of its list's order.
    const isRechecked = since === 0 && earlier?.tail !== undefined && walk?.shown === undefined;
    const growsAtEnd = isFirst ? since === 0 && listed.oldestFirst : walk.tail && !isRechecked;
    const onward: Walk = { since, shown: listed.allFresh, tail: growsAtEnd || undefined };
    const followed = this.queue(page, targets, (target) =>
      pager.pages.has(target.visit.url) ? wantsPage(target, list, pager, pagesOn) && onward : undefined,
    );
    if (!isFirst && pager.next.length > 0) return { ...followed, paged: true };

    const news = Math.max(fresh.length + targets.filter(isDatedLater).length, Number(rows?.changed ?? false));
    const state: ListState = {
      rate: earlier?.list && since > 0 ? rateAfter(rate, news, at - earlier.at) : rate,
      shown,
      links: listed.lists.map(({ referer: _, ...visit }) => this.parts.history.secrets.conceal(visit)),
      scope: this.parts.scope,
      pagedAt: pager.next.length === 0 ? undefined : pagesOn ? at : pagedAt,
    };
    if (isFirst) return { ...followed, list: state };
    const isGrowing = (growsAtEnd && fresh.length > 0) || (earlier?.tail === 'growing' && shown[0] === shownBefore[0]);
    return { ...followed, list: state, paged: true, tail: isGrowing ? 'growing' : 'quiet' };
  }

  /** So that a run which is cut short leaves no hole, a page is owed from the moment that it is queued. */
  owe({ key, visit }: Link, depth: number, at: number, force = false): KeyedEvent[] {
    const { history, maxDepth } = this.parts;
    // The frontier may hold a redirect's target under a key of its own.
    const page = visit.judgedAs === undefined ? key : history.keyOf(visit);
    const event = { type: 'found', at, request: history.requestOf(visit, depth), force } as const;
    return depth < maxDepth ? [[page, event]] : [];
  }

  /** `walkTo` gives the walk for a further page of the list, false for one that is not wanted, and else undefined. */
  private queue(page: Download, targets: Target[], walkTo: (target: Target) => Walk | false | undefined): FollowedPage {
    const { admission, recheck } = this.parts;
    const { item, plan, fetchedAt: at } = page;
    const followed: FollowedPage = { links: [], events: [] };
    for (const target of targets) {
      const { key, link, record, dated } = target;
      const walk = walkTo(target);
      const due = isDatedLater(target);
      if (link && (walk ?? (recheck || due || wantsLink(target, at)))) {
        const own = walk || due ? { ...link, visit: { ...link.visit, ...(walk ? { walk } : { due }) } } : link;
        followed.links.push(own);
        if (own !== link || !record)
          followed.events.push(...this.owe(own, item.lease.depth + plan.step, at, own !== link));
      } else if (link && target.plan.store) {
        admission.countSkip(link.visit.url, { reason: target.remembered ? 'remembered' : 'not-due' });
      }
      if (dated !== undefined && dated > (record?.dated ?? 0)) followed.events.push([key, { type: 'dated', dated }]);
    }
    return followed;
  }

  /** Only what a seed links to is examined, which spares every story a second parse. */
  private markupIfList(page: Download, earlier: Watched | undefined, rows?: RowNews): Markup | undefined {
    const { plan, item, parsed } = page;
    const { seed, walk, referer = '' } = item.visit;
    if (!plan.follow) return undefined;
    if (!plan.store || seed || walk || earlier?.list || rows?.freshSince) return markupOf(page);
    if ((parsed?.links.length ?? 0) < LEAST_LISTED || this.seeds.find(fingerprint(referer, this.print)) === 0)
      return undefined;
    const markup = markupOf(page);
    const stories = (): Visit[] => this.parts.finder.visitsOf(page).filter((visit) => this.stores(visit));
    return markup.linkShare > 0.5 && stories().length >= LEAST_LISTED ? markup : undefined;
  }

  private stores(visit: Visit): boolean {
    const plan = this.parts.admission.plan(visit);
    return 'store' in plan && plan.store;
  }

  /** Of a list, all the links that the rules admit. Of a story, only those that this run does not have yet. */
  private async targetsOf(page: Download, admitted: Link[], isList: boolean): Promise<Target[]> {
    const { admission, finder, frontier, history, records, maxDepth } = this.parts;
    const offered = new Map(admitted.map((link) => [history.keyOf(link.visit), link]));
    const dates = new Map(isList ? page.parsed?.links.map(({ url, extras }) => [url, extras?.dated]) : []);
    const isTooDeep = page.item.lease.depth + page.plan.step >= maxDepth;
    const targets = new Map<string, Target>();
    const own = history.keyOf(page.item.visit);
    for (const visit of isList && !isTooDeep ? finder.visitsOf(page) : admitted.map((link) => link.visit)) {
      const key = history.keyOf(visit);
      const link = offered.get(key);
      if (key === own || targets.has(key) || !(link || frontier.has(key, Infinity))) continue;
      const plan = admission.plan(visit);
      if (!('reason' in plan)) targets.set(key, { key, visit, plan, link, dated: dates.get(visit.url) });
    }
    const known = await (await records.open()).getMany([...targets.keys()]);
    for (const target of targets.values()) {
      target.record = known.get(target.key);
      target.remembered =
        !target.record?.watched && target.plan.store && history.wasStored(target.visit, target.record);
    }
    return [...targets.values()];
  }
}
