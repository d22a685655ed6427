// "3 hours ago" is read as another moment on each visit, in whatever language. Such a date gives itself away when the
// page is read again as if it had been fetched later.
import type { ArchivedPage } from '../../archive/page.js';
import type { Extraction } from '../../extract/extraction.js';
import type { PageResult } from '../../extract/page-result.js';
import type { Row } from '../../sinks/sink.js';
import { DAY_MS, HOUR_MS } from '../../time.js';

/** More than a week, so that "Monday" moves too. */
const LATER_MS = 8 * DAY_MS + HOUR_MS;

export function datesIn(rows: Row[]): number[] {
  return rows.flatMap(({ values }) =>
    Object.values(values).flatMap((value) => (value instanceof Date ? value.getTime() : [])),
  );
}

/** Those of the page's dates that depend on when it was fetched. */
export function relativeDatesOf(
  page: ArchivedPage,
  rows: Row[],
  { rules, hasHooks, plainRules }: Extraction,
): Set<number> {
  // A plugin may keep state, and must not see a page twice.
  if (plainRules === undefined) return new Set();
  const datesAt = (headers: ArchivedPage['headers']): number[] =>
    datesIn((rules.applyToReal({ ...page, headers }) as PageResult).rows);
  const later = new Set(
    datesAt({ ...page.headers, Fetched: new Date(Date.parse(page.headers.Fetched) + LATER_MS).toISOString() }),
  );
  return new Set((hasHooks ? datesAt(page.headers) : datesIn(rows)).filter((date) => !later.has(date)));
}
