const HTTP_DATE = /^[a-z]{3,9},? .*\d\d:\d\d:\d\d/i;
const HAS_ZONE = /(?:GMT|UTC?|[+-]\d{4})$/i;

/** How long a Retry-After header asks us to wait, in seconds or as a date. Undefined when it says nothing usable. */
export function retryAfterMs(header: string | undefined, now: number): number | undefined {
  const value = header?.trim() ?? '';
  // A repeated header arrives joined with commas.
  const seconds = /^(\d+(?:\.\d+)?)\s*(?:,|$)/.exec(value);
  if (seconds) return Math.min(Math.ceil(Number(seconds[1]) * 1000), Number.MAX_SAFE_INTEGER);
  if (!HTTP_DATE.test(value)) return undefined;
  // The asctime form names no zone and means GMT.
  const date = Date.parse(HAS_ZONE.test(value) ? value : `${value} GMT`);
  return Number.isNaN(date) ? undefined : Math.max(0, date - now);
}
