// What the drift alarm needs to know of an extraction.
import type { ArchivedPage } from '../archive/page.js';
import { readBaseline } from '../drift/folder.js';
import type { Observation, RuleObservation } from '../drift/observation.js';
import { MAX_EXAMPLES, OutlineSample, UrlSample } from '../drift/samples.js';
import { type BaselineScope, extractScope } from '../drift/scope.js';
import type { ProcessorRule } from '../task/extract-task.js';
import type { Task } from '../task/task.js';
import { countRows, newRuleYield } from './counts.js';
import { type PageResult, rowsByRule } from './page-result.js';
import type { Rules } from './rules.js';
import type { RuleYield } from './summary.js';
import { detached } from './values.js';

/**
 * A folder that grows by a day's archive at a time would hide a change among all its older pages. So pages that were
 * fetched since the last healthy run are counted apart, and if there are any, they alone are judged.
 */
export class RowDriftWatch {
  private readonly fresh: PageGroup;
  private readonly older: PageGroup;
  private scope?: BaselineScope;
  private repairedAfter = '';
  private judgedUntil = '';
  private newest = 0;

  /** `reportDir` is given when the pages come from archives. */
  constructor(
    private readonly task: Task,
    shapes: Rules['shapes'],
    private readonly reportDir?: string,
  ) {
    [this.fresh, this.older] = [0, 1].map(() => new PageGroup(task.extract?.rules ?? [], shapes));
  }

  /** Without `page`, the template is left to the crawl. */
  add(result: PageResult, page?: ArchivedPage): void {
    if (result.skipped[0]?.reason === 'duplicate') return;
    this.scope ??= this.open(result.url);
    const fetched = page?.headers.Fetched ?? '';
    if (fetched !== '') this.newest = Math.max(this.newest, Date.parse(fetched) || 0);
    // Times in ISO 8601 compare as text.
    if (fetched !== '' && fetched <= this.repairedAfter) return;
    (fetched > this.judgedUntil ? this.fresh : this.older).add(result, page);
  }

  observation(): Observation {
    const group = this.fresh.pages > 0 ? this.fresh : this.older;
    const scope = this.scope ?? extractScope(this.task, '');
    return { stage: 'extract', scope, newest: this.newest || undefined, ...group.seen() };
  }

  private open(firstUrl: string): BaselineScope {
    const scope = extractScope(this.task, firstUrl);
    if (!this.reportDir) return scope;
    const { newest, repairedAfter } = readBaseline(this.reportDir, 'extract', scope).baseline;
    if (repairedAfter) this.repairedAfter = new Date(repairedAfter).toISOString();
    if (newest) this.judgedUntil = new Date(newest).toISOString();
    return scope;
  }
}

interface RuleTally {
  yields: RuleYield;
  matched: number;
  urls: string[];
  barren: { count: number; urls: string[] };
}

class PageGroup {
  pages = 0;
  private readonly tallies: RuleTally[];
  private readonly sample = new OutlineSample();
  private readonly unwanted = new UrlSample();

  constructor(
    private readonly rules: ProcessorRule[],
    shapes: Rules['shapes'],
  ) {
    this.tallies = shapes.map((shape) => ({
      yields: newRuleYield(shape),
      matched: 0,
      urls: [],
      barren: { count: 0, urls: [] },
    }));
  }

  add(result: PageResult, page: ArchivedPage | undefined): void {
    const { url, rule, passedOver, skipped } = result;
    this.pages++;
    for (const passed of passedOver) this.count(passed.rule, url, false);
    const first = passedOver[0]?.rule ?? rule;
    // A rule for every page is where those of a rule that has stopped matching end up.
    if (first === undefined || (first > 0 && this.rules[first].pattern === undefined)) this.unwanted.add(url);
    if (first !== undefined && page) this.sample.add(first, url, page.body);
    for (const [each, rows] of rowsByRule(result)) {
      // What a pipeline drops is the user's choice, and no sign of the site's.
      this.count(each, url, rows.length > 0 || skipped.some(({ reason }) => reason === 'dropped'));
      countRows(this.tallies[each].yields, url, rows);
    }
  }

  seen(): Pick<Observation, 'rules' | 'unwanted'> {
    const rules = this.tallies.map(
      ({ yields: { table, pages, rows, fields }, matched, urls, barren }, index): RuleObservation => ({
        name: table,
        matched,
        pages,
        wants: 'pages',
        outlines: this.sample.outlinesOf(index),
        extracted: { rows, urls, barren, fields },
      }),
    );
    return { rules, unwanted: this.unwanted.grouped() };
  }

  private count(rule: number, url: string, gaveRows: boolean): void {
    const tally = this.tallies[rule];
    tally.matched++;
    if (!gaveRows) tally.barren.count++;
    const { urls } = gaveRows ? tally : tally.barren;
    if (urls.length < MAX_EXAMPLES) urls.push(detached(url));
  }
}
