// Walks a JHQL expression, and replaces the parts that the new layout has broken.
import { isEmpty, isFields } from '../../extract/values.js';
import { ownerElement } from '../../html/xpath/nodes.js';
import type { Json } from '../../json.js';
import type { Value } from '../../sinks/sink.js';
import { isJsonPage, jsonItemRule, jsonPlaces } from '../learn/json-rules.js';
import { longForm, required } from '../learn/lists.js';
import { pathsTo } from '../learn/paths.js';
import { cheapest, cheapestOf, spread } from '../learn/ranking.js';
import { rowsIn } from '../learn/sample.js';
import { selectorOf } from '../learn/steps.js';
import { VALUE_TYPES } from '../learn/wanted.js';
import { type Case, leavesOf, meanAgreement, narrowedTo, partOf, valuesFor } from './agreement.js';
import { align, rowSelectors, spotsOfItem } from './align.js';
import { firstOf, repairScalar } from './scalars.js';
import { wantedOf } from './traces.js';
import { type FieldFinding, failingCases, statusOfKept } from './verdict.js';

export interface Repaired {
  expression: Json;
  findings: FieldFinding[];
}

type Properties = Record<string, Json>;

const MAX_ROW_CASES = 60;
const TRIED_ROW_SELECTORS = 3;

export function repairExpression(expression: Json, cases: Case[], keys: string[] = []): Repaired {
  const own = longForm(expression);
  if (!Object.hasOwn(own, '_type')) return repairFields(own, cases, keys);
  const scalarType = VALUE_TYPES.find((type) => type === own._type);
  if (scalarType) {
    const { expression: repaired, status } = repairScalar(expression, cases, keys.at(-1) ?? '');
    return { expression: repaired, findings: [{ keys, status }] };
  }
  const kept = keep(expression, cases, keys);
  if (kept.findings.every(({ status }) => status === 'works' || status === 'unused')) return kept;
  const standing = score(expression, cases);
  const judged = attempts(own, cases, keys).map((attempt, index) => ({
    ...attempt,
    cost: index * 0.01 - score(attempt.expression, cases),
  }));
  const best = cheapestOf(judged);
  const isBroken = kept.findings.some(({ status }) => status === 'broken');
  return best && -best.cost > standing + (isBroken ? 0.01 : 0.1) ? best : kept;
}

function score(expression: Json, cases: Case[]): number {
  return meanAgreement(cases, valuesFor(expression, cases));
}

function repairFields(fields: Properties, cases: Case[], keys: string[]): Repaired {
  const parts = Object.entries(fields).map(([name, field]) => ({
    name,
    ...repairExpression(field, narrowedTo(cases, [name]), [...keys, name]),
  }));
  return {
    expression: Object.fromEntries(parts.map(({ name, expression }) => [name, expression])),
    findings: parts.flatMap(({ findings }) => findings),
  };
}

/** The keys of each field that an expression gives. */
function fieldsOf(expression: Json): string[][] {
  const own = longForm(expression);
  if (!Object.hasOwn(own, '_type'))
    return Object.entries(own).flatMap(([name, inner]) => fieldsOf(inner).map((keys) => [name, ...keys]));
  const inner = own._type === 'zip' ? own.from : own.select;
  return inner === undefined ? [[]] : fieldsOf(inner);
}

function keep(expression: Json, cases: Case[], keys: string[]): Repaired {
  const { _type: type } = longForm(expression);
  if (type === 'context' || type === 'literal') return { expression, findings: [{ keys, status: 'works' }] };
  const now = valuesFor(expression, cases);
  const findings = fieldsOf(expression).map((inner) => {
    const values = now.map((value) => partOf(value, inner));
    const own = narrowedTo(cases, inner);
    // A fallback hides that the rule before it finds nothing.
    const isStillThere =
      type === 'first' &&
      failingCases(own, values)
        .slice(0, 3)
        .some(({ scope, expected }) => spotsOfItem(scope, expected).length > 0);
    return { keys: [...keys, ...inner], status: statusOfKept(own, values, isStillThere) };
  });
  return { expression, findings };
}

