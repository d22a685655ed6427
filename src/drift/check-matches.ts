// Does a rule still match? A count of nothing means little by itself: the pages that lead to its links may not have
// been fetched, or there may be no news. What tells is a like reach, or new URLs that have taken the old ones' place.
import type { Baseline, CheckResult, RuleBaseline } from './baseline.js';
import type { Observation, Reach } from './observation.js';
import { LEAST_CASES, RUNS_REMEMBERED } from './rates.js';
import type { UrlGroup } from './samples.js';

/** A few pinned links may go on matching after all the others have moved. */
const REMNANT = 0.1;
/** The matches that a rule must always have had before their loss alone is an alarm, and with a replacement. */
const MANY = 8;
const SOME = 3;
/** An earlier run is comparable when this one followed at least this part as many pages under each rule. */
const LIKE_REACH = 0.5;

/** The forms of unwanted URL that no healthy run has seen, the largest first. */
export function newFormsIn({ unwanted }: Observation, baseline: Baseline): UrlGroup[] {
  const known = new Set(baseline.unwanted);
  return unwanted.filter(({ form }) => !known.has(form));
}

export function checkMatches(run: Observation, index: number, before: RuleBaseline, baseline: Baseline): CheckResult {
  const { matched, wants } = run.rules[index];
  const quiet = { drift: [], doubtful: false, learnt: {} };
  if (wants === 'nothing' || (run.stage === 'crawl' && run.reach === undefined)) return quiet;
  const matches = [...before.matches, { count: matched, followed: run.reach?.followed ?? [] }].slice(-RUNS_REMEMBERED);
  const expected = expectedMatches(run, index, before);
  const normal = { ...quiet, learnt: { matches, lost: false } };
  if (matched > (expected ?? 0) * REMNANT) return normal;

  const newForms = newFormsIn(run, baseline);
  const undecided = { ...quiet, doubtful: before.matches.length > 0 && newForms.length > 0 };
  if (expected === undefined) return undecided;
  const successor = wants === 'links' ? pagingSuccessor(newForms, expected, baseline) : successorOf(newForms, expected);
  // An archive or a dated list holds only what is new, which may be nothing.
  const seesOldLinks = run.reach !== undefined && !baseline.dated && run.reach.edition === baseline.edition;
  if (successor || (matched === 0 && seesOldLinks && expected >= MANY)) {
    const noun = run.stage === 'crawl' ? 'link' : 'page';
    const count = matched === 0 ? `no ${noun}` : `only ${matched} ${noun}${matched === 1 ? '' : 's'}`;
    const instead = successor ? '; no rule wants these URLs, which are of a new form' : '';
    const message = `matches ${count}, against ${before.matches.at(-1)?.count} before${instead}`;
    const samples = successor?.examples ?? run.reach?.sources ?? [];
    return { ...quiet, drift: [{ kind: 'rule-unmatched', message, samples }], learnt: { lost: true } };
  }
  return seesOldLinks && !before.lost ? normal : undecided;
}

function successorOf([largest]: UrlGroup[], expected: number): UrlGroup | undefined {
  return expected >= SOME && largest?.count >= LEAST_CASES ? largest : undefined;
}

/** A list may have one link to its next page, so on a site whose links are otherwise steady one of a new form is enough. */
function pagingSuccessor(newForms: UrlGroup[], expected: number, { restless }: Baseline): UrlGroup | undefined {
  const numbered = newForms.filter(({ form }) => /[#?]/.test(form));
  return !restless && expected > 0 && numbered.length > 0 ? numbered.at(-1) : successorOf(newForms, expected);
}

/** The fewest matches that comparable healthy runs would lead one to expect. Undefined if there are none. */
function expectedMatches({ reach, rules }: Observation, index: number, { matches }: RuleBaseline): number | undefined {
  // A rule that has itself stopped matching is no excuse for another.
  const counts = (rule: number): boolean => rule !== index && rules[rule]?.matched !== 0;
  const expectations = matches.flatMap(({ count, followed }) => {
    const part = reach ? partReached(reach, followed, counts) : 1;
    return part >= (reach?.hindered ? 1 : LIKE_REACH) ? [count * part] : [];
  });
  return expectations.length === 0 ? undefined : Math.min(...expectations);
}

function partReached({ followed }: Reach, earlier: number[], counts: (rule: number) => boolean): number {
  return earlier.reduce(
    (least, pages, rule) => (pages > 0 && counts(rule) ? Math.min(least, followed[rule] / pages) : least),
    1,
  );
}
