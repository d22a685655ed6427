import { type Block, isHeading, weightOf } from './blocks.js';
import { FURNITURE } from './hints.js';
import type { Metadata } from './metadata.js';
import type { Outline } from './outline.js';

export interface Title {
  text: string;
  /** Where the page shows it. */
  headline: Block | undefined;
}

const MAX_HEADLINE_LENGTH = 250;
/** Chinese titles join their parts with no spaces around the mark. */
const SEPARATOR = /\s+(?:[-–—·•»/]|::)\s+|\s*[|｜]\s*|_+|(?<=\p{sc=Han}|[？！”）》])(?:-+|–)|-+(?=\p{sc=Han})/gu;

/** The headline is the line of the page that best agrees with the titles that the page states. */
export function findTitle(outline: Outline, metadata: Metadata): Title {
  const { tree, blocks, hints } = outline;
  const titles = metadata.titles.map((title) => withoutSiteName(title, metadata.siteNames));
  const keys = [...new Set([...titles, ...metadata.titles].map(keyOf))];
  const siteKeys = metadata.siteNames.map(keyOf);
  let headline: Block | undefined;
  let best = 0;
  for (const block of blocks) {
    if (block.weight < 4 || block.text.length > MAX_HEADLINE_LENGTH) continue;
    const rank = rankOf(outline, block);
    if (rank === 0 && !titles.some((title) => title.includes(block.text.slice(0, 8)))) continue;
    const key = keyOf(block.text);
    if (siteKeys.includes(key)) continue;
    const agreement = Math.max(0, ...keys.map((title) => agreementOf(key, title)));
    const doubt = (block.linkWeight > 0 ? 0.15 : 0) + (hints[block.owner] >= FURNITURE ? 0.3 : 0);
    const score = agreement > 0 ? 1 + agreement + rank - doubt : 0;
    if (score > best) [best, headline] = [score, block];
  }
  if (headline !== undefined) return { text: headline.text, headline };
  headline = blocks.find((block) => tree.name(block.owner) === 'h1' && block.linkWeight === 0 && block.weight >= 15);
  return { text: headline?.text ?? titles[0] ?? '', headline };
}

function rankOf({ tree }: Outline, { owner }: Block): number {
  if (tree.name(owner) === 'h1' || tree.name(tree.parent(owner || 1)) === 'h1') return 0.4;
  return isHeading(tree, owner) ? 0.2 : 0;
}

/** Typography differs between a title and its headline, so only letters and digits are compared. */
function keyOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
}

/** How much of the longer one the shorter makes up, or 0 if it is too little to mean anything. */
function agreementOf(line: string, title: string): number {
  const [shorter, longer] = line.length < title.length ? [line, title] : [title, line];
  if (shorter === '' || !longer.includes(shorter)) return 0;
  const share = shorter.length / longer.length;
  return share >= 0.55 || (share >= 0.25 && title.startsWith(line)) ? share : 0;
}

/** The first part that is not a name of the site, unless a later one is much longer. */
function withoutSiteName(title: string, siteNames: string[]): string {
  const parts = title.slice(0, 4 * MAX_HEADLINE_LENGTH).split(SEPARATOR);
  const own = parts.filter((part) => !siteNames.some((name) => keyOf(name) === keyOf(part)));
  if (own.length === 0) return title;
  return own.reduce((longest, part) => (weightOf(part) > 1.5 * weightOf(longest) ? part : longest)).trim();
}
