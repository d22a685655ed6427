import { DateFormat } from '../../java/date-format.js';
import type { Block } from './blocks.js';
import { elementsOf } from './byline.js';
import type { Metadata } from './metadata.js';
import type { Outline } from './outline.js';

/** A date as written, before a time zone is applied. */
interface Written {
  /** Year, month and day. */
  day: number[];
  /** Hour, minute and second. */
  time?: number[];
  offsetMinutes?: number;
}

/** How the months start in English, German, French, Spanish, Portuguese and Italian. */
const MONTHS = [
  'jan|jän|ene|gen',
  'feb|fév|fev',
  'mar|mär',
  'apr|avr|abr',
  'may|mai|mag',
  'jun|juin|giu',
  'jul|juil|lug',
  'aug|aoû|ago',
  'sep|set',
  'oct|okt|out|ott',
  'nov',
  'dec|dez|déc|dic',
];
const MONTH_STARTS = MONTHS.map((names) => new RegExp(`^(?:${names})`, 'i'));
const MONTH = `(?<month>(?:${MONTHS.join('|')})[a-zçéû]{0,7})\\.?`;
/** An earlier date is what a page is about, or a placeholder such as 1970, and not when it was put up. */
const YEAR = '(?<year>19[89]\\d|20\\d\\d)';
const DAY = '(?<day>\\d\\d?)';

const DAY_PATTERNS = [
  `(?<!\\d)${YEAR} ?[-/.年년] ?(?<month>\\d\\d?) ?[-/.月월] ?${DAY} ?[日号일]?`,
  `\\b${MONTH} ${DAY}(?:st|nd|rd|th)?,? ${YEAR}`,
  `(?<!\\d)${DAY}(?:st|nd|rd|th|er|\\.)?(?: de)? ${MONTH}(?: de|,)? ${YEAR}`,
  `(?<!\\d)${DAY}\\. ?(?<month>\\d\\d?)\\. ?${YEAR}`,
  // With slashes, the order is certain only when the day is past 12.
  `(?<!\\d)(?<day>1[3-9]|[23]\\d)/(?<month>\\d\\d?)/${YEAR}`,
  `(?<!\\d)(?<month>\\d\\d?)/(?<day>1[3-9]|[23]\\d)/${YEAR}`,
  `(?<=(?:时间|日期|发表于)[:： ]{1,2})(?<year>\\d\\d)-(?<month>\\d\\d)-${DAY}`,
  `^${YEAR}(?<month>\\d\\d)(?<day>\\d\\d)$`,
].map((pattern) => new RegExp(pattern, 'i'));

const TIME = /^\D{0,8}?(\d\d?)[:：时](\d\d)(?:[:：分](\d\d)(?:\.\d+)?)?(?: ?([ap])\.?m\b\.?)? ?(.*)/i;
const OFFSET = /^(?:(?:GMT|UTC)?([+-])(\d\d)(?::?(\d\d))?(?![\d:])|(?:Z|GMT|UTC)\b)/;
/** In `9:00-11:00`, the second time is no offset. */
const TIME_RANGE = /^[^T\d]*\d\d?:\d\d ?-\d\d?:/;

/** When the page was published. A date written with no zone is taken to be in `timeZone`. */
export function findDate(outline: Outline, metadata: Metadata, bylines: Block[], timeZone?: string): Date | null {
  const shown = bylines.flatMap((line) => [...machineDates(outline, line), line.text]);
  const dates = [...metadata.dates, ...shown, ...soleTime(outline)].flatMap((text) => readDate(text) ?? []);
  if (dates.length === 0) return null;
  // A meta tag often has only the day, and the byline the time as well.
  const fullest = dates.find(({ day, time }) => time !== undefined && day.join() === dates[0].day.join());
  return toDate(fullest ?? dates[0], timeZone);
}

/** A `time` element far from the text counts only if there is no other that it could be taken for. */
function soleTime({ tree }: Outline): string[] {
  const times = tree.elementsNamed('time');
  return times.length === 1 ? [tree.attribute(times[0], 'datetime') ?? tree.text(times[0])] : [];
}

function machineDates(outline: Outline, line: Block): string[] {
  const { tree } = outline;
  return elementsOf(outline, line).flatMap((element) => {
    const published = tree.attribute(element, 'itemprop') === 'datePublished';
    return tree.attribute(element, 'datetime') ?? (published ? tree.attribute(element, 'content') : undefined) ?? [];
  });
}

function readDate(text: string): Written | undefined {
  const [match] = DAY_PATTERNS.flatMap((pattern) => [pattern.exec(text)].filter((each) => each !== null)).sort(
    (a, b) => a.index - b.index,
  );
  if (match?.groups === undefined) return undefined;
  const { groups } = match;
  const month = Number(groups.month) || MONTH_STARTS.findIndex((start) => start.test(groups.month)) + 1;
  const [year, day] = [Number(groups.year.padStart(4, '20')), Number(groups.day)];
  if (new Date(Date.UTC(year, month - 1, day)).getUTCMonth() !== month - 1) return undefined;
  return { day: [year, month, day], ...readTime(text.slice(match.index + match[0].length)) };
}

function readTime(text: string): Omit<Written, 'day'> {
  const match = TIME.exec(text);
  if (match === null) return {};
  const [, hours, minutes, seconds = '0', meridiem, rest] = match;
  const half = meridiem?.toLowerCase() ?? (/^\s*(?:下午|晚上)/.test(text) ? 'p' : undefined);
  const hour = half === undefined ? Number(hours) : (Number(hours) % 12) + (half === 'p' ? 12 : 0);
  const time = [hour, Number(minutes), Number(seconds)];
  if (hour > 23 || time[1] > 59 || time[2] > 59) return {};
  const zone = OFFSET.exec(rest);
  if (zone === null || TIME_RANGE.test(text)) return { time };
  return { time, offsetMinutes: (zone[1] === '-' ? -1 : 1) * (Number(zone[2] ?? 0) * 60 + Number(zone[3] ?? 0)) };
}

function toDate({ day, time = [0, 0, 0], offsetMinutes }: Written, timeZone: string | undefined): Date | null {
  if (offsetMinutes === undefined) return new DateFormat('yyyy M d H m s', timeZone).parse([...day, ...time].join(' '));
  return new Date(Date.UTC(day[0], day[1] - 1, day[2], time[0], time[1] - offsetMinutes, time[2]));
}
