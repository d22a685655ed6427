// A link as a page's parse gives it, and its way from a worker to the main thread.
import type { Link } from '../../frontier/frontier.js';

export const MAX_SLOTS = 1 << 19;
export const NO_SLOT = MAX_SLOTS;

/** What few links have. */
export interface LinkExtras {
  carried?: Record<string, string>;
  listing?: boolean;
  /** The latest moment at which a sitemap or feed may mean that it changed. */
  dated?: number;
  /** An image or the like, which counts as a link only if its rule asks for its type. */
  media?: boolean;
  /** The next page, by the response's Link header. */
  inHeader?: boolean;
}

/** While it has a slot in a thread's link cache, one object stands for the link on every page that has it. */
export interface PageLink {
  /** Absolute. */
  url: string;
  extras: LinkExtras | undefined;
  slot: number;
  /** In a worker: the main thread has its own copy. */
  sent: boolean;
  /** On the main thread: offering it this many steps from its page, or more, could change nothing. */
  settledAt: number;
  /** On the main thread: the frontier has it, but a shorter path to it may still matter. */
  admitted: Link | undefined;
  /** The frontier's generation that those two hold for. */
  generation: number;
}

/** The slot of a link that was sent before; or the complement of its slot, then the link. */
export type PackedLinks = (number | string | [string, LinkExtras])[];

export function pageLink(url: string, extras?: LinkExtras, slot = NO_SLOT): PageLink {
  return { url, extras, slot, sent: false, settledAt: 0, admitted: undefined, generation: -1 };
}

export function packLinks(links: PageLink[]): PackedLinks {
  const packed: PackedLinks = [];
  for (const link of links) {
    if (link.sent) packed.push(link.slot);
    else packed.push(~link.slot, link.extras ? [link.url, link.extras] : link.url);
    link.sent = link.slot !== NO_SLOT;
  }
  return packed;
}

/** Gives the function that unpacks all that one worker packs, in the same order. */
export function linkUnpacker(): (packed: PackedLinks) => PageLink[] {
  let copies: PageLink[] | undefined;
  return (packed) => {
    copies ??= new Array(MAX_SLOTS + 1);
    const links: PageLink[] = [];
    for (let at = 0; at < packed.length; at++) {
      let slot = packed[at] as number;
      if (slot < 0) {
        slot = ~slot;
        const link = packed[++at] as string | [string, LinkExtras];
        copies[slot] = typeof link === 'string' ? pageLink(link, undefined, slot) : pageLink(...link, slot);
      }
      links.push(copies[slot]);
    }
    return links;
  };
}
