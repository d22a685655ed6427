// A new rule for a text, number, date or address.
import { isEmpty } from '../../extract/values.js';
import type { Json } from '../../json.js';
import { type Candidate, candidatesFor } from '../learn/candidates.js';
import { jsonPlaces, jsonRule } from '../learn/json-rules.js';
import { longForm } from '../learn/lists.js';
import { locate } from '../learn/locate.js';
import { cheapest, share, spread } from '../learn/ranking.js';
import { expressionOf, needsShown } from '../learn/readings.js';
import type { SampleScope } from '../learn/sample.js';
import { selectorOf } from '../learn/steps.js';
import type { ValueType } from '../learn/wanted.js';
import { amountOf, type Case, valuesFor } from './agreement.js';
import { type Trace, tracesOf, wantedOf } from './traces.js';
import { bestOption, failingCases, type Option, type Status, statusOfKept } from './verdict.js';

type Proposal = Omit<Option<Json>, 'values'>;

const TEACHING_CASES = 4;
const MAX_PROPOSALS = 200;
const MAX_LAYOUTS = 3;

export function repairScalar(expression: Json, cases: Case[], name: string): { expression: Json; status: Status } {
  const type = longForm(expression)._type as ValueType;
  let repaired = expression;
  // A site may have several layouts at once. Each further round is for the pages that the rules so far leave empty.
  for (let round = 0; round < MAX_LAYOUTS; round++) {
    const now = valuesFor(repaired, cases);
    const failing = failingCases(cases, now).filter((one) => round === 0 || isEmpty(now[cases.indexOf(one)]));
    const proposals = spread(failing, TEACHING_CASES).flatMap((one) => proposalsFor(expression, one, name, type));
    const options = cheapest(proposals, MAX_PROPOSALS, ({ rule }) => JSON.stringify(rule)).flatMap((proposal) => {
      const values = valuesFor(proposal.rule, cases);
      const alone = { ...proposal, values };
      if (now.every(isEmpty)) return [alone];
      const either = values.map((value, index) => (isEmpty(now[index]) ? value : now[index]));
      return [
        alone,
        { ...proposal, rule: firstOf(repaired, proposal.rule), values: either, cost: proposal.cost + 1.5 },
      ];
    });
    const best = bestOption(cases, now, options);
    if (best) repaired = best.rule;
    else if (round > 0) break;
    else {
      const isStillThere =
        (type === 'text' || type === 'shown') &&
        amountOf(failing.at(0)?.expected ?? null) === undefined &&
        share(spread(failing, 8), ({ scope, expected }) => locate(scope, wantedOf(name, expected, type)).length > 0) >
          0.5;
      return { expression, status: statusOfKept(cases, now, isStillThere) };
    }
  }
  return { expression: repaired, status: 'repaired' };
}

/** `required` moves out to the whole, so that it means what it did. */
export function firstOf(...choices: Json[]): Json {
  const isRequired = choices.some((choice) => longForm(choice).required === true);
  const of = choices.flatMap((choice) => {
    const { required: _, ...rest } = longForm(choice);
    return rest._type === 'first' ? (rest.of as Json[]) : [typeof choice === 'string' ? choice : rest];
  });
  return { _type: 'first', of, ...(isRequired && { required: true }) };
}

function proposalsFor(old: Json, one: Case, name: string, type: ValueType): Proposal[] {
  const { scope, expected } = one;
  const wanted = wantedOf(name, expected, type);
  const traces = tracesOf(one, wanted);
  const own = longForm(old);
  const fromTree = candidatesFor(scope, wanted, traces)
    .slice(0, 50)
    .flatMap((candidate) => {
      const { expression, cost, path, reading, spot } = candidate;
      const { sharesLabel } = spot as Trace;
      const moved = typeof old === 'string' ? `${type}:${selectorOf(path)}` : { ...own, value: selectorOf(path) };
      const reread = inStyleOf(old, expressionOf(reading, own.value as string));
      const isShown = type === 'text' && !reading.properties.grep && needsShown(scope.sample, spot);
      const shown = inStyleOf(old, `shown:${selectorOf(path)}`);
      return [
        ...(isShown ? [{ rule: shown, cost: cost - 0.5, sharesLabel }] : []),
        { rule: inStyleOf(old, expression), cost, sharesLabel },
        // The smallest edits come first: only the selector, or only the way that its text is read.
        { rule: moved, cost: cost - reading.cost - 0.3, sharesLabel },
        ...(stillMatches(scope, own.value as string, spot.node)
          ? [{ rule: reread, cost: reading.cost, sharesLabel }]
          : []),
      ];
    });
  const grouped = type === 'int' ? candidatesFor(scope, { ...wanted, type: 'decimal' }, traces).slice(0, 15) : [];
  const fromJson = scope.node === 0 ? jsonPlaces(scope.sample, wanted).slice(0, 5) : [];
  return [
    ...fromTree,
    ...grouped.map((candidate) => groupedInt(old, candidate)),
    ...fromJson.map((place) => ({ rule: inStyleOf(old, jsonRule(place)), cost: 3 })),
  ];
}

function stillMatches({ sample, node }: SampleScope, selector: string, target: number): boolean {
  return !/^\s*(?:json|label|column):|^\s*[\w-]+\(/.test(selector) && sample.select(selector, node).includes(target);
}

/** An int cannot read 1,234, so the XPath drops the separators. */
function groupedInt(old: Json, { path, reading, spot, cost }: Candidate): Proposal {
  const value = `translate(${path.xpath}, '${spot.number?.separator === ',' ? '.' : ','}', '')`;
  const rule = inStyleOf(old, { _type: 'int', value, grep: reading.properties.grep ?? '(\\d+)' });
  return { rule, cost: cost + 0.8, sharesLabel: (spot as Trace).sharesLabel };
}

/** The learned rule with the old one's options, and in its long form if it had that. */
function inStyleOf(old: Json, learned: Json): Json {
  if (typeof old === 'string') return learned;
  const { trim, required } = longForm(old);
  const rule = longForm(learned);
  return {
    ...rule,
    ...(trim !== undefined && rule._type !== 'first' && { trim }),
    ...(required !== undefined && { required }),
  };
}
