// What passes between threads. Cloning costs by the object and by the key, which on small pages outweighs the parsing.
import type { ArchivedPage } from '../archive/page.js';
import { emptyResult, type PageResult } from './page-result.js';
import type { Fields } from './values.js';

export interface PackedPages {
  /** The first is copied, and the others are shared. */
  memories: ArrayBufferLike[];
  urls: string[];
  headers: ArchivedPage['headers'][];
  /** For each body: its memory, start and length. */
  places: Uint32Array;
}

/** A page that gave rows and nothing to remark on, as most do, is sent as no more than that. */
export type PackedResult = PageResult | [rule: number, table: string, ...rows: Fields[]];

const PLACE = 3;

/** A body in shared memory stays there. The rest are parts of their reader's, so they are gathered into a new one. */
export function packPages(pages: ArchivedPage[]): PackedPages {
  const gathered = Buffer.allocUnsafeSlow(pages.reduce((sum, { body }) => sum + (isShared(body) ? 0 : body.length), 0));
  const memories: ArrayBufferLike[] = [gathered.buffer];
  const places = new Uint32Array(pages.length * PLACE);
  let end = 0;
  for (const [index, { body }] of pages.entries()) {
    const { buffer, byteOffset, length } = body;
    const shared = isShared(body);
    if (shared && memories.at(-1) !== buffer) memories.push(buffer);
    places.set(shared ? [memories.length - 1, byteOffset, length] : [0, end, length], index * PLACE);
    if (!shared) end += body.copy(gathered, end);
  }
  return { memories, places, urls: pages.map(({ url }) => url), headers: pages.map(({ headers }) => headers) };
}

function isShared(body: Buffer): boolean {
  return body.buffer instanceof SharedArrayBuffer;
}

export function unpackPages({ memories, urls, headers, places }: PackedPages): ArchivedPage[] {
  return urls.map((url, index) => {
    const at = index * PLACE;
    return { url, headers: headers[index], body: Buffer.from(memories[places[at]], places[at + 1], places[at + 2]) };
  });
}

/** For a result as the rules give it: its rows have one table, and the page's URL. */
export function packResult(result: PageResult): PackedResult {
  const { rule, rows, skipped, failure, passedOver, hints } = result;
  const hasRemarks = failure !== undefined || skipped.length + passedOver.length + hints.length > 0;
  if (hasRemarks || rule === undefined || rows.length === 0) return result;
  return [rule, rows[0].table, ...rows.map(({ values }) => values)];
}

export function unpackResult(packed: PackedResult, url: string): PageResult {
  if (!Array.isArray(packed)) return packed;
  const [rule, table, ...rows] = packed;
  const result = emptyResult(url);
  result.rule = rule;
  result.rows = rows.map((values) => ({ table, url, values }));
  return result;
}
