import type { HttpRequest, HttpResponse } from '../http/exchange.js';
import type { Output } from '../state/output.js';

/** A page as an archive gives it and a processor takes it. */
export interface ArchivedPage {
  url: string;
  /** `URL`, and whatever else was kept: `Content-Type`, `Fetched` (ISO 8601), `Referer`, carried fields. */
  headers: Record<string, string>;
  /** The text, as valid UTF-8. */
  body: Buffer;
}

/** A page as a crawl hands it to its savers. */
export interface FetchedPage {
  request: HttpRequest;
  response: HttpResponse;
  /** Milliseconds since 1970. */
  fetchedAt: number;
  /** Lower case, without parameters; sniffed when the server named none. */
  mediaType: string;
  /** The text, as valid UTF-8. Absent for a binary file. */
  text?: Buffer;
  /** The charset that `text` was decoded from. */
  charset?: string;
  /** Fields that travelled from the page that linked here. */
  carried?: Record<string, string>;
}

export interface Saver extends Output {
  /** Takes the page at once. A failure to write it surfaces at the next checkpoint. */
  save(page: FetchedPage): void;
  /** Notes that a page is as it was when it was stored at `storedAt`. */
  unchanged?(page: FetchedPage, storedAt: number): void;
  /** The files or folders that hold what was saved. */
  locations(): string[];
}
