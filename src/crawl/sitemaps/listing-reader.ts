// The links of a sitemap, a feed, a robots.txt or a plain list of URLs.
import { readFileSync } from 'node:fs';
import { readDate } from '../../dates/read-date.js';
import { openTimeZone, type TimeZone } from '../../dates/time-zone.js';
import { decodeText } from '../../http/charset.js';
import { undoCodings } from '../../http/content-coding.js';
import { parseRobots } from '../../http/robots.js';
import { LinkResolver } from '../../http/url.js';
import { checkEntryCount } from '../links/link-limit.js';
import { type PageLink, pageLink } from '../links/page-link.js';
import { type ParsedPage, type ParseRequest, type ParseSetup, skipLink, warnOf } from '../pages/parsed-page.js';
import { entriesOfXml, type SitemapEntry } from './entries.js';
import { hasListingRoot, isJsonFeed, MAX_LISTING_BYTES } from './is-listing.js';
import { jsonFeedEntries } from './json-feed.js';

const ROBOTS_FILE = /\/robots\.txt(?:\?|$)/;

export class ListingReader {
  private readonly resolver = new LinkResolver();
  private readonly zone: TimeZone;
  private readonly since?: number;

  constructor(private readonly setup: ParseSetup) {
    const { modifiedSince } = setup.task;
    this.since = modifiedSince === undefined ? undefined : Date.parse(modifiedSince);
    this.zone = openTimeZone(setup.timeZone);
  }

  /** Undefined for markup of another kind, whose links are looked for as on any page. */
  linksOf(page: ParsedPage, { url, file }: ParseRequest): PageLink[] | undefined {
    const entries = this.entriesOf(this.textOf(page, file), url);
    if (entries === undefined) {
      warnOf(page, `${url} is no sitemap or feed, so its links are read as a page's`);
      return undefined;
    }
    const links: PageLink[] = [];
    let [isEmpty, hasPages, lacksDates] = [true, false, this.since !== undefined];
    for (const entry of entries) {
      isEmpty = false;
      hasPages ||= !entry.listing;
      lacksDates &&= this.latestOf(entry) === Infinity;
      const link = this.linkFor(entry, page, url);
      if (link) links.push(link);
    }
    if (isEmpty) warnOf(page, `${url} lists no ${ROBOTS_FILE.test(url) ? 'sitemaps' : 'pages'}`);
    else if (hasPages && lacksDates)
      warnOf(page, `no entry of ${url} has a date, so "modifiedSince" leaves none out`, 'undated-entries');
    return links;
  }

  /** The last moment that its dates can mean, so that a vague one never loses a page. */
  private latestOf({ dates = [] }: SitemapEntry): number {
    const context = { zone: this.zone, fetchedAt: Date.now() };
    return dates.length === 0
      ? Infinity
      : Math.max(...dates.map((date) => readDate(date, context)?.latest ?? Infinity));
  }

  /** A `.gz` file is served under any type, and some are packed twice. */
  private textOf({ body, text }: ParsedPage, file: string | undefined): Buffer {
    const { task } = this.setup;
    const bytes = file ? readFileSync(file) : body;
    const isPacked = bytes[0] === 0x1f && bytes[1] === 0x8b;
    if (text && !isPacked) return text;
    const limit = Math.max(task.maxBodyBytes, MAX_LISTING_BYTES);
    let plain = bytes;
    for (let times = 0; times < 2 && plain[0] === 0x1f; times++) plain = undoCodings(plain, 'gzip', limit);
    return decodeText(plain, 'application/xml', task.encoding).text;
  }

  private entriesOf(text: Buffer, url: string): Iterable<SitemapEntry> | undefined {
    if (isJsonFeed(text)) return jsonFeedEntries(text.toString());
    checkEntryCount(text);
    if (hasListingRoot(text)) return entriesOfXml(text);
    if (/^\s*</.test(text.toString('latin1', 0, 1024))) return undefined;
    if (ROBOTS_FILE.test(url))
      return parseRobots(text, this.setup.task.userAgent).sitemaps.map((href) => ({ href, listing: true }));
    return Array.from(text.toString().matchAll(/^[ \t]*(https?:\/\/.*)/gim), ([, href]) => ({ href: href.trim() }));
  }

  private linkFor(entry: SitemapEntry, page: ParsedPage, base: string): PageLink | undefined {
    const { href, listing, dates = [] } = entry;
    const { since } = this;
    const url = this.resolver.resolve(href, base);
    if (url === undefined) return skipLink(page, href, 'invalid-link', `on ${base}`);
    if (url === '') return undefined;
    const dated = since !== undefined || this.setup.readsDates ? this.latestOf(entry) : Infinity;
    if (since !== undefined && dated < since) return skipLink(page, url, 'not-modified-since', `dated ${dates[0]}`);
    return pageLink(url, dated < Infinity ? { listing, dated } : listing ? { listing } : undefined);
  }
}
