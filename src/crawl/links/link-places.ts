// What a rule makes of where a link stands on its page: `linksWithin` narrows the links, and `carry` reads fields there.
import { compileJhql, type Jhql } from '../../extract/jhql/compile.js';
import { PageView } from '../../extract/page-view.js';
import { compileSelector } from '../../html/selector.js';
import { linksInTree } from '../../html/tree-links.js';
import { TreeMemory } from '../../html/tree-memory.js';
import { isAttribute, ownerElement } from '../../html/xpath/nodes.js';
import { LinkResolver, routeIn } from '../../http/url.js';
import { type ParsedPage, type ParseRequest, type ParseSetup, warnOf } from '../pages/parsed-page.js';
import { entriesIn } from '../sitemaps/entries.js';
import { hasListingRoot } from '../sitemaps/is-listing.js';
import { carriedOf } from './carried-values.js';
import type { PageLink } from './page-link.js';

export class LinkPlaces {
  private readonly resolver = new LinkResolver();
  private readonly parsing = { memory: new TreeMemory() };
  /** By rule. */
  private readonly compiled: { source?: string; region?: ReturnType<typeof compileSelector>; fields?: Jhql }[];
  private readonly showsLinks: boolean;

  constructor({ task, timeZone, showsLinks }: ParseSetup) {
    this.showsLinks = showsLinks;
    this.compiled = task.rules.map(({ linksWithin, carry }) => ({
      source: linksWithin,
      region: linksWithin === undefined ? undefined : compileSelector(linksWithin),
      fields: carry && compileJhql(carry, { timeZone }),
    }));
  }

  /** `carriedAt` has the offsets of hrefs whose links have their fields already. */
  apply(links: PageLink[], page: ParsedPage, request: ParseRequest, carriedAt?: ReadonlySet<number>): PageLink[] {
    const { url, ruleIndex, headers = {} } = request;
    const { source, region, fields } = this.compiled[ruleIndex] ?? {};
    // Nearly every page links to itself, and would be parsed for fields that only a plugin could see.
    const own = this.showsLinks ? undefined : url;
    const lacksFields = (link: PageLink): boolean =>
      fields !== undefined && link.extras?.carried === undefined && link.url !== own;
    if (links.length === 0 || !(region || links.some(lacksFields))) return links;
    const view = new PageView({ url, headers, body: page.text ?? Buffer.alloc(0) }, this.parsing);
    const { tree } = view;
    const roots = region?.nodes(tree).map((node) => (isAttribute(tree, node) ? ownerElement(tree, node) : node));
    if (roots?.length === 0)
      warnOf(page, `linksWithin ${source} matches nothing, so no link is taken`, `linksWithin ${ruleIndex}`);
    // Only the links that are taken count: a menu outside `linksWithin` may lead to the same page.
    const elements = this.elementsByUrl(view, roots ?? [0], page.charset, region ? undefined : carriedAt);
    const taken = region ? links.filter((link) => elements.has(link.url)) : links;
    for (const link of taken.filter(lacksFields)) {
      const readings = (elements.get(link.url) ?? []).map((node) => (fields as Jhql).evaluate(view, node));
      link.extras = { ...link.extras, carried: carriedOf(readings) };
    }
    return taken;
  }

  /** The elements within `roots` that lead to each absolute URL. */
  private elementsByUrl(
    { tree, url, body }: PageView,
    roots: number[],
    charset?: string,
    without?: ReadonlySet<number>,
  ): Map<string, number[]> {
    const elements = new Map<string, number[]>();
    const add = (target: string | undefined, node: number): void => {
      if (target && elements.get(target)?.push(node) === undefined) elements.set(target, [node]);
    };
    if (hasListingRoot(body)) {
      for (const { href, node = 0 } of entriesIn(tree))
        if (roots.some((root) => root <= node && node < tree.end(root))) add(this.resolver.resolve(href, url), node);
      return elements;
    }
    const found = linksInTree(tree, roots, { media: true, without });
    const base = this.resolver.baseOf(url, found.base, charset);
    for (const [at, href] of found.hrefs.entries()) {
      const target = this.resolver.resolve(href, base, charset);
      add(target, found.elements[at]);
      if (target && routeIn(href)) add(target + routeIn(href), found.elements[at]);
    }
    return elements;
  }
}
