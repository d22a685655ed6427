import { toArchivedPage } from '../archive/archived-page.js';
import { PageView } from '../extract/page-view.js';
import type { HttpResponse } from '../http/exchange.js';
import type { CrawlPage, CrawlRequest, FoundLink } from './hooks.js';
import type { Reading } from './reading.js';

/** The page that hooks are given. Built-in plugins may also use its `reading` and its tree. */
export class HookedPage extends PageView implements CrawlPage {
  readonly request: CrawlRequest;
  readonly response: HttpResponse;

  constructor(readonly reading: Reading) {
    super(toArchivedPage(reading.page));
    this.request = reading.request;
    this.response = reading.page.response;
  }

  get links(): FoundLink[] {
    return this.reading.links ?? [];
  }

  set links(links: FoundLink[]) {
    this.reading.links = links;
  }

  skip(why: string): void {
    this.reading.skipped ??= { reason: 'dropped', detail: why };
  }
}
