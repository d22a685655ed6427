import type { Tree } from '../tree.js';
import { attributeNode, isAttribute, lowerBound, ownerElement } from './nodes.js';
import type { Search } from './search.js';
import type { AxisName } from './syntax.js';
import { ALL, NO_NODES, type NodeSet } from './values.js';

/**
 * The nodes along an axis that a search accepts, in document order. Only the first `wanted` are needed, or with
 * `fromEnd` the last; a walk that cannot stop there cheaply gives more.
 */
type Walk = (search: Search, node: number, wanted: number, fromEnd: boolean) => NodeSet;

export interface Axis {
  walk: Walk;
  /** Positions count from the last node in document order. */
  reverse?: boolean;
  /** Fewer starting nodes, from which the axis reaches all that it does from `nodes`. */
  cover?(tree: Tree, nodes: NodeSet): NodeSet;
}

export const AXES: Record<AxisName, Axis> = {
  self: { walk: self },
  child: { walk: children },
  parent: { walk: parent },
  attribute: { walk: attributes },
  namespace: { walk: () => NO_NODES },
  descendant: { walk: descendants, cover: outermost },
  'descendant-or-self': { walk: descendantsOrSelf, cover: outermost },
  ancestor: { walk: ancestors, reverse: true },
  'ancestor-or-self': { walk: ancestorsOrSelf, reverse: true },
  following: { walk: following, cover: firstToEnd },
  preceding: { walk: preceding, reverse: true, cover: (_tree, nodes) => nodes.slice(-1) },
  'following-sibling': { walk: followingSiblings, cover: onePerParent },
  'preceding-sibling': {
    walk: precedingSiblings,
    reverse: true,
    cover: (tree, nodes) => onePerParent(tree, nodes.toReversed()),
  },
};

function self(search: Search, node: number): NodeSet {
  search.evaluation.spend(1);
  return search.accepts(node) ? [node] : NO_NODES;
}

function parent(search: Search, node: number): NodeSet {
  return node === 0 ? NO_NODES : self(search, parentOf(search.tree, node));
}

function attributes(search: Search, node: number): NodeSet {
  const { tree } = search;
  if (isAttribute(tree, node)) return NO_NODES;
  const found: number[] = [];
  const [first, end] = [tree.firstAttribute(node), tree.attributesEnd(node)];
  for (let index = first; index < end; index++) {
    const attribute = attributeNode(tree, index);
    if (search.accepts(attribute)) found.push(attribute);
  }
  search.evaluation.spend(end - first + 1);
  return found;
}

function children(search: Search, node: number, wanted: number, fromEnd: boolean): NodeSet {
  const { tree, index } = search;
  if (isAttribute(tree, node)) return NO_NODES;
  if (index !== undefined) return scan(search, index.childrenOf(node), node, tree.size, wanted, fromEnd);
  return along(search, tree.firstChild(node), fromEnd ? ALL : wanted, nextSibling);
}

function followingSiblings(search: Search, node: number, wanted: number, fromEnd: boolean): NodeSet {
  const { tree, index } = search;
  if (isAttribute(tree, node)) return NO_NODES;
  if (index !== undefined) return scan(search, index.childrenOf(tree.parent(node)), node + 1, ALL, wanted, fromEnd);
  return along(search, tree.nextSibling(node), fromEnd ? ALL : wanted, nextSibling);
}

function precedingSiblings(search: Search, node: number, wanted: number, fromEnd: boolean): NodeSet {
  const { tree, index } = search;
  if (isAttribute(tree, node)) return NO_NODES;
  if (index !== undefined) return scan(search, index.childrenOf(tree.parent(node)), 0, node, wanted, fromEnd);
  return along(search, tree.previousSibling(node), fromEnd ? wanted : ALL, previousSibling).reverse();
}

function ancestors(search: Search, node: number, wanted: number, fromEnd: boolean): NodeSet {
  return along(search, parentOf(search.tree, node), fromEnd ? wanted : ALL, nextAncestor).reverse();
}

