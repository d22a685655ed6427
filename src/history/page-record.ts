// What a task knows of one page across its runs, and how each event changes that.
import type { Original } from '../archive/page.js';
import type { Failure, Visit } from '../frontier/frontier.js';
import { DAY_MS, HOUR_MS, WEEK_MS } from '../time.js';
import type { ListRate } from './schedule.js';
import type { RowUpdate } from './watched-rows.js';

/** A page that is gone, or still in doubt, after this many runs is no longer asked for unless it is linked. */
const MAX_TRIES = 3;
/** A page that has failed for this long is tried once a week. */
const PATIENCE_MS = 30 * DAY_MS;
/** Waiting does not cure these. A refusal or a timeout may be over tomorrow. */
const LASTING_FAILURE =
  /^(http-(?!40[1378]|42[359]|451)4\d\d|soft-404|too-large|limit|redirect-loop|bad-request|private-address)$/;

/** How to ask for a page again, whatever links to it by then. */
export interface PageRequest {
  visit: Visit;
  depth?: number;
  /** The rule that admitted it, among the rules that `scope` is a digest of. */
  rule?: number;
  scope?: string;
}

/** What a page looked like, for a recrawl to compare with. */
export interface Sighting extends Original {
  etag?: string;
  lastModified?: string;
  digest: string;
  /** A 304 has no body, so its links come from here. Absent when they were not followed. */
  links?: { url: string }[];
}

/** What a watch knows of a list's first page, or of its last. */
export interface ListState {
  rate: ListRate;
  /** Checksums of the stories that it showed. */
  shown: number[];
  /** The other lists that it led to. They may be due when it is not. */
  links: Visit[];
  /** A digest of the crawl's rules at the time. */
  scope: string;
  /** When its next page was last read. Absent if it has none. */
  pagedAt?: number;
}

/** What a watch found when it last had an answer for a page. */
export interface Watched {
  at: number;
  run: number;
  /** Since when its rows have been as they are. */
  sameSince: number;
  /** Digests of its rows and of the rules that gave them, and whether the sinks have them. */
  rows?: { digest: string; rules?: string; extracted: boolean };
  /** A row has lost a value, and it is not known that the page has, and not the rule. */
  unsure?: boolean;
  goneAt?: number;
  list?: ListState;
  /** It is a further page of a list. */
  paged?: boolean;
  /** It is a list's last page. A list that grows there is polled there. */
  tail?: 'growing' | 'quiet';
  /** How often in a row a sitemap or feed has dated it anew, and it was the same. */
  falseDates?: number;
}

/** Times are in milliseconds since 1970. */
export interface PageRecord {
  request?: PageRequest;
  /** When it last arrived whole. */
  seenAt?: number;
  /** The run that last stored it. */
  run?: number;
  sighting?: Sighting;
  /** When it last led, however indirectly, to a page that was not remembered. */
  activeAt?: number;
  /** It is new again, whatever the history table or Bloom file says. */
  forgotten?: boolean;
  failure?: Failure;
  /** The runs in a row that could not get it: how many, the last one, and when the first and the last were. */
  tries?: { count: number; run: number; since: number; at?: number };
  /** From then on a run asks for it, linked or not. */
  dueAt?: number;
  watched?: Watched;
  /** The run in which a watch first met it. */
  foundIn?: number;
  /** The latest date that a sitemap or feed has given it. */
  dated?: number;
  /** A list is still to be read on from this page, for what was found after this run. */
  owedSince?: number;
}

export interface FailureEvent {
  type: 'failed';
  at: number;
  request: PageRequest;
  failure: Failure;
  /** A watch may run every minute, so it waits longer and longer. */
  watched?: boolean;
}

/** A watch has had an answer for the page. */
export interface WatchEvent extends Pick<PageRecord, 'request' | 'dueAt' | 'sighting'> {
  type: 'watched';
  watched: Watched;
  stored?: boolean;
  update?: RowUpdate;
}

/** Plain data. Applying one twice does no more than applying it once, since a crash may repeat it. */
export type PageEvent =
  | { type: 'stored'; at: number; request: PageRequest; sighting?: Sighting }
  /** It arrived, and had been stored before. */
  | { type: 'seen'; at: number; activeAt?: number; sighting?: Sighting }
  /** It was stored, and may not be the real page. */
  | { type: 'doubted'; at: number; request: PageRequest }
  | FailureEvent
  /** It needs no further try: it arrived, redirects, or is no longer wanted. Another node may have stored it. */
  | { type: 'settled'; byPeer?: boolean }
  | { type: 'forgotten'; at: number; request?: PageRequest }
  | WatchEvent
  /** A watch has queued it. Only with `force` does that concern a page that has a record. */
  | { type: 'found'; at: number; request: PageRequest; force: boolean }
  | { type: 'dated'; dated: number }
  /** It is a page in the middle of a list, of which there is nothing to know once it is read. */
  | { type: 'dropped' };