/** Ways to repair a compound expression, the smallest edit first. */
function attempts(own: Properties, cases: Case[], keys: string[]): Repaired[] {
  switch (own._type) {
    case 'list':
      return isJsonPage(cases[0].scope.sample) ? repairJsonList(own, cases, keys) : repairList(own, cases, keys);
    case 'table':
      return [...withNewFrom(own, cases, keys), ...repairList(tableAsList(own, cases), cases, keys, false)];
    case 'pairs':
      return withNewFrom(own, cases, keys);
    case 'single':
      return repairSingle(own, cases, keys);
    case 'first':
      return repairFirst(own, cases, keys);
    case 'zip': {
      const { expression, findings } = repairFields(own.from as Properties, cases, keys);
      return [{ expression: { ...own, from: expression }, findings }];
    }
    default:
      return [];
  }
}

function isTreeSelector(selector: Json): selector is string {
  return typeof selector === 'string' && !/^\s*(?:json|label|column):/.test(selector);
}

/** The fields that were found again under a new `from` are repaired, though their own rules stand. */
function moved(findings: FieldFinding[]): FieldFinding[] {
  return findings.map(({ keys, status }) => ({
    keys,
    status: status === 'works' || status === 'changed' ? 'repaired' : status,
  }));
}

function repairList(own: Properties, cases: Case[], keys: string[], mayStay = true): Repaired[] {
  const now = valuesFor(own, cases);
  const learned = rowSelectors(failingCases(cases, now), keys.at(-1) ?? '');
  const staying = mayStay && isTreeSelector(own.from) ? [{ from: own.from, cost: -4 }] : [];
  const sampled = spread(cases, 12);
  const ranked = [...staying, ...learned].map(({ from, cost }) => ({
    from,
    cost: cost - 30 * align(sampled, from).quality,
  }));
  return cheapest(ranked, TRIED_ROW_SELECTORS, ({ from }) => from).flatMap(({ from }) => {
    const rows = spread(align(cases, from).cases, MAX_ROW_CASES);
    if (rows.length === 0) return [];
    const inner = repairExpression(own.select, rows, keys);
    const findings = from === own.from && mayStay ? inner.findings : moved(inner.findings);
    return [inner.expression, ...withOneRequired(inner.expression)].map((select) => ({
      expression: { ...own, from, select },
      findings,
    }));
  });
}

/** For headings and adverts among the new rows. */
function withOneRequired(select: Json): Json[] {
  const own = longForm(select);
  if (Object.hasOwn(own, '_type')) return [required(select)];
  const typed = Object.entries(own).filter(([, field]) => Object.hasOwn(longForm(field), '_type'));
  return typed.slice(0, 3).map(([name, field]) => ({ ...own, [name]: required(field) }));
}

