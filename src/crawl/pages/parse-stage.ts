// Has a page parsed, here or by a worker, and takes in what comes back.
import { toArchivedPage } from '../../archive/archived-page.js';
import type { Awaitable } from '../../awaitable.js';
import { LimitError } from '../../errors.js';
import type { Rules } from '../../extract/rules.js';
import { HttpError } from '../../http/exchange.js';
import type { WorkerPool } from '../../workers/pool.js';
import type { Step } from '../../workers/work.js';
import type { Download } from './download.js';
import { openPageParser } from './page-parser.js';
import { PARSE } from './parse-work.js';
import type { ParsedPage, ParseRequest, ParseSetup } from './parsed-page.js';

/** A list's own pages come later, and the last of them may well show a pager that leads nowhere. */
const LISTS_LOOKED_AT = 20;

export class ParseStage {
  private listsSeen = 0;

  /** `rules` are the main thread's copy of `setup.extractRules`. */
  static async open(pool: WorkerPool, setup: ParseSetup, rules: Rules | undefined): Promise<ParseStage> {
    return new ParseStage(setup, pool.use(PARSE, setup, await openPageParser(setup, rules)));
  }

  private constructor(
    private readonly setup: ParseSetup,
    private readonly step: Step<ParseRequest, Awaitable<ParsedPage>>,
  ) {}

  /** Rejects with an HttpError if the body is damaged, and with a LimitError if the page is past a limit. */
  async parse(page: Download, sampled = false): Promise<void> {
    const { response } = page;
    const parsed = await this.step(response.body, this.requestFor(page, sampled));
    const { error } = parsed.remarks;
    if (error?.fault === 'limit') throw new LimitError(error.message);
    if (error) throw new HttpError(error.fault, error.message, error.retryable);
    if (response.wire && parsed.body !== response.body) response.wire.payload = response.body;
    response.body = parsed.body;
    response.coding = undefined;
    page.parsed = parsed;
    page.mediaType = parsed.mediaType;
    page.text = parsed.text;
    page.charset = parsed.charset;
  }

  /** The result is no longer what the server sent, so it loses the record of the exchange. */
  replaceText(page: Download, text: string): Promise<void> {
    const { status, headers: sent } = page.response;
    const { 'content-encoding': _coding, 'content-length': _length, ...headers } = sent;
    headers['content-type'] = `${page.mediaType}; charset=utf-8`;
    page.response = { status, headers, body: Buffer.from(text) };
    page.charset ??= 'utf-8';
    return this.parse(page);
  }

  private requestFor(page: Download, sampled: boolean): ParseRequest {
    const { item, plan, response, via, charset } = page;
    const { headers, coding, file } = response;
    const store = plan.store && !item.outOfTurn && !page.known?.linksOnly && response.status !== 304;
    const request: ParseRequest = {
      url: item.visit.url,
      contentType: headers['content-type'],
      ruleIndex: plan.ruleIndex,
      links: item.visit.listing ? 'listing' : plan.follow ? 'follow' : sampled ? 'sample' : undefined,
      store,
      coding,
    };
    if (item.outOfTurn) request.isAlong = true;
    if (response.status === 304) request.links = undefined;
    // Only a page that has been parsed before has a charset.
    if (charset !== undefined) request.replaces = charset;
    if (file) request.file = file.path;
    if (via) request.askedUrl = via[0];
    if (headers.refresh !== undefined) request.refresh = headers.refresh;
    if (headers.link !== undefined) request.link = headers.link;
    if (request.links === 'follow' && (item.visit.seed || !plan.store) && this.listsSeen++ < LISTS_LOOKED_AT)
      request.isFirstList = true;
    if (headers['x-robots-tag'] !== undefined) request.robotsTag = headers['x-robots-tag'];
    if ((store && this.setup.extractRules) || plan.rule?.carry) request.headers = toArchivedPage(page).headers;
    return request;
  }
}
