import { idsOf } from '../names.js';
import { type Block, isHeading, weightOf } from './blocks.js';
import type { Metadata } from './metadata.js';
import { FURNITURE } from './name-hints.js';
import type { Outline } from './outline.js';

export interface Title {
  text: string;
  /** Where the page shows it. */
  headline: Block | undefined;
}

const MAX_HEADLINE_LENGTH = 250;
/** That of an `h1` which is the title word for word. */
const BEST_SCORE = 2.4;
const MAX_TITLE_LENGTH = 1000;
/** Chinese titles join their parts with no spaces around the mark. */
const SEPARATOR =
  /\s+(?:[-–—·•»/]|::|\/\/)\s+|[|｜]|(?<![a-z\d])_+|_+(?![a-z\d])|(?<=\p{sc=Han}|[？！”）》])(?:-+|–)|-+(?=\p{sc=Han})/gu;

const TITLE_NAME = /tit(?:le|el)?\d*\b|headline|biaoti/i;
const [H1] = idsOf('h1');

/** How many blocks may stand between a headline and the first sentence. */
const MAX_BYLINE_BLOCKS = 8;
const MIN_HEADLINE_WEIGHT = 15;
const MAX_SITE_NAME_WEIGHT = 35;
/** A heading after a paragraph of this weight is within the text, not above it. */
const OPENING_WEIGHT = 70;

export function findTitle(outline: Outline, metadata: Metadata): Title {
  const stated = new StatedTitles(metadata);
  const { titles } = stated;
  const agreeing = agreeingLine(outline, stated);
  if (agreeing !== undefined && looksLikeHeadline(outline, agreeing)) return titleOf(agreeing, titles, metadata);
  // Some sites give every page their own name for a title, and show that name in the banner.
  const apparent = apparentHeadline(outline, agreeing) ?? (titles.length === 0 ? firstH1(outline) : undefined);
  if (apparent !== undefined) return { text: apparent.text, headline: apparent };
  return agreeing === undefined ? { text: titles[0] ?? '', headline: undefined } : titleOf(agreeing, titles, metadata);
}

function firstH1(outline: Outline): Block | undefined {
  return outline.blocks.find((block) => block.weight > 0 && rankOf(outline, block) > 0.2);
}

/** The titles in a page's metadata, to be compared with its lines. */
class StatedTitles {
  /** Without the site's name. */
  readonly titles: string[] = [];
  private readonly keys = new Set<string>();
  private readonly siteKeys = new Set<string>();
  private all = '';

  constructor({ titles, siteNames }: Metadata) {
    for (const name of siteNames) this.siteKeys.add(keyOf(name));
    for (const title of titles) this.add(title);
  }

  private add(whole: string): void {
    const title = withoutSiteName(whole, this.siteKeys);
    this.titles.push(title);
    this.keys.add(keyOf(whole.slice(0, MAX_TITLE_LENGTH)));
    if (title !== whole) this.keys.add(keyOf(title.slice(0, MAX_TITLE_LENGTH)));
    this.all += `${title.slice(0, MAX_TITLE_LENGTH)}\n`;
  }

  /** Most lines fail at their first two letters, and need no copy made. */
  mayHave(line: string): boolean {
    const { all } = this;
    return all.includes(line[0]) && all.includes(line[1]) && all.includes(line.slice(0, 8));
  }

  agreementOf(line: string, isHeading: boolean): number {
    const key = keyOf(line);
    if (this.siteKeys.has(key)) return 0;
    let agreement = 0;
    let isStart = false;
    for (const title of this.keys) {
      agreement = Math.max(agreement, agreementOf(key, title));
      isStart ||= title.startsWith(key);
    }
    // A plain line that repeats only the end of a title is more often the site's name than the headline.
    return isHeading || isStart || agreement >= 0.85 ? agreement : 0;
  }
}

