import { DAY_MS, isAmbiguousZone } from '../time.js';

export interface TimeZone {
  /** Milliseconds ahead of UTC at an instant. */
  offsetAt(instant: number): number;
  /** Such as `China Standard Time`. Absent for a fixed offset. */
  nameAt(instant: number): string | undefined;
}

/** Java knows no local mean time: before 1900 a zone has its present standard offset. */
const FIRST_RULE = Date.UTC(1900, 0);
const LAST_RULE = Date.UTC(9999, 0);
const MAX_CACHED_DAYS = 20_000;
const MAX_CACHED_ZONES = 50;

/** Each page may name its zone, and Intl is slow to open one. */
const named = new Map<string, TimeZone>();

/** An IANA name, `UTC`, or an offset such as `+08:00` or `GMT+8`. Without one, the machine's zone. */
export function openTimeZone(id?: string): TimeZone {
  if (id === undefined) return regionalZone(id, (instant) => new Date(instant).getTimezoneOffset() * -60_000);
  const zone = named.get(id) ?? zoneNamed(id);
  if (named.size >= MAX_CACHED_ZONES) named.clear();
  named.set(id, zone);
  return zone;
}

function zoneNamed(id: string): TimeZone {
  if (/^(?:UTC|Z)$/i.test(id)) return { offsetAt: () => 0, nameAt: () => 'Coordinated Universal Time' };
  const fixed = /^(?:GMT|UTC)?([+-])([01]?\d|2[0-3])(?::?([0-5]\d))?$/i.exec(id);
  if (isAmbiguousZone(id)) throw new SyntaxError(`ambiguous time zone "${id}"; give a name such as Asia/Shanghai`);
  if (!fixed) return regionalZone(id, cachedByDay(intlOffsets(id)));
  const offset = offsetOf(fixed);
  return { offsetAt: () => offset, nameAt: () => undefined };
}

/** The instant at which clocks show `wall`. Of an hour shown twice it is the later; a skipped hour moves forward. */
export function instantOf(wall: number, zone: TimeZone): number {
  const later = zone.offsetAt(wall + DAY_MS);
  return wall - (zone.offsetAt(wall - later) === later ? later : zone.offsetAt(wall - DAY_MS));
}

/** Milliseconds, from a match of a sign, hours, and perhaps minutes and seconds. */
export function offsetOf([, sign, hours = '0', minutes = '0', seconds = '0']: string[]): number {
  return (sign === '-' ? -1000 : 1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

function regionalZone(timeZone: string | undefined, offsetAt: (instant: number) => number): TimeZone {
  let names: Intl.DateTimeFormat | undefined;
  return {
    offsetAt(instant) {
      if (instant >= FIRST_RULE && instant <= LAST_RULE) return offsetAt(instant);
      return Math.min(offsetAt(Date.UTC(2020, 0)), offsetAt(Date.UTC(2020, 6)));
    },
    nameAt(instant) {
      names ??= new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'long' });
      return names.formatToParts(instant).find(({ type }) => type === 'timeZoneName')?.value;
    },
  };
}

function intlOffsets(timeZone: string): (instant: number) => number {
  try {
    const offsets = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
    return (instant) => offsetOf(/GMT([+-])(\d+):(\d+)(?::(\d+))?/.exec(offsets.format(instant)) ?? []);
  } catch {
    throw new SyntaxError(`unknown time zone "${timeZone}"; give a name such as Asia/Shanghai, or an offset`);
  }
}

/** Intl is slow, so it is asked once for each midnight, and again only on a day when the offset changes. */
function cachedByDay(offsetAt: (instant: number) => number): (instant: number) => number {
  const midnights = new Map<number, number>();
  const atMidnight = (day: number): number => {
    if (midnights.size > MAX_CACHED_DAYS) midnights.clear();
    const offset = midnights.get(day) ?? offsetAt(day * DAY_MS);
    midnights.set(day, offset);
    return offset;
  };
  return (instant) => {
    const day = Math.floor(instant / DAY_MS);
    const offset = atMidnight(day);
    return offset === atMidnight(day + 1) ? offset : offsetAt(instant);
  };
}
