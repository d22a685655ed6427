// Ends the calendars and pagers that lead on for ever, by how long they have led to nothing that the task stores.
import { MONTH_STARTS } from '../../dates/languages.js';
import type { Link } from '../../frontier/frontier.js';
import { trimOldest } from '../../http/trim-oldest.js';
import { hostOf } from '../../http/url.js';
import { fingerprint, newFingerprint } from '../../state/fingerprint.js';
import { FingerprintSet } from '../../state/fingerprint-set.js';
import type { Admission } from './admission.js';

/** How many of a host's lists may be empty in a row. A real archive has gaps, but none of this many months or days. */
const MAX_EMPTY = { months: 300, dates: 1000, other: 5000 };
/** From this many on, a list is searched for pages that other lists or earlier runs have given already. */
const SEARCHED_FROM = 20;
/** A form of URL is taken for empty only on the word of this many of its own pages. */
const LEAST_OF_A_FORM = 50;
export const MAX_HOSTS = 10_000;
export const MAX_FORMS = 1000;

const NUMBER = new RegExp(String.raw`-?\d+|\b(?:${MONTH_STARTS})[a-z]{0,6}\b`, 'gi');
const MONTH = /^\D*(?:\d{4}\D{0,8}(?:0?[1-9]|1[0-2])|\d\d?\D{1,8}\d{4})\D*$/;
const DATED =
  /\d{4}[-/_.]\d\d?\b|(?:19|20)\d\d[01]\d|=1\d{9}\b|[?&](?:y|m|ym)=|cal|event|agenda|year|month|week|day|date|rili/i;

interface Streak {
  empty: number;
  /** By the form of URL, which is the URL without its numbers. */
  forms: Map<string, { empty: number; limit: number }>;
}

export class EndlessLists {
  private readonly streaks = new Map<string, Streak>();
  private readonly listed = new FingerprintSet();
  private readonly print = newFingerprint();

  constructor(private readonly admission: Admission) {}

  /** Takes the admitted links of a page that is only followed, and gives those to queue. `allUrls` has its other links too. */
  trim(url: string, links: Link[], allUrls: () => string[]): Link[] {
    const host = hostOf(url);
    const streak = this.streaks.get(host) ?? { empty: 0, forms: new Map() };
    const isFirstListing = (found: string): boolean =>
      this.stores(found) && this.listed.add(fingerprint(this.admission.keyOf({ url: found }), this.print));
    if (
      links.some(({ visit }) => visit.listing || this.stores(visit.judgedAs ?? visit.url)) ||
      (streak.empty >= SEARCHED_FROM && allUrls().filter(isFirstListing).length > 0)
    ) {
      this.streaks.delete(host);
      return links;
    }
    trimOldest(this.streaks.set(host, streak), MAX_HOSTS);
    const form = streak.forms.get(formOf(url)) ?? { empty: 0, limit: limitFor(url) };
    // A tree of categories may be wide before it gives a page, but it ends.
    if (form.limit === MAX_EMPTY.other && links.length > 1) return links;
    trimOldest(streak.forms.set(formOf(url), form), MAX_FORMS);
    form.empty++;
    streak.empty++;
    return links.filter(({ visit }) => {
      const target = streak.forms.get(formOf(visit.url));
      if (!target || target.empty < LEAST_OF_A_FORM || streak.empty < target.limit) return true;
      const detail = `the last ${target.limit} lists of its host led to no page to store`;
      return this.admission.countSkip(visit.url, { reason: 'endless-list', detail });
    });
  }

  private stores(url: string): boolean {
    const plan = this.admission.plan({ url });
    return 'store' in plan && plan.store;
  }
}

export function formOf(url: string): string {
  return url.replace(NUMBER, '0');
}

export function limitFor(url: string): number {
  const path = url.slice(url.indexOf('/', 8));
  if (!DATED.test(path)) return MAX_EMPTY.other;
  return MONTH.test(path) ? MAX_EMPTY.months : MAX_EMPTY.dates;
}
