import { TEXT, type Tree } from '../tree.js';
import { type Block, readBlocks, weightOf } from './blocks.js';
import { WORD } from './class-names.js';
import { Hints } from './hints.js';
import { COMMENTS, FURNITURE, HIDDEN, NO_HINT, TRIMMING } from './name-hints.js';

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
  const hintReader = new Hints(tree);
  const div = tree.idOfName('div');
  const blocks = readBlocks(
    tree,
    (element) => isAside(tree, element, hintReader),
    (element) => tree.nameId(element) === div && hintReader.asksConsent(element),
  );
  const hints = new Uint8Array(tree.size);
  const weights = new Float32Array(tree.size);
  const linkWeights = new Float32Array(tree.size);
  const firstBlocks = new Int32Array(tree.size).fill(blocks.length);
  const endBlocks = new Int32Array(tree.size);
  for (let at = 0; at < blocks.length; at++) {
    const { owner, weight, linkWeight } = blocks[at];
    firstBlocks[owner] = Math.min(firstBlocks[owner], at);
    endBlocks[owner] = at + 1;
    weights[owner] += weight;
    linkWeights[owner] += linkWeight;
  }
  const holders: number[] = [];
  for (let node = tree.size - 1; node > 0; node--) {
    if (endBlocks[node] === 0) continue;
    const parent = tree.parent(node);
    firstBlocks[parent] = Math.min(firstBlocks[parent], firstBlocks[node]);
    endBlocks[parent] = Math.max(endBlocks[parent], endBlocks[node]);
    weights[parent] += weights[node];
    linkWeights[parent] += linkWeights[node];
    hints[node] = hintReader.of(node);
    if (hints[node] === FURNITURE && isMisnamed(tree, hintReader, node, weights[node], linkWeights[node]))
      hints[node] = NO_HINT;
    holders.push(node);
  }
  holders.push(0);
  holders.reverse();
  return {
    tree,
    blocks,
    holders,
    names: hintReader,
    hints,
    weights,
    linkWeights,
    firstBlocks,
    endBlocks,
    inherited: inheritedHints(tree, holders, hints, weights),
  };
}

const LEAST_TEXT_WEIGHT = 1000;
const MAX_TEXT_LINK_SHARE = 0.1;
const NEVER_TEXT = WORD.foot | WORD.popup | WORD.related | WORD.form;

/** A long text with few links, in a box such as `sidebar-content`, is named after what stands beside it. */
function isMisnamed(tree: Tree, names: Hints, element: number, weight: number, linkWeight: number): boolean {
  return (
    weight > LEAST_TEXT_WEIGHT &&
    linkWeight < MAX_TEXT_LINK_SHARE * weight &&
    /^(?:div|section)$/.test(tree.name(element)) &&
    (names.wordsOf(element) & (WORD.body | NEVER_TEXT)) === WORD.body
  );
}

/** A caption or byline in a `span` is a block of its own, unless it stands in a sentence. */
function isAside(tree: Tree, element: number, hints: Hints): boolean {
  if (tree.firstChild(element) < 0 || tree.name(element) === 'a') return false;
  const hint = hints.of(element);
  if (hint < TRIMMING || hint === HIDDEN) return hint === HIDDEN;
  const isAfterWords = tree.parent(element - 1) === tree.parent(element) && isWords(tree, element - 1);
  return !isAfterWords && !isWords(tree, tree.nextSibling(element));
}

function isWords(tree: Tree, node: number): boolean {
  return node > 0 && tree.kind(node) === TEXT && !tree.isBlank(node) && weightOf(tree.text(node)) > 3;
}

export function contains(tree: Tree, ancestor: number, node: number): boolean {
  return ancestor <= node && node < tree.end(ancestor);
}

function inheritedHints(tree: Tree, holders: number[], hints: Uint8Array, weights: Float32Array): Uint8Array {
  const inherited = new Uint8Array(tree.size);
  for (let at = 1; at < holders.length; at++) {
    const element = holders[at];
    const isLayout = hints[element] !== COMMENTS && weights[element] > 0.6 * weights[0];
    inherited[element] = Math.max(inherited[tree.parent(element)], isLayout ? 0 : hints[element]);
  }
  return inherited;
}

/** A short link in the site's furniture. Most of a large page's lines are, and they need no closer look. */
export function isMenuLine({ inherited }: Outline, { owner, weight, linkWeight, digits }: Block): boolean {
  return inherited[owner] === FURNITURE && linkWeight === weight && weight < MAX_MENU_WEIGHT && digits === 0;
}
