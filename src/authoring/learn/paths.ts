// The selectors that lead to a node.
import { ELEMENT } from '../../html/tree.js';
import { isAttribute, nodeName, ownerElement } from '../../html/xpath/nodes.js';
import { type FieldNaming, labelSteps, labelsOf, leadingLabelStep } from './labels.js';
import { cheapest } from './ranking.js';
import type { SamplePage, SampleScope } from './sample.js';
import { chains, type Draft, joined, markedSteps, sameTagSiblings, selectorOf, tagStep, xpathString } from './steps.js';
import { shareWord } from './text.js';

const MAX_ANCHORS = 14;
const MAX_DEPTH = 40;
const MAX_DRAFTS = 90;
const MAX_PATHS = 16;

/** Selectors that match `node`, and perhaps others, cheapest first. `before` is its text up to the value. */
export function draftsFor(scope: SampleScope, node: number, naming: FieldNaming, before = ''): Draft[] {
  const { sample } = scope;
  if (node === scope.node) return [{ xpath: '.', cost: 1.2 }];
  if (scope.node > 0 && node >= sample.tree.end(scope.node)) return siblingDrafts(scope, node, naming.name);
  const anywhere = [
    ...anchoredDrafts(scope, node, naming.name),
    ...labelledDrafts(scope, node, naming),
    leadingLabelStep(sample, node, before) ?? [],
  ].flat();
  const direct =
    sample.ancestors(node, scope.node).length <= MAX_DEPTH ? chains(sample, scope.node, node, naming.name) : [];
  const drafts =
    scope.node === 0
      ? [...anywhere.map(prefixed('//')), ...direct.map(prefixed('/', 4))]
      : [
          ...anywhere.map(prefixed('.//')),
          ...direct.map((draft) => ({ ...draft, css: undefined, cost: draft.cost + 0.7 })),
        ];
  return cheapest(drafts, MAX_DRAFTS, selectorOf);
}

function prefixed(prefix: string, extraCost = 0): (draft: Draft) => Draft {
  return (draft) => ({ ...draft, xpath: prefix + draft.xpath, cost: draft.cost + extraCost });
}

function anchoredDrafts({ sample, node: top }: SampleScope, node: number, field: string): Draft[] {
  const tag = tagStep(sample, node);
  const marked = markedSteps(sample, node, field);
  const anchored = sample
    .ancestors(node, top)
    .slice(0, MAX_ANCHORS)
    .flatMap((ancestor, level) => {
      const anchors = [...markedSteps(sample, ancestor, field), tagStep(sample, ancestor)];
      const ways = level < 6 ? chains(sample, ancestor, node, field) : [];
      return anchors.flatMap((anchor) => [
        ...ways.map((way) => joined(anchor, '/', way)),
        ...marked.map((step) => joined(anchor, '//', step, step.cost + anchor.cost * 0.4 + level * 0.05)),
        joined(anchor, '//', tag, anchor.cost + tag.cost * 0.25 + level * 0.15),
      ]);
    });
  // Within a row there is little else for a tag to match.
  const cost = Math.min(tag.cost, top === 0 ? Infinity : 1.5) - (isNamedFor(tag.xpath, field) ? 0.3 : 0);
  return [{ ...tag, cost }, ...marked, ...anchored];
}

function isNamedFor(tag: string, field: string): boolean {
  return shareWord(tag === 'h1' ? 'title' : tag, field);
}

function labelledDrafts({ sample, node: top }: SampleScope, node: number, naming: FieldNaming): Draft[] {
  return labelsOf(sample, node, top, naming).flatMap((label) => {
    const steps = [false, true].map((all) => labelSteps(sample, label, all));
    // Other pages may have the same label in other parts too, so a part with an id is worth naming.
    const anchored = sample
      .ancestors(label.node, top)
      .slice(0, 4)
      .flatMap((ancestor) => markedSteps(sample, ancestor, '').slice(0, 1))
      .flatMap((anchor, level) =>
        steps.map((step) => ({
          ...step,
          xpath: `${anchor.xpath}//${step.xpath}`,
          cost: step.cost + anchor.cost - 0.8 + level * 0.02,
        })),
      );
    return [...steps, ...anchored].flatMap((start) => waysOn(sample, start, label.target, node, naming.name));
  });
}

