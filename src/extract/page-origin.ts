// What a sink needs to know of a page, to replace the rows that it gave before.
import { crc32 } from 'node:zlib';
import type { ArchivedPage } from '../archive/page.js';
import { withoutSessionIds } from '../http/session-ids.js';
import type { PageOrigin, Row } from '../sinks/sink.js';
import { type PageResult, rowsByRule } from './page-result.js';
import type { Rules } from './rules.js';

export function originOf(
  result: PageResult,
  { url, headers, body }: ArchivedPage,
  shapes: Rules['shapes'],
): PageOrigin {
  const { Fetched: fetched = '', Request: request } = headers;
  const address = withoutSessionIds(url);
  const origin: PageOrigin = {
    page: request === undefined ? address : `${address} ${request}`,
    // Other programs' archives have whole seconds, or no time at all.
    version: fetched.includes('.') ? fetched : `${fetched}#${crc32(body).toString(16)}`,
    single: false,
  };
  if (result.also) origin.singleIn = [];
  for (const [rule, rows] of rowsByRule(result)) {
    if (rows.length === 0) continue;
    const [row] = rows;
    const { single, toldBy } = shapes[rule];
    if (toldBy) origin.toldBy = { ...origin.toldBy, [row.table]: toldBy };
    // The rule must give one row by its nature, unlike a list that has one item today.
    if (!single || rows.length > 1 || !standsForPage(row, fetched)) continue;
    if (!origin.singleIn) origin.single = true;
    else if (result.rows.every((other) => other === row || other.table !== row.table)) origin.singleIn.push(row.table);
  }
  return origin;
}

/** Not so a reading that holds the time of its fetch, or a row that is mostly lists: tomorrow's must not replace it. */
function standsForPage({ url, values }: Row, fetched: string): boolean {
  let lists = 0;
  for (const name in values) {
    const value = values[name];
    if (value === fetched && fetched !== '') return false;
    if (value !== url && !name.startsWith('_')) lists += Array.isArray(value) ? 1 : -1;
  }
  return lists <= 0;
}
