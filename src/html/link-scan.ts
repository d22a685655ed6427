import type { LinkOptions, PageLinks } from './link-rules.js';
import { parseHtml } from './parse.js';
import { linksInTree } from './tree-links.js';

export type { PageLinks };

export function scanLinks(utf8: Buffer, options: LinkOptions = {}): PageLinks {
  const { elements: _, ...links } = linksInTree(parseHtml(utf8), [0], options);
  return links;
}
