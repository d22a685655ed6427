// The rules of all the sites under `rules: auto`. The task has one rule for each thing that a found rule can do, and a
// match gives that one's index, so the task stays the same however its sites change.

import { groupBy } from '../../collections.js';
import { domainOf } from '../../http/domain.js';
import { trimOldest } from '../../http/trim-oldest.js';
import { hostOf } from '../../http/url.js';
import type { CrawlTask } from '../../task/crawl-task.js';
import { RuleSet } from '../links/rules.js';
import type { Download } from '../pages/download.js';
import { asFilterRule, type FoundRule, type FoundSite, readSites, writeSite } from './site-files.js';

const MAX_HOSTS = 50_000;

/** The seed that a page was reached from. It travels as a header, so a node that has not seen the site can sample it. */
export function siteOf({ carried, item: { visit } }: Download): string | undefined {
  return carried?.Site ?? (visit.seed ? (visit.via?.[0] ?? visit.url) : undefined);
}

export class FoundRules {
  readonly sites: Map<string, FoundSite>;
  private byDomain?: Map<string, FoundSite[]>;
  private readonly compiled = new Map<string, { rules: FoundRule[]; set: RuleSet }>();
  private readonly domains = new Map<string, string>();

  constructor(
    private readonly task: CrawlTask,
    private readonly stateDir: string,
  ) {
    this.sites = new Map(readSites(stateDir).map((site) => [site.seed, site]));
  }

  /** The index of the task's rule that does what the found one says, or -1. */
  match(url: string): number {
    const domain = this.domainOf(url);
    let compiled = this.compiled.get(domain);
    if (compiled === undefined) {
      this.byDomain ??= groupBy([...this.sites.values()], ({ home }) => this.domainOf(home));
      const rules = this.byDomain.get(domain)?.flatMap((site) => site.rules);
      if (rules === undefined) return -1;
      compiled = { rules, set: new RuleSet(rules.map(asFilterRule)) };
      this.compiled.set(domain, compiled);
    }
    const found = compiled.rules[compiled.set.match(url)];
    return this.task.rules.findIndex(
      ({ auto, action, linksWithin }) => auto && action === found?.action && linksWithin === found.linksWithin,
    );
  }

  remember(site: FoundSite): void {
    writeSite(this.stateDir, site);
    const earlier = this.sites.get(site.seed);
    this.sites.set(site.seed, site);
    if (earlier?.rules === site.rules) return;
    this.byDomain = undefined;
    for (const { home } of [site, earlier ?? site]) this.compiled.delete(this.domainOf(home));
  }

  /** With its port. */
  domainOf(url: string): string {
    const host = hostOf(url);
    let domain = this.domains.get(host);
    if (domain === undefined) {
      const parsed = URL.parse(url);
      domain = parsed ? `${domainOf(parsed)}:${parsed.port}` : '';
      trimOldest(this.domains.set(host, domain), MAX_HOSTS);
    }
    return domain;
  }
}
