// A few of the pages that a task would store, and the rows that it makes of them.
import type { ArchivedPage } from '../archive/page.js';
import { groupBy } from '../collections.js';
import type { CrawlHooks } from '../crawl/hooks/hooks.js';
import { stores } from '../crawl/links/rules.js';
import { whyNothingStored } from '../crawl/notes.js';
import { UsageError } from '../errors.js';
import { previewExtraction } from '../extract/preview.js';
import { originOf } from '../http/url.js';
import type { Json } from '../json.js';
import type { CrawlTask } from '../task/crawl-task.js';
import type { Task } from '../task/task.js';
import { fetchEach } from './obtain-page.js';
import { trialCrawl, whyNotFetched } from './trial-crawl.js';
import { Judge } from './verdicts.js';

/** Rules cannot be checked on fewer pages. */
const ENOUGH_PAGES = 3;
const WANTED_PAGES = 6;
const MAX_SITES = 3;
/** `rules: auto` may take a minute to begin. */
const SEARCH_MS = 70_000;
const MAX_ROWS = 20;
const MAX_TEXT = 500;

export interface SampledPage extends ArchivedPage {
  /** Whether the crawl would store it. */
  stored: boolean;
}

export interface PageSample {
  pages: SampledPage[];
  /** Why each URL that is not among the pages could not be had. */
  failures: string[];
}

export interface PageRows {
  url: string;
  stored: boolean;
  /** Of all its rows. `rows` are the first, with long texts cut. */
  count: number;
  rows: Record<string, Json>[];
  table?: string;
  failure?: string;
}

/** The pages at `urls` and, if those are few, the first that a crawl stores. Throws when there is none at all. */
export async function samplePages(task: Task, urls: string[]): Promise<PageSample> {
  const { crawl } = task;
  // Rules that are yet to be found can judge nothing.
  const judge = crawl?.rules.some(({ auto }) => auto) ? undefined : crawl && new Judge(crawl);
  const isStored = (url: string): boolean => judge?.byRules(url).action.endsWith('STORE') ?? true;
  const pages = new Map<string, SampledPage>();
  const failures: string[] = [];
  // A site's links may have supplied them, so they reach no address that the crawl itself could not.
  const trusted = crawl?.seeds.length ? [] : urls;
  for (const [url, page] of await fetchEach(urls, { task }, trusted)) {
    if (page instanceof Error) failures.push(page.message);
    else pages.set(page.url, { ...page, stored: isStored(url) || isStored(page.url) });
  }
  // A plugin might take a page that is stored for one to keep.
  if (pages.size < ENOUGH_PAGES && crawl && crawl.seeds.length > 0 && crawl.plugins.length === 0) {
    const found = await findStoredPages(crawl);
    for (const page of found.pages) pages.set(page.url, page);
    if (urls.length === 0) failures.push(...found.failures);
  }
  if (pages.size === 0)
    throw new UsageError(failures.join('\n') || 'the task has no page to start from here; give a URL');
  return { pages: [...pages.values()], failures };
}

/** They are shared evenly among the task's first sites. */
async function findStoredPages(crawl: CrawlTask): Promise<PageSample> {
  const siteOf = (url: string): string => originOf(url).replace(/^https?:\/\/(?:www\.)?/, '');
  const sites = [...groupBy(crawl.seeds, ({ url }) => siteOf(url))].slice(0, MAX_SITES);
  const found = new Map(sites.map(([site]): [string, SampledPage[]] => [site, []]));
  const isDone = (site: string): boolean => (found.get(site)?.length ?? 0) >= WANTED_PAGES / sites.length;
  const enough = new AbortController();
  const hooks: CrawlHooks = {
    name: 'sample',
    onRequest: ({ url }) => (isDone(siteOf(url)) ? { drop: 'its site has given enough' } : undefined),
    save({ url, headers, body }) {
      // A page on a further host counts for the site that led to it, if that is known, or else for the first.
      const site = [siteOf(headers.Site ?? url)].find((own) => found.has(own)) ?? sites[0][0];
      if (body.length > 0 && !isDone(site)) found.get(site)?.push({ url, headers, body, stored: true });
      if ([...found.keys()].every(isDone)) enough.abort();
    },
  };
  // Pages that are stored go first, or a site's many lists would use up the time.
  const rules = crawl.rules.map((rule) => ({ ...rule, priority: stores(rule.action) ? 1 : 0 }));
  const brief = { ...crawl, seeds: sites.flatMap(([, seeds]) => seeds), rules, retries: 0, maxTimeMs: SEARCH_MS };
  const summary = await trialCrawl(brief, hooks, { signal: enough.signal });
  const failed = Object.values(summary.failed).flatMap((count) => count?.samples ?? []);
  const failures = sites.flatMap(([site, [{ url }]]) => {
    if (found.get(site)?.length) return [];
    if (summary.fetched === 0 || failed.some((sample) => sample.url === url))
      return `cannot fetch ${url}: ${whyNotFetched(summary, url)}`;
    return sites.length > 1 ? `${url} led to no page that would be stored` : whyNothingStored(crawl, summary);
  });
  return { pages: [...found.values()].flat(), failures };
}

export async function rowsOf(task: Task, pages: SampledPage[]): Promise<PageRows[]> {
  const cut = (_: string, value: unknown): unknown =>
    typeof value === 'string' && value.length > MAX_TEXT ? `${value.slice(0, MAX_TEXT)}…` : value;
  const found: PageRows[] = [];
  for (const page of pages) {
    const { rows, failure, passedOver } = await previewExtraction(task, page);
    found.push({
      url: page.url,
      stored: page.stored,
      count: rows.length,
      rows: rows.slice(0, MAX_ROWS).map(({ values }) => JSON.parse(JSON.stringify(values, cut))),
      table: rows[0]?.table,
      failure: failure ?? (rows.length === 0 ? passedOver[0]?.message : undefined),
    });
  }
  return found;
}
