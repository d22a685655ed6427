// What plugins of the extractor implement, and what they are given.

import type { CheerioAPI } from 'cheerio';
import type { Awaitable } from '../awaitable.js';
import type { Json } from '../json.js';
import type { Row, Value } from '../sinks/sink.js';

/** A page. Each form of it is made when first asked for. */
export interface Page {
  readonly url: string;
  /** `URL`, and whatever else was kept: `Content-Type`, `Fetched`, `Referer`, carried fields. */
  readonly headers: Record<string, string>;
  /** The text, as UTF-8. */
  readonly body: Buffer;
  readonly text: string;
  /** The body of a JSON response, or the list of an HTML page's JSON-LD items. Undefined when there is neither. */
  readonly json: Json | undefined;
  /** The page in cheerio. */
  readonly $: CheerioAPI;
  /** The text of each node that an XPath, or `css:` and a selector, matches. */
  xpath(expression: string): string[];
}

/** Gives the pages to extract. After an interruption it must give the same ones, in the same order. */
export interface PageSource {
  name?: string;
  pages(): Iterable<SourcePage> | AsyncIterable<SourcePage>;
}

export interface SourcePage {
  url: string;
  body: string | Uint8Array;
  headers?: Record<string, string>;
}

/** Turns a page into the values of one row, of several, or of none. If it throws, the next rule is tried. */
export interface PageProcessor {
  name?: string;
  process(page: Page): Awaitable<Record<string, Value> | Record<string, Value>[] | null | undefined>;
}

/** One step of a record pipeline. If it throws, none of the page's rows are written. */
export interface RecordHooks {
  name?: string;
  /** Change `row` in place and return nothing, return another row in its stead, or return null to drop it. */
  onRecord(row: Row, page: Page): Awaitable<Row | null | undefined> | Awaitable<void>;
}

/** Receives the rows. If `write` throws, the run stops, and offers that batch again when it is resumed. */
export interface RowSink {
  name?: string;
  /** The most rows in a batch; 500 by default. */
  batchSize?: number;
  /** A batch that is offered again has the same `id` and rows. */
  write(batch: { id: string; rows: Row[] }): Awaitable<void>;
  close?(): Awaitable<void>;
}
