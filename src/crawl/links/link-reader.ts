// From a page's bytes to its links, as its rule asks for them. It knows nothing of the frontier, and runs on any thread.
import { refreshUrl } from '../../html/link-rules.js';
import { scanLinks } from '../../html/link-scan.js';
import { isHtml, isXml } from '../../http/media-type.js';
import { LinkResolver, resolveLocation, routeIn } from '../../http/url.js';
import { type ParsedPage, type ParseRequest, type ParseSetup, skipLink } from '../pages/parsed-page.js';
import { isListing } from '../sitemaps/is-listing.js';
import { ListingReader } from '../sitemaps/listing-reader.js';
import { LinkCache } from './link-cache.js';
import { checkLinkCount } from './link-limit.js';
import type { LinkPlaces } from './link-places.js';
import { howListGoesOn } from './list-goes-on.js';
import { type PageLink, pageLink } from './page-link.js';
import { nextByPostback } from './postback.js';

const MEDIA = { media: true };
const NEXT_IN_HEADER = /<([^<>]*)>[^<]*?;\s*rel="?(?:\w+ )*next\b/i;

export async function openLinkReader(setup: ParseSetup): Promise<LinkReader> {
  const placed = setup.task.rules.some(({ linksWithin, carry }) => (linksWithin ?? carry) !== undefined);
  return new LinkReader(setup, placed ? new (await import('./link-places.js')).LinkPlaces(setup) : undefined);
}

export class LinkReader {
  private readonly cache = new LinkCache();
  private readonly resolver = new LinkResolver();
  private readonly wantsMedia: boolean;
  private readonly renders: boolean;
  private listings?: ListingReader;

  constructor(
    private readonly setup: ParseSetup,
    private readonly places: LinkPlaces | undefined,
  ) {
    this.renders = setup.task.rules.some(({ render }) => render);
    this.wantsMedia = setup.task.rules.some(({ types }) => types !== undefined && types.length > 0);
  }

  /** In the page's order. */
  read(page: ParsedPage, request: ParseRequest): PageLink[] {
    const listed = this.fromListing(page, request);
    const links = listed ?? this.fromMarkup(page, request);
    const next = NEXT_IN_HEADER.exec(request.link ?? '')?.[1];
    const target = next && resolveLocation(next, request.url);
    // Media come last.
    if (target) links.unshift(pageLink(target, { inHeader: true }));
    else if (request.isFirstList && !page.remarks.postback)
      page.remarks.goesOn = howListGoesOn(page, request.url, this.setup.task.rules[request.ruleIndex]);
    if (this.places === undefined || request.links === 'sample') return links;
    return this.places.apply(links, page, request, listed ? undefined : this.cache.carriedAt);
  }

  private fromListing(page: ParsedPage, request: ParseRequest): PageLink[] | undefined {
    if (!isListing(page, request)) return undefined;
    this.listings ??= new ListingReader(this.setup);
    return this.listings.linksOf(page, request);
  }

  private fromMarkup(page: ParsedPage, request: ParseRequest): PageLink[] {
    const { text, mediaType, charset } = page;
    const { url, ruleIndex, refresh } = request;
    if (!text || !(isHtml(mediaType) || isXml(mediaType))) return [];
    const { cache, setup } = this;
    // Carried fields are read where a link is first met, so they are shared only among the pages of their rule.
    const carries = setup.task.rules[ruleIndex]?.carry !== undefined;
    cache.begin({ url, charset, group: carries ? ruleIndex : -1, carries });
    // The cache takes links that differ only in their routes for one.
    const scan = scanLinks(text, { filter: this.renders || (carries && setup.showsLinks) ? undefined : cache });
    const { known, knownAt } = cache;
    checkLinkCount(scan.hrefs.length + known.length);
    const base = this.resolver.baseOf(url, scan.base, charset);
    const barred = setup.task.obeyNofollow ? new Set(scan.nofollow) : undefined;
    const links: PageLink[] = [];
    const add = (link: PageLink): void => {
      if (link.url !== '' && link.url !== links.at(-1)?.url) links.push(link);
    };
    for (let position = 0, next = 0; ; position++) {
      while (next < known.length && knownAt[next] === position) links.push(known[next++]);
      if (position === scan.hrefs.length) break;
      const link = pageLink(this.resolve(scan.hrefs[position], base, page, url));
      if (this.renders && link.url) link.url += routeIn(scan.hrefs[position]);
      cache.keep(link, position);
      if (link.url && barred?.has(position)) skipLink(page, link.url, 'nofollow');
      else add(link);
    }
    // A `Refresh` header means what the meta tag does.
    const target = refresh && refreshUrl(refresh);
    if (target) add(pageLink(resolveLocation(target, url) ?? ''));
    if (scan.postsBack && !setup.task.rules[ruleIndex]?.steps)
      page.remarks.postback = nextByPostback(url, text, charset);
    return this.wantsMedia ? links.concat(this.mediaOf(page, url, base)) : links;
  }

  private mediaOf(page: ParsedPage, url: string, base: string): PageLink[] {
    const [ordinary, all] = [{}, MEDIA].map((options) => scanLinks(page.text as Buffer, options).hrefs);
    checkLinkCount(all.length);
    const taken = new Set(ordinary);
    return all
      .map((href) => pageLink(taken.has(href) ? '' : this.resolve(href, base, page, url), MEDIA))
      .filter((link) => link.url !== '');
  }

  /** Empty if it is no web address. */
  private resolve(href: string, base: string, page: ParsedPage, pageUrl: string): string {
    return (
      this.resolver.resolve(href, base, page.charset) ?? skipLink(page, href, 'invalid-link', `on ${pageUrl}`) ?? ''
    );
  }
}
