// What is known of a site so far, and which page would add most to that.
import { domainOf } from '../../http/domain.js';
import { withoutSessionIds } from '../../http/session-ids.js';
import type { SitemapEntry } from '../sitemaps/entries.js';
import type { Anchor, PageDigest } from './page-digest.js';
import { areSiblings, groupByShape, type Shape } from './shapes.js';
import {
  isFile,
  isHeadline,
  isLoginText,
  isReordering,
  isTracking,
  isUtilityPage,
  prefixedNameIn,
} from './vocabulary.js';

const PAGES_PER_SHAPE = 3;
const MAX_LINKS = 5000;
/** Only the largest shapes are worth a request, or a rule. */
const MAX_SHAPES = 200;
const PAGING_WORTH = 3;

export interface KnownLink {
  anchors: Anchor[];
  /** Whether it lies in the part of the site that the seed stands for. Only details are taken from elsewhere. */
  inside: boolean;
}

export class Survey {
  /** By the URL that was linked, without its tracking parameters. */
  readonly pages = new Map<string, PageDigest>();
  readonly links = new Map<string, KnownLink>();
  readonly asked = new Set<string>();
  readonly trackingParams = new Set<string>();
  /** Parameters that hold a session id. */
  readonly sessionParams = new Set<string>();
  /** Sitemaps and feeds, with their entries. */
  readonly listings = new Map<string, SitemapEntry[]>();
  /** Pages that say they list all others. */
  readonly indexes: PageDigest[] = [];
  /** By page: when the server says that it last changed. */
  readonly modified = new Map<string, number>();
  /** The site's login page has a name like `Special:Login`, so such names are not those of articles. */
  readonly reservesPrefixes: boolean;
  /** Links such as "log in" and "about us", which are never requested, and whether a headline casts doubt on that. */
  private readonly utilityLinks = new Map<string, boolean>();
  private readonly seed: URL;
  /** Where the lists must lie. */
  private folder: string;
  private readonly domain: string;

  /** `start` is the seed's page, after any redirects. */
  constructor(readonly start: PageDigest) {
    this.seed = new URL(start.url);
    this.folder = this.seed.pathname.replace(/[^/]*\.[^/]*$/, '');
    this.domain = domainOf(this.seed);
    this.reservesPrefixes = start.anchors.some(({ text, url }) => {
      const name = isLoginText(text) ? prefixedNameIn(url) : undefined;
      return name !== undefined && !start.url.includes(name);
    });
    // A wiki's names may hold slashes, but its front page is no folder.
    if (this.reservesPrefixes) this.folder = this.folder.replace(/[^/]*$/, '');
    this.links.set(this.plain(start.url), { anchors: [], inside: true });
    this.add(start.url, start);
  }

  isOnSite(url: URL): boolean {
    return url.port === this.seed.port && (url.hostname === this.seed.hostname || domainOf(url) === this.domain);
  }

  /** Whether the seed stands for the whole site. */
  get isWhole(): boolean {
    return this.folder === '/' && this.seed.search === '';
  }

  /** Whether a feed at this address can be that of the seed's part of the site. */
  standsFor(feed: URL): boolean {
    const sharesQuery = [...this.seed.searchParams].every(([name, value]) => feed.searchParams.get(name) === value);
    return this.isOnSite(feed) && feed.pathname.startsWith(this.folder) && sharesQuery;
  }

  /** Whether it may be an account's page or a command, which is never requested. */
  isUtilityPage(url: URL): boolean {
    return isUtilityPage(url, this.folder) || (this.utilityLinks.has(url.href) && !this.links.has(url.href));
  }

  add(linked: string, page: PageDigest): void {
    const key = this.plain(linked);
    this.asked.add(key);
    this.pages.set(key, page);
    for (const anchor of page.anchors) anchor.url = this.plain(anchor.url);
    if (this.links.get(key)?.inside) for (const anchor of page.anchors) this.addLink(anchor);
  }