/** The line of the page that best agrees with the titles that the page states. */
function agreeingLine(outline: Outline, stated: StatedTitles): Block | undefined {
  const { blocks, hints } = outline;
  let line: Block | undefined;
  let best = 0;
  for (let at = 0; at < blocks.length && best < BEST_SCORE; at++) {
    const block = blocks[at];
    if (block.weight < 4 || block.text.length > MAX_HEADLINE_LENGTH) continue;
    const rank = rankOf(outline, block);
    // No line of this rank could do better.
    if (best >= 2 + rank || (rank === 0 && !stated.mayHave(block.text))) continue;
    const agreement = stated.agreementOf(block.text, rank > 0);
    const doubt = (block.linkWeight > 0 ? 0.15 : 0) + (hints[block.owner] >= FURNITURE ? 0.3 : 0);
    const score = agreement > 0 ? 1 + agreement + rank - doubt : 0;
    if (score <= best) continue;
    best = score;
    line = block;
  }
  return line;
}

/** The first `h1`, or the first line that is set as a headline and has text under it. It must say more than `rival`. */
function apparentHeadline(outline: Outline, rival: Block | undefined): Block | undefined {
  const { tree, blocks, hints } = outline;
  if (rival !== undefined && rival.weight > MAX_SITE_NAME_WEIGHT) return undefined;
  const isPossible = (block: Block): boolean =>
    block.linkWeight === 0 &&
    block.weight >= Math.max(MIN_HEADLINE_WEIGHT, rival?.weight ?? 0) &&
    block.text.length <= MAX_HEADLINE_LENGTH &&
    hints[block.owner] < FURNITURE &&
    hints[tree.parent(block.owner)] < FURNITURE;
  const opensText = (at: number): boolean =>
    blocks.slice(at + 1, at + 1 + MAX_BYLINE_BLOCKS).some((each) => each.isProse);
  const opening = blocks.findIndex((block) => block.isProse && block.weight >= OPENING_WEIGHT);
  return (
    blocks.find((block) => tree.name(block.owner) === 'h1' && isPossible(block)) ??
    blocks.find(
      (block, at) =>
        (opening < 0 || at < opening) && isPossible(block) && looksLikeHeadline(outline, block) && opensText(at),
    )
  );
}

function looksLikeHeadline(outline: Outline, block: Block): boolean {
  const { tree } = outline;
  if (rankOf(outline, block) > 0) return true;
  return TITLE_NAME.test(`${tree.attribute(block.owner, 'class')} ${tree.attribute(block.owner, 'id')}`);
}

/** The headline's words, less any badge or section name that stands before those of the stated title. */
function titleOf(headline: Block, titles: string[], metadata: Metadata): Title {
  const line = headline.text;
  if (metadata.titles.some((title) => title.includes(line))) return { text: line, headline };
  const unspaced = (text: string): string => text.replaceAll(' ', '');
  const stated = titles.find((title) => unspaced(line).endsWith(unspaced(title)) && title.length > line.length / 2);
  return { text: stated ?? line, headline };
}

function rankOf({ tree }: Outline, { owner }: Block): number {
  if (tree.nameId(owner) === H1 || tree.nameId(tree.parent(owner || 1)) === H1) return 0.4;
  return isHeading(tree, owner) ? 0.2 : 0;
}

/** Typography differs between a title and its headline, so only letters and digits are compared. */
export function keyOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
}

/** How much of the longer one the shorter makes up, or 0 if it is too little to mean anything. */
function agreementOf(line: string, title: string): number {
  const share = Math.min(line.length, title.length) / Math.max(line.length, title.length);
  if (share >= 0.55) return title.includes(line) || line.includes(title) ? share : 0;
  return share >= 0.25 && title.startsWith(line) ? share : 0;
}

/** The first part that is not a name of the site, unless a later one is much longer. */
function withoutSiteName(title: string, siteKeys: Set<string>): string {
  let longest: string | undefined;
  for (const part of title.slice(0, MAX_TITLE_LENGTH).split(SEPARATOR)) {
    if (siteKeys.size > 0 && siteKeys.has(keyOf(part))) continue;
    if (longest === undefined || weightOf(part) > 1.5 * weightOf(longest)) longest = part;
  }
  return longest?.trim() ?? title;
}
