// A sampled page, reduced to its runs of text and its links.

import { squeeze } from '../../extract/values.js';
import { parseHtml } from '../../html/parse.js';
import { ELEMENT, TEXT, type Tree } from '../../html/tree.js';
import { linksInTree } from '../../html/tree-links.js';
import { LinkResolver } from '../../http/url.js';
import { isPagingText } from './vocabulary.js';

const INLINE = new Set('a abbr b cite code em font i img mark q small span strong sub sup time tt u'.split(' '));
const UNSEEN = new Set(['head', 'select', 'noscript', 'svg']);
/** A link may come after a bullet, a date or a [Section] and still start its line. */
const MAX_LEAD_IN = 12;

export interface Anchor {
  url: string;
  text: string;
  /** It starts its line, as the entries of a list do and the links within a sentence do not. */
  entry: boolean;
  paging: boolean;
}

export interface PageDigest {
  url: string;
  /** In document order. */
  pieces: (string | Anchor)[];
  anchors: Anchor[];
}

export function digestPage(url: string, html: Buffer): PageDigest {
  const tree = parseHtml(html, { stripScripts: true });
  const targets = targetsOf(tree, url);
  const pieces: PageDigest['pieces'] = [];
  let line = { block: -1, length: 0 };
  for (let node = 1; node < tree.size; node++) {
    const target = targets.get(node);
    if (target === undefined && tree.kind(node) !== TEXT) {
      if (tree.name(node) === 'br') line.length = 0;
      if (UNSEEN.has(tree.name(node))) node = tree.end(node) - 1;
      continue;
    }
    const text = squeeze(tree.text(node));
    const block = blockOf(tree, node);
    if (block !== line.block) line = { block, length: 0 };
    if (target === undefined) {
      if (text !== '') pieces.push(text);
      line.length += text.length;
      continue;
    }
    pieces.push({ url: target, text, entry: line.length <= MAX_LEAD_IN, paging: isPagingText(text) });
    node = tree.end(node) - 1;
  }
  return { url, pieces, anchors: pieces.filter((piece) => typeof piece !== 'string') };
}

/** The URL that each linking element leads to. */
function targetsOf(tree: Tree, url: string): Map<number, string> {
  const resolver = new LinkResolver();
  const { hrefs, elements, base } = linksInTree(tree, [0]);
  const from = (base !== undefined && resolver.resolve(base, url)) || url;
  const targets = hrefs.map((href, index): [number, string] => [elements[index], resolver.resolve(href, from) ?? '']);
  return new Map(targets.filter(([, target]) => target !== '' && target !== url));
}

function blockOf(tree: Tree, node: number): number {
  let block = tree.parent(node);
  while (tree.kind(block) === ELEMENT && INLINE.has(tree.name(block))) block = tree.parent(block);
  return block;
}
