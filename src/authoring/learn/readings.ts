// How to get from the text of a node to the value: its type, grep and dateFormat.

import { escapeRegex } from '../../escape-regex.js';
import { squeeze } from '../../extract/values.js';
import type { Json } from '../../json.js';
import type { Value } from '../../sinks/sink.js';
import { isAddress } from './locate.js';
import { cheapest } from './ranking.js';
import { type SamplePage, valuesIn } from './sample.js';
import type { Spot } from './spot.js';
import { fold, wordsOf } from './text.js';
import type { ValueType, WantedValue } from './wanted.js';

export interface Conversion {
  type: ValueType;
  properties: { grep?: string; dateFormat?: string; decimalSeparator?: string };
  cost: number;
}

/** A regex, or a part of one. */
export interface Piece {
  pattern: string;
  cost: number;
}

const MAX_READINGS = 6;
const MONEY_WORDS = /^(?:price|cost|amount|total|rating|score|rate|价格|售价|评分)$/;
const QUANTITY = '-?\\d(?:[\\d.,]*\\d)?[万亿kKwM]?';

export function expressionOf({ type, properties }: Conversion, selector: string): Json {
  if (Object.keys(properties).length === 0) return `${type}:${selector}`;
  return { _type: type, value: selector, ...properties };
}

/** The readings that give the value at `spot`, cheapest first. */
export function readingsOf(sample: SamplePage, spot: Spot, wanted: WantedValue): Conversion[] {
  const isPart = fold(spot.text.slice(0, spot.start) + spot.text.slice(spot.end)) !== '';
  const drafts = spot.date
    ? dateReadings(spot, spot.date.format, spot.date.pattern)
    : spot.number
      ? numberReadings(spot, spot.number.separator, wanted)
      : textReadings(spot, wanted.type ?? (isPart ? 'text' : typeOfWhole(sample, spot)), isPart);
  const gives = (value: Value): boolean => {
    if (spot.date || spot.number) return value !== null && Number(value) === Number((spot.date ?? spot.number)?.value);
    return isPart && wanted.type !== 'url'
      ? fold(String(value)) === fold(spot.text.slice(spot.start, spot.end))
      : value !== null;
  };
  const scope = { sample, node: spot.node, end: spot.node };
  const working = drafts.filter((reading) => gives(valuesIn(expressionOf(reading, '.'), [scope])[0]));
  return cheapest(working, MAX_READINGS, (reading) => JSON.stringify([reading.type, reading.properties]));
}

function typeOfWhole(sample: SamplePage, spot: Spot): ValueType {
  return isAddress(sample, spot.node) ? 'url' : spot.body || needsShown(sample, spot) ? 'shown' : 'text';
}

/** Whether `text` would run its lines together, or take in what is hidden. */
export function needsShown(sample: SamplePage, { node }: Spot): boolean {
  return squeeze(sample.shown(node)) !== squeeze(sample.text(node));
}

function dateReadings(spot: Spot, dateFormat: string | undefined, pattern: string): Conversion[] {
  const format = dateFormat ? { dateFormat } : {};
  // After its label, a date may be written in another way on each page.
  const labelled = leftContexts(dateFormat ? '' : spot.text.slice(0, spot.start)).map(({ pattern: left, cost }) => ({
    pattern: `${left}(.+)`,
    cost: 0.15 + cost,
  }));
  const greps = [...labelled, ...shapedGreps(spot, pattern)].map(({ pattern: grep, cost }) => ({
    properties: { grep, ...format },
    cost,
  }));
  return [{ properties: format, cost: 0 }, ...greps].map((reading) => ({ type: 'date', ...reading }));
}

function numberReadings(spot: Spot, decimalSeparator: string, { name, type }: WantedValue): Conversion[] {
  // Elsewhere, 1,299 could be read in two ways.
  const separator = decimalSeparator === '.' && /[\p{sc=Han}¥￥£$]/u.test(spot.text) ? {} : { decimalSeparator };
  const written = spot.text.slice(spot.start, spot.end);
  const withGreps = (base: Conversion, shape: string): Conversion[] => [
    base,
    ...shapedGreps(spot, shape).map(({ pattern: grep, cost }) => ({
      ...base,
      properties: base.type === 'int' ? { grep } : { grep, decimalSeparator },
      cost: base.cost + cost,
    })),
  ];
  const decimals = withGreps(
    { type: 'decimal', properties: separator, cost: 0.15 },
    /\s/.test(written) ? '\\d[\\d.,\\h]*' : QUANTITY,
  );
  if (type === 'decimal') return decimals;
  const ints = withGreps({ type: 'int', properties: {}, cost: 0 }, written.startsWith('-') ? '-?\\d+' : '\\d+');
  if (type === 'int') return ints;
  // With a grep, an int would read the 1,234 of another page as 1.
  return wordsOf(name).some((word) => MONEY_WORDS.test(word)) ? decimals : [ints[0], ...decimals];
}

