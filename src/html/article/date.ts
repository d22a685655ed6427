import { type DateContext, type FoundDate, findDates, readDate } from '../../dates/read-date.js';
import { openTimeZone } from '../../dates/time-zone.js';
import { DAY_MS } from '../../time.js';
import type { Tree } from '../tree.js';
import type { Block } from './blocks.js';
import { WORD } from './class-names.js';
import { datesInScripts, type Metadata } from './metadata.js';
import { COMMENTS, FURNITURE } from './name-hints.js';
import type { Outline } from './outline.js';
import { datesIn, elementsOf, hasCode, isOtherDate, isStamp } from './stamps.js';

/** An earlier date is what a page is about, or a placeholder such as 1970, and not when it was put up. */
const FIRST_YEAR = 1990;
const IN_ADDRESS =
  /(?<![\da-z])t?((?:19|20)\d\d)(?:[-/_](\d\d?)[-/_](\d\d?)(?![\da-z])|[-/]?(\d\d)\/?(\d\d)(?![\da-z]))/i;
const PUBLISHED =
  /publi[sceé]|posted|created|veröffentlicht|erstellt|geschrieben|\bstand:|datum|发布|發[布佈]|发表|發表|时间[:：]|日期/i;
const CHANGED = /updated|modified|edited|reviewed|aktualis|geändert|bearbeitet|mis à jour|actualiz|更新|修改/i;
const NO_DAY = /^\D*\d{4}(?:\D\d\d?)?\D*$/;
const YEAR = /(?:19|20)\d\d/;
const MAX_LINES_READ = 6;

function contextOf(tree: Tree, { timeZone, fetchedAt }: ArticleOptions): DateContext {
  const language = tree.attribute(tree.elementsNamed('html')[0] ?? 0, 'lang');
  return { zone: openTimeZone(timeZone), fetchedAt, language: language?.toLowerCase().replace('_', '-') };
}

export interface ArticleOptions {
  /** Text, the default, has a line for each paragraph or table row. */
  format?: 'text' | 'markdown';
  /** The page's address, which makes the links and images in Markdown absolute. */
  url?: string;
  /** The zone of dates that state none. The machine's by default. */
  timeZone?: string;
  /** Dates such as "3 hours ago", and those with no year, count from this time. */
  fetchedAt?: number;
  /** Is told why a date was left out that could be read in two ways. */
  onDoubt?: (doubt: string) => void;
}

/** Gives the function that reads the first date among some texts of the page. */
export function dateReader(tree: Tree, options: ArticleOptions): (texts: string[]) => Date | null {
  const context = contextOf(tree, options);
  return (texts) => {
    const search = new DateSearch(context);
    for (const text of texts) {
      const date = readDate(text, context);
      if (date !== undefined && search.isCertain({ text, date })) return date.value;
    }
    if (search.doubt !== undefined) options.onDoubt?.(search.doubt);
    return null;
  };
}

interface Reading {
  text: string;
  date: FoundDate;
}

/** Goes through texts until one has a date that can be read in only one way. */
class DateSearch {
  /** Why the first date was passed over. */
  doubt: string | undefined;
  /** The dates so far that are labelled as those of a change. */
  readonly changes: Reading[] = [];

  constructor(private readonly context: DateContext) {}

  isCertain({ text, date }: Reading): boolean {
    if (date.doubt) this.doubt ??= `"${text.slice(date.start, date.end)}": ${date.doubt}`;
    return date.value !== null;
  }

  first(readings: Reading[]): FoundDate | undefined {
    for (const reading of readings) if (this.isCertain(reading)) return reading.date;
    return undefined;
  }

  firstIn(texts: string[]): FoundDate | undefined {
    for (const text of texts) {
      const date = this.first(this.read(text));
      if (date !== undefined) return date;
    }
    return undefined;
  }

  /** The dates in `text` that may tell when a page was published. */
  read(text: string): Reading[] {
    const latest = (this.context.fetchedAt ?? Date.now()) + DAY_MS;
    const readings: Reading[] = [];
    let from = 0;
    for (const date of findDates(text, this.context)) {
      if (!(date.day[0] >= FIRST_YEAR && Number(date.value) <= latest)) continue;
      const label = text.slice(Math.max(from, date.start - 30), date.start);
      from = date.end;
      // A bare "today" or "May 5" is a date only in a line that says little else.
      if (date.kind !== 'full' && !date.hasTime && !isStandalone(text, date)) continue;
      if (NO_DAY.test(text.slice(date.start, date.end))) continue;
      if (CHANGED.test(label) && !PUBLISHED.test(label)) this.changes.push({ text, date });
      else if (CHANGED.test(label) || !isOtherDate(label)) readings.push({ text, date });
    }
    return readings;
  }
}