/** The record after `event` in the run numbered `run`, or undefined when nothing is left to know. */
export function applyEvent(record: PageRecord, event: PageEvent, run: number): PageRecord | undefined {
  switch (event.type) {
    case 'stored':
      return { request: event.request, seenAt: event.at, run, sighting: event.sighting, activeAt: event.at };
    case 'seen':
      return { ...record, seenAt: event.at, activeAt: event.activeAt, sighting: event.sighting ?? record.sighting };
    case 'doubted': {
      const tries = withTry(record, event.at, run);
      const dueAt = tries.count < MAX_TRIES ? event.at : undefined;
      const request = { ...event.request, depth: event.request.depth ?? record.request?.depth };
      return { ...watchedPart(record), request, forgotten: true, tries, dueAt };
    }
    case 'failed':
      return afterFailure(record, event, run);
    case 'settled':
      // A page that this very run has doubted stays due.
      if (record.tries?.run === run && !record.failure) return record;
      return withoutTries(event.byPeer ? { ...record, forgotten: undefined } : record);
    case 'forgotten': {
      const request = record.request ?? event.request;
      return { ...watchedPart(record), request, forgotten: true, failure: record.failure, dueAt: request && event.at };
    }
    case 'watched': {
      const { request, watched, dueAt, sighting, stored } = event;
      const seen = { seenAt: watched.rows ? watched.at : record.seenAt, run: stored ? run : record.run };
      return {
        ...watchedPart(record),
        ...seen,
        request,
        watched,
        dueAt,
        sighting,
        foundIn: record.foundIn ?? (record.seenAt ? 0 : run),
      };
    }
    case 'found':
      return afterFinding(record, event, run);
    case 'dated':
      return Object.keys(record).length > 0
        ? { ...record, dated: Math.max(event.dated, record.dated ?? 0) }
        : undefined;
    case 'dropped':
      return undefined;
  }
}

/** A page that is stored again is still news only if its rows differ. */
function watchedPart({ watched, foundIn, dated }: PageRecord): PageRecord {
  return { watched, foundIn, dated };
}

function afterFinding(record: PageRecord, event: Extract<PageEvent, { type: 'found' }>, run: number): PageRecord {
  const { at, request, force } = event;
  if (record.request && (!force || record.watched?.run === run)) return record;
  const { since } = request.visit.walk ?? {};
  const owedSince = since === undefined ? record.owedSince : Math.min(since, record.owedSince ?? since);
  return { foundIn: record.seenAt ? 0 : run, ...record, request, dueAt: at, owedSince };
}

function afterFailure(record: PageRecord, { at, request, failure, watched }: FailureEvent, run: number): PageRecord {
  const lasting = LASTING_FAILURE.test(failure.reason);
  // The days of an outage say nothing of whether a page is gone.
  const anew = lasting && !LASTING_FAILURE.test(record.failure?.reason ?? '');
  const tries = withTry(anew ? {} : record, at, run);
  const often = tries.count >= MAX_TRIES;
  const waitMs = watched && tries.count > 1 ? Math.round(Math.min((at - tries.since) / 4, DAY_MS)) : 0;
  const dueAt = at + (often && at - tries.since > PATIENCE_MS ? WEEK_MS : waitMs);
  const givenUp = lasting && often && !record.watched?.rows;
  return { ...record, request, failure, tries, dueAt: givenUp ? undefined : dueAt };
}

function withTry({ tries }: PageRecord, at: number, run: number): NonNullable<PageRecord['tries']> {
  return tries?.run === run ? tries : { count: (tries?.count ?? 0) + 1, run, since: tries?.since ?? at, at };
}

function withoutTries({ failure, tries, dueAt, ...rest }: PageRecord): PageRecord | undefined {
  // A watch must not take a dead link for a new one.
  if (tries?.at && rest.foundIn !== undefined)
    rest.watched ??= { at: tries.at, run: tries.run, sameSince: tries.since };
  return rest.seenAt === undefined && !rest.forgotten && rest.foundIn === undefined ? undefined : rest;
}

/** Whether a watch follows a link to the page. One that nothing makes due, such as a redirect, is asked for daily. */
export function isDue({ dueAt, watched, tries }: PageRecord, now: number): boolean {
  if (dueAt !== undefined) return dueAt <= now;
  return now >= (tries?.at ?? watched?.at ?? 0) + DAY_MS;
}

/**
 * Whether a remembered page has led to nothing new for so long that this run need not read its links. It waits for a
 * quarter of that time, and at most a week.
 */
export function isQuiet({ seenAt = 0, activeAt = seenAt, failure }: PageRecord, now: number): boolean {
  const quietMs = seenAt - activeAt;
  return !failure && quietMs >= HOUR_MS && now >= seenAt && now < seenAt + Math.min(quietMs / 4, WEEK_MS);
}
