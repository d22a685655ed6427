import type { Visit } from '../../frontier/frontier.js';
import type { HttpRequest } from '../../http/exchange.js';
import { originOf } from '../../http/url.js';

export const MAX_REDIRECTS = 20;

export function isRedirect(status: number): boolean {
  return status === 301 || status === 302 || status === 303 || status === 307 || status === 308;
}

/** The visit that a redirect leads to. `sent` has the method, headers and body that the task gave the request. */
export function nextHop(from: Visit, sent: HttpRequest, status: number, url: string): Visit {
  const anonymous = from.anonymous || originOf(url) !== originOf(from.url) || undefined;
  const keepsMethod = status === 307 || status === 308 || (status !== 303 && sent.method !== 'POST');
  const { 'content-type': type, ...others } = sent.headers ?? {};
  const headers = { ...(anonymous ? {} : others), ...(keepsMethod && type ? { 'content-type': type } : {}) };
  return {
    url,
    method: keepsMethod ? sent.method : undefined,
    body: keepsMethod ? sent.body : undefined,
    headers: Object.keys(headers).length > 0 ? headers : undefined,
    referer: from.referer,
    anonymous,
    seed: from.seed,
    listing: from.listing,
    judgedAs: bareAddress(url) === bareAddress(from.url) ? (from.judgedAs ?? from.url) : undefined,
    via: [...(from.via ?? []), from.url],
    carried: from.carried,
  };
}

/** Without the scheme, a leading `www.` and a trailing slash. */
function bareAddress(url: string): string {
  return url.replace(/^https?:\/\/(www\.)?/, '').replace(/^([^?]*?)\/?(\?|$)/, '$1$2');
}
