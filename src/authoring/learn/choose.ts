// Which of the rules that suit one page also suits others, whose right values nobody has given.
import { isEmpty } from '../../extract/values.js';
import { ownerElement } from '../../html/xpath/nodes.js';
import type { Value } from '../../sinks/sink.js';
import type { Candidate } from './candidates.js';
import { type FieldNaming, sureLabelOf } from './labels.js';
import { cheapest, mean, share } from './ranking.js';
import { type SampleScope, valuesIn } from './sample.js';
import { selectorOf } from './steps.js';
import { fold } from './text.js';

const MISFITS = { empty: 6, labelAbsent: 3, several: 8, otherLabel: 8, otherShape: 2, outvoted: 2, constant: 1 };

const RIVAL_MARGIN = 3;

/** The best candidate, with what it does in `others` added to its cost. */
export function choose(
  candidates: Candidate[],
  taught: SampleScope,
  others: SampleScope[],
  naming: FieldNaming,
): Candidate | undefined {
  if (others.length === 0) return candidates.at(0);
  const results = candidates.map(({ expression }) => valuesIn(expression, [taught, ...others]));
  const keys = results.map((values) => values.map(keyOf));
  const keysOn = (page: number): string[] => keys.map((row) => row[page]);
  const polls = others.map((_, index) => poll(candidates, keysOn(index + 1)));
  const judged = candidates.map((candidate, at) => {
    const [own, ...values] = results[at];
    const misfits = others.map((scope, index) => {
      if (isEmpty(values[index]))
        return candidate.label && candidate.path.isLabelled ? MISFITS.labelAbsent : MISFITS.empty;
      const support = polls[index].get(keys[at][index + 1]) ?? 0;
      const valueMisfit = MISFITS.otherShape * unlikeness(own, values[index]) + MISFITS.outvoted * (1 - support);
      return placeMisfit(candidate, scope, naming) + valueMisfit;
    });
    const isConstant = keys[at].every((key) => key === keys[at][0]);
    const cost = candidate.cost + mean(misfits) + (isConstant ? MISFITS.constant : 0);
    return { candidate, cost, keys: keys[at].slice(1), varies: !isConstant && !values.some(isEmpty) };
  });
  const [best, ...rest] = cheapest(judged, judged.length, ({ candidate }) => candidate.spot.node);
  if (!best) return undefined;
  const rival = rest.find(
    (other) =>
      other.varies &&
      other.cost < best.cost + RIVAL_MARGIN &&
      share([...others.keys()], (index) => other.keys[index] !== best.keys[index]) > 0.5,
  );
  return { ...best.candidate, cost: best.cost, rival: rival && selectorOf(rival.candidate.path) };
}

function keyOf(value: Value): string {
  return typeof value === 'string' ? fold(value.slice(0, 400)) : JSON.stringify(value);
}

/** The support for each value, from 0 to 1. A value that stood in several places has a vote from each. */
function poll(candidates: Candidate[], keys: string[]): Map<string, number> {
  const votes = new Map<string, number>();
  const voted = new Set<string>();
  for (const [index, { spot, cost }] of candidates.entries()) {
    const key = keys[index];
    if (key === '' || key === 'null' || voted.has(`${spot.node} ${key}`)) continue;
    voted.add(`${spot.node} ${key}`);
    votes.set(key, (votes.get(key) ?? 0) + Math.exp(-cost / 2));
  }
  const most = Math.max(...votes.values());
  return new Map([...votes].map(([key, count]) => [key, count / most]));
}

function placeMisfit({ path, spot, label }: Candidate, { sample, node }: SampleScope, naming: FieldNaming): number {
  const matches = sample.select(selectorOf(path), node);
  if (matches.length > 1 && !spot.body?.paragraphs) return MISFITS.several;
  if (label === undefined || path.isLabelled) return 0;
  return sureLabelOf(sample, ownerElement(sample.tree, matches[0]), node, naming) === label ? 0 : MISFITS.otherLabel;
}

/** From 0 to 1: how far two values are from being of one kind. */
export function unlikeness(a: Value, b: Value): number {
  if (typeof a !== 'string' || typeof b !== 'string') return 0;
  const digits = (text: string): number => text.replace(/\D/g, '').length / text.length;
  const [first, second] = [a, b].map((text) => text.replace(/\s+/g, '') || ' ');
  const sizes = Math.max(0, Math.abs(Math.log2(first.length / second.length)) - 1.5) / 3;
  return Math.min(1, sizes + Math.abs(digits(first) - digits(second)));
}
