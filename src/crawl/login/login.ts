// Keeps a crawl logged in: one login for all its requests, and another whenever the session ends.
import { EventEmitter, once } from 'node:events';
import { backOff } from '../../backoff.js';
import { RunError } from '../../errors.js';
import { HttpError, type HttpResponse } from '../../http/exchange.js';
import type { LoginSpec } from '../../task/crawl-task.js';
import type { BuiltIn, BuiltInContext } from '../hooks/built-in.js';
import type { CrawlControl, CrawlRequest, Steer } from '../hooks/hooks.js';
import { LoginRefused } from './form.js';
import { inBrowser } from './in-browser.js';
import { LoginSession } from './session.js';

const LOGOUT = /[/=?](?:log|sign)[-_]?(?:out|off)(?:\.\w+)?(?:$|[/?&;])/i;
/** After this many logins in a row that did not help, there is none for a while: sites lock accounts. */
const MAX_FRUITLESS_LOGINS = 3;
const BACKOFF_MS = 60_000;

export class Login implements BuiltIn {
  readonly name = 'login';
  private readonly session: LoginSession;
  private readonly inFlight = new Set<CrawlRequest>();
  private readonly events = new EventEmitter();
  /** While it is set, no request starts. It never rejects. */
  private renewal?: Promise<unknown>;
  /** The credentials no longer work, and are not sent again. */
  private failure?: RunError;
  private fruitless = 0;
  private backoffUntil = 0;
  private hasLetIn = false;

  constructor(
    private readonly spec: LoginSpec,
    private readonly context: BuiltInContext,
  ) {
    this.session = new LoginSession(
      spec,
      context.task,
      (request) => context.gate.fetch(request),
      inBrowser(spec, context),
    );
  }

  async onStart({ signal }: CrawlControl): Promise<void> {
    for (let failures = 0; !signal.aborted; failures++) {
      try {
        return await this.logIn();
      } catch (error) {
        if (!(error instanceof HttpError)) throw error;
        if (!error.retryable || failures >= this.context.task.retries) throw this.giveUp(error.message);
        await backOff(failures + 2, signal);
      }
    }
  }

  async onRequest(request: CrawlRequest): Promise<Steer | undefined> {
    if (LOGOUT.test(request.url)) return { drop: 'it would end the session' };
    while (this.renewal) await this.renewal;
    if (this.failure) throw this.failure;
    this.inFlight.add(request);
    return undefined;
  }

  onError(_: Error, request: CrawlRequest): void {
    this.finishRequest(request);
  }

  async onResponse(response: HttpResponse, request: CrawlRequest): Promise<Steer | undefined> {
    if (!this.finishRequest(request)) return undefined;
    if (!this.session.isOver(request.url, response)) {
      this.hasLetIn ||= response.status < 400;
      return undefined;
    }
    if (this.session.isLoginPage(request.url)) return { drop: 'it is the login page' };
    if (this.renewal) return { retryAfterMs: 0 };
    if (performance.now() < this.backoffUntil) throw notLetIn();
    const renewal = this.renewFor(request).finally(() => {
      this.renewal = undefined;
    });
    this.renewal = renewal.catch(() => {});
    Object.assign(response, { file: undefined }, await renewal);
    return undefined;
  }

  /** False for a request that another plugin answered. */
  private finishRequest(request: CrawlRequest): boolean {
    const wasInFlight = this.inFlight.delete(request);
    if (this.inFlight.size === 0) this.events.emit('quiet');
    return wasInFlight;
  }

  /** Logs in and asks for the page again while all else waits, so that a second refusal can only be the page's own. */
  private async renewFor(request: CrawlRequest): Promise<HttpResponse> {
    const { task, gate, logger } = this.context;
    // A late answer to the old session could replace the new one's cookie.
    if (this.inFlight.size > 0)
      await once(this.events, 'quiet', { signal: AbortSignal.timeout(task.timeoutMs) }).catch(() => {});
    logger.info({ url: request.url }, 'the session is over; logging in again');
    await this.logIn();
    const response = await gate.fetch(request, {});
    if (!this.session.isOver(request.url, response)) {
      this.fruitless = 0;
      this.hasLetIn = true;
      return response;
    }
    if (++this.fruitless < MAX_FRUITLESS_LOGINS) throw notLetIn();
    if (!this.hasLetIn)
      throw this.giveUp('the site takes the form but then lets no page in; check fields and loggedOut');
    this.backoffUntil = performance.now() + BACKOFF_MS;
    throw notLetIn();
  }

  private async logIn(): Promise<void> {
    try {
      await this.session.open();
    } catch (error) {
      throw error instanceof LoginRefused ? this.giveUp(error.message) : error;
    }
  }

  private giveUp(why: string): RunError {
    this.failure = new RunError(`cannot log in at ${this.spec.url}: ${why}`);
    return this.failure;
  }
}

function notLetIn(): HttpError {
  return new HttpError(
    'login',
    'it asks for a login even in a new session; check fields, and what the account may see',
    false,
  );
}
