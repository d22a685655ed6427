// One request of a job, through the plugins' middleware and onto the network.
import type { HttpClient } from '../http/client.js';
import { HttpError, type HttpRequest, type HttpResponse } from '../http/exchange.js';
import type { Logger } from '../logger.js';
import { isChallenge } from './challenge.js';
import { countResponse } from './counts.js';
import { firstSteer, type HookChain } from './hook-chain.js';
import type { CrawlRequest, Steer } from './hooks.js';
import type { Answer } from './host-pace.js';
import type { Outcome } from './outcome.js';
import { lowerCaseNames } from './request-shape.js';
import type { Job } from './scheduler.js';
import type { CrawlCounts } from './summary.js';

/** A plugin that puts a request off this often is in a loop. */
const MAX_RESCHEDULES = 20;

export type Wanted = (status: number, contentType: string | undefined) => boolean;

export class Downloader {
  private readonly hooked: boolean;

  constructor(
    private readonly client: HttpClient,
    private readonly hooks: HookChain,
    private readonly counts: CrawlCounts,
    private readonly logger: Logger,
  ) {
    this.hooked = [hooks.onRequest, hooks.onResponse, hooks.onError, hooks.onChallenge].some(
      ({ length }) => length > 0,
    );
  }

  /** The response, or what a hook decided in its place. Rejects with an HttpError when none came. */
  download(job: Job, request: CrawlRequest, wanted: Wanted): Promise<HttpResponse | Outcome> {
    return this.hooked ? this.throughHooks(job, request, wanted) : this.send(job, request, wanted);
  }

  /** Straight onto the network, counted against the job's host. */
  async send(job: Job, request: HttpRequest, wanted?: Wanted): Promise<HttpResponse> {
    const { pace } = job.host;
    const began = performance.now();
    job.unusedTurnAt = undefined;
    pace.started(began);
    this.counts.requests++;
    try {
      const response = await this.client.send(request, wanted);
      const now = performance.now();
      pace.ended(answerOf(response.status), now - began, now);
      countResponse(this.counts, response.status, now - began);
      this.logger.debug({ url: request.url, status: response.status, ms: Math.round(now - began) }, 'response');
      return response;
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      const now = performance.now();
      const hostSilent = error.fault === 'connection' || error.fault === 'timeout' || error.fault === 'dns';
      pace.ended(hostSilent ? 'silent' : 'error', now - began, now);
      this.logger.debug({ url: request.url, fault: error.fault }, error.message);
      throw error;
    }
  }

  private async throughHooks(job: Job, request: CrawlRequest, wanted: Wanted): Promise<HttpResponse | Outcome> {
    let answer = await this.obtain(job, request, wanted);
    for (const hook of this.hooks.onResponse) {
      if ('kind' in answer) return answer;
      answer = obey(job, await firstSteer([hook], 'onResponse', answer, request)) ?? answer;
    }
    if ('kind' in answer || this.hooks.onChallenge.length === 0 || !isChallenge(answer)) return answer;
    job.host.pace.held++;
    try {
      return obey(job, await firstSteer(this.hooks.onChallenge, 'onChallenge', answer, request)) ?? answer;
    } finally {
      job.host.pace.held--;
    }
  }

  private async obtain(job: Job, request: CrawlRequest, wanted: Wanted): Promise<HttpResponse | Outcome> {
    const { onRequest, onResponse, onChallenge, onError } = this.hooks;
    try {
      const answer = obey(job, await firstSteer(onRequest, 'onRequest', request));
      if (answer) return answer;
      request.headers = lowerCaseNames(request.headers);
      // Hooks may want to read an error page.
      const inspected = onResponse.length + onChallenge.length > 0;
      return await this.send(
        job,
        request,
        inspected ? (status, type) => status >= 300 || wanted(status, type) : wanted,
      );
    } catch (error) {
      const answer = error instanceof HttpError && obey(job, await firstSteer(onError, 'onError', error, request));
      if (answer) return answer;
      throw error;
    }
  }
}

function answerOf(status: number): Answer {
  if (status === 429 || status === 503) return 'busy';
  return status >= 500 ? 'error' : 'ok';
}

function obey(job: Job, steer: Steer | undefined): HttpResponse | Outcome | undefined {
  if (steer === undefined) return undefined;
  if ('drop' in steer) return { kind: 'skip', reason: 'dropped', detail: steer.drop };
  if ('retryAfterMs' in steer) {
    if (++job.reschedules <= MAX_RESCHEDULES) return { kind: 'again', afterMs: steer.retryAfterMs };
    return { kind: 'fail', reason: 'plugin', detail: `plugins put it off ${MAX_RESCHEDULES} times` };
  }
  // An answer that stands in for the server's still counts as the host's turn.
  job.unusedTurnAt = undefined;
  const { status = 200, headers = {}, body } = steer.respond;
  const fields = { 'content-type': 'text/html; charset=utf-8', ...lowerCaseNames(headers) };
  return { status, headers: fields, body: Buffer.from(body) };
}
