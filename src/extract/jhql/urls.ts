import { ELEMENT } from '../../html/tree.js';
import { isAttribute } from '../../html/xpath/nodes.js';
import { headerCharset, metaCharset } from '../../http/charset-label.js';
import { LinkResolver } from '../../http/url.js';
import type { PageView } from '../page-view.js';
import type { Scope } from './query.js';
import { textOf } from './selectors.js';

/** The address that a match holds: the first `href` or `src` in an element, and otherwise its text. */
export function addressIn(match: Scope): string {
  if (match.item !== undefined) return textOf(match);
  const { tree } = match.page;
  const end = isAttribute(tree, match.node) ? match.node : tree.end(match.node);
  for (let node = match.node; node < end; node++) {
    if (tree.kind(node) !== ELEMENT) continue;
    const address = tree.attribute(node, 'href') ?? tree.attribute(node, 'src');
    if (address !== undefined) return address;
  }
  return textOf(match);
}

/** Resolves as a browser would on the page. Null for what is no address. */
export function urlOnPage(address: string, { page, item }: Scope): string | null {
  if (address.trim() === '') return null;
  const base = item === undefined || page.json === undefined || page.jsonIsEmbedded ? baseOf(page) : page.url;
  const url = URL.parse(address, base);
  // URL writes a query in UTF-8, where a browser uses the page's charset.
  const asSent =
    /^[^#]*\?[^#]*[\u0080-\uffff]/.test(address) && new LinkResolver().resolve(address, base, charsetOf(page));
  return asSent ? asSent + (url?.hash ?? '') : (url?.href ?? null);
}

function charsetOf({ headers, body }: PageView): string | undefined {
  return headerCharset(headers['Content-Type'] ?? '') ?? metaCharset(body);
}

function baseOf(page: PageView): string {
  const { tree } = page;
  const bases = Array.from(tree.elementsNamed('base'), (base) => tree.attribute(base, 'href'));
  const href = bases.find((href) => href !== undefined);
  return (href && URL.parse(href, page.url)?.href) || page.url;
}
