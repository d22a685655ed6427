// Where an old value, or what it has since become, stands in the new layout.
import { ownerElement } from '../../html/xpath/nodes.js';
import type { Value } from '../../sinks/sink.js';
import { labelsOf } from '../learn/labels.js';
import { bestSpots, dateSpots, locate, numberSpots, shortNodes } from '../learn/locate.js';
import { marksOf, WEAK_MARK } from '../learn/names.js';
import type { SamplePage, SampleScope } from '../learn/sample.js';
import { type Spot, wholeSpot } from '../learn/spot.js';
import { fold, resemblance, shareWord, wordsOf } from '../learn/text.js';
import type { ValueType, WantedValue } from '../learn/wanted.js';
import { agreement, amountOf, type Case, differsInNumbers, withoutMarkup } from './agreement.js';

export interface Trace extends Spot {
  sharesLabel?: boolean;
}

const PROBE_LENGTH = 24;
const LONG_TEXT = 80;
const VAGUE_WORDS = new Set(['count', 'num', 'number', 'info', 'meta', 'post', 'item', 'value', 'text', 'the', 'of']);

export function wantedOf(name: string, value: Value, type: ValueType): WantedValue {
  const meanings = typeof value === 'number' || value instanceof Date ? [value] : [];
  const text = type === 'innerHtml' ? withoutMarkup(String(value)) : String(value);
  return { name, values: [fold(text)], text, type, meanings, isStart: 'no' };
}

export function tracesOf({ scope, expected, before }: Case, wanted: WantedValue): Trace[] {
  const exact = locate(scope, wanted);
  // A number may be there by chance, and so may the one that it has become.
  if (typeof expected === 'number') return [...exact, ...changedNumbers(scope, expected, wanted, before)];
  const amount = amountOf(expected);
  if (amount !== undefined) {
    return [...exact, ...changedNumbers(scope, amount, wanted, before).map((trace) => asText(trace, wanted.text))];
  }
  if (exact.length > 0) return exact;
  if (expected instanceof Date) {
    const dates = shortNodes(scope).flatMap((node) => dateSpots(scope.sample, node));
    return bestSpots(
      scope,
      dates.filter(({ date }) => agreement(expected, date?.value ?? null) > 0),
    );
  }
  const folded = fold(wanted.text);
  return bestSpots(scope, folded.length > LONG_TEXT ? editedBodies(scope, folded) : editedTexts(scope, folded));
}

/** With the signs that the old text had around its number, where the new one has them too. */
function asText({ number: _, ...trace }: Trace, old: string): Trace {
  const [before, after] = old.split(/\d[\d.,]*/);
  const start = trace.start - (trace.text.slice(0, trace.start).endsWith(before) ? before.length : 0);
  return { ...trace, start, end: trace.end + (trace.text.startsWith(after, trace.end) ? after.length : 0) };
}

function changedNumbers(scope: SampleScope, old: number, wanted: WantedValue, before: SamplePage | undefined): Trace[] {
  const { sample } = scope;
  const [was] = before ? locate(before.whole, wanted) : [];
  const known = [...wordsOf(wanted.name), ...(before && was ? wordsAround(before, was, wanted) : [])].filter(
    (word) => !VAGUE_WORDS.has(word),
  );
  const isKnown = (word: string): boolean =>
    known.some(
      (other) => shareWord(word, other) || (/\p{sc=Han}/u.test(word) && (word.includes(other) || other.includes(word))),
    );
  const traces = shortNodes(scope)
    .flatMap((node) => numberSpots(sample, node))
    .flatMap((spot): Trace[] => {
      const sharesLabel = wordsAround(sample, spot, wanted).some(isKnown);
      const nearness = agreement(old, spot.number?.value ?? null);
      return sharesLabel || nearness >= 0.3
        ? [{ ...spot, sharesLabel, cost: (sharesLabel ? 0 : 2) + 1 - nearness }]
        : [];
    });
  return bestSpots(scope, traces).slice(0, 6);
}

/** The words that say what a number is: those that touch it, its label, and its element's names. */
function wordsAround(sample: SamplePage, { node, text, start, end }: Spot, wanted: WantedValue): string[] {
  const element = ownerElement(sample.tree, node);
  const [left, right] = [text.slice(0, start), text.slice(end)];
  const lead = /(\p{L}+)[\s:：(]*$/u.exec(left.slice(-40))?.[1];
  const unit = /^\s*(\p{L}+)(?![\p{L}:：])/u.exec(right)?.[1];
  if (/\d/.test(left + right)) return wordsOf(`${lead ?? ''} ${unit ?? ''}`);
  const label =
    lead ?? labelsOf(sample, element, 0, wanted).find(({ target, cost }) => target === element && cost < 2)?.text;
  const names = marksOf(sample, element)
    .filter(({ cost }) => cost < WEAK_MARK)
    .map(({ value }) => value);
  return wordsOf([label, unit, ...names].join(' '));
}

function wholeTrace(sample: SamplePage, node: number, likeness: number): Trace {
  return wholeSpot(sample, node, 5 * (1 - likeness));
}

function editedTexts(scope: SampleScope, folded: string): Trace[] {
  const { sample } = scope;
  return shortNodes(scope).flatMap((node) => {
    const own = sample.foldedText(node);
    const likeness = differsInNumbers(own, folded) ? 0.9 : resemblance(own, folded, 3);
    return likeness >= 0.65 ? [wholeTrace(sample, node, likeness)] : [];
  });
}

/** The elements around pieces of the old text. An advert among the paragraphs is left out by taking only those. */
function editedBodies(scope: SampleScope, folded: string): Trace[] {
  const { sample } = scope;
  const probes = [0, 0.4, 0.7].map((part) => folded.slice(Math.floor(part * folded.length)).slice(0, PROBE_LENGTH));
  const holders = probes.flatMap((probe) => sample.holdersOf(probe, scope, 3));
  const around = new Set(
    holders.flatMap((holder) => sample.ancestors(holder, Math.max(scope.node - 1, 0)).slice(0, 6)),
  );
  return [...around].flatMap((node) => {
    const paragraphs = sample
      .select('p', node)
      .map((paragraph) => sample.foldedText(paragraph))
      .join('');
    return [
      wholeTrace(sample, node, resemblance(sample.foldedText(node), folded, 3)),
      { ...wholeTrace(sample, node, resemblance(paragraphs, folded, 3) - 0.01), body: { paragraphs: 'p' } },
    ].filter(({ cost }) => cost < 2);
  });
}
