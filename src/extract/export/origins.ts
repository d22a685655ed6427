// Sinks note a row's page by a digest, each in its own way. These are the digests by which a page may be known.

import { withoutSessionIds } from '../../http/session-ids.js';
import { isUrl } from '../../sinks/cells.js';
import { printText } from '../../sinks/files/page-entry.js';
import { fingerprint, newFingerprint } from '../../state/fingerprint.js';
import { digestOf } from '../../state/state-dir.js';
import type { StoredRow } from './row-shape.js';

const MAX_URLS = 3;
const OWN_URL = /^_?url$/i;

const printOf = (text: string): string => printText(fingerprint(text, newFingerprint()));

/** As files, SQL tables and the given tables of a document store have it. */
export function originsOf(url: string, request: string | undefined, tables: string[]): string[] {
  const variant = request === undefined ? '' : ` ${request}`;
  const page = withoutSessionIds(url) + variant;
  const prints = new Set([url, url + variant, page].map(printOf));
  return [...prints, digestOf(page), ...tables.map((table) => digestOf([table, page]))];
}

/** What the sink noted, or else the first URLs among the row's values. */
export function originsOfRow({ values, origin }: StoredRow): string[] {
  const urls = Object.entries(values)
    .sort(([a], [b]) => Number(OWN_URL.test(b)) - Number(OWN_URL.test(a)))
    .map(([, value]) => value)
    .filter(isUrl);
  return origin ? [origin] : urls.slice(0, MAX_URLS).map(printOf);
}
