// The entries of an XML sitemap, a sitemap index, or an RSS or Atom feed.

import { parseXml } from '../../html/parse-xml.js';
import type { Tree } from '../../html/tree.js';
import { underXmlBase } from '../../html/xml-base.js';
import { WEB_ADDRESS } from '../../http/url.js';

export interface SitemapEntry {
  /** As written, and possibly relative. */
  href: string;
  /** It is another sitemap. */
  listing?: boolean;
  /** When it was published and changed, as written. */
  dates?: string[];
  /** The element that describes it. */
  node?: number;
}

const DATES = new Set(['lastmod', 'publication_date', 'pubDate', 'date', 'updated', 'modified', 'published', 'issued']);

/** The addresses in an entry, by the name of its element. */
const ADDRESSES_IN = new Map([
  ['url', locationOf],
  ['sitemap', locationOf],
  ['item', itemLinks],
  ['entry', entryLinks],
]);

const SLICE_BYTES = 1 << 18;
const URLSET = Buffer.from('<urlset>');
const BETWEEN_URLS = /^<\/url>\s*<url>/;

/** A tree takes several times its text's memory, so a large sitemap is parsed a slice at a time. */
export function* entriesOfXml(xml: Buffer): Generator<SitemapEntry> {
  const isSliced = /^[^<]*(?:<[?!][^<]*)*<urlset[\s>]/.test(xml.toString('latin1', 0, 4096));
  for (let start = 0, end = 0; start < xml.length; start = end) {
    end = isSliced ? sliceEnd(xml, start) : xml.length;
    const slice = xml.subarray(start, end);
    yield* entriesIn(parseXml(start === 0 ? slice : Buffer.concat([URLSET, slice])));
  }
}

/** Between two entries, and outside any comment or CDATA. */
function sliceEnd(xml: Buffer, start: number): number {
  for (let from = start + SLICE_BYTES; ; from += from - start) {
    const at = xml.indexOf('</url>', from);
    if (at < 0) return xml.length;
    const slice = xml.subarray(start, at);
    const isInside = (open: string, close: string): boolean => slice.lastIndexOf(open) > slice.lastIndexOf(close);
    if (
      BETWEEN_URLS.test(xml.toString('latin1', at, at + 64)) &&
      !isInside('<!--', '-->') &&
      !isInside('<![CDATA[', ']]>')
    )
      return at + '</url>'.length;
  }
}

export function entriesIn(tree: Tree): SitemapEntry[] {
  const [root] = childrenOf(tree, 0);
  if (root === undefined) return [];
  const isIndex = tree.name(root) === 'sitemapindex';
  const nodes = [root, ...childrenOf(tree, root, 'channel')].flatMap((parent) => childrenOf(tree, parent));
  return nodes.flatMap((node) => {
    const name = tree.name(node);
    const hrefs = ADDRESSES_IN.get(name)?.(tree, node).filter(Boolean) ?? [];
    const listing = isIndex || name === 'sitemap' || undefined;
    return hrefs.map((href) => ({ href, listing, dates: datesOf(tree, node), node }));
  });
}

/** Some generators write the address with no `loc` around it. */
function locationOf(tree: Tree, node: number): string[] {
  const [holder = node] = childrenOf(tree, node, 'loc');
  return holder === node && childrenOf(tree, node).length > 0 ? [] : [tree.text(holder).trim()];
}

function itemLinks(tree: Tree, item: number): string[] {
  const textsOf = (name: string): string[] => childrenOf(tree, item, name).map((node) => tree.text(node).trim());
  const page = textsOf('link').find(Boolean) ?? textsOf('guid').find((guid) => WEB_ADDRESS.test(guid));
  const enclosures = childrenOf(tree, item, 'enclosure').map((node) =>
    underXmlBase(tree, node, tree.attribute(node, 'url') ?? ''),
  );
  return [...(page ? [underXmlBase(tree, item, page)] : entryLinks(tree, item)), ...enclosures];
}

function entryLinks(tree: Tree, entry: number): string[] {
  return childrenOf(tree, entry, 'link')
    .filter((link) => ['alternate', 'enclosure'].includes(tree.attribute(link, 'rel') || 'alternate'))
    .map((link) => underXmlBase(tree, link, tree.attribute(link, 'href')?.trim() ?? ''));
}

function datesOf(tree: Tree, node: number): string[] {
  return [node, ...childrenOf(tree, node, 'news')]
    .flatMap((parent) => childrenOf(tree, parent))
    .filter((child) => DATES.has(tree.name(child)))
    .map((child) => tree.text(child).trim());
}

function childrenOf(tree: Tree, parent: number, name?: string): number[] {
  return tree.childElements(parent).filter((node) => name === undefined || tree.name(node) === name);
}