/** Greps for a value that has a shape of its own, with or without the words around it. */
function shapedGreps({ text, start, end }: Spot, shape: string): Piece[] {
  const lefts = leftContexts(text.slice(0, start)).map(({ pattern, cost }) => ({
    pattern: `${pattern}(${shape})`,
    cost: 0.2 + cost,
  }));
  const unit = /^(\s*)(\p{sc=Han}{1,2}|\p{L}+|[^\s\d])/u.exec(text.slice(end));
  const right = unit
    ? [{ pattern: `(${shape})${gap(unit[1])}${escapeRegex(unit[2].replace(/(?<=..)s$/, ''))}`, cost: 0.5 }]
    : [];
  const isAlone = !/\d/.test(text.slice(0, start) + text.slice(end));
  return [
    { pattern: `(${shape})`, cost: isAlone ? 0.1 : 0.35 },
    ...lefts,
    ...right,
    { pattern: `(?s).*(?<![\\d.,])(${shape})`, cost: 1.2 },
  ];
}

function textReadings({ text, start, end }: Spot, type: ValueType, isPart: boolean): Conversion[] {
  if (!isPart) return [{ type, properties: {}, cost: 0 }];
  const [before, value, after] = [text.slice(0, start), text.slice(start, end), text.slice(end)];
  const lefts = fold(before) === '' ? [{ pattern: '', cost: 0 }] : leftContexts(before);
  const ends = fold(after) === '' ? [{ pattern: '(.+)', cost: 0 }] : endings(value, after);
  const greps = lefts.flatMap((left) =>
    ends.map(({ pattern, cost }) => ({
      pattern: `${pattern.startsWith('(.') ? '(?s)' : ''}${left.pattern}${pattern}`,
      cost: left.cost + cost,
    })),
  );
  if (/^\d+$/.test(value)) greps.push(...shapedGreps({ node: 0, cost: 0, text, start, end }, '\\d+'));
  return greps.map(({ pattern: grep, cost }) => ({ type, properties: { grep }, cost }));
}

/** Java's `\s` leaves out no-break and ideographic spaces. */
function gap(blanks: string): string {
  return /[^ \t\r\n]/.test(blanks) ? '[\\s\\h]*' : '\\s*';
}

/** Text that must stand as it does, but for its blanks and numbers. */
export function loosely(text: string): string {
  return escapeRegex(text)
    .replace(/\d+/g, '\\d+')
    .replace(/\s+/g, (blanks) => gap(blanks).replace(/\*$/, '+'));
}

/** Patterns for what comes just before the value: a label, a separator, or failing those a count of words. */
function leftContexts(before: string): Piece[] {
  const tail = before.slice(-80);
  const [, word, marks, blanks] = /(\p{L}*)((?:\s*[^\p{L}\d\s])*)(\s*)$/u.exec(tail) as RegExpExecArray;
  const contexts: Piece[] = [];
  if (word) {
    const isLabel = /[:：]/.test(marks);
    contexts.push({ pattern: loosely(word + marks) + gap(blanks), cost: isLabel ? 0 : marks ? 1 : 0.6 });
  }
  if (marks) {
    const separator = loosely(blanks ? marks + blanks : marks.trim());
    contexts.push({ pattern: separator, cost: 0.4 }, { pattern: `.*${separator}`, cost: 0.9 });
  }
  const words = before.trim().split(/\s+/).length;
  if (blanks && words <= 3) contexts.push({ pattern: `^\\s*${`\\S+?${loosely(blanks)}`.repeat(words)}`, cost: 0.8 });
  return contexts;
}

/** The group, and what stops it. */
function endings(value: string, after: string): Piece[] {
  const [, marks, word] = /^([^\p{L}\d]*)(\p{L}*)/u.exec(after.slice(0, 80)) as RegExpExecArray;
  const isLast = fold(marks) === fold(after);
  const separator = loosely(isLast ? marks.trimEnd() : marks);
  const found: Piece[] = [];
  if (isLast) found.push({ pattern: `(.+?)(?:${separator})?\\s*$`, cost: 0 });
  // A title may itself hold the dash that parts it from the site's name.
  if (marks.trim())
    found.push({ pattern: `(.+)${separator}`, cost: 0.3 }, { pattern: `(.+?)(?:${separator}|$)`, cost: 0.5 });
  if (word) {
    const isLabel = /^\s*[:：]/.test(after.slice(marks.length + word.length));
    found.push({ pattern: `(.+?)${separator}${escapeRegex(word)}`, cost: isLabel ? 0.1 : marks.trim() ? 0.45 : 0.9 });
  } else if (!isLast) found.push({ pattern: `(.+?)${separator}\\d`, cost: 0.8 });
  if (!/\s/.test(value) && /^\s/.test(after))
    found.push({ pattern: /^[ \t\r\n]/.test(after) ? '(\\S+)' : '([^\\s\\h]+)', cost: 0.6 });
  return found;
}
