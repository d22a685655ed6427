// One page in the browser, from its first byte to its HTML.
import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext, Page } from 'playwright-core';
import { messageOf, RunError } from '../../errors.js';
import type { Cookies } from '../../http/cookies.js';
import { HttpError, type HttpResponse } from '../../http/exchange.js';
import { originOf } from '../../http/url.js';
import type { BrowserStep, CrawlTask } from '../../task/crawl-task.js';
import type { CrawlRequest } from '../hooks/hooks.js';
import type { Chromium } from './chromium.js';
import { Redirects } from './redirects.js';
import type { Resources } from './resources.js';
import { SharedCookies } from './shared-cookies.js';
import { browserSelector, Steps } from './steps.js';
import { Traffic } from './traffic.js';

/** Without `waitFor`, a page is done when it has had no request open for this long. */
const QUIET_MS = 500;
const POLL_MS = 50;
const CLOSE_MS = 5000;

/**
 * Runs in the page. What is stored is UTF-8, so it must say so, and links keep the queries that their own charset gave
 * them. A form's answer is stored under the form's URL, so it needs a base. Gives null for HTML of over `limit` characters.
 */
const snapshotScript = (limit: number, withBase: boolean): string => `(() => {
  if (${withBase}) {
    const base = document.querySelector('base[href]') ?? document.createElement('base');
    base.setAttribute('href', document.baseURI);
    document.head?.prepend(base);
  }
  if (document.characterSet !== 'UTF-8') {
    for (const link of document.querySelectorAll('a[href*="?"]')) {
      if (/[^ -~]/.test(link.getAttribute('href'))) link.setAttribute('href', link.href);
    }
    for (const meta of document.querySelectorAll('meta[charset], meta[http-equiv="content-type" i]')) {
      meta.setAttribute(...(meta.hasAttribute('charset') ? ['charset', 'utf-8'] : ['content', 'text/html; charset=utf-8']));
    }
  }
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : '';
  const html = doctype + (document.documentElement?.outerHTML ?? '');
  return html.length > ${limit} ? null : html;
})()`;

export type Rendering = { html: string; url: string; cutShort?: string; asksPassword: boolean } | { leavesFor: string };

export interface TabParts {
  task: CrawlTask;
  chromium: Chromium;
  resources: Resources;
  jar: Cookies;
  login?: {
    steps: BrowserStep[];
    mayReceive(url: string): boolean;
    /** Whether a page that lacks what the first step needs shows that the cookies are still good. */
    isPassed(url: string): boolean;
  };
}

