// How well what a rule gives on a new page agrees with what the old rule gave on the old one.

import { decodeHTML } from 'entities';
import { parseDecimal } from '../../extract/jhql/numbers.js';
import { isEmpty, isFields } from '../../extract/values.js';
import type { Json } from '../../json.js';
import type { Value } from '../../sinks/sink.js';
import { DAY_MS } from '../../time.js';
import { mean, spread } from '../learn/ranking.js';
import { type SamplePage, type SampleScope, valuesIn } from '../learn/sample.js';
import { fold, resemblance } from '../learn/text.js';

/** A page, or a row of one, in the new layout, with the value that it should give. */
export interface Case {
  scope: SampleScope;
  expected: Value;
  /** The page as it was. */
  before: SamplePage | undefined;
}

/** The most that a number, a date or a text with numbers can agree once it has changed. */
export const CHANGED = 0.6;
const COMPARED_ITEMS = 12;
const MAX_ITEMS = 300;

export function withoutMarkup(text: string): string {
  return /<\/\w+>|<(?:br|img)\b/i.test(text) ? decodeHTML(text.replace(/<!--.*?-->|<\/?\w[^<>]*>/gs, '')) : text;
}

/** Blanks and markup belong to the layout, and do not count. */
export function isSame(a: Value, b: Value): boolean {
  if (isEmpty(a) || isEmpty(b)) return isEmpty(a) && isEmpty(b);
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => isSame(item, b[at]));
  if (isFields(a) && isFields(b))
    return Object.keys({ ...a, ...b }).every((key) => isSame(a[key] ?? null, b[key] ?? null));
  if (typeof a !== 'string' || typeof b !== 'string') return JSON.stringify(a) === JSON.stringify(b);
  return a === b || withoutMarkup(a).replace(/\s+/g, '') === withoutMarkup(b).replace(/\s+/g, '');
}

/** As "Views: 12" and "Views: 40" do. Without words, any two dates or prices would. */
export function differsInNumbers(a: string, b: string): boolean {
  return /\p{L}/u.test(a) && a.replace(/\d[\d.,]*/g, '0') === b.replace(/\d[\d.,]*/g, '0');
}

/** A number, or a text such as "$12.50" that has nothing else to know it by. */
export function amountOf(value: Value): number | undefined {
  const amount =
    typeof value === 'string' && /^[^\p{L}\d]*\d[\d.,]*[^\p{L}\d]*$/u.test(value) ? parseDecimal(value, '.') : value;
  return typeof amount === 'number' ? amount : undefined;
}

/** From 0 to 1. */
export function agreement(old: Value, now: Value): number {
  if (isSame(old, now)) return 1;
  if (isEmpty(old) || isEmpty(now)) return 0;
  const amounts = [old, now].flatMap((value) => amountOf(value) ?? []).map(Math.abs);
  if (amounts.length === 2) return (CHANGED * (Math.min(...amounts) + 1)) / (Math.max(...amounts) + 1);
  if (old instanceof Date && now instanceof Date) return Math.abs(Number(old) - Number(now)) < DAY_MS ? CHANGED : 0;
  if (typeof old === 'string' && typeof now === 'string')
    return textAgreement(fold(withoutMarkup(old)), fold(withoutMarkup(now)));
  if (isFields(old) && isFields(now)) return mean(Object.keys(old).map((key) => agreement(old[key], now[key] ?? null)));
  if (!Array.isArray(old) || !Array.isArray(now)) return 0;
  const nearest = (item: Value): number =>
    now.some((other) => isSame(item, other))
      ? 1
      : Math.max(...now.slice(0, MAX_ITEMS).map((other) => agreement(item, other)));
  return (
    (0.95 * mean(spread(old, COMPARED_ITEMS).map(nearest)) * Math.min(old.length, now.length)) /
    Math.max(old.length, now.length)
  );
}

function textAgreement(old: string, now: string): number {
  if (old === now) return 0.95;
  if (differsInNumbers(old, now)) return CHANGED * (0.9 + 0.09 * resemblance(old, now));
  const likeness = resemblance(old, now, 3);
  return likeness < 0.5 || !/\p{L}/u.test(old) ? 0 : 0.8 * likeness;
}

export function meanAgreement(cases: Case[], values: Value[]): number {
  return mean(cases.map(({ expected }, index) => agreement(expected, values[index])));
}

/** The part of a value under `keys`. Lists on the way give a list. */
export function partOf(value: Value, keys: string[]): Value {
  if (keys.length === 0) return value;
  if (Array.isArray(value)) return value.map((item) => partOf(item, keys));
  return isFields(value) && Object.hasOwn(value, keys[0]) ? partOf(value[keys[0]], keys.slice(1)) : null;
}

/** The cases for the part of their values under `keys`. */
export function narrowedTo(cases: Case[], keys: string[]): Case[] {
  return cases.map((one) => ({ ...one, expected: partOf(one.expected, keys) }));
}

export function valuesFor(expression: Json, cases: Case[]): Value[] {
  const scopes = cases.map(({ scope }) => scope);
  return valuesIn(expression, scopes);
}

/** The texts, numbers and dates in a value. */
export function leavesOf(value: Value): Value[] {
  if (isEmpty(value)) return [];
  if (Array.isArray(value)) return value.flatMap(leavesOf);
  return isFields(value) ? Object.values(value).flatMap(leavesOf) : [value];
}
