// Tells the page that was asked for from a notice in its place, by its own signs and by those of its rule's other pages.
import type { Visit } from '../../frontier/frontier.js';
import { describeNotice, type PageSigns } from '../../html/notices/signs.js';
import type { NoticeKind } from '../../html/notices/words.js';
import { trimOldest } from '../../http/trim-oldest.js';
import { hostOf } from '../../http/url.js';
import { digestOf } from '../../state/state-dir.js';
import type { HostPace } from '../fetch/host-pace.js';
import type { Plan } from '../links/admission.js';
import type { Outcome } from '../outcome.js';
import { BlockBackoff } from './block-backoff.js';
import { FrontPages } from './front-pages.js';
import { isSameStory } from './same-story.js';
import type { Shapes } from './shape-file.js';
import {
  addUsual,
  isKnownWell,
  isNoticeLength,
  isSameSize,
  isSmaller,
  isUnusualToRepeat,
  keep,
  noUsualPages,
  SENTENCE,
  standsOut,
  type UsualPages,
} from './usual-pages.js';

/** This many URLs with one page are a pattern. */
const MANY = 3;
/** A suspect is asked for once more, by when the pages behind it have shown whether it is one of many. */
const SECOND_LOOK_MS = 1000;
/** A notice with this many links is inside the site's template, so it is the site's own and not its firewall's. */
const MENU_LINKS = 10;
const MAX_RULES = 500;
const MAX_SHAPES = 10_000;
const MAX_KEPT = 1000;

/** A `doubtful` page is kept but not remembered. With an outcome, nothing is made of it. */
export type BlockVerdict = 'real' | 'doubtful' | Outcome;

export interface Arrival {
  visit: Visit;
  plan: Plan;
  host: string;
  pace: HostPace;
  html: Buffer | undefined;
  signs: PageSigns;
  /** The signs of the page parsed, for one that is `unread`. */
  closely(): PageSigns;
  /** It is where a redirect leads, and is only looked at. Many URLs may well be aliases of one real page. */
  isPassing: boolean;
}

/** The URLs that gave one shape. */
interface Repeats {
  bytes: number;
  urls: string[];
  /** Those that passed for real, before the pattern showed. */
  trusted: Visit[];
}

interface RulePages {
  usual: UsualPages;
  /** The latest that passed unread or have a shape. An unread one has its visit until another page has come that looks the same. */
  latest: { visit?: Visit; signs: PageSigns }[];
  /** Of the latest real pages that have no shape. */
  urls: string[];
}

export class BlockJudge {
  private readonly rules = new Map<string, RulePages>();
  private readonly repeats = new Map<number, Repeats>();
  private readonly putOff = new Set<string>();
  private readonly doubted: string[] = [];
  private readonly backoff: BlockBackoff;
  private readonly fronts: FrontPages;

  /** `retract` makes a page new again that this run has stored. */
  constructor(
    private readonly earlier: Shapes,
    private readonly retract: (visit: Visit) => void,
  ) {
    for (const [key, usual] of Object.entries(earlier.usual)) this.rules.set(key, { usual, latest: [], urls: [] });
    this.backoff = new BlockBackoff(earlier.runsCutShort);
    this.fronts = new FrontPages(earlier.fronts);
  }

  judge(arrival: Arrival): BlockVerdict {
    const { visit, plan, host, pace, html, signs } = arrival;
    if (signs.says === 'sure') return this.refuse(pace, signs);
    if (html) this.fronts.note(host, visit, plan, signs, html);
    // A list may well be empty under many URLs, and nothing of it is kept.
    const verdict = plan.store && signs.headlines !== 0 ? this.compare(arrival) : 'real';
    if (verdict === 'real') this.backoff.served(pace);
    return verdict;
  }

  refuseRedirect(pace: HostPace, kind: NoticeKind | undefined, target: string): Outcome {
    this.backoff.refused(pace, kind !== 'challenge' && kind !== 'block');
    const detail = `${kind ? 'it' : 'like many URLs of its rule, it'} redirects to ${target}`;
    return { kind: 'fail', reason: kind === 'not-found' ? 'soft-404' : 'blocked', detail };
  }

  /** What later runs should know, if anything. */
  shapes(): Shapes | undefined {
    const { refused, doubted, runsCutShort } = this.earlier;
    if (this.rules.size === 0 && !this.backoff.leftAHost) return undefined;
    return {
      usual: Object.fromEntries(Array.from(this.rules, ([key, { usual }]) => [key, usual])),
      refused,
      fronts: Object.fromEntries(this.fronts.byHost),
      doubted: [...new Set([...doubted, ...this.doubted])].slice(-MAX_KEPT),
      runsCutShort: this.backoff.leftAHost ? runsCutShort + 1 : 0,
    };
  }