  /** Lets lists lie anywhere on the site. */
  widen(): void {
    this.folder = '/';
    for (const link of this.links.values()) Object.assign(link, { anchors: [], inside: true });
    for (const { anchors } of this.pages.values()) for (const anchor of anchors) this.addLink(anchor);
  }

  /** The largest first. */
  shapes(): Shape[] {
    const shapes = groupByShape([...this.links.keys()], this.folder);
    return shapes.sort((a, b) => this.worthOf(b) - this.worthOf(a)).slice(0, MAX_SHAPES);
  }

  utilityPages(): string[] {
    return [...this.utilityLinks].flatMap(([url, headlined]) => (headlined || this.links.has(url) ? [] : [url]));
  }

  anchorsTo({ urls }: Shape): Anchor[] {
    return urls.flatMap((url) => this.links.get(url)?.anchors ?? []);
  }

  /** Takes a URL of the shape that is largest for how little is known of it and its siblings. */
  takeNext(): string | undefined {
    const shapes = this.shapes().map((shape) => ({
      shape,
      asked: shape.urls.filter((url) => this.asked.has(url)).length,
    }));
    const open = shapes.filter(({ shape, asked }) => asked < Math.min(shape.urls.length, PAGES_PER_SHAPE));
    const ranked = open.map(({ shape, asked }) => {
      const siblingsAsked = shapes.filter((other) => other.asked > 0 && areSiblings(shape, other.shape)).length;
      return { shape, asked, score: (1 + this.worthOf(shape)) / (1 + 4 * asked + siblingsAsked / 4) };
    });
    const [best] = ranked.sort((a, b) => b.score - a.score);
    if (best === undefined) return undefined;
    const left = best.shape.urls.filter((url) => !this.asked.has(url));
    const url = left[Math.floor((left.length * best.asked) / PAGES_PER_SHAPE)];
    this.asked.add(url);
    return url;
  }

  private worthOf(shape: Shape): number {
    return Math.log2(shape.urls.length + 1) + (this.anchorsTo(shape).some(({ paging }) => paging) ? PAGING_WORTH : 0);
  }

  private addLink(anchor: Anchor): void {
    const url = new URL(anchor.url);
    if (!this.isOnSite(url) || url.username !== '' || isFile(url) || (isReordering(url) && !anchor.paging)) return;
    if (this.reservesPrefixes && prefixedNameIn(anchor.url)) return;
    const known = this.links.get(anchor.url);
    // A button that says "Reply" may well lead to the thread itself.
    if (isUtilityPage(url, this.folder) || (anchor.purpose === 'utility' && !known))
      this.utilityLinks.set(anchor.url, this.utilityLinks.get(anchor.url) || isHeadline(anchor));
    else if (known) known.anchors.push(anchor);
    else if (anchor.purpose === 'index' ? url.search !== '' : anchor.purpose === 'tool' && !anchor.heading) return;
    else if (this.links.size < MAX_LINKS)
      this.links.set(anchor.url, { anchors: [anchor], inside: anchor.paging || this.isInside(url) });
  }

  /** A site's front page stands for its subdomains too. */
  private isInside({ hostname, pathname }: URL): boolean {
    const isFront = this.folder === '/' && this.seed.hostname.replace(/^www\./, '') === this.domain;
    return (isFront || hostname === this.seed.hostname) && pathname.startsWith(this.folder);
  }

  private plain(linked: string): string {
    const url = withoutSessionIds(linked);
    if (url !== linked)
      for (const [parameter, name] of linked.matchAll(/(?<=[?&;])([\w.]+)=[^?&;]*/g))
        if (!url.includes(parameter)) this.sessionParams.add(name);
    return withoutParams(url, (name) => {
      if (isTracking(name)) this.trackingParams.add(name.replace(/^utm_.*/i, 'utm_*'));
      return isTracking(name);
    });
  }
}

export function withoutParams(url: string, isDropped: (name: string) => boolean): string {
  const [address, query] = url.split(/\?(.*)/s);
  const kept = query?.split('&').filter((parameter) => !isDropped(parameter.split('=', 1)[0])) ?? [];
  return kept.length > 0 ? `${address}?${kept.join('&')}` : address;
}
