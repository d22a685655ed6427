// `rules: auto`: samples a site when its seed first arrives, and again when its rules no longer cover its links.
import { compileIgnoredParams } from '../../http/dedupe-key.js';
import { aborted } from '../../http/faults.js';
import { isHtml } from '../../http/media-type.js';
import { DAY_MS, HOUR_MS } from '../../time.js';
import type { BuiltIn, BuiltInContext } from '../hooks/built-in.js';
import type { HookedPage } from '../hooks/hooked-page.js';
import type { CrawlControl } from '../hooks/hooks.js';
import { RuleSet, stores } from '../links/rules.js';
import type { HookedLink } from '../pages/download.js';
import { type FoundRules, siteOf } from './found-rules.js';
import { digestPage } from './page-digest.js';
import { proposeRules } from './patterns.js';
import { ACTION_OF_ROLE, planFor } from './plan.js';
import { fetchSample, sampleSite } from './sample-site.js';
import { groupByShape } from './shapes.js';
import { asFilterRule, type FoundSite } from './site-files.js';
import type { SiteHealthWatch } from './site-health.js';
import { withoutParams } from './survey.js';

const PAGES_TO_SAMPLE = 40;
/** A site gains sections that no broken rule gives away. */
const FIND_AGAIN_MS = 30 * DAY_MS;
const TRY_AGAIN_MS = 6 * HOUR_MS;
const LEAST_COVERED_SHARE = 0.5;
/** With this many lists that lead to no article and none that does, the articles have moved. */
const EMPTY_LISTS = 3;
const MAX_FEED_ENTRIES = 5000;

type Plan = Pick<FoundSite, 'home' | 'rules' | 'sitemaps' | 'indexes' | 'ignoreParams' | 'timeZone' | 'covered'>;

export class AutoRules implements BuiltIn {
  readonly name = 'rules: auto';
  /** A site is sampled at most once in a sitting. */
  private readonly searches = new Map<string, Promise<void>>();
  private readonly emptyLists = new Map<string, number>();
  private signal?: AbortSignal;

  constructor(
    private readonly context: BuiltInContext,
    private readonly found: FoundRules,
    private readonly health: SiteHealthWatch,
  ) {}

  onStart({ signal }: CrawlControl): void {
    this.signal = signal;
  }

  async onParsed(page: HookedPage): Promise<void> {
    const { download } = page;
    const seed = siteOf(download);
    if (seed === undefined || !download.plan.follow) return;
    const isSeed = download.item.visit.seed === true;
    if (!this.searches.has(seed) && this.isDue(seed, page, isSeed))
      this.searches.set(seed, this.find(seed, isSeed ? page : undefined));
    await this.searches.get(seed);
    const site = this.found.sites.get(seed);
    if (site === undefined) return;
    if (isSeed) this.health.sawSeed(site, this.covers(site, page));
    const zone = this.context.timeZone === undefined ? site.timeZone : undefined;
    const carried = { Site: seed, ...(zone && { 'Time-Zone': zone }) };
    const starts = [...site.indexes.map((url) => ({ url })), ...site.sitemaps.map((url) => ({ url, listing: true }))];
    const ignored = compileIgnoredParams(site.ignoreParams);
    // Another site's rules are for its own links.
    const own = page.links.filter(({ url }) => this.isOwn(site, url));
    page.links = [...own, ...(isSeed ? starts : [])].map((link: HookedLink) => ({
      ...link,
      url: withoutParams(link.url, (name) => ignored?.test(name) ?? false),
      carried: { ...link.carried, ...carried },
    }));
  }

  private isOwn({ home }: FoundSite, url: string): boolean {
    const domain = this.found.domainOf(url);
    return domain === this.found.domainOf(home) || this.found.match(url) < 0;
  }

  private isDue(seed: string, page: HookedPage, isSeed: boolean): boolean {
    const site = this.found.sites.get(seed);
    if (site === undefined) return true;
    const isBroken = (isSeed && !this.covers(site, page)) || this.listsAreEmpty(seed, page);
    const now = Date.now();
    return (isBroken || now > site.foundAt + FIND_AGAIN_MS) && now > (site.triedAt ?? 0) + TRY_AGAIN_MS;
  }

