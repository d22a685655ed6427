// From a sample of a site to what a crawl of it needs.
import { escapeForRule } from '../../escape-regex.js';
import { withoutSessionIds } from '../../http/session-ids.js';
import { isLinkedSite, linkedSiteRules } from './linked-site.js';
import { type ProposedRule, proposeRules } from './patterns.js';
import { classifyShapes } from './roles.js';
import type { Survey } from './survey.js';
import { findTimeZone, type SiteZone } from './time-zone.js';

const MAX_AVOIDED = 12;
/** A sitemap lists these even where no menu does. */
const ABOUT_PAGES = ['/about/', '/contact/', '/privacy-policy/'];

export const ACTION_OF_ROLE = { detail: 'STORE', both: 'FOLLOW_STORE', list: 'FOLLOW' } as const;

export interface SitePlan {
  /** The address as it was given, after redirects, and any index of the site's pages. */
  seeds: string[];
  /** Sitemaps and feeds. */
  sitemaps: string[];
  avoided: string[];
  rules: ProposedRule[];
  ignoreParams: string[];
  timeZone: SiteZone;
}

/** There are `notes` if no articles were found. */
export function planFor(survey: Survey): SitePlan & { notes: string[] } {
  const { rules, notes } = rulesFor(survey);
  const names = [...survey.trackingParams, ...survey.sessionParams].map((name) =>
    escapeForRule(name).replace('\\*', '\\w+'),
  );
  const trailing = names.length > 0 ? `(?:[?&;](?:${names.join('|')})=.*)?` : '';
  const regexes = rules.map(({ pattern }) => new RegExp(`^${pattern}${trailing}$`));
  const ruleFor = (url: string): ProposedRule | undefined => rules[regexes.findIndex((regex) => regex.test(url))];
  const isStored = (url: string): boolean => (ruleFor(url)?.role ?? 'list') !== 'list';
  // A feed of comments, or of a wiki's differences, leads to nothing new.
  const sitemaps = [...survey.listings]
    .filter(([, entries]) => entries.some(({ href, listing }) => listing || (isStored(href) && !href.includes('#'))))
    .map(([url]) => url);
  const about = sitemaps.length > 0 ? ABOUT_PAGES.map((path) => new URL(path, survey.start.url).href) : [];
  return {
    seeds: [...new Set([survey.start, ...survey.indexes.slice(-1)].map(({ url }) => withoutSessionIds(url)))],
    sitemaps,
    avoided: [...new Set([...survey.utilityPages(), ...about])]
      .filter(ruleFor)
      .slice(0, MAX_AVOIDED)
      .map(escapeForRule),
    rules: rules.map((rule) => ({ ...rule, pattern: rule.pattern + trailing })),
    ignoreParams: [...survey.trackingParams],
    timeZone: findTimeZone([...survey.pages.values()], (page) => instantsOf(page.url, survey)),
    notes,
  };
}

function instantsOf(url: string, { listings, modified }: Survey): number[] {
  const entries = [...listings.values()].flat().filter(({ href }) => href === url || href.startsWith(`${url}&`));
  return [modified.get(url) ?? Number.NaN, ...entries.flatMap(({ dates = [] }) => dates.map(Date.parse))];
}

/** There is always a rule that stores, so that the task runs. */
function rulesFor(survey: Survey): { rules: ProposedRule[]; notes: string[] } {
  const rules = isLinkedSite(survey) ? linkedSiteRules(survey) : proposeRules(classifyShapes(survey));
  if (rules.some(({ role }) => role !== 'list')) return { rules, notes: [] };
  if (rules.length > 0) {
    const note = 'No detail pages were found, so the task stores the lists themselves.';
    return { rules: rules.map((rule) => ({ ...rule, role: 'both' })), notes: [note] };
  }
  const { url } = survey.start;
  const note =
    'No link led to another page of the site that may be fetched, so the task stores this page alone. ' +
    'If scripts add its links, set render: true on the rule.';
  return { rules: [{ role: 'detail', paging: false, pattern: escapeForRule(url), urls: [url] }], notes: [note] };
}
