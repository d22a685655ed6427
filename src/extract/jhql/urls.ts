import { ELEMENT } from '../../html/tree.js';
import type { PageView } from '../page-view.js';
import type { Scope } from './query.js';
import { textOf } from './selectors.js';

/** The address that a match holds: the first `href` or `src` in an element, and otherwise its text. */
export function addressIn(match: Scope): string {
  if (match.item !== undefined) return textOf(match);
  const { tree } = match.page;
  const end = match.node >= 0 && match.node < tree.size ? tree.end(match.node) : match.node;
  for (let node = match.node; node < end; node++) {
    if (tree.kind(node) !== ELEMENT) continue;
    const address = tree.attribute(node, 'href') ?? tree.attribute(node, 'src');
    if (address !== undefined) return address;
  }
  return textOf(match);
}

/** Resolves as a browser would on `page`. Null for what is no address. */
export function absoluteUrl(address: string, page: PageView): string | null {
  return address.trim() === '' ? null : (URL.parse(address, baseOf(page))?.href ?? null);
}

function baseOf(page: PageView): string {
  const { tree } = page;
  const bases = Array.from(tree.elementsNamed('base'), (base) => tree.attribute(base, 'href'));
  const href = bases.find((href) => href !== undefined);
  return (href && URL.parse(href, page.url)?.href) || page.url;
}
