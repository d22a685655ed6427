// Among a thousand sites, one that breaks moves no total. So each is judged by itself.
import { groupBy } from '../../collections.js';
import { siteReportDir } from '../../drift/folder.js';
import type { Drift, DriftVerdict } from '../../drift/report.js';
import { reviewRun } from '../../drift/review.js';
import { RowDriftWatch } from '../../extract/drift-watch.js';
import type { PageResult } from '../../extract/page-result.js';
import type { Rules } from '../../extract/rules.js';
import type { Failure } from '../../frontier/frontier.js';
import { hostOf } from '../../http/url.js';
import type { Logger } from '../../logger.js';
import type { Task } from '../../task/task.js';
import type { HostGate } from '../fetch/host-gate.js';
import type { Download } from '../pages/download.js';
import type { SiteHealth } from '../summary.js';
import { type FoundRules, siteOf } from './found-rules.js';
import type { FoundSite } from './site-files.js';

const LEAST_FAILURES = 3;

interface SiteRun {
  stored: number;
  rows: number;
  found?: 'new' | 'found-again';
  extraction?: RowDriftWatch;
}

export class SiteHealthWatch {
  private readonly runs = new Map<string, SiteRun>();

  /** `shapes` are those of the extraction's rules, if the run extracts. */
  constructor(
    private readonly task: Task,
    private readonly found: FoundRules,
    private readonly shapes: Rules['shapes'] | undefined,
  ) {}

  foundRules(seed: string, isAgain: boolean): void {
    this.runOf(seed).found = isAgain ? 'found-again' : 'new';
  }

  /** The seed has arrived, and the site's rules do or do not cover its links. */
  sawSeed(site: FoundSite, isCovered: boolean): void {
    const detail =
      site.rules.length > 0
        ? 'its links no longer fit its rules, and no others were found'
        : 'no articles were found; if scripts add its links, give it a rule with render';
    this.setTrouble(site, isCovered ? undefined : { status: 'no-articles', detail });
  }

  sawStored(page: Download, result: PageResult | undefined): void {
    const seed = siteOf(page);
    if (seed === undefined) return;
    const run = this.runOf(seed);
    run.stored++;
    if (result === undefined || this.shapes === undefined) return;
    run.rows += result.rows.length;
    // Adding a seed must not start every other site's baseline anew.
    run.extraction ??= new RowDriftWatch({ ...this.task, crawl: undefined }, this.shapes);
    run.extraction.add(result);
  }

  /** Leaves a report for each site that gave pages. */
  review(
    failures: Failure[],
    gate: HostGate,
    reportDir: string,
    logger: Logger,
  ): DriftVerdict & { sites: SiteHealth[] } {
    const failed = groupBy(failures, ({ url }) => this.found.domainOf(url));
    const seeds = this.task.crawl?.seeds.map(({ url }) => url) ?? [];
    const listed = new Set([
      ...seeds,
      ...(this.task.crawl?.seedFile ? this.found.sites.keys() : []),
      ...this.runs.keys(),
    ]);
    const drift: Drift[] = [];
    let driftFree = true;
    const sites = [...listed].map((seed): SiteHealth => {
      const known = this.found.sites.get(seed);
      const own = failed.get(this.found.domainOf(known?.home ?? seed)) ?? [];
      const down = [...(failed.get(this.found.domainOf(seed)) ?? []), ...own].find(
        ({ url }) => url === seed || url === known?.home,
      );
      if (down && known) this.setTrouble(known, { status: 'unreachable', detail: down.reason });
      // A seed that answers 304 is shown to no hook.
      else if (known?.trouble?.status === 'unreachable' && gate.hostNamed(hostOf(seed)).pace.requests > 0)
        this.setTrouble(known, undefined);
      const { stored, rows, found, extraction } = this.runOf(seed);
      const counts = { ending: 'finished' as const, pages: stored, rows, seconds: 0, skipped: {}, failed: {} };
      const verdict =
        extraction &&
        reviewRun(
          siteReportDir(reportDir, seed),
          { stages: [extraction.observation()], counts, sizeVaries: true },
          logger,
        );
      const drifted = (verdict?.drift ?? []).map((each) => ({ ...each, message: `${seed}: ${each.message}` }));
      const { trouble, rules = [] } = this.found.sites.get(seed) ?? {};
      if (trouble?.status === 'no-articles' && rules.length > 0) {
        const rule = this.task.crawl?.rules.findIndex(({ auto }) => auto) ?? 0;
        drifted.push({
          kind: 'rule-unmatched',
          stage: 'crawl',
          rule,
          message: `${seed}: ${trouble.detail}.`,
          samples: [seed],
        });
      }
      drift.push(...drifted);
      driftFree &&= verdict?.driftFree ?? true;
      const health = { site: seed, stored, failed: own.length };
      if (trouble) return { ...health, ...trouble, since: new Date(trouble.since).toISOString() };
      if (down) return { ...health, status: 'unreachable', detail: down.reason };
      if (own.length >= LEAST_FAILURES && own.length > stored)
        return { ...health, status: 'failing', detail: own[0].reason };
      return { ...health, status: drifted.length > 0 ? 'drift' : (found ?? 'ok') };
    });
    return { drift, driftFree: driftFree && drift.length === 0, sites };
  }

  private setTrouble(site: FoundSite, trouble: Omit<NonNullable<FoundSite['trouble']>, 'since'> | undefined): void {
    if (trouble?.status !== site.trouble?.status)
      this.found.remember({ ...site, trouble: trouble && { ...trouble, since: Date.now() } });
  }

  private runOf(seed: string): SiteRun {
    const run = this.runs.get(seed) ?? { stored: 0, rows: 0 };
    this.runs.set(seed, run);
    return run;
  }
}
