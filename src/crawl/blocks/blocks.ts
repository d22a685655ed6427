// What the rest of a crawl asks about block pages: of a page that has arrived, and of a redirect.

import type { Failure, Visit } from '../../frontier/frontier.js';
import { type PageSigns, signsOf } from '../../html/notices/signs.js';
import { decodeText } from '../../http/charset.js';
import type { HttpResponse } from '../../http/exchange.js';
import { isHtml, mediaTypeOf } from '../../http/media-type.js';
import type { CrawlTask } from '../../task/crawl-task.js';
import type { FetchItem } from '../fetch/fetch-item.js';
import type { Admission, Plan } from '../links/admission.js';
import type { Outcome } from '../outcome.js';
import type { CrawlCounts } from '../summary.js';
import { askedUrl, BlockJudge, type BlockVerdict } from './block-judge.js';
import { isMarkedAsChallenge } from './challenge.js';
import { judgeRefusals } from './refusals.js';
import { readShapes, writeShapes } from './shape-file.js';
import { WallRedirects } from './wall-redirects.js';

/** Some firewalls send their challenge as 202. */
const WHOLE_PAGE = [200, 202, 203];

const MARKED: PageSigns = {
  bytes: 0,
  headlines: 0,
  says: 'sure',
  notice: { kind: 'challenge', words: "a firewall's header" },
};

export class Blocks {
  private readonly judge: BlockJudge;
  private forbidden: string[];
  private readonly redirects = new WallRedirects();
  /** Items that follow a suspect redirect themselves, with the plan of the URL that was asked for. */
  private readonly following = new WeakMap<FetchItem, Plan>();

  /** `retract` makes a page new again that this run has stored. */
  constructor(
    private readonly stateDir: string,
    private readonly admission: Admission,
    retract: (visit: Visit) => void,
  ) {
    const earlier = readShapes(stateDir);
    this.judge = new BlockJudge(earlier, retract);
    this.forbidden = earlier.forbidden ?? [];
  }

  /** `text` is the page as UTF-8. `signs` may have been read from it already, on another thread. */
  judgePage(
    item: FetchItem,
    plan: Plan,
    response: HttpResponse,
    text: Buffer | undefined,
    signs?: PageSigns,
  ): BlockVerdict {
    const { visit, host } = item;
    const marked = isMarkedAsChallenge(response);
    if (!marked && (text === undefined || !WHOLE_PAGE.includes(response.status))) return 'real';
    const html = isHtml(mediaTypeOf(response.headers['content-type'], response.body));
    const read = (closely: boolean): PageSigns => signsOf(text as Buffer, askedUrl(visit), html, closely);
    return this.judge.judge({
      visit,
      plan,
      host: host.name,
      pace: host.pace,
      html: html ? text : undefined,
      signs: marked ? MARKED : (signs ?? read(false)),
      closely: () => read(true),
      isPassing: item.borrowed,
    });
  }

  /** `follow` has the item fetch the hop itself, and ask `judgeLanding`. A hop that the rules refuse is never fetched. */
  judgeRedirect(item: FetchItem, plan: Plan, hop: Visit): 'follow' | Outcome | undefined {
    const asked = this.following.get(item) ?? (plan.store && !item.borrowed ? plan : undefined);
    const suspect = asked && hop.judgedAs === undefined && this.redirects.suspect(askedUrl(hop), hop.url);
    if (!asked || !suspect) return undefined;
    const direct = this.admission.plan(hop);
    if ('reason' in direct) {
      if (suspect === 'shared' && direct.reason !== 'no-rule') return undefined;
      item.visit = item.lease.visit;
      return this.judge.refuseRedirect(item.host.pace, suspect === 'shared' ? undefined : suspect, hop.url);
    }
    this.following.set(item, asked);
    return 'follow';
  }

  /** Undefined unless a suspect redirect has ended in a notice. */
  judgeLanding(item: FetchItem, response: HttpResponse): Outcome | undefined {
    const plan = this.following.get(item);
    if (plan === undefined) return undefined;
    const { status, headers, body } = response;
    const verdict: BlockVerdict =
      status >= 400
        ? { kind: 'fail', reason: `http-${status}`, detail: `after a redirect to ${item.visit.url}` }
        : this.judgePage(item, plan, response, decodeText(body, headers['content-type']).text);
    if (verdict === 'real') this.redirects.clear(askedUrl(item.visit), item.visit.url);
    if (typeof verdict === 'string') return undefined;
    if (verdict.kind === 'fail') item.visit = item.lease.visit;
    return verdict;
  }

  /** For a run that has finished. */
  isMostlyRefused(task: CrawlTask, counts: CrawlCounts, failures: Iterable<Failure>): boolean {
    const { mostlyRefused, forbidden } = judgeRefusals(task, counts, failures, this.forbidden);
    this.forbidden = forbidden;
    return mostlyRefused;
  }

  /** Leaves what this run has learned to the next. */
  save(): void {
    const shapes = this.judge.shapes();
    if (shapes) writeShapes(this.stateDir, { ...shapes, forbidden: this.forbidden });
  }
}