  private covers({ rules, covered }: FoundSite, { links }: HookedPage): boolean {
    return rules.length > 0 && coveredBy(rules, links) >= covered * LEAST_COVERED_SHARE;
  }

  private listsAreEmpty(seed: string, { links, download: { plan, item } }: HookedPage): boolean {
    if (plan.store || item.visit.listing) return false;
    const { task } = this.context;
    const hasArticles = links.some(({ url }) => stores(task.rules[this.found.match(url)]?.action));
    const count = hasArticles ? -Infinity : (this.emptyLists.get(seed) ?? 0) + 1;
    this.emptyLists.set(seed, count);
    return count >= EMPTY_LISTS;
  }

  /** A search that finds nothing leaves the rules as they were: the site may only be down. */
  private async find(seed: string, page: HookedPage | undefined): Promise<void> {
    const plan = await this.planOf(seed, page);
    // The page then keeps its lease for the next sitting.
    if (this.signal?.aborted) throw aborted();
    const now = Date.now();
    const earlier = this.found.sites.get(seed);
    const isNews = plan !== undefined && JSON.stringify(plan.rules) !== JSON.stringify(earlier?.rules);
    const nothing = { home: page?.url ?? seed, rules: [], sitemaps: [], indexes: [], ignoreParams: [], covered: 0 };
    const base: FoundSite = earlier ?? { version: 1, seed, ...nothing, foundAt: now };
    this.found.remember({ ...base, ...(plan && { ...plan, foundAt: now }), triedAt: isNews ? undefined : now });
    if (!isNews) return;
    this.context.admission.forgetRefusals();
    this.health.foundRules(seed, Boolean(earlier?.rules.length));
  }

  private async planOf(seed: string, page: HookedPage | undefined): Promise<Plan | undefined> {
    const { task, gate, admission } = this.context;
    if (page && !isHtml(page.download.mediaType)) return planOfFeed(page);
    const isAllowed = (url: string): boolean => {
      const plan = admission.plan({ url });
      return !('reason' in plan && plan.reason === 'avoided');
    };
    const source = { task, gate, signal: this.signal, isAllowed };
    const first = page ?? (await fetchSample(seed, source));
    if (typeof first === 'string') return undefined;
    const survey = await sampleSite(digestPage(first.url, first.body), source, { maxPages: PAGES_TO_SAMPLE });
    const { seeds, sitemaps, avoided, rules: proposed, ignoreParams, timeZone, notes } = planFor(survey);
    if (notes.length > 0) return undefined;
    const rules = [
      ...avoided.map((pattern) => ({ action: 'AVOID' as const, pattern })),
      ...proposed.map(({ role, pattern, linksWithin }) => ({ action: ACTION_OF_ROLE[role], pattern, linksWithin })),
    ];
    const zone = timeZone.by === 'machine' ? undefined : timeZone.id;
    const covered = coveredBy(rules, survey.start.anchors);
    return { home: first.url, rules, sitemaps, indexes: seeds.slice(1), ignoreParams, timeZone: zone, covered };
  }
}

/** Whatever a feed or sitemap lists is an article. */
function planOfFeed({ links }: HookedPage): Plan | undefined {
  const urls = links.flatMap(({ url, listing }) => (listing ? [] : url)).slice(0, MAX_FEED_ENTRIES);
  if (urls.length === 0) return undefined;
  const shapes = groupByShape(urls).map((shape) => ({ ...shape, role: 'detail' as const, paging: false }));
  const rules = proposeRules(shapes).map(({ pattern }) => ({ action: 'STORE' as const, pattern }));
  return { home: urls[0], rules, sitemaps: [], indexes: [], ignoreParams: [], covered: coveredBy(rules, links) };
}

function coveredBy(rules: FoundSite['rules'], links: { url: string }[]): number {
  const set = new RuleSet(rules.map(asFilterRule));
  return [...new Set(links.map(({ url }) => url))].filter(
    (url) => (rules[set.match(url)]?.action ?? 'AVOID') !== 'AVOID',
  ).length;
}
