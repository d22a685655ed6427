import type { PageLinks } from './link-rules.js';
import { LinkScanner, type ScanOptions } from './link-scanner.js';
import { parseHtml } from './parse.js';
import { linksInTree } from './tree-links.js';

export type { PageLinks };

/**
 * The links that the page's tree holds, found without building it on all but a few pages. Repairs to broken markup
 * can repeat or reorder an anchor in the tree; here it comes as it was written. No string keeps the page alive.
 */
export function scanLinks(utf8: Buffer, options: ScanOptions = {}): PageLinks {
  const scanned = new LinkScanner(utf8, options).scan();
  if (scanned !== undefined) return scanned;
  const { elements: _, ...links } = linksInTree(parseHtml(utf8), [0], options);
  return links;
}
