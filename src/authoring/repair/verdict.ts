// Whether a field is broken, and which new rule, if any, the pages bear out.
import { isEmpty } from '../../extract/values.js';
import type { Value } from '../../sinks/sink.js';
import { cheapestOf, mean, share } from '../learn/ranking.js';
import { agreement, amountOf, type Case, CHANGED, isSame, leavesOf, meanAgreement } from './agreement.js';

/** `changed`: the rule still finds values, but other ones. `unused`: it found none in the old pages. */
export type Status = 'works' | 'changed' | 'repaired' | 'broken' | 'unused';

export interface FieldFinding {
  /** The field's name, after those of the fields around it. */
  keys: string[];
  status: Status;
}

export interface Option<Rule> {
  rule: Rule;
  cost: number;
  /** What it gives in each case. */
  values: Value[];
  /** It has the old value's label, or is named like the field. */
  sharesLabel?: boolean;
}

/** Fewer differences than this are edits to the pages, not to the layout. */
const SUSPECT_SHARE = 0.2;
/** In the learner's costs, so that being right on one more page in twenty outweighs a tidier selector. */
const AGREEMENT_WORTH = 60;

/** The cases to learn from. None when the rule has done as well as can be expected. */
export function failingCases(cases: Case[], now: Value[]): Case[] {
  const filled = cases.filter(({ expected }) => !isEmpty(expected));
  const failing = cases.filter(({ expected }, index) => !isEmpty(expected) && !isSame(expected, now[index]));
  const lost = cases.filter(({ expected }, index) => !isEmpty(expected) && leavesOf(now[index]).length === 0);
  return failing.length >= SUSPECT_SHARE * filled.length || lost.length >= 2 ? failing : [];
}

/** The status of a rule that stays as it is. `isStillThere` says that the new pages show the old values. */
export function statusOfKept(cases: Case[], now: Value[], isStillThere = false): Status {
  if (cases.every(({ expected }) => leavesOf(expected).length === 0)) return 'unused';
  const failing = failingCases(cases, now);
  if (failing.length === 0) return 'works';
  const values = failing.map((one) => now[cases.indexOf(one)]);
  const lost = values.filter((value) => leavesOf(value).length === 0).length;
  const isLost = lost >= SUSPECT_SHARE * cases.filter(({ expected }) => !isEmpty(expected)).length;
  return isLost || (isStillThere && meanAgreement(failing, values) < 0.2) ? 'broken' : 'changed';
}

/** The best option that the pages bear out. */
export function bestOption<Rule>(cases: Case[], now: Value[], options: Option<Rule>[]): Option<Rule> | undefined {
  const failing = failingCases(cases, now);
  const indexes = failing.map((one) => cases.indexOf(one));
  const inFailing = (values: Value[]): Value[] => indexes.map((index) => values[index]);
  const expected = failing.map((one) => one.expected);
  const isLost = share(inFailing(now), isEmpty) > 0.5;
  const isConstant = (values: Value[]): boolean => values.every((value) => isSame(value, values[0]));
  const current = meanAgreement(cases, now);
  const isBorneOut = ({ values, sharesLabel }: Option<Rule>): boolean => {
    const found = inFailing(values);
    if (isConstant(found) && !isConstant(expected)) return false;
    if (share([...expected.keys()], (index) => isSame(expected[index], found[index])) >= 0.6) return true;
    const level = meanAgreement(failing, found);
    if (!isLost) return level > CHANGED && level > meanAgreement(failing, inFailing(now)) + 0.2;
    if (amountOf(expected[0]) === undefined) return level >= 0.5;
    return level > CHANGED || (share(found, isEmpty) <= 0.2 && (sharesLabel || keepsPace(expected, found)));
  };
  const judged = options.filter(isBorneOut).flatMap((option) => {
    const level = meanAgreement(cases, option.values);
    const unequal = share([...cases.keys()], (index) => String(cases[index].expected) !== String(option.values[index]));
    // Among changed values, the one with the old label beats the one that is nearest.
    const merit = option.sharesLabel ? Math.max(level, CHANGED + level / 10) : level;
    const cost = option.cost + unequal - AGREEMENT_WORTH * merit;
    return level > current ? [{ ...option, cost }] : [];
  });
  return cheapestOf(judged);
}

/** Counts that have grown are still near the old ones, and in nearly the same order from page to page. */
function keepsPace(old: Value[], now: Value[]): boolean {
  const gap = (a: Value, b: Value): number => Number(amountOf(a)) - Number(amountOf(b));
  const orders = old.flatMap((a, i) =>
    old.slice(0, i).flatMap((b, j) => (a === b ? [] : [gap(a, b) * gap(now[i], now[j]) > 0])),
  );
  const nearness = mean(old.map((value, index) => agreement(value, now[index]))) / CHANGED;
  return orders.length >= 10 && share(orders, Boolean) >= 0.85 && nearness >= 0.6;
}
