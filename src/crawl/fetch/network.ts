// The crawl's way onto the network. Every request is counted here, and paced with the others to its host.
import { setTimeout as sleep } from 'node:timers/promises';
import type { HttpClient } from '../../http/client.js';
import { HttpError, type HttpRequest, type HttpResponse, type SendOptions, type Wanted } from '../../http/exchange.js';
import { aborted } from '../../http/faults.js';
import { hostOf, originOf } from '../../http/url.js';
import type { Logger } from '../../logger.js';
import { countResponse } from '../counts.js';
import type { CrawlCounts } from '../summary.js';
import type { Answer, HostPace } from './host-pace.js';
import type { RobotsGate } from './robots-gate.js';

/** A request holds up its page, and so an interruption. It does not sit out a long rest that a host asks for. */
const LONGEST_WAIT_MS = 30_000;

export interface NetworkParts {
  client: HttpClient;
  counts: CrawlCounts;
  logger: Logger;
  paceOf(host: string): HostPace;
  /** Undefined when robots.txt is not obeyed. */
  robots(): RobotsGate | undefined;
}

/** A host's requests in flight, and those that wait for one of them to end. */
interface Lane {
  inFlight: number;
  waiting: (() => void)[];
  lastSentAt: number;
}

export class Network {
  /** The scheduler keeps its own jobs within each host's limit, but knows nothing of the requests made by `fetch`. */
  private readonly lanes = new WeakMap<HostPace, Lane>();

  constructor(private readonly parts: NetworkParts) {}

  /** For a request that the scheduler has given its turn. */
  send(pace: HostPace, request: HttpRequest, wanted?: Wanted, options?: SendOptions): Promise<HttpResponse> {
    const lane = this.laneOf(pace);
    // A hook may have held the request back until others had gone.
    const tooSoon = pace.delayMs > 0 && performance.now() < lane.lastSentAt + pace.delayMs;
    if (tooSoon || lane.inFlight >= widthOf(pace)) return this.sendInTurn(pace, request, wanted, options);
    lane.inFlight++;
    return this.exchange(pace, lane, request, wanted, options);
  }

  /** For a request from outside the queue. It waits for its host's delay, and for room among that host's requests. */
  fetch(request: HttpRequest, options: SendOptions = { inMemory: true }): Promise<HttpResponse> {
    return this.sendInTurn(this.parts.paceOf(hostOf(request.url)), request, undefined, options);
  }

  /** Whether robots.txt lets such a request go. */
  async allows(url: string): Promise<boolean> {
    const gate = this.parts.robots();
    if (gate === undefined) return true;
    const origin = originOf(url);
    if (gate.policyOf(origin) === undefined) await gate.fetch(origin, (request) => this.fetch(request));
    const policy = gate.policyOf(origin);
    if (policy === undefined || policy.unreachable) return false;
    const pace = this.parts.paceOf(hostOf(url));
    pace.keepAtLeast(policy.robots?.crawlDelayMs ?? 0);
    pace.cautious = false;
    return policy.robots?.allows(url) !== false;
  }

  private async sendInTurn(
    pace: HostPace,
    request: HttpRequest,
    wanted?: Wanted,
    options?: SendOptions,
  ): Promise<HttpResponse> {
    const lane = this.laneOf(pace);
    if (lane.inFlight < widthOf(pace)) lane.inFlight++;
    else await new Promise<void>((enter) => lane.waiting.push(enter));
    try {
      // The turn is not booked ahead, so that a request that is given up costs its host none.
      while (pace.readyAt > performance.now()) await restFor(pace, options?.signal);
    } catch (error) {
      this.leave(pace, lane);
      throw error;
    }
    return this.exchange(pace, lane, request, wanted, options);
  }

  private async exchange(
    pace: HostPace,
    lane: Lane,
    request: HttpRequest,
    wanted?: Wanted,
    options?: SendOptions,
  ): Promise<HttpResponse> {
    const { client, counts, logger } = this.parts;
    const began = performance.now();
    pace.started(began);
    lane.lastSentAt = began;
    counts.requests++;
    try {
      const response = await client.send(request, wanted, options);
      const now = performance.now();
      pace.ended(answerOf(response.status), now - began, now);
      countResponse(counts, response.status, now - began);
      logger.debug({ url: request.url, status: response.status, ms: Math.round(now - began) }, 'response');
      return response;
    } catch (error) {
      if (!(error instanceof HttpError) || error.fault === 'aborted') throw error;
      const now = performance.now();
      const hostSilent = error.fault === 'connection' || error.fault === 'timeout' || error.fault === 'dns';
      pace.ended(hostSilent ? 'silent' : 'error', now - began, now);
      logger.debug({ url: request.url, fault: error.fault }, error.message);
      throw error;
    } finally {
      this.leave(pace, lane);
    }
  }

  private laneOf(pace: HostPace): Lane {
    let lane = this.lanes.get(pace);
    if (lane === undefined) {
      lane = { inFlight: 0, waiting: [], lastSentAt: -Infinity };
      this.lanes.set(pace, lane);
    }
    return lane;
  }

  private leave(pace: HostPace, lane: Lane): void {
    lane.inFlight--;
    for (; lane.waiting.length > 0 && lane.inFlight < widthOf(pace); lane.inFlight++) lane.waiting.shift()?.();
  }
}

async function restFor(pace: HostPace, signal: AbortSignal | undefined): Promise<void> {
  const restMs = Math.ceil(pace.readyAt - performance.now());
  if (restMs > pace.delayMs + LONGEST_WAIT_MS) throw new HttpError('timeout', 'its host has asked for a rest', true);
  await sleep(restMs, undefined, { signal }).catch(() => Promise.reject(aborted()));
}

/** A host that is held for a challenge must still take the requests that answer it. */
function widthOf(pace: HostPace): number {
  return Math.max(1, pace.maxInFlight);
}

function answerOf(status: number): Answer {
  if (status === 429 || status === 503) return 'busy';
  return status >= 500 ? 'error' : 'ok';
}
