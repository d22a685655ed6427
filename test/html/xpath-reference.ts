import fc from 'fast-check';
import { ELEMENT, TEXT, type Tree } from '../../src/html/tree.js';
import { isAttribute, nodeName, ownerElement, stringValue } from '../../src/html/xpath/nodes.js';

/** XPath text, with what it means spelt out as slowly and plainly as the standard does. */
export interface Described<Meaning> {
  source: string;
  meaning: Meaning;
}
type Select = (tree: Tree, node: number) => number[];
type Test = (tree: Tree, node: number, position: number, size: number) => boolean;

export function allNodes(tree: Tree): number[] {
  const nodes = Array.from({ length: tree.size + tree.attributeCount }, (_, node) => node);
  return nodes.sort((a, b) => ownerElement(tree, a) - ownerElement(tree, b) || a - b);
}

const parentOf = (tree: Tree, node: number): number =>
  isAttribute(tree, node) ? ownerElement(tree, node) : tree.parent(node);
const isAbove = (tree: Tree, above: number, node: number): boolean =>
  node > 0 && (parentOf(tree, node) === above || isAbove(tree, above, parentOf(tree, node)));
const areSiblings = (tree: Tree, a: number, b: number): boolean =>
  !isAttribute(tree, a) && !isAttribute(tree, b) && tree.parent(a) === tree.parent(b);

const AXES: Record<string, (tree: Tree, from: number, to: number) => boolean> = {
  self: (_tree, from, to) => from === to,
  parent: (tree, from, to) => parentOf(tree, from) === to,
  child: (tree, from, to) => !isAttribute(tree, to) && parentOf(tree, to) === from,
  attribute: (tree, from, to) => isAttribute(tree, to) && parentOf(tree, to) === from,
  descendant: (tree, from, to) => !isAttribute(tree, to) && isAbove(tree, from, to),
  'descendant-or-self': (tree, from, to) => from === to || AXES.descendant(tree, from, to),
  ancestor: (tree, from, to) => isAbove(tree, to, from),
  'ancestor-or-self': (tree, from, to) => from === to || isAbove(tree, to, from),
  following: (tree, from, to) => !isAttribute(tree, to) && to > ownerElement(tree, from) && !isAbove(tree, from, to),
  preceding: (tree, from, to) => to < ownerElement(tree, from) && !isAbove(tree, to, from),
  'following-sibling': (tree, from, to) => to > from && areSiblings(tree, from, to),
  'preceding-sibling': (tree, from, to) => to < from && areSiblings(tree, from, to),
};

function passes(tree: Tree, node: number, axis: string, test: string): boolean {
  if (test === 'node()') return true;
  if (isAttribute(tree, node)) return axis === 'attribute' && ['*', nodeName(tree, node)].includes(test);
  if (test === 'text()') return tree.kind(node) === TEXT;
  return tree.kind(node) === ELEMENT && ['*', tree.name(node)].includes(test);
}

function filtered(tree: Tree, nodes: number[], predicates: Described<Test>[]): number[] {
  return predicates.reduce(
    (kept, { meaning }) => kept.filter((node, at) => meaning(tree, node, at + 1, kept.length)),
    nodes,
  );
}

function ordered(tree: Tree, nodes: number[]): number[] {
  return allNodes(tree).filter((node) => nodes.includes(node));
}

const brackets = (predicates: Described<Test>[]): string => predicates.map(({ source }) => `[${source}]`).join('');

function step(axis: string, test: string, predicates: Described<Test>[] = []): Described<Select> {
  return {
    source: `${axis}::${test}${brackets(predicates)}`,
    meaning(tree, from) {
      const nodes = allNodes(tree).filter((to) => AXES[axis](tree, from, to) && passes(tree, to, axis, test));
      return ordered(tree, filtered(tree, /^(anc|prec)/.test(axis) ? nodes.reverse() : nodes, predicates));
    },
  };
}