  private compare({ visit, plan, host, pace, html, signs: first, closely, isPassing }: Arrival): BlockVerdict {
    const url = askedUrl(visit);
    const { usual, latest, urls } = this.pagesLike(url, plan);
    if (html && this.fronts.isCopy(host, visit, plan, first, html, latest)) {
      this.backoff.refused(pace, true);
      return { kind: 'fail', reason: 'soft-404', detail: "the site's front page came in its place" };
    }
    const alike = latest.find(
      ({ signs }) => signs.headlines === first.headlines && isSameSize(signs.bytes, first.bytes),
    );
    // Where many pages share a title, looking the same means nothing.
    const twin =
      alike && usual.digests.indexOf(first.headlines) === usual.digests.lastIndexOf(first.headlines)
        ? alike.visit
        : undefined;
    if (alike) alike.visit = undefined;
    const signs = first.unread && (alike || !isKnownWell(usual) || isSmaller(usual, first)) ? closely() : first;
    if (signs.says === 'sure') {
      if (twin) this.retract(twin);
      return this.refuse(pace, signs);
    }
    if (isPassing && (signs.shape === undefined || !(signs.says || isSmaller(usual, signs)))) return 'real';
    if (signs.shape === undefined) {
      if (signs.unread) keep(latest, { visit, signs });
      keep(urls, url);
      addUsual(usual, signs);
      return 'real';
    }

    if (!alike) keep(latest, { signs });
    const repeats = this.countRepeat(url, signs, twin, urls);
    const times = repeats.urls.length;
    const isOdd = times > 1 && (signs.says !== undefined || isUnusualToRepeat(usual, signs));
    const isSuspect = isOdd || signs.says === 'likely' || standsOut(usual, signs);
    const isKnown = this.earlier.refused.includes(signs.shape);
    const isRepeated = times >= MANY && (isNoticeLength(signs) || signs.blank === true);
    if (isKnown || isOdd || isRepeated) for (const earlier of repeats.trusted.splice(0)) this.retract(earlier);
    if (isKnown || (isOdd && times >= (signs.says === 'likely' ? 2 : MANY))) {
      if (!isKnown) keep(this.earlier.refused, signs.shape, MAX_KEPT);
      return this.refuse(pace, signs);
    }
    if (isSuspect) {
      const doubt = digestOf([url, signs.shape]);
      // No other URL gives this page, and this one gave it in an earlier run too.
      if (times === 1 && this.earlier.doubted.includes(doubt)) {
        keep(repeats.trusted, visit, MANY);
        return 'real';
      }
      if (!this.putOff.delete(url)) {
        this.putOff.add(url);
        return { kind: 'again', afterMs: SECOND_LOOK_MS, orWhenIdle: true };
      }
      keep(this.doubted, doubt, MAX_KEPT);
      return 'doubtful';
    }
    if (isRepeated || isPassing) return 'doubtful';
    keep(repeats.trusted, visit, MANY);
    // Lists and leaves may share a rule, and a list of links says nothing of its leaves.
    if (!(plan.follow && signs.targets && (signs.text ?? 0) < SENTENCE)) addUsual(usual, signs);
    return 'real';
  }

  /** A rule that follows links often covers a whole site, whose sections are not alike. */
  private pagesLike(url: string, { rule, follow }: Plan): RulePages {
    const section = follow ? (/^\w+:\/\/[^/]+\/([a-z]+)[/?]/i.exec(url)?.[1] ?? '') : '';
    const key = `${hostOf(url)}/${section} ${rule?.patterns[0]}`;
    let pages = this.rules.get(key);
    if (pages === undefined) {
      pages = { usual: noUsualPages(), latest: [], urls: [] };
      trimOldest(this.rules.set(key, pages), MAX_RULES);
    }
    return pages;
  }

  private countRepeat(url: string, { shape, bytes }: PageSigns, twin: Visit | undefined, others: string[]): Repeats {
    let repeats = this.repeats.get(shape as number);
    // Pages that show the same may still differ, in the data of their scripts.
    if (repeats === undefined || !isSameSize(repeats.bytes, bytes)) {
      repeats = { bytes, urls: [], trusted: [] };
      trimOldest(this.repeats.set(shape as number, repeats), MAX_SHAPES);
    }
    if (twin) repeats.trusted.push(twin);
    const { urls } = repeats;
    for (const each of twin ? [askedUrl(twin), url] : [url])
      if (urls.length < MANY && !urls.some((known) => isSameStory(known, each, others))) urls.push(each);
    return repeats;
  }

  private refuse(pace: HostPace, { says, notice, targets = 0 }: PageSigns): Outcome {
    const kind = notice?.kind;
    const isMissing = kind === 'not-found' || (kind === undefined && targets >= MENU_LINKS);
    this.backoff.refused(pace, isMissing || kind === 'login');
    const detail =
      says === 'sure' && notice ? describeNotice(notice) : 'many URLs of its rule give this same small page';
    return { kind: 'fail', reason: isMissing ? 'soft-404' : 'blocked', detail };
  }
}

/** The address before any redirect. */
export function askedUrl(visit: Visit): string {
  return visit.via?.[0] ?? visit.url;
}
