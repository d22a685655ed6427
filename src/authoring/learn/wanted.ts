// What a typed value stands for.
import { decodeHTMLStrict } from 'entities';
import { parseDecimal } from '../../extract/jhql/numbers.js';
import { dateSpellings } from './dates.js';
import type { FieldNaming } from './labels.js';
import { fold, wordsOf } from './text.js';

export const VALUE_TYPES = ['text', 'shown', 'int', 'decimal', 'date', 'url', 'innerHtml'] as const;
export type ValueType = (typeof VALUE_TYPES)[number];

export interface WantedValue extends FieldNaming {
  text: string;
  /** Left out when the learner is to choose. */
  type?: ValueType;
  /** What the text may mean, so that it is found in any spelling. */
  meanings: (number | Date)[];
  /** Whether the text may be only the start of the value. `surely` when it was typed with "..." after it. */
  isStart: 'surely' | 'perhaps' | 'no';
  /** The element of the first page that was pointed at. The value is then looked for nowhere else. */
  at?: number;
}

const QUANTITY =
  /^[-+]?(?:[A-Z]{0,3} ?\p{Sc}|[A-Z]{3} )? ?[-+]?(?!0\d)\d[\d.,' ]*(?:[万亿千kKw]|million)? ?(?:\p{Sc}|[%元円]|[A-Z]{3})?$/u;
/** Not so "3-1", "10:20" and "May 2024", which may as well be a score, a length and a title. */
const CLEAR_DATE = /\d\D+(?:19|20)\d\d|\d{4}\D+\d+\D+\d|\d[^:]+\d:\d\d|\d[日号]|\d.{1,3}前|[天日] ?\d|\d.* ago$/;
const CODE_WORDS = /^(?:id|sku|isbn|ean|code|zip|postcode|phone|tel|mobile|version|since|电话|编号|邮编)$/;

export function parseWanted(naming: FieldNaming, typed: string, type: ValueType | undefined): WantedValue {
  const whole = decodeHTMLStrict(typed).trim();
  const text = whole.replace(/(?<=\S)\s*(?:\.{3,}|…+)$/, '');
  const plain = text.normalize('NFKC');
  const dates = dateSpellings(plain, {}).filter(({ start, end }) => {
    if (type === 'date') return end === plain.length || !/^[\s,T]*\d/.test(plain.slice(end));
    return (
      !type && CLEAR_DATE.test(plain) && /^(?:[A-Z][a-z]+,? )?$/.test(plain.slice(0, start)) && end === plain.length
    );
  });
  const meanings = dates.length > 0 ? dates.map(({ value }) => value) : numbersMeant(naming.name, plain, type);
  return { ...naming, text, type, meanings, isStart: text === whole ? 'perhaps' : 'surely' };
}

function numbersMeant(name: string, text: string, type: ValueType | undefined): number[] {
  const isCode = /^\d{10,}$/.test(text) || wordsOf(name).some((word) => CODE_WORDS.test(word));
  if (type ? type !== 'int' && type !== 'decimal' : isCode || !QUANTITY.test(text)) return [];
  const numbers = [parseDecimal(text, '.'), parseDecimal(text, ',')];
  return [...new Set(numbers)].filter((number) => typeof number === 'number');
}

export function foldTyped(typed: string): string {
  return fold(decodeHTMLStrict(typed));
}