function joined(first: Described<Select>, second: Described<Select>): Described<Select> {
  return {
    source: `${first.source}/${second.source}`,
    meaning: (tree, from) =>
      ordered(
        tree,
        first.meaning(tree, from).flatMap((node) => second.meaning(tree, node)),
      ),
  };
}

const POSITIONAL = Object.entries<(position: number, size: number) => boolean>({
  1: (position) => position === 1,
  2: (position) => position === 2,
  'last()': (position, size) => position === size,
  'last() - 1': (position, size) => position === size - 1,
  'position() < 3': (position) => position < 3,
  'position() > 1': (position) => position > 1,
  'position() >= last() - 1': (position, size) => position >= size - 1,
  'position() > 1 and position() <= 3': (position) => position > 1 && position <= 3,
  'position() < 3 and last() > 3': (position, size) => position < 3 && size > 3,
  'position() mod 2 = 0': (position) => position % 2 === 0,
}).map(([source, test]): Described<Test> => ({ source, meaning: (_tree, _node, at, size) => test(at, size) }));

function predicatesOn({ source, meaning }: Described<Select>): Described<Test>[] {
  const texts = (tree: Tree, node: number): string[] => meaning(tree, node).map((each) => stringValue(tree, each));
  return [
    { source, meaning: (tree, node) => meaning(tree, node).length > 0 },
    { source: `not(${source})`, meaning: (tree, node) => meaning(tree, node).length === 0 },
    { source: `count(${source})`, meaning: (tree, node, at) => meaning(tree, node).length === at },
    { source: `${source} = '1'`, meaning: (tree, node) => texts(tree, node).includes('1') },
    { source: `1 < ${source}`, meaning: (tree, node) => texts(tree, node).some((text) => Number(text) > 1) },
    { source: `${source} = .`, meaning: (tree, node) => texts(tree, node).includes(stringValue(tree, node)) },
    { source: `string(${source}) = '2'`, meaning: (tree, node) => texts(tree, node)[0] === '2' },
    { source: `${source} or position() = 2`, meaning: (tree, node, at) => meaning(tree, node).length > 0 || at === 2 },
  ];
}

const EVERY_NODE: Described<Select> = {
  source: '/descendant-or-self::node()',
  meaning: (tree) => Array.from({ length: tree.size }, (_, node) => node),
};

/** Random location paths over every axis, with predicates nested `depth` deep. */
export function paths(depth: number): fc.Arbitrary<Described<Select>> {
  const nested = depth === 0 ? [] : [paths(depth - 1).chain((path) => fc.constantFrom(...predicatesOn(path)))];
  const predicates = fc.array(fc.oneof(fc.constantFrom(...POSITIONAL), ...nested), { maxLength: depth + 1 });
  const axes = fc.constantFrom(...Object.keys(AXES), 'child', 'child');
  const tests = fc.constantFrom('div', 'span', 'id', '*', '*', 'node()', 'node()', 'text()');
  const steps = fc.tuple(axes, tests, predicates).map((parts) => step(...parts));
  const relative = fc.array(steps, { minLength: 1, maxLength: 2 }).map((each) => each.reduce(joined));
  const absolute = relative.map((path) => joined(EVERY_NODE, path));
  const simple = depth === 0 ? fc.oneof({ arbitrary: relative, weight: 5 }, absolute) : fc.oneof(absolute, relative);
  const union = fc.tuple(simple, simple, predicates).map(
    ([left, right, after]): Described<Select> => ({
      source: `(${left.source} | ${right.source})${brackets(after)}`,
      meaning: (tree, node) =>
        filtered(tree, ordered(tree, [...left.meaning(tree, node), ...right.meaning(tree, node)]), after),
    }),
  );
  return fc.oneof({ arbitrary: simple, weight: 3 }, union);
}

const PIECES = ['<div>', '<div id=1>', '<div id=2 k=1>', '</div>', '</div>', '<span>', '</span>', '1', '2', '<!--1-->'];

export const pages = fc
  .array(fc.constantFrom(...PIECES, '<span id=2>1</span>'), { minLength: 6, maxLength: 16 })
  .map((pieces) => pieces.join(''));
