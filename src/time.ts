export const MINUTE_MS = 60_000;
export const HOUR_MS = 3_600_000;
export const DAY_MS = 86_400_000;
export const WEEK_MS = 7 * DAY_MS;
/** Node fires a timer at once when it is set for longer. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

const UNITS: [name: RegExp, ms: number][] = [
  [/^(s|secs?|seconds?|秒钟?)$/i, 1000],
  // A capital M may be meant as months.
  [/^(m|[Mm]ins?|MINS?|[Mm]inutes?|MINUTES?|分钟?)$/, MINUTE_MS],
  [/^(h|hrs?|hours?|小时)$/i, HOUR_MS],
  [/^(d|days?|天)$/i, DAY_MS],
  [/^(w|weeks?|周)$/i, WEEK_MS],
];

/** Milliseconds for `90s`, `1.5 hours` or `1h30m`, and undefined for anything else. */
export function parseDuration(text: string): number | undefined {
  let total = 0;
  const rest = text.normalize('NFKC').replace(/(\d{1,9}(?:\.\d+)?)\s*(\p{L}+)\s*/guy, (_, count, unit) => {
    total += count * (UNITS.find(([name]) => name.test(unit))?.[1] ?? Number.NaN);
    return '';
  });
  return rest === '' && total >= 1 ? Math.round(total) : undefined;
}

/** Intl takes any of Java's three-letter names, and reads CST as Chicago, BST as Dhaka and EST as without summer time. */
export function isAmbiguousZone(name: string): boolean {
  return /^(?!UTC|UCT|GMT|PRC|ROC|ROK|CTT|JST|HST|[CEMW]ET)[a-z]{3}$/i.test(name);
}

/** Why `name` cannot be used as a time zone, as the end of a sentence that starts with it. */
export function timeZoneFault(name: string): string | undefined {
  try {
    new Intl.DateTimeFormat('en-US', { timeZone: name });
  } catch {
    return 'is not a time zone';
  }
  return isAmbiguousZone(name) ? 'is an abbreviation, which can stand for several time zones' : undefined;
}
