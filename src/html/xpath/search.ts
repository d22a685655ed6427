import { COMMENT, ELEMENT, TEXT, type Tree } from '../tree.js';
import type { Evaluation } from './evaluation.js';
import { attributeIndex, isAttribute, nodeName } from './nodes.js';
import type { AxisName, NodeTest } from './syntax.js';
import type { Evaluator, NodeSet } from './values.js';

/** How many times over a step may walk the page before an index is the cheaper way. */
const WALKS_BEFORE_INDEXING = 2;

/** One step at work on one tree: which nodes pass its node test and the predicates that ignore position. */
export class Search {
  readonly tree: Tree;
  index: MatchIndex | undefined;
  /** The name that elements must have. */
  private readonly name: string | undefined;
  private readonly nameId: number = -1;
  private candidates: NodeSet | undefined;
  private looksLeft: number;

  constructor(
    readonly evaluation: Evaluation,
    private readonly axis: AxisName,
    private readonly test: NodeTest,
    private readonly condition: Evaluator<boolean> | undefined,
  ) {
    const { tree } = evaluation;
    this.tree = tree;
    if (test.type === 'name') {
      if (axis !== 'attribute') this.name = elementName(tree, test.name);
      this.nameId = tree.idOfName(this.name ?? test.name);
    }
    this.looksLeft = tree.size * WALKS_BEFORE_INDEXING;
  }

  /** In document order, with every node that passes among them. Undefined stands for the whole tree. */
  narrowed(): NodeSet | undefined {
    if (this.name !== undefined) this.candidates ??= this.tree.elementsNamed(this.name);
    return this.candidates;
  }

  accepts(node: number): boolean {
    if (this.index !== undefined && !isAttribute(this.tree, node)) return this.index.has(node);
    return this.passesTest(node) && (this.condition === undefined || this.condition(this.evaluation, node));
  }

  /**
   * Called after each walk. A step that keeps going over the same ground, as in `//a/following::p[@id][1]`,
   * would take quadratic time: it finds all of its matches once instead, and later walks visit only those.
   */
  looked(count: number): void {
    this.evaluation.spend(count + 1);
    this.looksLeft -= count;
    if (this.looksLeft >= 0 || this.index !== undefined) return;
    const matches: number[] = [];
    for (let node = 0; node < this.tree.size; node++) if (this.accepts(node)) matches.push(node);
    this.evaluation.spend(this.tree.size);
    this.index = new MatchIndex(this.tree, matches);
    this.candidates = matches;
  }

  private passesTest(node: number): boolean {
    const { tree, test } = this;
    if (test.type === 'node') return true;
    if (this.axis === 'attribute') {
      if (test.type === 'name') return tree.attributeNameId(attributeIndex(tree, node)) === this.nameId;
      return test.type === 'wildcard' && nodeName(tree, node).startsWith(test.prefix);
    }
    if (isAttribute(tree, node)) return false;
    switch (test.type) {
      case 'name':
        return tree.nameId(node) === this.nameId;
      case 'wildcard':
        return tree.kind(node) === ELEMENT && (test.prefix === '' || tree.name(node).startsWith(test.prefix));
      case 'text':
        return tree.kind(node) === TEXT;
      case 'comment':
        return tree.kind(node) === COMMENT;
      case 'processing-instruction':
        return false;
    }
  }
}

/** Every node of a tree that a step accepts, arranged for the axes that need it. */
class MatchIndex {
  private readonly flags: Uint8Array;
  private byParent: Map<number, number[]> | undefined;
  private nearest: Int32Array | undefined;

  constructor(
    private readonly tree: Tree,
    private readonly matches: NodeSet,
  ) {
    this.flags = new Uint8Array(tree.size);
    for (const node of matches) this.flags[node] = 1;
  }

  has(node: number): boolean {
    return this.flags[node] === 1;
  }

  childrenOf(parent: number): NodeSet {
    this.byParent ??= groupByParent(this.tree, this.matches);
    return this.byParent.get(parent) ?? [];
  }

  /** The nearest ancestor that matches, or -1. */
  above(node: number): number {
    if (this.nearest === undefined) {
      this.nearest = new Int32Array(this.tree.size).fill(-1);
      for (let each = 1; each < this.tree.size; each++) {
        const parent = this.tree.parent(each);
        this.nearest[each] = this.has(parent) ? parent : this.nearest[parent];
      }
    }
    return this.nearest[node];
  }
}

export function groupByParent(tree: Tree, nodes: NodeSet): Map<number, number[]> {
  const groups = new Map<number, number[]>();
  for (const node of nodes) {
    const parent = tree.parent(node);
    const group = groups.get(parent);
    if (group === undefined) groups.set(parent, [node]);
    else group.push(node);
  }
  return groups;
}

/** HTML keeps a colon in a name (`o:p`), while XML trees hold local names: `dc:creator` finds either. */
function elementName(tree: Tree, name: string): string {
  const colon = name.indexOf(':');
  return colon < 0 || tree.elementsNamed(name).length > 0 ? name : name.slice(colon + 1);
}
