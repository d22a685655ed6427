// When a watched page is next asked for: a list at the rate that it has earned, a stored page less often as it ages.
import type { WatchSpec } from '../task/watch-spec.js';
import { DAY_MS, HOUR_MS, MINUTE_MS, WEEK_MS } from '../time.js';

/** What a list brought this long ago counts half. A week evens out nights and weekends. */
const HALF_LIFE_MS = WEEK_MS;
/** A cron job reaches a list a little earlier or later each time, and must not miss every other turn for that. */
const MAX_SLACK_MS = 30_000;
const RECHECK_MS = { least: HOUR_MS, most: 30 * DAY_MS };

export type Intervals = Pick<WatchSpec, 'minIntervalMs' | 'maxIntervalMs'>;

/** How much a list has brought in how long. Both fade with age. */
export interface ListRate {
  items: number;
  ms: number;
}

export const NO_RATE: ListRate = { items: 0, ms: 0 };

/** After a poll that found `items` new ones, `elapsedMs` after the poll before it. */
export function rateAfter(rate: ListRate, items: number, elapsedMs: number): ListRate {
  const ms = Math.max(0, elapsedMs);
  const kept = 0.5 ** (ms / HALF_LIFE_MS);
  return { items: rate.items * kept + items, ms: Math.round(rate.ms * kept + ms) };
}

/**
 * For a given number of requests, the mean delay is least when polls go by the square root of each list's rate. The
 * geometric mean of the shortest interval and the time between two items does that. 0 stands for every run.
 */
export function pollIntervalMs({ items, ms }: ListRate, { minIntervalMs, maxIntervalMs }: Intervals): number {
  if (minIntervalMs === undefined && maxIntervalMs === undefined) return 0;
  const least = minIntervalMs ?? Math.min(MINUTE_MS, maxIntervalMs as number);
  const most = maxIntervalMs ?? Math.max(DAY_MS, least);
  return Math.min(most, Math.max(least, Math.sqrt((least * ms) / (items + 1))));
}

/** A poll that lies in the future was made under a wrong clock. */
export function isPollDue(polledAt: number, rate: ListRate, intervals: Intervals, now: number): boolean {
  const intervalMs = pollIntervalMs(rate, intervals);
  return now < polledAt || now >= polledAt + intervalMs - Math.min(intervalMs / 10, MAX_SLACK_MS);
}

/** Half as long as the page has stayed the same. `spread`, from 0 to 1, keeps one day's pages from falling due together. */
export function recheckAt(now: number, sameSince: number, spread: number): number {
  const waitMs = Math.min((now - sameSince) / 2, RECHECK_MS.most) * (1 - spread / 2);
  return Math.round(now + Math.max(waitMs, RECHECK_MS.least));
}
