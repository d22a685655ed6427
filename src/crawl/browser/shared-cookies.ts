import pLimit from 'p-limit';
import type { BrowserContext } from 'playwright-core';
import type { Cookies } from '../../http/cookies.js';

/** Keeps what a page's scripts see in `document.cookie` in step with the crawl's jar, which alone is sent. */
export class SharedCookies {
  /** What both sides were last known to hold. */
  private readonly agreed = new Map<string, string>();
  /** Else a value that is being replaced could be read back as a script's. */
  private readonly oneAtATime = pLimit(1);

  constructor(
    private readonly jar: Cookies,
    private readonly context: BrowserContext,
  ) {}

  copyToBrowser(url: string): Promise<void> {
    return this.oneAtATime(async () => {
      for (const { name, value, domain: host, hostOnly, path, secure } of this.jar.visibleTo(url)) {
        const cookie = { name, value, domain: `${hostOnly ? '' : '.'}${host}`, path, secure };
        if (!this.note(cookie)) continue;
        // The jar takes some that the browser does not.
        await this.context.addCookies([cookie]).catch(() => {});
      }
    });
  }

  /** Takes in those that scripts have set. */
  copyToJar(): Promise<void> {
    return this.oneAtATime(async () => {
      for (const cookie of await this.context.cookies()) {
        if (!this.note(cookie)) continue;
        const { name, value, domain, path, secure, expires } = cookie;
        const attributes = [
          `Path=${path}`,
          domain.startsWith('.') && `Domain=${domain}`,
          secure && 'Secure',
          expires > 0 && `Expires=${new Date(expires * 1000).toUTCString()}`,
        ];
        const url = `https://${domain.replace(/^\./, '')}/`;
        this.jar.store(url, [`${name}=${value}`, ...attributes.filter(Boolean)].join('; '));
      }
    });
  }

  /** Whether the cookie is news. */
  private note({ name, value, domain, path }: Record<'name' | 'value' | 'domain' | 'path', string>): boolean {
    const key = `${domain} ${path} ${name}`;
    const isNews = this.agreed.get(key) !== value;
    this.agreed.set(key, value);
    return isNews;
  }
}
