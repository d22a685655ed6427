// Answers every request of one rendered page.
import { setMaxListeners } from 'node:events';
import type { Page, Request, Route } from 'playwright-core';
import { messageOf } from '../../errors.js';
import { decodeText } from '../../http/charset.js';
import { HttpError, type HttpRequest, type HttpResponse } from '../../http/exchange.js';
import { isHtml, mediaTypeOf } from '../../http/media-type.js';
import { normalizeUrl, originOf } from '../../http/url.js';
import { MAX_REDIRECTS, nextHop, redirectTarget } from '../fetch/redirect.js';
import type { CrawlRequest } from '../hooks/hooks.js';
import type { Fulfilment, Redirects } from './redirects.js';
import type { FinalResponse, Resources } from './resources.js';
import type { SharedCookies } from './shared-cookies.js';

const MAX_REQUESTS = 500;
const MAX_SUBMISSIONS = 5;
/** Pictures, fonts, media and streams of events do not shape the HTML, or never end. */
const WANTED = new Set(['document', 'script', 'stylesheet', 'xhr', 'fetch', 'other']);
const SHARED = new Set(['script', 'stylesheet']);
const OURS_TO_SEND = /^(?::|sec-|(?:cookie|host|user-agent|accept-encoding|referer)$)/;
const NOT_FOR_THE_BROWSER = /^(?:set-cookie|content-encoding|content-length|transfer-encoding|link|alt-svc)$/;

export interface TrafficParts {
  page: Page;
  request: CrawlRequest;
  /** Already fetched, and handed to the browser as the page. */
  response: HttpResponse;
  resources: Resources;
  redirects: Redirects;
  /** Absent when the crawl keeps no cookies. */
  cookies?: SharedCookies;
  maxBytes: number;
  isLogin: boolean;
  /** The page wants to be replaced by another, or by itself. */
  onLeave(url: string): void;
  /** The page cannot be trusted to be whole. */
  onFailure(error: unknown): void;
}

export class Traffic {
  /** The first request that was refused or failed, as a clue to why a page stays empty. */
  firstProblem?: string;
  /** While steps are taken, the tab goes wherever they lead. */
  mayNavigate: boolean;
  /** The page that the tab shows. */
  private shown: HttpRequest;
  private readonly ended = new AbortController();
  private hasPage = false;
  private requests = 0;
  private submissions = 0;
  private bytes = 0;
  private pending = 0;
  private quietSince = 0;

  constructor(private readonly parts: TrafficParts) {
    this.shown = parts.request;
    this.mayNavigate = parts.isLogin;
    setMaxListeners(0, this.ended.signal);
  }

  /** How long no request has been open. */
  get quietMs(): number {
    return this.pending > 0 ? 0 : performance.now() - this.quietSince;
  }

  get hasSubmitted(): boolean {
    return this.shown !== this.parts.request;
  }

  /** Each action of a step has the limits to itself. */
  renew(): void {
    this.requests = this.submissions = this.bytes = 0;
    this.quietSince = performance.now();
  }

  async answer(route: Route): Promise<void> {
    this.pending++;
    try {
      const answer = await this.answerTo(route.request());
      await (answer ? route.fulfill(answer) : route.abort('aborted'));
    } catch (error) {
      this.firstProblem ??= `${this.named(route.request().url())}: ${messageOf(error)}`;
      // This fails when the page has gone, which is no matter.
      await route.abort().catch(() => {});
    } finally {
      this.pending--;
      this.quietSince = performance.now();
    }
  }

  /** Gives up the requests that are still open. */
  end(): void {
    this.ended.abort();
  }

  private async answerTo(request: Request): Promise<Fulfilment | undefined> {
    const { page, response, onLeave, onFailure } = this.parts;
    if (request.isNavigationRequest()) {
      // It throws for a new window, which gets nothing.
      const frame = request.frame();
      if (frame.page() !== page) return undefined;
      if (frame === page.mainFrame() && !this.hasPage) {
        this.hasPage = true;
        return forBrowser(response);
      }
      if (frame === page.mainFrame()) {
        if (this.mayNavigate || request.method() !== 'GET')
          return this.submit(outgoing(request)).catch((error) => void onFailure(error));
        onLeave(normalizeUrl(request.url()));
        return undefined;
      }
    }
    return WANTED.has(request.resourceType()) ? this.fetch(request) : undefined;
  }

  /** The answer to a form that the page posts by itself takes the page's place, unless it redirects. */
  private async submit(request: HttpRequest): Promise<Fulfilment | undefined> {
    const { request: page, resources, cookies, onLeave, isLogin } = this.parts;
    const most = this.mayNavigate ? MAX_REDIRECTS : MAX_SUBMISSIONS;
    if (++this.submissions > most) throw new HttpError('render', `the page posts its form over ${most} times`, false);
    await cookies?.copyToJar();
    // A login may pass through other sites, each of which needs its own cookies.
    const anonymous = page.anonymous || originOf(request.url) !== originOf(page.url);
    const shown =
      isLogin || (this.mayNavigate && request.method === 'GET') ? { url: request.url, anonymous } : { ...page };
    const response = await resources.send(request, shown, this.ended.signal);
    const { status, headers, body } = response;
    const target = redirectTarget(response, request.url);
    if (target !== undefined && this.mayNavigate && (status < 307 || request.method === 'GET'))
      return leadingTo(target);
    if (target !== undefined && status < 307) return void onLeave(target);
    if (target !== undefined && isLogin && originOf(target) !== originOf(request.url))
      throw new HttpError('render', `the site redirects the form, with the password, to ${originOf(target)}`, false);
    if (target !== undefined) return this.submit(nextHop(request, request, status, target));
    // Some sites send a good login on to a page that is forbidden or missing.
    const isShown = status === 200 || (isLogin && request.method === 'GET' && (status === 403 || status === 404));
    if (!isShown || !(isLogin || isHtml(mediaTypeOf(headers['content-type'], body)))) {
      const answer = status === 200 ? 'no HTML' : status;
      const retryable = status >= 500 || status === 429;
      const goes = request.method === 'GET' ? 'leads' : 'posts a form';
      throw new HttpError(
        'render',
        `the page ${goes} to ${this.named(request.url)}, which answers ${answer}`,
        retryable,
      );
    }
    this.shown = shown;
    await cookies?.copyToBrowser(request.url);
    return forBrowser(response);
  }