/** When the page was published. The day of its last change stands in only where it gives no other. Without
 * `bylines`, its text is not looked at. */
export function findDate(
  outline: Outline,
  metadata: Metadata,
  options: ArticleOptions,
  bylines?: Block[],
): Date | null {
  const search = new DateSearch(contextOf(outline.tree, options));
  const stated = search.firstIn(metadata.dates);
  if (stated?.hasTime) return stated.value;
  const near = bylines === undefined ? [] : readBylines(search, outline, bylines);
  const day = stated ? undefined : (dayInAddress(options.url) ?? dayInAddress(metadata.address));
  let date = stated ?? (day && (search.first(onDay(near, day)) ?? search.firstIn([day.join('-')])));
  date ??= search.first(near.filter(isExact)) ?? search.firstIn(datesInScripts(outline.tree)) ?? search.first(near);
  // A byline that cannot be read is still the page's date, and no other stands in for it.
  if (near.length === 0) {
    if (bylines !== undefined) date ??= search.firstIn(datesFurtherOff(outline));
    date ??= search.first(search.changes) ?? search.firstIn(metadata.changes);
  }
  if (date === undefined && search.doubt !== undefined) options.onDoubt?.(search.doubt);
  if (date === undefined || date.hasTime) return date?.value ?? null;
  // A meta tag often has only the day, and the byline the time as well.
  return onDay(near, date.day).find((each) => each.date.hasTime)?.date.value ?? date.value;
}

function readBylines(search: DateSearch, outline: Outline, bylines: Block[]): Reading[] {
  const { tree } = outline;
  return bylines
    .filter((line) => (isStamp(tree, line) || YEAR.test(line.text)) && !isOfOtherPage(outline, line))
    .flatMap((line) => datesIn(tree, line))
    .flatMap((text) => search.read(text));
}

function onDay(readings: Reading[], day: number[]): Reading[] {
  return readings.filter(({ date }) => date.day.join() === day.join());
}

/** "2 years ago" is vaguer than any date that the page spells out. */
function isExact({ date }: Reading): boolean {
  return date.kind !== 'relative' || date.hasTime;
}

function isStandalone(text: string, { start, end }: FoundDate): boolean {
  return /\d/.test(text.slice(start, end)) ? text.length < 80 : text.length - (end - start) < 25;
}

function dayInAddress(url = ''): number[] | undefined {
  if (!YEAR.test(url)) return undefined;
  const match = IN_ADDRESS.exec(URL.parse(url)?.pathname ?? '');
  const day = match?.slice(1).filter(Boolean).map(Number);
  return day !== undefined && day[1] >= 1 && day[1] <= 12 && day[2] >= 1 && day[2] <= 31 ? day : undefined;
}

/** A link to another story, with that story's date. */
function isOfOtherPage({ tree }: Outline, line: Block): boolean {
  const isItem = tree.name(line.owner) === 'li' && line.links === 1 && line.linkWeight < line.weight;
  return isItem && line.linkWeight >= 15 && !PUBLISHED.test(line.text) && tree.name(line.owner + 1) === 'a';
}

/** Lines away from the headline count if they are labelled or marked up as dates, and are not those of a list. */
function datesFurtherOff(outline: Outline): string[] {
  const { tree, blocks, names, inherited } = outline;
  const stamps = blocks.filter(
    (line) => inherited[line.owner] !== COMMENTS && isStamp(tree, line) && !hasCode(tree, line),
  );
  const own = stamps.filter((line) => inherited[line.owner] < FURNITURE && !isOfOtherPage(outline, line));
  const isMarked = (line: Block): boolean =>
    elementsOf(tree, line).some((element) => tree.name(element) === 'time' || names.wordsOf(element) & WORD.time);
  const labelled = stamps.filter(({ text }) => PUBLISHED.test(text) || CHANGED.test(text));
  const alone = own.filter((line) => line.weight < 30 && /^(?:p|div|span)$/.test(tree.name(line.owner)));
  return [
    labelled,
    own.filter(isMarked),
    alone,
    own.length === 1 && !own[0].isProse && tree.name(own[0].owner) !== 'td' ? own : [],
  ]
    .filter((lines) => lines.length <= MAX_LINES_READ)
    .flat()
    .flatMap((line) => datesIn(tree, line));
}
