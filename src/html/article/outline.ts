import type { Tree } from '../tree.js';
import { type Block, readBlocks } from './blocks.js';
import { WORD } from './class-names.js';
import { Hints } from './hints.js';
import { COMMENTS, FURNITURE, NO_HINT } from './name-hints.js';

/** A page's blocks of text, and for each element what lies within it. */
export interface Outline {
  tree: Tree;
  blocks: Block[];
  /** The elements that hold a block, in document order, from the document itself. */
  holders: number[];
  /** Answers for any element. */
  names: Hints;
  /** The rest are indexed by node, and filled for holders. */
  hints: Uint8Array;
  /** The strongest hint on it or around it. One on most of the page is about the layout, and left out. */
  inherited: Uint8Array;
  weights: Float32Array;
  linkWeights: Float32Array;
  /** An element's blocks are those from `firstBlocks` up to `endBlocks`. */
  firstBlocks: Int32Array;
  endBlocks: Int32Array;
}

export const MAX_MENU_WEIGHT = 30;

export function outlineOf(tree: Tree): Outline {
  const names = new Hints(tree);
  const blocks = readBlocks(tree, names);
  const outline: Outline = {
    tree,
    blocks,
    holders: [],
    names,
    hints: new Uint8Array(tree.size),
    inherited: new Uint8Array(tree.size),
    weights: new Float32Array(tree.size),
    linkWeights: new Float32Array(tree.size),
    firstBlocks: new Int32Array(tree.size).fill(blocks.length),
    endBlocks: new Int32Array(tree.size),
  };
  addToOwners(outline);
  addToParents(outline);
  outline.holders.push(0);
  outline.holders.reverse();
  inheritHints(outline);
  return outline;
}

function addToOwners({ blocks, weights, linkWeights, firstBlocks, endBlocks }: Outline): void {
  for (let at = 0; at < blocks.length; at++) {
    const { owner, weight, linkWeight } = blocks[at];
    firstBlocks[owner] = Math.min(firstBlocks[owner], at);
    endBlocks[owner] = at + 1;
    weights[owner] += weight;
    linkWeights[owner] += linkWeight;
  }
}

/** Lists the holders too, the last first. */
function addToParents(outline: Outline): void {
  const { tree, holders, names, hints, weights, linkWeights, firstBlocks, endBlocks } = outline;
  for (let node = tree.size - 1; node > 0; node--) {
    if (endBlocks[node] === 0) continue;
    holders.push(node);
    const parent = tree.parent(node);
    firstBlocks[parent] = Math.min(firstBlocks[parent], firstBlocks[node]);
    endBlocks[parent] = Math.max(endBlocks[parent], endBlocks[node]);
    weights[parent] += weights[node];
    linkWeights[parent] += linkWeights[node];
    const hint = names.of(node);
    hints[node] = hint === FURNITURE && isMisnamed(outline, node) ? NO_HINT : hint;
  }
}

const LEAST_TEXT_WEIGHT = 1000;
const MAX_TEXT_LINK_SHARE = 0.1;
const NEVER_TEXT = WORD.foot | WORD.popup | WORD.related | WORD.form;

/** A long text with few links, in a box such as `sidebar-content`, is named after what stands beside it. */
function isMisnamed({ tree, names, weights, linkWeights }: Outline, element: number): boolean {
  return (
    weights[element] > LEAST_TEXT_WEIGHT &&
    linkWeights[element] < MAX_TEXT_LINK_SHARE * weights[element] &&
    /^(?:div|section)$/.test(tree.name(element)) &&
    (names.wordsOf(element) & (WORD.body | NEVER_TEXT)) === WORD.body
  );
}

export function contains(tree: Tree, ancestor: number, node: number): boolean {
  return ancestor <= node && node < tree.end(ancestor);
}

function inheritHints({ tree, holders, hints, inherited, weights }: Outline): void {
  for (let at = 1; at < holders.length; at++) {
    const element = holders[at];
    const isLayout = hints[element] !== COMMENTS && weights[element] > 0.6 * weights[0];
    inherited[element] = Math.max(inherited[tree.parent(element)], isLayout ? 0 : hints[element]);
  }
}

/** A short link in the site's furniture. Most of a large page's lines are, and they need no closer look. */
export function isMenuLine({ inherited }: Outline, { owner, weight, linkWeight, digits }: Block): boolean {
  return inherited[owner] === FURNITURE && linkWeight === weight && weight < MAX_MENU_WEIGHT && digits === 0;
}
