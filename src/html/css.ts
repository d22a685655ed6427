import { createRequire } from 'node:module';
import type { Options } from 'css-select';
import type { PseudoElement, Selector } from 'css-what';
import { messageOf } from '../errors.js';
import { COUNTINGS, type Cursor, Families, treeAdapter } from './css-adapter.js';
import { ELEMENT, type Tree } from './tree.js';
import { Compiler } from './xpath/compiler.js';
import { inDocumentOrder, isAttribute, lowerBound } from './xpath/nodes.js';
import { compileSteps } from './xpath/path.js';
import { nodeSelection, type XPath } from './xpath/selection.js';
import { anyNode, type Step } from './xpath/syntax.js';
import { ALL, type Evaluator, NO_NODES, type NodeSet } from './xpath/values.js';

const require = createRequire(import.meta.url);
// Loaded on first use, as most tasks have no CSS selector.
const cssSelect = (): typeof import('css-select') => require('css-select');
const cssWhat = (): typeof import('css-what') => require('css-what');
const nthCheck = (): typeof import('nth-check') => require('nth-check');

/**
 * Compiles a CSS selector, which matches below the context node as `querySelectorAll` does. It may also start with
 * `>`, `+` or `~`. As in Scrapy, `p::text` is the text directly in a `p`, `p ::text` all the text in it, and
 * `a::attr(href)` an attribute. Throws a SyntaxError worded for users.
 */
export function compileCss(selector: string): XPath {
  const compiler = new Compiler();
  const familiesIn = compiler.once(({ tree }) => new Families(tree));
  try {
    const alternatives = cssWhat()
      .parse(selector)
      .map((tokens) => compileAlternative(tokens, familiesIn, compiler));
    if (alternatives.length === 0) throw new Error('it is empty');
    return nodeSelection(`css:${selector}`, (evaluation, node) => {
      const nodes = NO_NODES.concat(...alternatives.map((select) => select(evaluation, node)));
      return inDocumentOrder(evaluation.tree, nodes);
    });
  } catch (cause) {
    const remedy = /^\s*\(*\.*\//.test(selector) ? '; if this is an XPath, remove "css:"' : '';
    throw new SyntaxError(`CSS selector \`${selector}\`: ${messageOf(cause)}${remedy}`, { cause });
  }
}

function compileAlternative(
  tokens: Selector[],
  familiesIn: Evaluator<Families>,
  compiler: Compiler,
): Evaluator<NodeSet> {
  const { elements, steps } = splitEnding(tokens);
  const select = elements.length === 0 ? undefined : compileElements(elements, familiesIn);
  const follow = compileSteps(steps, compiler);
  return (evaluation, node) => follow(evaluation, select?.(evaluation, node) ?? [node], ALL);
}

/** Turns a closing `::text` or `::attr()` into XPath steps. */
function splitEnding(tokens: Selector[]): { elements: Selector[]; steps: Step[] } {
  if (tokens.slice(0, -1).some((token) => token.type === 'pseudo-element')) {
    throw new Error('::text and ::attr(name) must come last');
  }
  const last = tokens[tokens.length - 1];
  if (cssWhat().isTraversal(last)) throw new Error('it ends with a combinator; name an element after it');
  if (last.type !== 'pseudo-element') return { elements: tokens, steps: [] };
  const deep = tokens.length === 1 || tokens.at(-2)?.type === 'descendant';
  if (!deep) return { elements: tokens.slice(0, -1), steps: [stepFor(last)] };
  return { elements: tokens.slice(0, -2), steps: [anyNode('descendant-or-self'), stepFor(last)] };
}

function stepFor({ name, data }: PseudoElement): Step {
  if (name === 'text' && data === null) return { axis: 'child', test: { type: 'text' }, predicates: [] };
  const attribute = name === 'attr' ? data?.trim().replace(/^(["'])(.*)\1$/, '$2') : undefined;
  if (!attribute) throw new Error(`::${name} is not known in this form; write ::text or ::attr(name)`);
  return { axis: 'attribute', test: { type: 'name', name: attribute }, predicates: [] };
}

function compileElements(written: Selector[], familiesIn: Evaluator<Families>): Evaluator<NodeSet> {
  const { isTraversal, parse } = cssWhat();
  const tokens = isTraversal(written[0]) ? [...parse(':scope')[0], ...written] : written;
  const scoped = tokens.some((token) => token.type === 'pseudo' && token.name === 'scope');
  const sideways = scoped && ['adjacent', 'sibling'].includes(tokens.find(isTraversal)?.type ?? '');
  const tag = tokens.slice(tokens.findLastIndex(isTraversal) + 1).find((token) => token.type === 'tag')?.name;
  let cursor: Cursor | undefined;
  const matches = compileTest(tokens, () => cursor as Cursor);
  return (evaluation, node) => {
    const { tree } = evaluation;
    if (isAttribute(tree, node)) return NO_NODES;
    const end = tree.end(sideways && node > 0 ? tree.parent(node) : node);
    cursor = { evaluation, scope: node > 0 ? node : rootElement(tree), families: familiesIn(evaluation, node) };
    try {
      return candidates(tree, tag, scoped ? node : node + 1, end).filter((candidate) => matches(candidate));
    } finally {
      // Or the selector would keep the page in memory.
      cursor = undefined;
    }
  };
}

function compileTest(tokens: Selector[], cursor: () => Cursor): (node: number) => boolean {
  const pseudos: Options<number, number>['pseudos'] = { scope: (element) => element === cursor().scope };
  const formulas = formulasIn(tokens);
  for (const counting of COUNTINGS) {
    pseudos[counting] = (element, formula) =>
      formulas.get(formula ?? '')?.(cursor().families.positionOf(element, counting) - 1) ?? false;
  }
  // Its cache of results takes nodes to be objects, and would outlive the page.
  return cssSelect().compile([tokens], { adapter: treeAdapter(cursor), pseudos, cacheResults: false });
}

/** The tests for each `an+b`, made now so that a bad one is an error in the task and not on a page. */
function formulasIn(tokens: Selector[], formulas = new Map<string, (index: number) => boolean>()): typeof formulas {
  for (const token of tokens) {
    if (token.type !== 'pseudo' || token.data === null) continue;
    if (Array.isArray(token.data)) formulasIn(token.data.flat(), formulas);
    else if (token.name.startsWith('nth-')) formulas.set(token.data, nthCheck().default(token.data));
  }
  return formulas;
}

function candidates(tree: Tree, tag: string | undefined, from: number, to: number): number[] {
  if (tag === undefined) {
    const elements: number[] = [];
    for (let node = from; node < to; node++) if (tree.kind(node) === ELEMENT) elements.push(node);
    return elements;
  }
  const named = tree.elementsNamed(tree.idOfName(tag) > 0 ? tag : tag.toLowerCase());
  return named.slice(lowerBound(named, from), lowerBound(named, to));
}

function rootElement(tree: Tree): number {
  let node = tree.firstChild(0);
  while (node >= 0 && tree.kind(node) !== ELEMENT) node = tree.nextSibling(node);
  return node;
}
