// Fetches a few pages of each shape, one at a time, choosing each by what the earlier ones showed.
import { backOff } from '../../backoff.js';
import { unlessOverLimit } from '../../errors.js';
import { describeNotice, signsOf } from '../../html/notices/signs.js';
import { parseXml } from '../../html/parse-xml.js';
import { decodeText } from '../../http/charset.js';
import { HttpError, type HttpRequest } from '../../http/exchange.js';
import { isHtml, isText, mediaTypeOf } from '../../http/media-type.js';
import { parseRobots } from '../../http/robots.js';
import type { CrawlTask } from '../../task/crawl-task.js';
import type { HostGate } from '../fetch/host-gate.js';
import { followRedirects } from '../fetch/redirect.js';
import { entriesIn, type SitemapEntry } from '../sitemaps/entries.js';
import { hasListingRoot, isJsonFeed } from '../sitemaps/is-listing.js';
import { jsonFeedEntries } from '../sitemaps/json-feed.js';
import { isLinkedSite } from './linked-site.js';
import { digestPage, type PageDigest } from './page-digest.js';
import { startsAtDetail } from './roles.js';
import { Survey } from './survey.js';

/** A long Crawl-delay or a slow site gets fewer requests, and not a longer wait. */
const MAX_TIME_MS = 60_000;
/** By this many pages, a site's frame can be told from what is each page's own. */
const PAGES_TO_KNOW_FRAME = 6;
const MAX_LISTINGS = 2;
const MAX_INDEXES = 3;
const MAX_BODY_BYTES = 8 << 20;

export interface SampleSource {
  task: CrawlTask;
  gate: HostGate;
  signal?: AbortSignal;
  isAllowed?(url: string): boolean;
}

export interface SampleOptions {
  maxPages: number;
  onPage?(count: number, url: string): void;
}

interface Sample {
  url: string;
  type: string;
  /** As UTF-8, if it is text. */
  body: Buffer;
  modifiedAt: number;
}

/** It ends early, with what it has, when the time is up or the signal aborts. */
export async function sampleSite(start: PageDigest, source: SampleSource, options: SampleOptions): Promise<Survey> {
  const survey = new Survey(start);
  const endAt = performance.now() + MAX_TIME_MS;
  const isOver = (): boolean => performance.now() > endAt || source.signal?.aborted === true;
  /** A page for members redirects to the login page. */
  const read = async <Read>(asked: string, as: (sample: Sample) => Read): Promise<Read | undefined> => {
    const isSafe = (url: string): boolean =>
      url === asked || start.feeds.includes(asked) || !survey.isUtilityPage(new URL(url));
    const isAllowed = (url: string): boolean =>
      isSafe(url) && survey.isOnSite(new URL(url)) && (source.isAllowed?.(url) ?? true);
    const sample = isOver() ? '' : await fetchSample(asked, { ...source, isAllowed });
    return typeof sample === 'string' ? undefined : unlessOverLimit(() => as(sample));
  };
  const readPage = (asked: string): Promise<PageDigest | undefined> =>
    read(asked, ({ url, type, body, modifiedAt }) => {
      survey.modified.set(url, modifiedAt);
      return isHtml(type) ? digestPage(url, body) : undefined;
    });

  // A sitemap does not say which section a page is in.
  const sitemapsIn = ({ body }: Sample): string[] => parseRobots(body, source.task.userAgent).sitemaps;
  const sitemaps = (survey.isWhole && (await read(new URL('/robots.txt', start.url).href, sitemapsIn))) || [];
  for (const url of [start.feeds, sitemaps].flatMap((urls) => urls.slice(0, MAX_LISTINGS))) {
    const entries = URL.canParse(url) && survey.standsFor(new URL(url)) && (await read(url, entriesOf));
    if (entries) survey.listings.set(url, entries);
  }
  for (let count = 1; count < options.maxPages && !isOver(); count++) {
    const url = nextOf(survey);
    if (url === undefined) break;
    const page = await readPage(url);
    if (page) survey.add(url, page);
    options.onPage?.(survey.pages.size, url);
  }
  // One index may lead to another, as a wiki's special pages do to the list of all its pages.
  const indexes = new Set(isLinkedSite(survey) ? indexLinksOf(start) : []);
  for (const url of indexes) {
    const index = survey.indexes.length < MAX_INDEXES && (survey.pages.get(url) ?? (await readPage(url)));
    if (!index) continue;
    survey.indexes.push(index);
    for (const further of indexLinksOf(index)) indexes.add(further);
  }
  return survey;
}

/** The page, or why there is none. */
export async function fetchSample(asked: string, source: SampleSource, tries = 0): Promise<Sample | string> {
  const { task, gate, signal, isAllowed } = source;
  const send = async (request: HttpRequest) => {
    if (isAllowed?.(request.url) === false) throw new HttpError('bad-request', 'it is off limits', false);
    if (!(await gate.allows(request.url)))
      throw new HttpError('bad-request', 'robots.txt forbids it, or cannot be read', false);
    return gate.fetch(request, { inMemory: true, signal, maxBodyBytes: Math.min(task.maxBodyBytes, MAX_BODY_BYTES) });
  };
  const again = async (why: string, mayPass: boolean): Promise<Sample | string> => {
    if (!mayPass || tries >= Math.min(task.retries, 1) || signal?.aborted) return why;
    await backOff(2, signal);
    return fetchSample(asked, source, tries + 1);
  };
  try {
    const { url, response } = await followRedirects({ url: asked }, send);
    const { status, headers } = response;
    if (status !== 200) return await again(`http-${status}`, status >= 500 || status === 429);
    const type = mediaTypeOf(headers['content-type'], response.body);
    const body = isText(type) ? decodeText(response.body, headers['content-type'], task.encoding).text : response.body;
    const { says, notice } = isHtml(type) ? signsOf(body, asked, true) : {};
    if (says === 'sure' && notice) return describeNotice(notice);
    return { url, type, body, modifiedAt: Date.parse(headers['last-modified']) };
  } catch (error) {
    if (error instanceof HttpError) return again(error.message, error.retryable);
    throw error;
  }
}

function indexLinksOf({ anchors }: PageDigest): string[] {
  return anchors.flatMap(({ url, purpose }) => (purpose === 'index' ? url : []));
}

/** A detail page stands for no part of the site, so the lists that lead to its like are looked for everywhere. */
function nextOf(survey: Survey): string | undefined {
  const next = survey.takeNext();
  const isDue = next === undefined || survey.pages.size === PAGES_TO_KNOW_FRAME;
  if (isDue && startsAtDetail(survey)) survey.widen();
  return next ?? survey.takeNext();
}

function entriesOf({ url, body }: Sample): SitemapEntry[] {
  const inXml = hasListingRoot(body) ? entriesIn(parseXml(body)) : [];
  const entries = isJsonFeed(body) ? jsonFeedEntries(body.toString()) : inXml;
  return entries.map((entry) => ({ ...entry, href: URL.parse(entry.href, url)?.href ?? '' }));
}