/** From `start`, which leads to `top`, on down to `node`. */
function waysOn(sample: SamplePage, start: Draft, top: number, node: number, field: string): Draft[] {
  if (top === node) return [start];
  const ways = chains(sample, top, node, field).map((way) => joined(start, '/', way));
  const marked = markedSteps(sample, node, field).map((step) =>
    joined(start, '//', step, start.cost + step.cost * 0.45),
  );
  return [...ways, ...marked, joined(start, '//', tagStep(sample, node), start.cost + 0.6)];
}

/** For a row that is several siblings, such as a `dt` and its `dd`. */
function siblingDrafts({ sample, node: row }: SampleScope, node: number, field: string): Draft[] {
  const sibling = [node, ...sample.ancestors(node, sample.tree.parent(row))].at(-1) as number;
  const index = sameTagSiblings(sample, sibling).filter((other) => other > row && other <= sibling).length;
  const start = { xpath: `following-sibling::${tagStep(sample, sibling).xpath}[${index}]`, cost: 2.5 };
  return cheapest(waysOn(sample, start, sibling, node, field), MAX_DRAFTS, selectorOf);
}

/** Selectors that match `node` alone, cheapest first. It may be an attribute. */
export function pathsTo(scope: SampleScope, node: number, naming: FieldNaming, before = ''): Draft[] {
  const { sample } = scope;
  const { tree } = sample;
  const element = ownerElement(tree, node);
  const paths = draftsFor(scope, element, naming, node === element ? before : '').flatMap((draft) => {
    const path = isAttribute(tree, node) ? withAttribute(draft, nodeName(tree, node)) : draft;
    return narrowed(scope, path, node);
  });
  return cheapest(paths, MAX_PATHS, selectorOf);
}

function withAttribute(draft: Draft, name: string): Draft {
  const isPlain = /^[a-z_][\w-]*$/i.test(name);
  const step = isPlain ? `@${name}` : `@*[name()=${xpathString(name)}]`;
  const css = isPlain && draft.css ? `${draft.css}::attr(${name})` : undefined;
  return { ...draft, xpath: draft.xpath === '.' ? step : `${draft.xpath}/${step}`, css };
}

/** The draft if it matches only `node`, and the forms of it that pick one match. */
function narrowed({ sample, node: top }: SampleScope, draft: Draft, node: number): Draft[] {
  const pick = (position: number | string, cost: number, isFragile = draft.isFragile): Draft => {
    return { ...draft, xpath: `(${draft.xpath})[${position}]`, css: undefined, cost: draft.cost + cost, isFragile };
  };
  const matched = sample.select(selectorOf(draft), top);
  const all = sample.select(draft.xpath, top);
  const index = all.indexOf(node);
  const isAlone = matched.length === 1 && matched[0] === node;
  if (isAlone) return index === 0 && draft.xpath !== '.' ? [draft, pick(1, 0.4)] : [draft];
  if (index < 0) return [];
  const text = sample.foldedText(node);
  if (index === 0 && all.every((other) => sample.foldedText(other) === text)) return [pick(1, 0.4)];
  const crowd = Math.log2(all.length) * 0.35;
  if (index === 0) return [pick(1, 1 + crowd, true)];
  return [
    pick(index + 1, 2.5 + 2 * crowd, true),
    ...(index === all.length - 1 ? [pick('last()', 1.6 + crowd, true)] : []),
  ];
}

/** Whether a node or an ancestor is of the page's frame: a menu, a side bar or a footer. */
export function isInFrame(sample: SamplePage, node: number): boolean {
  const { tree } = sample;
  const owner = ownerElement(tree, node);
  return [owner, ...sample.ancestors(owner)].some((at) => {
    if (tree.kind(at) !== ELEMENT || /^(?:html|body)$/.test(tree.name(at))) return false;
    const names = `${tree.name(at)} ${tree.attribute(at, 'id') ?? ''} ${tree.attribute(at, 'class') ?? ''}`;
    return /(?:^|\s)(?:nav|navbar|navigation|menu|aside|sidebar|footer|related|select)\b/i.test(names);
  });
}
