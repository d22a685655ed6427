import { TEXT, type Tree } from '../tree.js';
import { type Block, readBlocks, weightOf } from './blocks.js';
import { HIDDEN, Hints, TRIMMING } from './hints.js';

/** A page's blocks of text, and for each element what lies within it. */
export interface Outline {
  tree: Tree;
  blocks: Block[];
  /** The elements that hold a block, in document order, from the document itself. */
  holders: number[];
  /** These three are indexed by node, and filled for holders. */
  hints: Uint8Array;
  weights: Float64Array;
  linkWeights: Float64Array;
}

export function outlineOf(tree: Tree): Outline {
  const hintReader = new Hints(tree);
  const blocks = readBlocks(tree, (element) => isAside(tree, element, hintReader));
  const hints = new Uint8Array(tree.size);
  const weights = new Float64Array(tree.size);
  const linkWeights = new Float64Array(tree.size);
  const holds = new Uint8Array(tree.size);
  for (const { owner, weight, linkWeight } of blocks) {
    holds[owner] = 1;
    weights[owner] += weight;
    linkWeights[owner] += linkWeight;
  }
  const holders: number[] = [];
  for (let node = tree.size - 1; node > 0; node--) {
    if (holds[node] === 0) continue;
    const parent = tree.parent(node);
    holds[parent] = 1;
    weights[parent] += weights[node];
    linkWeights[parent] += linkWeights[node];
    hints[node] = hintReader.of(node);
    holders.push(node);
  }
  holders.push(0);
  return { tree, blocks, holders: holders.reverse(), hints, weights, linkWeights };
}

/** A caption or byline in a `span` is a block of its own, unless it stands in a sentence. */
function isAside(tree: Tree, element: number, hints: Hints): boolean {
  if (tree.firstChild(element) < 0 || tree.name(element) === 'a') return false;
  const hint = hints.of(element);
  if (hint < TRIMMING || hint === HIDDEN) return hint === HIDDEN;
  const isWords = (node: number): boolean => node > 0 && tree.kind(node) === TEXT && weightOf(tree.text(node)) > 3;
  return !isWords(tree.previousSibling(element)) && !isWords(tree.nextSibling(element));
}

export function contains(tree: Tree, ancestor: number, node: number): boolean {
  return ancestor <= node && node < tree.end(ancestor);
}
