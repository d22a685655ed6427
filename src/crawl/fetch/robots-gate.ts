// Each origin's robots.txt, fetched and kept as RFC 9309 says.
import { HttpError, type HttpRequest, type HttpResponse } from '../../http/exchange.js';
import { parseRobots, type Robots } from '../../http/robots.js';
import { trimOldest } from '../../http/trim-oldest.js';
import { resolveLocation } from '../../http/url.js';
import type { FailReason } from '../summary.js';
import { isRedirect } from './redirect.js';

const KEEP_MS = 24 * 3600_000;
const KEEP_UNREACHABLE_MS = 60_000;
const MAX_ROBOTS_REDIRECTS = 5;
const MAX_ORIGINS = 100_000;

export interface Unreachable {
  reason: FailReason;
  detail: string;
}

/** With neither field, everything is allowed. */
interface Policy {
  robots?: Robots;
  /** Nothing may be fetched, since the site could not say what is allowed. */
  unreachable?: Unreachable;
  expiresAt: number;
}

type Send = (request: HttpRequest) => Promise<HttpResponse>;

export class RobotsGate {
  private readonly policies = new Map<string, Policy>();
  private readonly fetching = new Map<string, Promise<HttpResponse>>();

  constructor(private readonly userAgent: string) {}

  /** Undefined when it has to be fetched first. */
  policyOf(origin: string): Policy | undefined {
    const policy = this.policies.get(origin);
    return policy && policy.expiresAt > Date.now() ? policy : undefined;
  }

  /**
   * Fetches the origin's robots.txt, once for all who ask meanwhile. It leaves a policy, unless the server failed:
   * then the caller tries again, or calls `giveUp`.
   */
  fetch(origin: string, send: Send): Promise<HttpResponse> {
    const work = this.fetching.get(origin) ?? this.download(origin, send).finally(() => this.fetching.delete(origin));
    this.fetching.set(origin, work);
    return work;
  }

  /** An outdated copy is better than none. */
  giveUp(origin: string, unreachable: Unreachable): void {
    const outdated = this.policies.get(origin);
    const kept = outdated && !outdated.unreachable ? outdated : { unreachable };
    this.keep(origin, { ...kept, expiresAt: Date.now() + KEEP_UNREACHABLE_MS });
  }

  private async download(origin: string, send: Send): Promise<HttpResponse> {
    let url = `${origin}/robots.txt`;
    let response = await send({ url });
    for (let hops = 0; hops < MAX_ROBOTS_REDIRECTS && isRedirect(response.status); hops++) {
      const next = resolveLocation(response.headers.location ?? '', url);
      if (!next) break;
      url = next;
      response = await send({ url, anonymous: !url.startsWith(`${origin}/`) }).catch((error) => {
        // A redirect to where we may not go leaves the file unavailable, which allows everything.
        if (error instanceof HttpError && error.fault === 'private-address') return { ...response, status: 404 };
        throw error;
      });
    }
    if (response.status >= 500 || response.status === 429) return response;
    const robots = response.status < 300 ? parseRobots(response.body, this.userAgent) : undefined;
    this.keep(origin, { robots, expiresAt: Date.now() + KEEP_MS });
    return response;
  }

  private keep(origin: string, policy: Policy): void {
    trimOldest(this.policies.set(origin, policy), MAX_ORIGINS);
  }
}