/** A list that reads what the table did, where the rows may no longer be a table's. */
function tableAsList(own: Properties, cases: Case[]): Properties {
  const headings = Object.keys(cases.flatMap(({ expected }) => expected).find(isFields) ?? {});
  const select = own.select ?? Object.fromEntries(headings.map((heading) => [heading, `text:column:${heading}`]));
  return {
    ...own,
    _type: 'list',
    select: JSON.parse(JSON.stringify(select).replace(/("(?:\w+:)?\s*)column:/g, '$1label:')),
  };
}

/** The same expression, from each element around where its values now are. */
function withNewFrom(own: Properties, cases: Case[], keys: string[]): Repaired[] {
  const paths = spread(cases, 2).flatMap(({ scope, expected }) =>
    spotsOfItem(scope, expected)
      .slice(0, 2)
      .flatMap(({ node }) => {
        const element = ownerElement(scope.sample.tree, node);
        const around = [element, ...scope.sample.ancestors(element, scope.node)].slice(0, 6);
        return around.flatMap((ancestor) =>
          pathsTo(scope, ancestor, { name: keys.at(-1) ?? '', values: [] }).slice(0, 2),
        );
      }),
  );
  const tried = cheapest(paths, 16, selectorOf).map((path) => ({ ...own, from: selectorOf(path) }));
  const best = cheapestOf(tried.map((expression, at) => ({ expression, cost: at * 0.001 - score(expression, cases) })));
  return best && -best.cost >= 0.5 ? [{ ...best, findings: moved(keep(best.expression, cases, keys).findings) }] : [];
}

function repairSingle(own: Properties, cases: Case[], keys: string[]): Repaired[] {
  const within = (from: Json): Repaired[] => {
    const inner = isTreeSelector(from)
      ? cases.flatMap((one) =>
          rowsIn(one.scope, from)
            .slice(0, 1)
            .map((scope) => ({ ...one, scope })),
        )
      : [];
    if (inner.length === 0) return [];
    const { expression: select, findings } = repairExpression(own.select, inner, keys);
    return [{ expression: { ...own, from, select }, findings: from === own.from ? findings : moved(findings) }];
  };
  return [...within(own.from), ...withNewFrom(own, cases, keys), ...within('.')];
}

function repairFirst(own: Properties, cases: Case[], keys: string[]): Repaired[] {
  const choices = own.of as Json[];
  const literals: Value[] = choices
    .map(longForm)
    .flatMap(({ _type: type, value }) => (type === 'literal' ? [value as string] : []));
  const failing = failingCases(cases, valuesFor(own, cases));
  const taught = [
    ...failing,
    ...cases.filter(({ expected }) => literals.includes(expected)).map((one) => ({ ...one, expected: null })),
  ];
  return choices.flatMap((choice, index) => {
    const { expression, findings } = repairExpression(choice, taught, keys);
    if (!findings.some(({ status }) => status === 'repaired')) return [];
    return [expression, firstOf(choice, expression)].map((repaired) => ({
      expression: { ...own, of: choices.with(index, repaired) },
      findings,
    }));
  });
}

/** For an API whose keys were renamed or moved: each field is looked for in the items of one list. */
function repairJsonList(own: Properties, cases: Case[], keys: string[]): Repaired[] {
  const select = longForm(own.select);
  const fields = Object.hasOwn(select, '_type') ? [[]] : Object.keys(select).map((name) => [name]);
  return spread(
    cases.filter(({ expected }) => !isEmpty(expected)),
    3,
  ).flatMap(({ scope, expected }) => {
    const rules = fields.map((inner) => {
      const old = inner.length === 0 ? own.select : select[inner[0]];
      const type = VALUE_TYPES.find((known) => known === longForm(old)._type);
      const places = type
        ? leavesOf(partOf(expected, inner)).flatMap((leaf, index) =>
            index < 5 ? jsonPlaces(scope.sample, wantedOf('', leaf, type)) : [],
          )
        : [];
      const found = places.flatMap((place) => jsonItemRule(place) ?? []);
      const votes = ({ expression }: { expression: Json }): number =>
        found.filter((other) => JSON.stringify(other.expression) === JSON.stringify(expression)).length;
      const [rule] = found.toSorted((a, b) => votes(b) - votes(a));
      const repaired = rule && longForm(old).required ? required(rule.expression) : rule?.expression;
      return { inner, from: rule?.from, expression: repaired ?? old };
    });
    const from = rules.find((rule) => rule.from)?.from;
    if (from === undefined) return [];
    const repaired =
      fields[0].length === 0
        ? rules[0].expression
        : Object.fromEntries(rules.map(({ inner, expression }) => [inner[0], expression]));
    const expression = { ...own, from, select: repaired };
    return [{ expression, findings: moved(keep(expression, cases, keys).findings) }];
  });
}
