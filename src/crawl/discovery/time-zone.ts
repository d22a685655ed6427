// The zone in which a site writes its times: by the offsets that its pages give away, or else by its country.
import { readIsoDate } from '../../dates/iso.js';
import { findDates } from '../../dates/read-date.js';
import { openTimeZone } from '../../dates/time-zone.js';
import { toDate } from '../../dates/written-date.js';
import { HOUR_MS, MINUTE_MS } from '../../time.js';
import type { PageDigest } from './page-digest.js';

const OFFSET_STEP_MS = 15 * MINUTE_MS;
/** Of the zones that agree with a site, the first here has the most people. */
const POPULOUS = `UTC Asia/Shanghai Asia/Kolkata America/New_York America/Chicago America/Denver America/Los_Angeles
  Europe/London Europe/Berlin Europe/Athens Europe/Moscow Asia/Tokyo Asia/Jakarta Asia/Karachi Asia/Dhaka Asia/Dubai
  Asia/Tehran Africa/Lagos Africa/Johannesburg America/Sao_Paulo America/Mexico_City America/Bogota Europe/Madrid
  Australia/Sydney Australia/Brisbane Pacific/Auckland`.split(/\s+/);
/** They say nothing of the country, and `en-US` is merely what software starts with. */
const WIDESPREAD = /^(?:en(?:-us)?|es|pt|ar)$/i;
const SCRIPTS = { ja: /[\p{sc=Hira}\p{sc=Kana}]/gu, ko: /\p{sc=Hang}/gu, zh: /\p{sc=Han}/gu };
const LEAST_SCRIPT_SHARE = 0.1;
const UTC = openTimeZone('UTC');

export interface SiteZone {
  id: string;
  /** What it rests on. */
  by: 'times' | 'country' | 'machine';
}

interface Offset {
  at: number;
  offset: number;
}

/** `instantsOf` gives the moments at which a page is known to have been written or changed. */
export function findTimeZone(pages: PageDigest[], instantsOf: (page: PageDigest) => number[]): SiteZone {
  const local = zonesOfCountry(pages);
  const machine = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const stated = pages.map(statedOffsets).filter(({ length }) => length > 0);
  const shown = pages.map((page) => shownOffsets(page, instantsOf(page))).filter(({ length }) => length > 0);
  // One page's time may fit by chance.
  for (const evidence of [stated, shown.length > 1 ? shown : []]) {
    const id = evidence.length > 0 && bestFit([...local, machine, ...POPULOUS], evidence);
    if (id) return { id, by: 'times' };
  }
  return local.length > 0 ? { id: local[0], by: 'country' } : { id: machine, by: 'machine' };
}

/** The first zone that fits the most pages, if that is most of them. */
function bestFit(zones: string[], evidence: Offset[][]): string | undefined {
  const fixed = new Set(evidence.map(([{ offset }]) => offsetText(offset)));
  const fits = [...zones, ...fixed].map((id) => {
    const { offsetAt } = openTimeZone(id);
    return { id, pages: evidence.filter((page) => page.some(({ at, offset }) => offsetAt(at) === offset)).length };
  });
  const [best] = fits.sort((a, b) => b.pages - a.pages);
  return best.pages * 2 > evidence.length ? best.id : undefined;
}

function offsetText(offset: number): string {
  return (offset < 0 ? '-' : '+') + new Date(Math.abs(offset)).toISOString().slice(11, 16);
}

/** Software writes UTC wherever the site is, so only other offsets tell. */
function statedOffsets({ stamps, pieces }: PageDigest): Offset[] {
  const marked = stamps.flatMap((stamp) => {
    const date = readIsoDate(stamp);
    return date?.offsetMinutes ? [{ at: toDate(date, UTC).getTime(), offset: date.offsetMinutes * MINUTE_MS }] : [];
  });
  const announced = pieces.flatMap((piece) => {
    const zone =
      typeof piece === 'string' && piece.length < 60 && /(?:GMT|UTC)[+-](?:1[0-4]|0?\d)(?::[03]0)?\b/.exec(piece);
    return zone ? [{ at: Date.now(), offset: openTimeZone(zone[0]).offsetAt(0) }] : [];
  });
  return [...marked, ...announced];
}

/**
 * A time on the page that is a known moment but for whole quarters of an hour is that moment on the site's clock. An
 * equal one tells nothing, since software may call its local time UTC.
 */
function shownOffsets({ stamps, pieces }: PageDigest, known: number[]): Offset[] {
  const instants = [...known, ...stamps.map(Date.parse)].filter(Number.isFinite);
  const times = pieces
    .filter((piece): piece is string => typeof piece === 'string' && /\d:\d\d/.test(piece))
    .flatMap((piece) => findDates(piece, { zone: UTC }))
    .flatMap(({ value, hasTime }) => (value && hasTime ? [value.getTime()] : []));
  const minuteOf = (time: number): number => time - (time % MINUTE_MS);
  return instants
    .flatMap((at) => times.map((time) => ({ at, offset: minuteOf(time) - minuteOf(at) })))
    .filter(({ offset }) => offset !== 0 && Math.abs(offset) <= 14 * HOUR_MS && offset % OFFSET_STEP_MS === 0);
}

function zonesOfCountry(pages: PageDigest[]): string[] {
  const [{ url, language = '' }] = pages;
  const text = pages.flatMap(({ pieces }) => pieces.map((piece) => (typeof piece === 'string' ? piece : piece.text)));
  const sample = text.join('').slice(0, 50_000);
  const script = Object.entries(SCRIPTS).find(
    ([, letters]) => (sample.match(letters)?.length ?? 0) > sample.length * LEAST_SCRIPT_SHARE,
  )?.[0];
  const tag = script && !language.startsWith(script) ? script : language;
  const domain = /\.(?!io|ai|co|me|tv|cc|fm|ly|to)([a-z]{2})$/.exec(new URL(url).hostname)?.[1];
  return [domain && `und-${domain}`, !WIDESPREAD.test(tag) && tag].flatMap((locale) => (locale ? zonesOf(locale) : []));
}

/** The most populous first. */
function zonesOf(tag: string): string[] {
  try {
    const locale: { timeZones?: string[]; getTimeZones?(): string[] } & Intl.Locale = new Intl.Locale(tag).maximize();
    const zones = locale.getTimeZones?.() ?? locale.timeZones ?? [];
    return [...POPULOUS.filter((zone) => zones.includes(zone)), ...zones];
  } catch {
    return [];
  }
}