  private async fetch(asked: Request): Promise<Fulfilment> {
    const page = this.shown;
    const { resources, redirects, cookies, maxBytes } = this.parts;
    if (++this.requests > MAX_REQUESTS) throw this.fail(`the page makes over ${MAX_REQUESTS} requests`, false);
    const request = outgoing(asked);
    const { signal } = this.ended;
    await cookies?.copyToJar();
    const isShared = SHARED.has(asked.resourceType()) && request.method === 'GET';
    const fetching = isShared ? resources.fetchShared(request, page, signal) : resources.fetch(request, page, signal);
    const arrival = await fetching.catch((error) => {
      if (error instanceof HttpError && error.retryable) this.noteOutage(asked, error.message);
      throw error;
    });
    const { url, response, firstHeaders } = arrival;
    if (response.status >= 400) this.firstProblem ??= `${this.named(request.url)}: status ${response.status}`;
    if (response.status >= 500 || response.status === 429) this.noteOutage(asked, `status ${response.status}`);
    this.bytes += response.body.length;
    if (this.bytes > maxBytes) throw this.fail(`the page loads over ${maxBytes} bytes (maxBodyBytes)`, false);
    if (url !== request.url || response.headers['set-cookie'] !== undefined) await cookies?.copyToBrowser(page.url);
    if (url === request.url) return forBrowser(response);
    if (!redirects.canShow(asked)) return forBrowser(inPlaceOf(request, arrival, page));
    return redirects.leadTo(url, forBrowser(response), forBrowser({ ...response, headers: firstHeaders }).headers);
  }

  /** Without its own site's scripts or data a page may be an empty shell, unless `waitFor` shows that it is not. */
  private noteOutage(asked: Request, what: string): void {
    const { url, rule } = this.parts.request;
    const isOwn = new URL(asked.url()).origin === new URL(url).origin;
    if (isOwn && rule?.waitFor === undefined && asked.resourceType() !== 'other')
      this.fail(`${this.named(asked.url())}, which the page loads, failed: ${what}`, true);
  }

  /** A login's queries may hold its password. */
  private named(url: string): string {
    return this.parts.isLogin ? url.split('?')[0] : url;
  }

  private fail(message: string, retryable: boolean): HttpError {
    const error = new HttpError('render', message, retryable);
    this.parts.onFailure(error);
    return error;
  }
}

/** The browser knows nothing of the task's encoding, and would download an attachment. */
export function asPage({ status, headers, body }: HttpResponse, encoding: string | undefined): HttpResponse {
  const { charset } = decodeText(body, headers['content-type'], encoding);
  const { 'content-encoding': _coding, 'content-length': _length, 'content-disposition': _name, ...kept } = headers;
  const type = mediaTypeOf(headers['content-type'], body);
  return { status, body, headers: { ...kept, 'content-type': `${type}; charset=${charset}` } };
}

/** The browser would follow a real redirect by itself, and it has no network. */
function leadingTo(url: string): Fulfilment {
  const script = `<script>location.replace(${JSON.stringify(url).replaceAll('<', '%3C')})</script>`;
  return { status: 200, body: Buffer.from(script), headers: { 'content-type': 'text/html' } };
}

function outgoing(request: Request): HttpRequest {
  const given = request.headers();
  return {
    url: normalizeUrl(request.url()),
    method: request.method(),
    headers: Object.fromEntries(Object.entries(given).filter(([name]) => !OURS_TO_SEND.test(name))),
    body: request.postDataBuffer()?.toString('latin1'),
    referer: given.referer && normalizeUrl(given.referer),
  };
}

/** A browser that is not shown the redirect takes the answer to be from the origin that it asked, and lets the page read it. */
function inPlaceOf(first: HttpRequest, { url, response }: FinalResponse, page: HttpRequest): HttpResponse {
  const isOpen = ['*', originOf(page.url)].includes(response.headers['access-control-allow-origin']);
  const isCode = /script|css/i.test(response.headers['content-type'] ?? '');
  if (originOf(url) === originOf(first.url) || isOpen || isCode) return response;
  throw new HttpError('render', `it leaves ${originOf(first.url)} for a site that does not share its answer`, false);
}

function forBrowser({ status, headers, body }: HttpResponse): Fulfilment {
  const kept = Object.entries(headers).filter(([name]) => !NOT_FOR_THE_BROWSER.test(name));
  // Playwright would open an answer without this header to every origin.
  return { status, body, headers: { 'access-control-allow-origin': 'none', ...Object.fromEntries(kept) } };
}
