// Most of a page's links were on earlier pages too. Telling those by their bytes spares decoding and resolving each
// of them again, sending it between threads, and judging it.
import type { HrefFilter } from '../../html/link-scan.js';
import { MAX_STEPS_UP, ON_DIRECTORY, ON_NOTHING, ON_ORIGIN, ON_PAGE } from '../../html/wasm-interface.js';
import { directoryOf, LinkResolver, originOf } from '../../http/url.js';
import { fingerprint, newFingerprint } from '../../state/fingerprint.js';
import { MAX_SLOTS, NO_SLOT, type PageLink, pageLink } from './page-link.js';

// A slot's words lie side by side, so that a link costs one miss of the processor's cache.
const LOW = 0;
const HIGH = 1;
/** The number of the last page that had the link. */
const SEEN_ON = 2;
const ENTRY = 4;
/** A larger table is slower while it is not needed. */
const FIRST_SLOTS = MAX_SLOTS / 8;

/** Stands for every link of another scheme. */
const NO_ADDRESS = pageLink('');

/** What, beside its bytes, decides what a page's link stands for. */
export interface LinkContext {
  url: string;
  charset: string | undefined;
  /** Links are shared only among the pages of one group. */
  group: number;
  /** A link with fields is kept from its first showing. Else one that is shown only once, as most are, takes no memory. */
  carries: boolean;
}

/** One thread's. A link has one slot in the table, and takes it from any other. Forgetting one costs only time. */
export class LinkCache implements HrefFilter {
  /** The page's links that were known, each with how many of the scan's hrefs come before it. */
  known: PageLink[] = [];
  knownAt: number[] = [];
  /** The offsets in the page of the known links that have their carried fields. */
  readonly carriedAt = new Set<number>();
  /** For each of the scan's hrefs, the slot to `keep` its link in, if any. */
  slotAt: (number | undefined)[] = [];
  private table = new Int32Array(FIRST_SLOTS * ENTRY);
  private links = new Array<PageLink | undefined>(FIRST_SLOTS);
  private evictions = 0;
  private pageNumber = 0;
  private readonly resolver = new LinkResolver();
  private readonly print = newFingerprint();
  /** By dependence: the fingerprint of that part of the base, with the context. Its second half is 0 until needed. */
  private readonly scopes = new Int32Array(2 * (ON_DIRECTORY + MAX_STEPS_UP + 1));
  private context: LinkContext = { url: '', charset: undefined, group: Number.NaN, carries: false };
  private readonly contextPrint = newFingerprint();
  private base = '';

  /** Call it before each scan that is given this filter. */
  begin(context: LinkContext): void {
    const { charset, group } = context;
    if (charset !== this.context.charset || group !== this.context.group)
      fingerprint(`${charset} ${group}`, this.contextPrint);
    this.context = context;
    if (this.evictions > this.links.length / 2 && this.links.length < MAX_SLOTS) {
      this.table = new Int32Array(MAX_SLOTS * ENTRY);
      this.links = new Array(MAX_SLOTS);
    }
    this.pageNumber++;
    this.known = [];
    this.knownAt = [];
    this.slotAt = [];
    if (this.carriedAt.size > 0) this.carriedAt.clear();
  }

  enter(base: string | undefined): void {
    this.base = this.resolver.baseOf(this.context.url, base, this.context.charset);
    this.scopes.fill(0);
  }

  wants(dependence: number, digestLow: number, digestHigh: number, position: number, offset: number): boolean {
    const { table, scopes } = this;
    if (scopes[2 * dependence + 1] === 0) this.findScope(dependence);
    const low = digestLow ^ scopes[2 * dependence];
    const high = digestHigh ^ scopes[2 * dependence + 1];
    const slot = low & (this.links.length - 1);
    const entry = slot * ENTRY;
    const seen = table[entry + LOW] === low && table[entry + HIGH] === high;
    if (seen && this.context.carries && this.links[slot]?.extras?.carried) this.carriedAt.add(offset);
    // A repeat within the page is left out. Another link of the page keeps its slot.
    if (table[entry + SEEN_ON] === this.pageNumber) return !seen;
    table[entry + SEEN_ON] = this.pageNumber;
    const link = seen ? this.links[slot] : undefined;
    if (link === NO_ADDRESS) return false;
    if (link) {
      this.known.push(link);
      this.knownAt.push(position);
      return false;
    }
    table[entry + LOW] = low;
    table[entry + HIGH] = high;
    if (this.links[slot]) this.evictions++;
    this.links[slot] = undefined;
    if (seen || this.context.carries) this.slotAt[position] = slot;
    return true;
  }

  /** Takes the link that was made of the scan's href at `position`. */
  keep(link: PageLink, position: number): void {
    link.slot = this.slotAt[position] ?? NO_SLOT;
    if (link.slot !== NO_SLOT) this.links[link.slot] = link.url === '' ? NO_ADDRESS : link;
  }

  private findScope(dependence: number): void {
    const { base, contextPrint, scopes } = this;
    const print = fingerprint(base, this.print, partOf(base, dependence).length);
    scopes[2 * dependence] = print[0] ^ contextPrint[0];
    scopes[2 * dependence + 1] = print[1] ^ contextPrint[1];
  }
}

/** Always a start of the base. */
function partOf(base: string, dependence: number): string {
  if (dependence === ON_NOTHING) return '';
  if (dependence === ON_ORIGIN) return originOf(base);
  return dependence === ON_PAGE ? base : directoryOf(base, dependence - ON_DIRECTORY);
}
