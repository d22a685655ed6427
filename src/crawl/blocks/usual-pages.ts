// What the latest real pages of one rule were like, and whether another page is unlike them.
import type { PageSigns } from '../../html/notices/signs.js';

const KEPT = 12;
/** Fewer pages than this show nothing of what is usual. */
export const ENOUGH = 3;
/** Two showings of one notice differ by an id and the URL. */
const SAME_SIZE_BYTES = 256;

/** In bytes. A page with less text is a placeholder, and gives notice of nothing. */
export const SENTENCE = 30;

/** A page with more must be much smaller than its rule's others, and come often, to be a notice. */
const PARAGRAPH = 900;

/** Oldest first. */
export interface UsualPages {
  sizes: number[];
  /** Each page's shape or, where it has none, the digest of its headlines. */
  digests: number[];
  /** Of those that were parsed. */
  markups: number[];
}

export function noUsualPages(): UsualPages {
  return { sizes: [], digests: [], markups: [] };
}

export function addUsual(usual: UsualPages, { bytes, headlines, shape, markup }: PageSigns): void {
  keep(usual.sizes, bytes);
  keep(usual.digests, shape ?? headlines);
  if (markup !== undefined && !usual.markups.includes(markup)) keep(usual.markups, markup);
}

export function keep<T>(latest: T[], value: T, most = KEPT): void {
  if (latest.push(value) > most) latest.shift();
}

export function isSameSize(a: number, b: number): boolean {
  return Math.abs(a - b) <= SAME_SIZE_BYTES;
}

export function isNoticeLength({ text = 0 }: PageSigns): boolean {
  return text >= SENTENCE && text <= PARAGRAPH;
}

export function isKnownWell({ sizes }: UsualPages): boolean {
  return sizes.length >= ENOUGH;
}

export function isSmaller({ sizes }: UsualPages, { bytes }: PageSigns): boolean {
  return sizes.length >= ENOUGH && sizes.every((size) => size > bytes * 2);
}

/** A short story is small too, but it is in its site's template. */
export function standsOut(usual: UsualPages, signs: PageSigns): boolean {
  return (signs.text ?? 0) <= PARAGRAPH && isSmaller(usual, signs) && !usual.markups.includes(signs.markup as number);
}

/** Whether it would be new for this rule that many URLs give this page. */
export function isUnusualToRepeat({ sizes, digests }: UsualPages, signs: PageSigns): boolean {
  const { bytes, shape, headlines, echoes } = signs;
  const others = digests.filter((digest) => digest !== shape && digest !== headlines);
  // Pages of the usual size that differ only in an address or a number may be real ones, after a redesign.
  const areVaried = !echoes && isNoticeLength(signs) && new Set(others).size >= Math.max(ENOUGH, others.length * 0.75);
  return areVaried || sizes.filter((size) => size > bytes * 1.5).length >= Math.max(ENOUGH, sizes.length - 2);
}
