// Dates that count from the moment of reading: "3 hours ago", 昨天, "Monday".
import { HAN_DIGITS, numeralValue } from '../digits.js';
import type { Span } from '../span.js';
import { relativePhrases, UNITS, type Unit } from './languages.js';

export interface RelativeDate extends Span {
  /** How far ahead it lies, in each unit. */
  shift: Partial<Record<Unit, number>>;
  /** It names a day, and not a distance. */
  isDay?: boolean;
  /** From Sunday, which is 0. With no `shift.week` it is the last such day. */
  weekday?: number;
  isSlight?: boolean;
}

/** In the order of `UNITS`. */
const UNIT_WORDS = [
  'sec(?:ond)?s?|s|秒[钟鐘]?|초',
  'min(?:ute)?s?|m|分[钟鐘]?|분',
  'h(?:ou)?rs?|h|[个個]?(?:小[时時]|钟头|鐘頭)|時間|시간',
  'days?|d|天|日|일',
  'w(?:ee)?ks?|w|[个個]?(?:星期|礼拜|禮拜)|週間|[周週주]',
  'mo(?:nth|n)?s?|[个個ヶかカヵケ]?月|개월|달',
  'y(?:ea)?rs?|y|年|년',
];
const NUMBER_WORDS = 'one two three four five six seven eight nine ten eleven twelve'.split(' ');
const COUNT = `(?<![\\d.])\\d{1,4}(?:\\.\\d)?|[${HAN_DIGITS}]{1,3}|半|\\b(?:half an?|an?|${NUMBER_WORDS.join('|')})(?= )`;
const AMOUNT = `(${COUNT})\\s*(个半|個半)?(?:${UNIT_WORDS.map((words) => `(${words})`).join('|')})(?![a-z])\\.?`;
const EACH_AMOUNT = new RegExp(AMOUNT, 'gi');
const AMOUNTS = `(?:${AMOUNT}(?:,? and |,? ?)){1,4}`;
const DISTANCE = new RegExp(
  `${AMOUNTS}\\s*(?:ago\\b|[以之]?前|전|(?<ahead>[以之]?[后後]|후|from now))|\\b(?<in>in) ${AMOUNTS}$|^${AMOUNTS}$`,
  'gi',
);
const NOW =
  /刚刚|剛剛|刚才|剛才|[几幾数數]秒前|たった今|방금(?: 전)?|\b(?:just now|(?:a moment|moments|(?:a few )?seconds|less than a minute) ago|gerade eben|à l'instant|ahora mismo|agora mesmo)|только что|^now$/gi;
const DAY_WORDS: [number, string][] = [
  [-3, '大前天'],
  [-2, '前天|一昨日|おととい|그저께|그제|(?:the )?day before yesterday'],
  [-1, '昨天|昨日|昨(?=晚)|きのう|어제|yesterday'],
  [0, '今天|今日|本日|今(?=晚)|오늘|today'],
  [1, '明天|明日|내일|tomorrow'],
  [2, '后天|後天'],
];
const DAY_WORD = new RegExp(`(?<![a-z])(?:${DAY_WORDS.map(([, words]) => `(${words})`).join('|')})(?![a-z])`, 'gi');
const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
const WEEKDAY =
  /\b(?:last )?(sun|mon|tue|wed|thu|fri|sat)(?:(?:s|nes|rs|ur)?day)?\b|(上|本|这|這)?(?:星期|周|週|礼拜)([日一二三四五六天])/gi;

export function relativeDatesIn(text: string): RelativeDate[] {
  const each = (regex: RegExp, read: (match: RegExpExecArray) => Omit<RelativeDate, keyof Span>): RelativeDate[] =>
    matchesOf(regex, text).map((match) => ({ ...spanOf(match), ...read(match) }));
  return [
    ...each(DISTANCE, distanceOf).filter(({ start, end }) => !isCalendar(text, start, end)),
    ...each(NOW, () => ({ shift: { second: 0 }, isSlight: true })),
    ...each(DAY_WORD, (match) => ({
      shift: { day: DAY_WORDS[match.slice(1).findIndex(Boolean)][0] },
      isDay: true,
      isSlight: true,
    })),
    ...each(WEEKDAY, ([whole, english, week, chinese]) => ({
      shift: week ? { week: week === '上' ? -1 : 0 } : { day: /^last/i.test(whole) ? -1 : 0 },
      weekday: english ? WEEKDAYS.indexOf(english.toLowerCase()) : '日一二三四五六天'.indexOf(chinese) % 7,
      isDay: true,
      isSlight: true,
    })),
  ];
}

/** `matchAll` would first copy the regex, which takes longer than a search of a short text. */
function matchesOf(regex: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  for (let match = regex.exec(text); match !== null; match = regex.exec(text)) matches.push(match);
  return matches;
}

function spanOf(match: RegExpExecArray): Span {
  return { start: match.index, end: match.index + match[0].length };
}

/** 2020年前 is "before 2020", and a bare 3月 is March. */
function isCalendar(text: string, start: number, end: number): boolean {
  const written = text.slice(start, end);
  return /\d{4} ?[年년]/.test(written) || /[年月日년일]$/.test(written);
}

function distanceOf(match: RegExpExecArray): Pick<RelativeDate, 'shift'> {
  const sign = match.groups?.ahead || match.groups?.in ? 1 : -1;
  const shift: RelativeDate['shift'] = {};
  for (const [, count, andHalf, ...units] of matchesOf(EACH_AMOUNT, match[0]))
    shift[UNITS[units.findIndex(Boolean)]] = sign * (countOf(count.toLowerCase()) + (andHalf ? 0.5 : 0));
  return { shift };
}

function countOf(count: string): number {
  if (/^(?:半|half)/.test(count)) return 0.5;
  return /^[a-z]/.test(count) ? NUMBER_WORDS.indexOf(count) + 1 || 1 : numeralValue(count);
}

const ONE = /^(?:une?|un[ao]|uma?|eine[rm]|een|en|ett)$/;
const LONGEST_PHRASE = 5;
let phrases: ReturnType<typeof relativePhrases> | undefined;
let openings: Set<string> | undefined;

/** The letters that a text starts with, if any. */
const openingOf = (text: string): string => /^\p{L}*/u.exec(text)?.[0] ?? '';

/** The same in the other languages, whose words take a while to load. */
export function foreignRelativeDatesIn(text: string): RelativeDate[] {
  const words = matchesOf(/\d+|(?:(?![\p{sc=Han}])[\p{L}\p{M}])+(?:['’-]\p{L}+)*/gu, text);
  if (words.every(([word]) => /^\d/.test(word))) return [];
  phrases ??= relativePhrases();
  openings ??= new Set([...phrases.keys()].map(openingOf));
  const found: RelativeDate[] = [];
  for (const [index, { 0: word, index: start }] of words.entries()) {
    const opening = openingOf(word.toLowerCase());
    if (!openings.has(opening) && !ONE.test(opening)) continue;
    for (const last of words.slice(index, index + LONGEST_PHRASE).reverse()) {
      const { end } = spanOf(last);
      let count = 1;
      const written = text.slice(start, end).toLowerCase().replaceAll('’', "'").replace(/\s+/g, ' ');
      const key = written.replace(/\d+|\p{L}+/gu, (word) => {
        if (/^\d/.test(word)) count = Number(word);
        return /^\d/.test(word) || ONE.test(word) ? '#' : word;
      });
      const phrase = phrases.get(key) ?? phrases.get(written);
      if (!phrase) continue;
      const isDay = phrase.unit === 'day' && !key.includes('#');
      found.push({ start, end, shift: { [phrase.unit]: phrase.count * count }, isDay, isSlight: isDay });
    }
  }
  return found;
}
