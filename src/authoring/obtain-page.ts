// The pages that a task is written against: from files, archives or the web.
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { ArchivedPage } from '../archive/page.js';
import { readArchives } from '../archive/read-archives.js';
import { redirectTarget } from '../crawl/fetch/redirect.js';
import type { CrawlHooks } from '../crawl/hooks/hooks.js';
import { fileError, messageOf, RunError, UsageError } from '../errors.js';
import { decodeText } from '../http/charset.js';
import { dedupeKey } from '../http/dedupe-key.js';
import { isText, mediaTypeOf } from '../http/media-type.js';
import type { Logger } from '../logger.js';
import type { CrawlTask } from '../task/crawl-task.js';
import { defineTask } from '../task/load.js';
import { parseWebUrl, takeCredentials } from '../task/schema/values.js';
import type { Task } from '../task/task.js';
import { trialCrawl, whyNotFetched } from './trial-crawl.js';

/** Someone is waiting for the answer. */
const MAX_RETRIES = 1;
const DEFAULT_DELAY_MS = 100;

export interface ObtainOptions {
  /** Its settings apply to what is fetched: headers, login, proxies, delay, rendering. */
  task?: Task;
  /** When given, URLs are looked up in these, and nothing is fetched. */
  archives?: string[];
  logger?: Logger;
  signal?: AbortSignal;
}

type Pages = Map<string, ArchivedPage>;

export function isWebAddress(source: string): boolean {
  return /^https?:\/\//i.test(source);
}

/** `source` as a crawl would spell it, without a fragment or a password. Throws UsageError. */
export function webAddressOf(source: string): string {
  try {
    const url = parseWebUrl(source);
    takeCredentials(url);
    return url.href;
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

/**
 * The decoded page of each source, which is a URL or a file, in order. A file's address is its `file:` URL, and a
 * redirected page has its final one. Throws UsageError for a missing file, and RunError for a failed fetch.
 */
export async function obtainPages(sources: string[], options: ObtainOptions = {}): Promise<ArchivedPage[]> {
  const { task, archives = [] } = options;
  const files = sources.map((source) => (isWebAddress(source) ? undefined : readPage(source, task?.crawl?.encoding)));
  const addresses = sources.filter(isWebAddress);
  const found = await (archives.length > 0 && addresses.length > 0
    ? lookUp(addresses.map(webAddressOf), archives)
    : fetchEach(addresses, options));
  return sources.map((source, index) => {
    const page = files[index] ?? (found.get(webAddressOf(source)) as ArchivedPage | Error);
    if (page instanceof Error) throw page;
    return page;
  });
}

function readPage(path: string, encoding: string | undefined): ArchivedPage {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    const hint = /^[\w-]+(\.[\w-]+)+(:\d+)?\//.test(path) ? '. A URL starts with http:// or https://' : '';
    throw new UsageError(fileError('read', path, error).message + hint);
  }
  const type = mediaTypeOf(undefined, bytes);
  if (!isText(type)) throw new UsageError(`${path} is not text but ${type}; name a saved web page`);
  const body = decodeText(bytes, type === 'text/plain' ? typeOfText(bytes) : type, encoding).text;
  const url = pathToFileURL(path).href;
  return { url, headers: { URL: url, 'Content-Type': type === 'text/plain' ? typeOfText(body) : type }, body };
}

/** Sniffing knows only a few of the ways in which a page can start. */
function typeOfText(bytes: Buffer): string {
  const start = bytes.toString('latin1', 0, 1024);
  if (/^\s*[[{]/.test(start)) return 'application/json';
  return /<[a-z!]/i.test(start) ? 'text/html' : 'text/plain';
}

/** Of several copies of a page, the last is the newest. */
async function lookUp(urls: string[], archives: string[]): Promise<Pages> {
  const keyOf = (url: string): string => dedupeKey(URL.canParse(url) ? new URL(url).href : url);
  const wanted = new Map<string, ArchivedPage | undefined>(urls.map((url) => [keyOf(url), undefined]));
  for await (const { pages } of readArchives(archives, { httpMimetype: '.*', onDamage: () => {} })) {
    for (const page of pages) if (wanted.has(keyOf(page.url))) wanted.set(keyOf(page.url), page);
  }
  return new Map(
    urls.map((url) => {
      const page = wanted.get(keyOf(url));
      if (page) return [url, page];
      throw new UsageError(`${url} is not in ${archives.join(', ')}; "crawlerengine archive list" shows what is`);
    }),
  );
}

/**
 * The page at each address, or why there is none. Addresses that a page gave, and not the user, need `trusted`: only
 * those then open the address guard and get the task's credentials.
 */
export async function fetchEach(
  addresses: string[],
  { task, logger, signal }: ObtainOptions,
  trusted?: string[],
): Promise<Map<string, ArchivedPage | Error>> {
  if (addresses.length === 0) return new Map();
  const urls = addresses.map(webAddressOf);
  const settings =
    task?.crawl ?? (defineTask({ crawl: { seeds: addresses, delayMs: DEFAULT_DELAY_MS } }).crawl as CrawlTask);
  const pages: Pages = new Map();
  const redirects = new Map<string, string>();
  const seeds = settings.seeds.filter(({ url }) => urls.includes(url));
  async function* others(): AsyncGenerator<string[]> {
    yield urls.filter((url) => !seeds.some((seed) => seed.url === url));
  }
  const summary = await trialCrawl(
    { ...settings, seeds, retries: Math.min(settings.retries, MAX_RETRIES) },
    collector(pages, redirects),
    { logger, signal, moreSeeds: others(), trustedSeeds: trustedSites(settings, trusted ?? urls) },
  );
  return new Map(
    urls.map((url): [string, ArchivedPage | Error] => {
      const final = endOf(url, redirects);
      const page = pages.get(dedupeKey(final));
      if (page === undefined) return [url, new RunError(`cannot fetch ${url}: ${whyNotFetched(summary, final)}`)];
      if (page.body.length === 0 && !isText(mediaTypeOf(page.headers['Content-Type'], page.body)))
        return [url, new UsageError(`${url} is not text but ${page.headers['Content-Type']}; name a web page`)];
      return [url, page];
    }),
  );
}

/** A task's credentials go to its own sites, and not to whichever page it is tried on. */
function trustedSites({ seeds, sitemaps, auth, headers }: CrawlTask, urls: string[]): string[] {
  const own = [...seeds.map(({ url }) => url), ...sitemaps];
  const hasCredentials = auth !== undefined || Object.keys(headers).length > 0;
  return hasCredentials && own.length > 0 ? own : [...own, ...urls];
}

/** Keeps each page, and follows none of its links. */
function collector(pages: Pages, redirects: Map<string, string>): CrawlHooks {
  return {
    name: 'obtain',
    onResponse(response, { url }) {
      const next = redirectTarget(response, url);
      if (next) redirects.set(url, next);
      else redirects.delete(url);
    },
    onParsed: ({ url, headers, body }) => void pages.set(dedupeKey(url), { url, headers, body }),
    onLink: () => false,
  };
}

function endOf(url: string, redirects: Map<string, string>): string {
  const passed = new Set<string>();
  let current = url;
  while (!passed.has(current)) {
    passed.add(current);
    current = redirects.get(current) ?? current;
  }
  return current;
}