function ancestorsOrSelf(search: Search, node: number, wanted: number, fromEnd: boolean): NodeSet {
  return ancestors(search, node, wanted, fromEnd).concat(self(search, node));
}

function descendants(search: Search, node: number, wanted: number, fromEnd: boolean): NodeSet {
  if (isAttribute(search.tree, node)) return NO_NODES;
  return scan(search, search.narrowed(), node + 1, search.tree.end(node), wanted, fromEnd);
}

function descendantsOrSelf(search: Search, node: number, wanted: number, fromEnd: boolean): NodeSet {
  if (isAttribute(search.tree, node)) return self(search, node);
  return scan(search, search.narrowed(), node, search.tree.end(node), wanted, fromEnd);
}

function following(search: Search, node: number, wanted: number, fromEnd: boolean): NodeSet {
  return scan(search, search.narrowed(), endOf(search.tree, node), search.tree.size, wanted, fromEnd);
}

function preceding(search: Search, node: number, wanted: number, fromEnd: boolean): NodeSet {
  return scan(search, search.narrowed(), 0, ownerElement(search.tree, node), wanted, fromEnd);
}

const nextSibling = ({ tree }: Search, node: number): number => tree.nextSibling(node);
const previousSibling = ({ tree }: Search, node: number): number => tree.previousSibling(node);
const nextAncestor = ({ tree, index }: Search, node: number): number => index?.above(node) ?? tree.parent(node);

/** The accepted nodes of a chain, in the chain's order. */
function along(search: Search, first: number, wanted: number, next: typeof nextSibling): number[] {
  const found: number[] = [];
  let looked = 0;
  for (let node = first; node >= 0; node = next(search, node)) {
    looked++;
    if (search.accepts(node) && found.push(node) >= wanted) break;
  }
  search.looked(looked);
  return found;
}

/** The accepted candidates that lie wholly within `from` to `to`, which leaves out the ancestors of `to`. */
function scan(
  search: Search,
  candidates: NodeSet | undefined,
  from: number,
  to: number,
  wanted: number,
  fromEnd: boolean,
): NodeSet {
  const first = candidates === undefined ? from : lowerBound(candidates, from);
  const count = (candidates === undefined ? to : lowerBound(candidates, to)) - first;
  const found: number[] = [];
  let looked = 0;
  while (looked < count && found.length < wanted) {
    const at = first + (fromEnd ? count - 1 - looked : looked);
    const node = candidates === undefined ? at : candidates[at];
    looked++;
    if (search.tree.end(node) <= to && search.accepts(node)) found.push(node);
  }
  search.looked(looked);
  return fromEnd ? found.reverse() : found;
}

function parentOf(tree: Tree, node: number): number {
  return isAttribute(tree, node) ? ownerElement(tree, node) : tree.parent(node);
}

/** The first tree node after `node` and its descendants. An element's children come after its attributes. */
function endOf(tree: Tree, node: number): number {
  return isAttribute(tree, node) ? ownerElement(tree, node) + 1 : tree.end(node);
}

function outermost(tree: Tree, nodes: NodeSet): NodeSet {
  let covered = 0;
  return nodes.filter((node) => {
    if (isAttribute(tree, node)) return true;
    if (node < covered) return false;
    covered = tree.end(node);
    return true;
  });
}

function firstToEnd(tree: Tree, nodes: NodeSet): NodeSet {
  return [nodes.reduce((best, node) => (endOf(tree, node) < endOf(tree, best) ? node : best))];
}

function onePerParent(tree: Tree, nodes: NodeSet): NodeSet {
  const parents = new Set<number>();
  return nodes.filter((node) => {
    if (isAttribute(tree, node) || parents.has(tree.parent(node))) return false;
    parents.add(tree.parent(node));
    return true;
  });
}

/** The ancestors of all of `nodes`, in no order, each visited once however many of `nodes` share it. */
export function allAncestors(tree: Tree, nodes: NodeSet): number[] {
  const found = new Set<number>();
  for (const node of nodes) {
    for (let above = parentOf(tree, node); above >= 0 && !found.has(above); above = tree.parent(above)) {
      found.add(above);
    }
  }
  return [...found];
}
