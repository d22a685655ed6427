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
  private readonly passesTest: (node: number) => boolean;
  private readonly name: string | undefined;
  private candidates: NodeSet | undefined;
  private looksLeft: number;

  constructor(
    readonly evaluation: Evaluation,
    axis: AxisName,
    test: NodeTest,
    private readonly condition: Evaluator<boolean> | undefined,
  ) {
    const { tree } = evaluation;
    const name = test.type === 'name' && axis !== 'attribute' ? elementName(tree, test.name) : undefined;
    this.tree = tree;
    this.name = name;
    if (axis === 'attribute') this.passesTest = attributeTest(tree, test);
    else this.passesTest = treeNodeTest(tree, name === undefined ? test : { type: 'name', name });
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

function attributeTest(tree: Tree, test: NodeTest): (node: number) => boolean {
  if (test.type === 'name') {
    const id = tree.idOfName(test.name);
    return (node) => tree.attributeNameId(attributeIndex(tree, node)) === id;
  }
  if (test.type === 'wildcard') return (node) => nodeName(tree, node).startsWith(test.prefix);
  return () => test.type === 'node';
}

function treeNodeTest(tree: Tree, test: NodeTest): (node: number) => boolean {
  const is = (kind: number, node: number): boolean => !isAttribute(tree, node) && tree.kind(node) === kind;
  switch (test.type) {
    case 'name': {
      const id = tree.idOfName(test.name);
      return (node) => !isAttribute(tree, node) && tree.nameId(node) === id;
    }
    case 'wildcard':
      return (node) => is(ELEMENT, node) && (test.prefix === '' || tree.name(node).startsWith(test.prefix));
    case 'text':
      return (node) => is(TEXT, node);
    case 'comment':
      return (node) => is(COMMENT, node);
    case 'node':
      return () => true;
    case 'processing-instruction':
      return () => false;
  }
}
