import type { Options } from 'css-select';
import { ELEMENT, TEXT, type Tree } from './tree.js';
import type { Evaluation } from './xpath/evaluation.js';

/** A compiled selector outlives its pages, so it reads the present one through this. */
export interface Cursor {
  evaluation: Evaluation;
  families: Families;
}

/** Children and their positions, listed once for a tree: `:nth-child` on a long table would be quadratic. */
export class Families {
  private readonly children = new Map<number, number[]>();
  private readonly positions = new Map<string, Int32Array>();

  constructor(private readonly tree: Tree) {}

  childrenOf(parent: number): number[] {
    let children = this.children.get(parent);
    if (children === undefined) {
      children = [];
      for (let child = this.tree.firstChild(parent); child >= 0; child = this.tree.nextSibling(child)) {
        children.push(child);
      }
      this.children.set(parent, children);
    }
    return children;
  }

  /** From 1, among the element's siblings or those with its name. */
  positionOf(element: number, counting: Counting): number {
    const { tree } = this;
    const positions = this.positions.get(counting) ?? new Int32Array(tree.size);
    this.positions.set(counting, positions);
    if (positions[element] > 0) return positions[element];
    const siblings = this.childrenOf(tree.parent(element)).filter((node) => tree.kind(node) === ELEMENT);
    const counts = new Map<number, number>();
    for (const sibling of counting.includes('last') ? siblings.reverse() : siblings) {
      const group = counting.endsWith('of-type') ? tree.nameId(sibling) : 0;
      positions[sibling] = (counts.get(group) ?? 0) + 1;
      counts.set(group, positions[sibling]);
    }
    return positions[element];
  }
}

export const COUNTINGS = ['nth-child', 'nth-last-child', 'nth-of-type', 'nth-last-of-type'] as const;
type Counting = (typeof COUNTINGS)[number];

type Adapter = NonNullable<Options<number, number>['adapter']>;

/** Lets css-select test one element of a Tree. */
export function treeAdapter(cursor: () => Cursor): Adapter {
  /** Every call counts towards the time limit. */
  const tree = (): Tree => {
    const { evaluation } = cursor();
    evaluation.spend(1);
    return evaluation.tree;
  };
  // While compiling `:has`, css-select asks about a placeholder object of its own.
  const isTag = (node: number): node is number => typeof node === 'number' && tree().kind(node) === ELEMENT;
  const findOne: Adapter['findOne'] = (test, roots) => {
    for (const root of roots) {
      for (let node = root, end = tree().end(root); node < end; node++) if (isTag(node) && test(node)) return node;
    }
    return null;
  };
  return {
    isTag,
    findOne,
    existsOne: (test, roots) => findOne(test, roots) !== null,
    getAttributeValue: (element, name) => attributeInAnyCase(tree(), element, name),
    hasAttrib: (element, name) => attributeInAnyCase(tree(), element, name) !== undefined,
    getName: (element) => tree().name(element).toLowerCase(),
    getText: (node) => (isTag(node) || tree().kind(node) === TEXT ? cursor().evaluation.stringValue(node) : ''),
    getParent: (node) => (node === 0 ? null : tree().parent(node)),
    getChildren: (node) => cursor().families.childrenOf(node),
    getSiblings: (node) => cursor().families.childrenOf(tree().parent(node)),
    prevElementSibling(node) {
      let sibling = tree().previousSibling(node);
      while (sibling >= 0 && !isTag(sibling)) sibling = tree().previousSibling(sibling);
      return sibling < 0 ? null : sibling;
    },
    findAll: onlyForSearching,
    removeSubsets: onlyForSearching,
  };
}

function onlyForSearching(): never {
  throw new TypeError('css-select only tests elements here; the search goes through the index of tags');
}

/** css-select asks in lower case, but SVG and XML names keep their capitals. */
function attributeInAnyCase(tree: Tree, element: number, name: string): string | undefined {
  for (let index = tree.firstAttribute(element); index < tree.attributesEnd(element); index++) {
    const actual = tree.attributeName(index);
    if (actual.length === name.length && actual.toLowerCase() === name) return tree.attributeValue(index);
  }
  return undefined;
}
