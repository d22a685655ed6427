import { type LinkElement, type LinkOptions, linkRules, type PageLinks } from './link-rules.js';
import { idsOf } from './names.js';
import { scriptLinksOf } from './script-links.js';
import type { Tree } from './tree.js';

export interface TreeLinks extends PageLinks {
  /** The element that each of `hrefs` comes from. */
  elements: number[];
}

export interface TreeLinkOptions extends LinkOptions {
  /** The offsets in the page of hrefs whose elements are to be passed over. */
  without?: ReadonlySet<number>;
}

const [A, BASE, META, NOSCRIPT, HREF] = idsOf('a base meta noscript href');

/**
 * The links at or within the nodes `roots`, which may overlap and come in any order. `base` and `robots` are those
 * of the whole page.
 */
export function linksInTree(tree: Tree, roots: Iterable<number>, options: TreeLinkOptions = {}): TreeLinks {
  const { without } = options;
  const rules = linkRules(options);
  const isRoot = new Set(roots);
  const links: TreeLinks = { hrefs: [], nofollow: [], elements: [] };
  let node = 0;
  let rootEnd = 0;
  let noscriptEnd = 0;
  const element: LinkElement = {
    attribute(nameId) {
      const index = tree.findAttribute(node, nameId);
      return index < 0 ? undefined : tree.attributeValue(index);
    },
    isInNoscript: () => node < noscriptEnd,
  };

  for (; node < tree.size; node++) {
    const nameId = tree.nameId(node);
    if (node >= rootEnd && isRoot.has(node)) rootEnd = tree.end(node);
    if (node >= noscriptEnd && nameId === NOSCRIPT) noscriptEnd = tree.end(node);
    const href = without && nameId === A ? tree.findAttribute(node, HREF) : -1;
    if (nameId === 0 || (href >= 0 && without?.has(tree.attributeOffset(href)))) continue;
    if (node < rootEnd) {
      rules[nameId]?.(element, links);
      for (const address of scriptLinksOf(tree, node)) links.hrefs.push(address);
      while (links.elements.length < links.hrefs.length) links.elements.push(node);
    } else if (nameId === BASE || nameId === META) {
      rules[nameId]?.(element, links);
      links.hrefs.length = links.elements.length;
    }
  }
  return links;
}
