// Selectors under construction, in XPath and, while it can say the same, in CSS.
import { TEXT } from '../../html/tree.js';
import { type AttributeTest, marksOf } from './names.js';
import type { SamplePage } from './sample.js';

export interface Draft {
  xpath: string;
  css?: string;
  cost: number;
  /** It counts elements, or relies on text that may be the page's own. */
  isFragile?: boolean;
  isLabelled?: boolean;
}

const TAG_COSTS: Record<string, number> = { h1: 0.9, title: 1.3, article: 1.8, main: 1.8, time: 1.8, h2: 2.6, body: 3 };
const PLAIN_TAG_COST = 4;
const CSS_NAME = /^[a-z_][\w-]*$/i;

export function xpathString(text: string): string {
  if (!text.includes("'")) return `'${text}'`;
  return text.includes('"') ? `concat('${text.replaceAll("'", `', "'", '`)}')` : `"${text}"`;
}

/** CSS is the plainer, and the more exact, way to name a class. */
export function selectorOf({ xpath, css }: Draft): string {
  return css !== undefined && xpath.includes('@class') ? `css:${css}` : xpath;
}

export function joined(left: Draft, axis: '/' | '//', right: Draft, cost = left.cost + right.cost): Draft {
  const css = left.css && right.css && `${left.css}${axis === '/' ? ' > ' : ' '}${right.css}`;
  const isFragile = left.isFragile || right.isFragile;
  return { xpath: left.xpath + axis + right.xpath, css, cost, isFragile, isLabelled: left.isLabelled };
}

/** The step that names a node by its tag alone. */
export function tagStep({ tree }: SamplePage, node: number): Draft {
  if (tree.kind(node) === TEXT) return { xpath: 'text()[normalize-space()]', cost: 2 * PLAIN_TAG_COST };
  const name = tree.name(node);
  if (!CSS_NAME.test(name)) return { xpath: `*[name()=${xpathString(name)}]`, cost: PLAIN_TAG_COST };
  // In a feed every tag has a meaning.
  const plain = tree.elementsNamed('body').length > 0 ? PLAIN_TAG_COST : 1;
  return { xpath: name, css: name, cost: Object.hasOwn(TAG_COSTS, name) ? TAG_COSTS[name] : plain };
}

export function markedSteps(sample: SamplePage, node: number, field: string): Draft[] {
  const tag = tagStep(sample, node);
  return marksOf(sample, node, field).map((mark) => ({
    xpath: `${tag.xpath}[${predicateOf(mark)}]`,
    css: tag.css && tag.css + cssOf(mark),
    cost: mark.cost - (tag.xpath === 'h1' ? 0.45 : 0),
    isFragile: mark.cost > 4,
  }));
}

function predicateOf({ attribute, value, match }: AttributeTest): string {
  if (match === 'whole') return `@${attribute}=${xpathString(value)}`;
  return `${attribute === 'class' ? 'contains' : 'starts-with'}(@${attribute},${xpathString(value)})`;
}

function cssOf({ attribute, value, match }: AttributeTest): string {
  const isClass = attribute === 'class';
  if (match !== 'stem' && CSS_NAME.test(value) && (isClass || attribute === 'id')) return (isClass ? '.' : '#') + value;
  const operator = match === 'stem' ? (isClass ? '*=' : '^=') : isClass ? '~=' : '=';
  return `[${attribute}${operator}${JSON.stringify(value)}]`;
}

/** The siblings, itself among them, that a node's `tagStep` matches. */
export function sameTagSiblings(sample: SamplePage, node: number): number[] {
  return sample.select(tagStep(sample, node).xpath, sample.tree.parent(node));
}

/** Ways down from `top` to `node`, one child at a time: by tags, by marks, and by counting from either end. */
export function chains(sample: SamplePage, top: number, node: number, field: string): Draft[] {
  const nodes = [node, ...sample.ancestors(node, top)].reverse();
  const plain = (at: number): Draft => ({ ...tagStep(sample, at), cost: 0.35 });
  const marked = (at: number): Draft | undefined => {
    const [step] = markedSteps(sample, at, field);
    return step && !step.isFragile ? { ...step, cost: 0.3 + step.cost * 0.3 } : undefined;
  };
  const counted = (at: number, fromEnd = false): Draft => {
    const all = sameTagSiblings(sample, at);
    if (all.length < 2) return plain(at);
    const isLast = fromEnd && all.at(-1) === at;
    const index = all.indexOf(at) + 1;
    const cost = isLast ? 1.7 : index === 1 ? 1.3 : 1.7 + Math.min(index, 10) * 0.05;
    return { xpath: `${plain(at).xpath}[${isLast ? 'last()' : index}]`, cost, isFragile: true };
  };
  const styles: ((at: number) => Draft)[] = [
    plain,
    counted,
    (at) => counted(at, true),
    (at) => (at === node ? counted(at) : plain(at)),
    (at) => (at === node ? plain(at) : counted(at)),
    (at) => marked(at) ?? counted(at),
    (at) => marked(at) ?? plain(at),
  ];
  return styles.map((style) => nodes.map(style).reduce((left, right) => joined(left, '/', right)));
}
