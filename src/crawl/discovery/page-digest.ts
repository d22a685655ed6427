// A sampled page, reduced to its runs of text and its links.

import { declaredLanguage } from '../../dates/read-date.js';
import { squeeze } from '../../extract/values.js';
import { isPagingText } from '../../html/paging-words.js';
import { parseHtml } from '../../html/parse.js';
import { ELEMENT, TEXT, type Tree } from '../../html/tree.js';
import { linksInTree } from '../../html/tree-links.js';
import { LinkResolver } from '../../http/url.js';
import { isHomeText, isIndexText, isUtilityText } from './vocabulary.js';

const INLINE = new Set('a abbr b cite code em font i img mark q small span strong sub sup time tt u'.split(' '));
const UNSEEN = new Set(['title', 'script', 'style', 'option', 'noscript', 'svg']);
/** A link may come after a bullet, a date or a [Section] and still start its line. */
const MAX_LEAD_IN = 12;
const STAMP = /(?:datetime=|content=|"date\w+":\s*)["'](\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+))["']/g;
const MAX_STAMPS = 20;

export interface Anchor {
  url: string;
  text: string;
  /** It starts its line, as the entries of a list do and the links within a sentence do not. */
  entry: boolean;
  paging: boolean;
  /** It is a heading, as a teaser's link is. */
  heading: boolean;
  /** What its words or its markup say that it leads to. A `tool` is a command of the page, such as its history. */
  purpose?: 'utility' | 'tool' | 'index' | 'home';
}

export interface PageDigest {
  url: string;
  /** In document order. */
  pieces: (string | Anchor)[];
  anchors: Anchor[];
  canonical?: string;
  feeds: string[];
  language?: string;
  /** The times in its markup that name their zone. */
  stamps: string[];
}

export function digestPage(url: string, html: Buffer): PageDigest {
  const tree = parseHtml(html);
  const { targets, resolve } = targetsOf(tree, url);
  const pieces: PageDigest['pieces'] = [];
  let line = { block: -1, length: 0 };
  for (let node = 1; node < tree.size; node++) {
    const target = targets.get(node);
    if (target === undefined && tree.kind(node) !== TEXT) {
      if (tree.name(node) === 'br') line.length = 0;
      if (UNSEEN.has(tree.name(node))) node = tree.end(node) - 1;
      continue;
    }
    const isPager = tree.name(node) === 'script';
    const text = isPager ? '' : squeeze(tree.text(node));
    const block = blockOf(tree, node);
    if (block !== line.block) line = { block, length: 0 };
    if (target === undefined) {
      if (text !== '') pieces.push(text);
      line.length += text.length;
      continue;
    }
    // In a manual, the next page is the next article.
    const paging = isPager || isPagingText(text) || (hasRel(tree, node, 'next') && /\d/.test(target.slice(-8)));
    const heading = /^h[1-4]$/.test(tree.name(block));
    const purpose = paging ? undefined : purposeOf(tree, node, text);
    pieces.push({ url: target, text, entry: line.length <= MAX_LEAD_IN, paging, heading, purpose });
    // A row that can be clicked may hold links of its own.
    if (!holdsLinks(tree, node, targets)) node = tree.end(node) - 1;
  }
  const declared = (rel: string, type = /^/): string[] =>
    tree
      .elementsNamed('link')
      .filter((link) => hasRel(tree, link, rel) && type.test(tree.attribute(link, 'type') ?? ''))
      .flatMap((link) => resolve(tree.attribute(link, 'href') ?? '') || []);
  return {
    url,
    pieces,
    anchors: pieces.filter((piece) => typeof piece !== 'string'),
    canonical: declared('canonical')[0],
    feeds: declared('alternate', /rss|atom|feed\+json/i),
    language: declaredLanguage(html),
    stamps: Array.from(html.toString().matchAll(STAMP), ([, stamp]) => stamp).slice(0, MAX_STAMPS),
  };
}

function holdsLinks(tree: Tree, node: number, targets: Map<number, string>): boolean {
  for (let inner = node + 1; inner < tree.end(node); inner++) if (targets.has(inner)) return true;
  return false;
}

function hasRel(tree: Tree, node: number, rel: string): boolean {
  return (tree.attribute(node, 'rel') ?? '').toLowerCase().split(/\s+/).includes(rel);
}

function purposeOf(tree: Tree, node: number, text: string): Anchor['purpose'] {
  // A title may end in its key, as in `Home [h]`.
  const title = (tree.attribute(node, 'title') ?? '').replace(/\[.\]$/, '');
  const words = text || title;
  if ([text, title].some(isHomeText) || hasRel(tree, node, 'home')) return 'home';
  if (isIndexText(words)) return 'index';
  if (isUtilityText(words)) return 'utility';
  return tree.attribute(node, 'accesskey') !== undefined || hasRel(tree, node, 'nofollow') ? 'tool' : undefined;
}

/** The URL that each linking element leads to. */
function targetsOf(tree: Tree, url: string): { targets: Map<number, string>; resolve(href: string): string } {
  const resolver = new LinkResolver();
  const { hrefs, elements, base } = linksInTree(tree, [0]);
  const from = resolver.baseOf(url, base);
  const resolve = (href: string): string => resolver.resolve(href, from) ?? '';
  const targets = hrefs.map((href, index): [number, string] => [elements[index], resolve(href)]);
  return { targets: new Map(targets.filter(([, target]) => target !== '' && target !== url)), resolve };
}

function blockOf(tree: Tree, node: number): number {
  let block = tree.parent(node);
  while (tree.kind(block) === ELEMENT && INLINE.has(tree.name(block))) block = tree.parent(block);
  return block;
}
