// Fetches what a rendered page asks for through the crawl's own client.
import { domainOf } from '../../http/domain.js';
import { HttpError, type HttpRequest, type HttpResponse } from '../../http/exchange.js';
import { originOf } from '../../http/url.js';
import type { HostGate } from '../fetch/host-gate.js';
import { followRedirects, isRedirect } from '../fetch/redirect.js';

const CACHE_BYTES = 32 * 2 ** 20;
const CACHE_MS = 10 * 60_000;

/** Where a request ended up. */
export interface FinalResponse {
  url: string;
  response: HttpResponse;
  /** The headers of the first answer, which may have been a redirect. */
  firstHeaders: Record<string, string>;
}

/** A request's body has a character for each byte, since a page may send anything. */
export class Resources {
  /** Scripts and style sheets, which the pages of a site share. */
  private readonly cache = new Map<string, { arrival: FinalResponse; expiresAt: number }>();
  private cachedBytes = 0;

  /** robots.txt is not about logging in. */
  constructor(
    private readonly gate: HostGate,
    private readonly isLogin = false,
  ) {}

  /** One hop. `page` is the request for the page. */
  async send(request: HttpRequest, page: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
    if (!this.isLogin && !(await this.gate.allows(request.url)))
      throw new HttpError('render', 'robots.txt forbids it', false);
    // A page must not act with what the crawl holds for other sites.
    const anonymous = request.anonymous || page.anonymous || originOf(request.url) !== originOf(page.url);
    const withoutCookies = domainOf(new URL(request.url)) !== domainOf(new URL(page.url));
    return this.gate.fetch(
      { ...request, anonymous },
      { inMemory: true, signal, withoutCookies, bodyEncoding: 'latin1' },
    );
  }

  /** Follows redirects itself, since the browser has no network. */
  async fetch(first: HttpRequest, page: HttpRequest, signal: AbortSignal): Promise<FinalResponse> {
    let firstHeaders: FinalResponse['firstHeaders'] | undefined;
    const { url, response } = await followRedirects(first, async (request) => {
      const answer = await this.send(request, page, signal);
      firstHeaders ??= answer.headers;
      return answer;
    });
    if (isRedirect(response.status)) throw new HttpError('render', 'its redirects lead nowhere', false);
    return { url, response, firstHeaders: firstHeaders ?? {} };
  }

  async fetchShared(request: HttpRequest, page: HttpRequest, signal: AbortSignal): Promise<FinalResponse> {
    const key = `${originOf(page.url)} ${request.url}`;
    const cached = this.cache.get(key);
    if (cached && cached.expiresAt > Date.now()) return cached.arrival;
    const arrival = await this.fetch(request, page, signal);
    const { status, headers, body } = arrival.response;
    if (status !== 200 || /no-store|no-cache/.test(headers['cache-control'] ?? '')) return arrival;
    this.cachedBytes += body.length + key.length + 1024;
    if (this.cachedBytes > CACHE_BYTES) {
      this.cache.clear();
      this.cachedBytes = body.length;
    }
    const kept = { ...arrival, response: { status, headers, body } };
    this.cache.set(key, { arrival: kept, expiresAt: Date.now() + CACHE_MS });
    return arrival;
  }
}