export class Tab {
  private traffic?: Traffic;
  private cookies?: SharedCookies;
  private awaited = 'the page did not load';
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly parts: TabParts,
    private readonly request: CrawlRequest,
    private readonly response: HttpResponse,
  ) {}

  /** Rejects with an HttpError, or with a RunError when there is no browser to be had. */
  async render(): Promise<Rendering> {
    const opening = this.parts.chromium.newContext();
    try {
      return await new Promise<Rendering>((resolve, reject) => {
        this.timer = setTimeout(() => reject(this.timedOut()), this.parts.task.timeoutMs);
        opening.then((context) => this.load(context, resolve, reject)).then(resolve, reject);
      });
    } catch (error) {
      if (error instanceof HttpError || error instanceof RunError) throw error;
      throw new HttpError('render', `the browser failed: ${messageOf(error).split('\n', 1)[0]}`, true);
    } finally {
      clearTimeout(this.timer);
      this.traffic?.end();
      const closing = opening.then((context) => this.close(context)).catch(() => {});
      await Promise.race([closing, sleep(CLOSE_MS, undefined, { ref: false })]);
    }
  }

  private async load(
    context: BrowserContext,
    settle: (rendering: Rendering) => void,
    onFailure: (error: unknown) => void,
  ): Promise<Rendering> {
    const { task, resources, jar, login } = this.parts;
    const { request, response } = this;
    context.setDefaultTimeout(0);
    const page = await context.newPage();
    page.on('crash', () => onFailure(new HttpError('render', 'the page crashed in the browser', true)));
    const cookies = task.cookies ? new SharedCookies(jar, context) : undefined;
    const onLeave = (leavesFor: string): void => settle({ leavesFor });
    const maxBytes = task.maxBodyBytes;
    const redirects = await Redirects.open(page);
    const traffic = new Traffic({
      page,
      request,
      response,
      resources,
      redirects,
      cookies,
      maxBytes,
      isLogin: login !== undefined,
      onLeave,
      onFailure,
    });
    Object.assign(this, { traffic, cookies });
    await cookies?.copyToBrowser(request.url);
    await context.route('**', (route) => traffic.answer(route));
    // Unlike `goto`, this wait outlasts a form that replaces the page as it loads.
    await page.goto(request.url, { waitUntil: 'commit' });
    await page.waitForLoadState('domcontentloaded');
    await (login ? this.settle(page, traffic) : this.untilReady(page, traffic));
    const cutShort = await this.takeSteps(page, traffic);
    const html = await page.evaluate(snapshotScript(maxBytes, traffic.hasSubmitted));
    const asksPassword = login !== undefined && (await page.locator('input[type=password]:visible').count()) > 0;
    if (typeof html === 'string' && Buffer.byteLength(html) <= maxBytes)
      return { html, url: page.url(), cutShort, asksPassword };
    throw new HttpError('too-large', `the rendered page is over ${maxBytes} bytes (maxBodyBytes)`, false);
  }

  private async untilReady(page: Page, traffic: Traffic): Promise<void> {
    const waitFor = this.request.rule?.waitFor;
    if (waitFor !== undefined) {
      this.awaited = `${waitFor} (waitFor) did not appear`;
      await page.waitForSelector(browserSelector(waitFor), { state: 'attached' });
      await page.waitForLoadState('domcontentloaded');
      return;
    }
    this.awaited = 'the page, which has no waitFor, did not stop loading';
    await page.waitForLoadState('load');
    do await sleep(POLL_MS);
    while (traffic.quietMs < QUIET_MS && !page.isClosed());
  }

  private async takeSteps(page: Page, traffic: Traffic): Promise<string | undefined> {
    const { login } = this.parts;
    const steps = login?.steps ?? this.request.rule?.steps;
    if (steps === undefined) return undefined;
    const [{ fill = {}, click = Object.keys(fill)[0] }] = steps;
    if (click && login?.isPassed(page.url()) && (await page.locator(browserSelector(click)).count()) === 0)
      return undefined;
    traffic.mayNavigate = true;
    const taken = new Steps({
      page,
      expect: (what) => {
        this.awaited = what;
        this.timer?.refresh();
        traffic.renew();
      },
      settle: () => this.settle(page, traffic),
      isOwn: login?.mayReceive ?? ((url) => originOf(url) === originOf(this.request.url)),
    });
    await taken.run(steps);
    return taken.cutShort;
  }

  /** A page that polls is never quiet, so this gives up in good time. */
  private async settle(page: Page, traffic: Traffic): Promise<void> {
    const start = performance.now();
    const waited = (): number => performance.now() - start;
    const patience = this.parts.task.timeoutMs / 3;
    do await sleep(POLL_MS);
    while (Math.min(traffic.quietMs, waited()) < QUIET_MS && waited() < patience && !page.isClosed());
    await page.waitForLoadState('domcontentloaded');
  }

  private timedOut(): HttpError {
    const problem = this.traffic?.firstProblem;
    const clue = problem === undefined ? '' : `; it could not load ${problem}`;
    return new HttpError('render', `${this.awaited} within ${this.parts.task.timeoutMs} ms (timeoutMs)${clue}`, true);
  }

  private async close(context: BrowserContext): Promise<void> {
    await this.cookies?.copyToJar().catch(() => {});
    await context.close();
  }
}
