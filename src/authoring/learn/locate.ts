// The places on a page where a value stands.
import { type DecimalSeparator, parseDecimal } from '../../extract/jhql/numbers.js';
import { squeeze } from '../../extract/values.js';
import { COMMENT, ELEMENT, TEXT } from '../../html/tree.js';
import { attributeNode, isAttribute, nodeName, ownerElement } from '../../html/xpath/nodes.js';
import { bodySpots, isCutShort, wantsBody } from './bodies.js';
import { dateSpellings, isDateMeant } from './dates.js';
import { isInFrame } from './paths.js';
import { cheapest, cheapestOf } from './ranking.js';
import { type SamplePage, type SampleScope, valuesIn } from './sample.js';
import { SHORT_TEXT, type Spot, wholeSpot } from './spot.js';
import { findFolded, fold, resemblance } from './text.js';
import type { WantedValue } from './wanted.js';

const MAX_HOLDERS = 400;
const MAX_SPOTS = 12;
const NUMBERS =
  /(?<![\d.,])-?[\d０-９]+(?:[.,'，．][\d０-９]+|[ \u00a0\u202f]\d{3}(?!\d))*(?: ?[万亿千]|[kKwM]\b|[⁰¹²³⁴-⁹]{2})?/g;
const NOT_CONTENT =
  /^(?:class|id|style|rel|type|role|name|property|itemprop|width|height|colspan|rowspan|tabindex|target|on\w+)$/;
const ADDRESSES = /^(?:href|src|poster|action|data-(?:src|original|href|url))$/;

export function locate(scope: SampleScope, wanted: WantedValue): Spot[] {
  const { tree } = scope.sample;
  const { at } = wanted;
  const isPointedAt = ({ node }: Spot): boolean => {
    const element = ownerElement(tree, node);
    return (
      at === undefined || (element >= at ? element < tree.end(at) : !isAttribute(tree, node) && at < tree.end(element))
    );
  };
  const spots = wanted.meanings.length > 0 ? locateMeaning(scope, wanted).filter(isPointedAt) : [];
  const isTextual = !wanted.type || !['int', 'decimal', 'date'].includes(wanted.type);
  if (spots.length === 0 && isTextual && fold(wanted.text) !== '') {
    spots.push(...[...locateText(scope, wanted), ...locateInAttributes(scope, wanted)].filter(isPointedAt));
    if (spots.length === 0 && at === undefined) spots.push(...locateInClasses(scope, wanted));
    if (spots.length === 0) spots.push(...locateShown(scope, wanted).filter(isPointedAt));
  }
  return bestSpots(scope, spots);
}

export function bestSpots({ sample, node: top }: SampleScope, spots: Spot[]): Spot[] {
  const likely = cheapest(
    spots.map((spot) => ({ ...spot, cost: spot.cost + partCost(spot) + holderCost(sample, spot.node) })),
    5 * MAX_SPOTS,
  );
  const placed = likely.map((spot) => {
    const frame = top === 0 && isInFrame(sample, spot.node) ? 0.8 : 0;
    return {
      ...spot,
      cost: spot.cost + frame + wrapperCost(sample, spot, likely) + (isMention(sample, spot) ? 1.5 : 0),
    };
  });
  return cheapest(placed, MAX_SPOTS);
}

function partCost({ text, start, end, date, number }: Spot): number {
  const around = fold(text.slice(0, start) + text.slice(end));
  const isAmongWords = !date && !number && /[\p{L}\d]/u.test(around);
  return around === '' ? 0 : (isAmongWords ? 1.3 : 0.4) + Math.min(around.length / 40, 2.5);
}

function holderCost(sample: SamplePage, node: number): number {
  const { tree } = sample;
  if (!isAttribute(tree, node)) return tree.kind(node) === TEXT ? 0.7 : 0;
  return /^(?:meta|time|link)$/.test(tree.name(ownerElement(tree, node))) || isAddress(sample, node) ? 0.8 : 1.5;
}

/** Whether it is a word or two, marked up, in the middle of a sentence. */
function isMention(sample: SamplePage, { node, body }: Spot): boolean {
  const { tree } = sample;
  if (body || isAttribute(tree, node) || tree.kind(node) !== ELEMENT) return false;
  const isProse = (at: number): boolean =>
    at >= 0 && tree.kind(at) === TEXT && (sample.text(at).match(/\p{L}+/gu)?.length ?? 0) >= 6;
  const inline = /^(?:a|b|i|em|code|span|strong)$/.test(tree.name(node));
  return inline && [tree.previousSibling(node), tree.nextSibling(node)].some(isProse);
}

/** An element around the one that holds the value may hold more on other pages. */
function wrapperCost(sample: SamplePage, { node, body }: Spot, spots: Spot[]): number {
  const { tree } = sample;
  if (body || isAttribute(tree, node)) return 0;
  const inner = spots
    .map((spot) => spot.node)
    .filter((other) => other > node && other < tree.end(node) && tree.kind(other) === ELEMENT);
  if (inner.some((other) => sample.foldedText(other).length < sample.foldedText(node).length)) return 1.2;
  return inner.some((other) => tree.name(other) === 'a') && !/^h\d$/.test(tree.name(node)) ? 0.5 : 0;
}

export function isAddress({ tree }: SamplePage, node: number): boolean {
  return isAttribute(tree, node) && ADDRESSES.test(nodeName(tree, node));
}

/** A text node that is all the text of its element adds nothing to it. */
function isRedundant(sample: SamplePage, node: number): boolean {
  const { tree } = sample;
  return tree.kind(node) === TEXT && sample.foldedText(tree.parent(node)).length === sample.foldedText(node).length;
}

function attributesIn({ sample: { tree }, node, end }: SampleScope): number[] {
  const nodes = [];
  for (let index = tree.firstAttribute(node); index < tree.firstAttribute(end); index++) {
    if (!NOT_CONTENT.test(tree.attributeName(index))) nodes.push(attributeNode(tree, index));
  }
  return nodes;
}

/** The text nodes, short elements and attributes of a scope, where they hold more than blanks. */
export function shortNodes(scope: SampleScope): number[] {
  const { sample } = scope;
  const nodes = [];
  for (let node = Math.max(scope.node, 1); node < scope.end; node++) {
    const kind = sample.tree.kind(node);
    const { length } = sample.foldedText(node);
    if (kind === COMMENT || length === 0) continue;
    const isOnlyText = kind === ELEMENT && sample.tree.end(node) === node + 2;
    if (kind === TEXT ? !isRedundant(sample, node) : length <= SHORT_TEXT || isOnlyText) nodes.push(node);
  }
  return [...nodes, ...attributesIn(scope).filter((node) => !isAddress(sample, node))];
}

export function numberSpots(sample: SamplePage, node: number): Spot[] {
  const text = sample.shown(node);
  const dates = /\d{4}|:\d\d/.test(text) && /\D/.test(text.trim()) ? dateSpellings(text, sample) : [];
  const usual: DecimalSeparator = /^(?:de|fr|es|it|pt|nl|pl|ru|tr|sv|da|fi|nb|cs|id|vi)\b/.test(sample.language)
    ? ','
    : '.';
  return [...text.matchAll(NUMBERS)].flatMap(({ 0: written, index }) => {
    // The hyphen of a range or a name is no minus sign.
    const start = written.startsWith('-') && /\w/.test(text[index - 1] ?? '') ? index + 1 : index;
    const end = index + written.length;
    if (dates.some((date) => start < date.end && end > date.start)) return [];
    const readings = [usual, usual === '.' ? ',' : '.'] as const;
    const separator = readings.find((mark) => typeof parseDecimal(text.slice(start, end), mark) === 'number');
    if (!separator) return [];
    const value = parseDecimal(text.slice(start, end), separator) as number;
    return [{ node, text, start, end, cost: 0, number: { value, separator } }];
  });
}

export function dateSpots(sample: SamplePage, node: number): Spot[] {
  const text = sample.shown(node);
  return dateSpellings(text, sample).map((date) => ({
    node,
    text,
    start: date.start,
    end: date.end,
    cost: date.cost,
    date,
  }));
}

function locateMeaning(scope: SampleScope, { meanings, text: typed }: WantedValue): Spot[] {
  const { sample } = scope;
  const spotsOf = meanings[0] instanceof Date ? dateSpots : numberSpots;
  return shortNodes(scope)
    .filter((node) => /\d/.test(sample.foldedText(node)))
    .flatMap((node) => spotsOf(sample, node))
    .filter(({ date, number, text, start, end }) =>
      meanings.some((meaning) =>
        date
          ? isDateMeant(meaning as Date, date, text, sample.timeZone) || fold(text.slice(start, end)) === fold(typed)
          : meaning === number?.value,
      ),
    )
    .map((spot) => {
      const isAsTyped = fold(spot.text).includes(fold(typed));
      return { ...spot, cost: spot.cost + (isAsTyped ? 0 : 1) };
    });
}

/** Text that has hidden parts in its midst. */
function locateShown(scope: SampleScope, wanted: WantedValue): Spot[] {
  const { sample } = scope;
  const folded = fold(wanted.text);
  const holders = sample.holdersOf(folded[0], scope, 10 * MAX_HOLDERS);
  const around = new Set(holders.flatMap((node) => sample.ancestors(node, Math.max(scope.node - 1, 0)).slice(0, 2)));
  return [...around].flatMap((node) => {
    const shown = fold(sample.shown(node));
    if (shown === folded) return [wholeSpot(sample, node)];
    return wantsBody(wanted) && shown.startsWith(folded) ? [{ ...wholeSpot(sample, node), body: {} }] : [];
  });
}

/** As shops write a rating: class="stars four". */
function locateInClasses({ sample, node, end }: SampleScope, { text }: WantedValue): Spot[] {
  const classes = sample
    .select('descendant-or-self::*/@class', node)
    .filter((one) => ownerElement(sample.tree, one) < end);
  return classes
    .filter((one) => sample.text(one).split(/\s+/).includes(text))
    .flatMap((one) => partSpot(sample, one, fold(text), 2));
}

function locateInAttributes(scope: SampleScope, wanted: WantedValue): Spot[] {
  const { sample } = scope;
  const folded = fold(wanted.text);
  const isAbsolute = URL.canParse(wanted.text) && wanted.text.includes('/');
  const tail = fold(
    wanted.text
      .replace(/[?#].*/s, '')
      .split('/')
      .at(-1) ?? '',
  );
  const leadsThere = (node: number): boolean =>
    (tail.includes('%') || sample.foldedText(node).includes(tail) || /^[?#]/.test(sample.text(node))) &&
    valuesIn('url:.', [{ sample, node, end: node }])[0] === new URL(wanted.text).href;
  const cost = wantsBody(wanted) ? 8 : 0;
  return attributesIn(scope).flatMap((node) => {
    const own = sample.foldedText(node);
    if (own === folded || (isAbsolute && isAddress(sample, node) && leadsThere(node)))
      return [wholeSpot(sample, node, cost)];
    if (!own.includes(folded) || wanted.type === 'innerHtml') return [];
    if (own.startsWith(folded) && isCutShort(wanted, sample.text(node))) return [wholeSpot(sample, node, cost + 3)];
    return partSpot(sample, node, folded, cost + 1);
  });
}

function partSpot(sample: SamplePage, node: number, folded: string, cost: number): Spot[] {
  const text = sample.text(node);
  const span = text.length <= 20 * SHORT_TEXT + 2 * folded.length ? findFolded(text, folded) : undefined;
  return span ? [{ node, text, ...span, cost }] : [];
}

function locateText(scope: SampleScope, wanted: WantedValue): Spot[] {
  const { sample } = scope;
  const folded = fold(wanted.text);
  const holders = sample.holdersOf(folded, scope, MAX_HOLDERS);
  // Text that is the whole of one element is seldom meant as the start of another.
  const isComplete =
    wanted.isStart !== 'surely' && !wantsBody(wanted) && holders.some((node) => sample.foldedText(node) === folded);
  return holders.flatMap((holder) => {
    const line = [holder, ...sample.ancestors(holder, Math.max(scope.node - 1, 0))].filter(
      (node) => !isRedundant(sample, node),
    );
    const wholes = line.filter((node) => sample.foldedText(node).length === folded.length).slice(0, 4);
    const bodies = line.length > 0 && !isComplete ? bodySpots(scope, line, wanted) : [];
    const others = line.slice(wholes.length, wholes.length + (wholes.length > 0 ? 1 : 2));
    const penalty = bodies.length > 0 ? 6 : 0;
    return [
      ...bodies,
      ...wholes.map((node) => wholeSpot(sample, node, penalty)),
      ...(wanted.type === 'innerHtml' ? [] : others.flatMap((node) => partSpot(sample, node, folded, penalty))),
    ];
  });
}

/** The text on the page that is most like a value that is not there. */
export function nearestText(sample: SamplePage, text: string): string | undefined {
  const folded = fold(text).slice(0, SHORT_TEXT);
  const scored = [...shortNodes(sample.whole), ...attributesIn(sample.whole)].map((node) => {
    const own = sample.foldedText(node);
    const likeness = Math.max(
      resemblance(folded, own.slice(0, 4 * SHORT_TEXT)),
      0.9 * resemblance(folded, own.slice(0, folded.length)),
    );
    return { node, cost: 1 - likeness };
  });
  const best = cheapestOf(scored);
  return best && best.cost < 0.75 ? squeeze(sample.text(best.node)) : undefined;
}
