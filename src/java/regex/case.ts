// Java ignores the case of ASCII letters only, unless the `u` flag is set too.
import { type CharSet, contains, setOf, single, soleMember, unicodeSet, union } from './char-set.js';

export type CaseRule = 'exact' | 'ascii' | 'unicode';

interface CasedLetter {
  letter: number;
  upper: number;
  folded: number;
}

const casedLetters: Partial<Record<CaseRule, CasedLetter[]>> = { exact: [] };

/** The form in which the cases of a letter are equal. */
export function foldCase(codePoint: number, rule: CaseRule): number {
  if (rule === 'exact' || (rule === 'ascii' && codePoint > 0x7f)) return codePoint;
  return String.fromCodePoint(upperCase(codePoint)).toLowerCase().codePointAt(0) ?? codePoint;
}

/** Adds the other cases to one character or one range. */
export function withOtherCases(set: CharSet, rule: CaseRule): CharSet {
  casedLetters[rule] ??= listCasedLetters(rule);
  const member = soleMember(set);
  const wanted = member === undefined ? set : single(foldCase(member, rule));
  const others = casedLetters[rule].filter(({ upper, folded }) => contains(wanted, upper) || contains(wanted, folded));
  return others.length === 0 ? set : union(set, ...others.map(({ letter }) => single(letter)));
}

function upperCase(codePoint: number): number {
  const [upper, more] = String.fromCodePoint(codePoint).toUpperCase();
  return more === undefined ? (upper.codePointAt(0) ?? codePoint) : codePoint;
}

function listCasedLetters(rule: CaseRule): CasedLetter[] {
  const ranges = rule === 'ascii' ? setOf('A-Za-z') : unicodeSet('\\p{Changes_When_Casemapped}');
  return ranges
    .flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, index) => first + index))
    .map((letter) => ({ letter, upper: upperCase(letter), folded: foldCase(letter, rule) }));
}
