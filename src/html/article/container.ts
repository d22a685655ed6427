import { type Block, isHeading } from './blocks.js';
import { COMMENTS, CONTENT, FURNITURE, HIDDEN, TRIMMING } from './name-hints.js';
import { contains, type Outline } from './outline.js';

/** The element that holds the main text. */
export interface Container {
  element: number;
  /** About the weight of its text, less what speaks against it. */
  score: number;
}

/** What a block adds to the case for the elements around it. */
export type Worth = (block: Block) => number;

/** The share of its worth that text keeps on passing up to a parent that holds other things too. */
const DECAY = 0.85;
/** What furniture costs the element around it, for each unit of its weight, and at most. */
const FURNITURE_COST = 0.2;
const MAX_FURNITURE_COST = 60;
const CONTENT_BONUS = 1.25;
/** With this much prose between the headline and an element, its score is halved. */
const HALVING_DISTANCE = 1500;
const BEFORE_HEADLINE = 0.4;
const LEAST_HOME_VALUE = 250;
const BEYOND_HOME = 0.3;
const LEAST_TITLE_WEIGHT = 18;

/** How far an element is believed when it, or one around it, has this hint. */
const TRUST = new Map([
  [TRIMMING, 0.6],
  [FURNITURE, 0.35],
  [COMMENTS, 0.15],
  [HIDDEN, 0.25],
]);

const SMALL_PRINT = /©|all rights reserved|版权所有|版權所有|ICP[备证]|公网安备/i;

const DISCLAIMER = /^\P{L}?(?:\p{sc=Han}{0,4}[声聲]明|风险提示|disclaimer|notice|haftungsausschluss)\s*[:：】]/iu;

export function isDisclaimer({ text }: Block): boolean {
  return DISCLAIMER.test(text);
}

/** Sentences count in full, other text in part, small print not at all, and links against. */
export function proseWorth(block: Block): number {
  const plain = block.weight - block.linkWeight;
  if ((plain < 300 && SMALL_PRINT.test(block.text)) || isDisclaimer(block)) return 0;
  if (block.isProse || block.preformatted) return plain;
  if (block.linkWeight > plain) return -0.5 * block.weight;
  return plain * (plain >= 80 ? 0.6 : 0.25);
}

/** On a list page the links are the content. Titles are longer than the entries of a menu. */
export function listWorth({ linkWeight, links }: Block): number {
  return linkWeight >= links * LEAST_TITLE_WEIGHT ? linkWeight : -0.25 * linkWeight;
}

export function findContainer(outline: Outline, headline: Block | undefined, worth: Worth): Container {
  const { tree, holders, hints } = outline;
  const values = valuesOf(outline, headline, worth);
  const nearness = nearnessTo(outline, headline);
  const trust = new Float32Array(tree.size).fill(1, 0, 1);
  const home = homeOf(outline, headline, values);
  let best: Container = { element: 0, score: 0 };
  for (let at = 1; at < holders.length; at++) {
    const element = holders[at];
    // A hint on something that has the headline in it is about the layout, as with `page-with-ads`.
    const aroundHeadline = headline !== undefined && contains(tree, element, headline.owner);
    const own = aroundHeadline ? 1 : (TRUST.get(hints[element]) ?? 1);
    trust[element] = Math.min(trust[tree.parent(element)], own);
    const bonus = (hints[element] === CONTENT ? CONTENT_BONUS : 1) * (element < tree.end(home) ? 1 : BEYOND_HOME);
    const score = values[element] * trust[element] * nearness(element) * bonus;
    if (score > best.score) best = { element, score };
  }
  return best;
}

/** The tightest element that has both the headline and some paragraphs. What follows it is seldom the story. */
function homeOf({ tree }: Outline, headline: Block | undefined, values: Float64Array): number {
  let home = headline?.owner ?? 0;
  while (home > 0 && values[home] < LEAST_HOME_VALUE) home = tree.parent(home);
  return home;
}

/** Text counts for less the further down it lies, so the best element is the tightest one around most of it. */
function valuesOf(outline: Outline, headline: Block | undefined, worth: Worth): Float64Array {
  const { tree, blocks, holders, hints, weights } = outline;
  const values = new Float64Array(tree.size);
  const owns = new Uint8Array(tree.size);
  for (const block of blocks) {
    owns[block.owner] = 1;
    if (block !== headline) values[block.owner] += worth(block);
  }
  for (let at = holders.length - 1; at > 0; at--) {
    const element = holders[at];
    const parent = tree.parent(element);
    if (hints[element] === TRIMMING || hints[element] === HIDDEN) continue;
    if (hints[element] >= FURNITURE) {
      values[parent] -= Math.min(weights[element] * FURNITURE_COST, MAX_FURNITURE_COST);
      continue;
    }
    const isWrapped = weights[element] === weights[parent];
    const isParagraph = owns[element] === 1 && (tree.name(element) === 'p' || isHeading(tree, element));
    values[parent] += isWrapped || isParagraph ? values[element] : values[element] * DECAY;
  }
  return values;
}

/** An article starts soon after its headline. The function must be asked about elements in document order. */
function nearnessTo({ tree, blocks }: Outline, headline: Block | undefined): (element: number) => number {
  if (headline === undefined) return () => 1;
  let next = headline.index + 1;
  let distance = 0;
  return (element) => {
    if (tree.end(element) <= headline.from) return BEFORE_HEADLINE;
    for (; next < blocks.length && blocks[next].to <= element; next++) {
      if (blocks[next].isProse) distance += blocks[next].weight;
    }
    return 1 / (1 + distance / HALVING_DISTANCE);
  };
}
