// Compares a run with its task's baselines. It reads and writes nothing.
import { type Baseline, type Finding, newRuleBaseline, type RuleBaseline } from './baseline.js';
import { checkFields, checkRows, typicalSize } from './check-fields.js';
import { checkMatches, strangersIn } from './check-matches.js';
import { checkTemplate } from './check-template.js';
import type { Observation, RuleObservation } from './observation.js';
import type { Drift, RuleReport } from './report.js';

const MAX_FORMS_KEPT = 500;

export interface Comparison {
  drift: Drift[];
  rules: RuleReport[];
  /** What to compare the next run with. Whatever looked wrong in this one is not in it as healthy. */
  baseline: Baseline;
}

/** The stages of one run are judged together, since a template change is harmless only if no stage loses data. */
export function compareRun(stages: { run: Observation; baseline: Baseline }[]): Comparison[] {
  const onData = stages.map(({ run, baseline }) =>
    run.rules.map((rule, index) => {
      const before = ruleOf(baseline, index);
      return [checkMatches(run, index, before, baseline), checkRows(rule, before), checkFields(rule, before)];
    }),
  );
  const harmless = onData.flat(2).every(isClear);
  return stages.map(({ run, baseline }, stage) => {
    const templates = run.rules.map((rule, index) => checkTemplate(rule, ruleOf(baseline, index), harmless));
    const findings = onData[stage].map((found, index) => [...found, templates[index]]);
    return {
      drift: findings.flatMap((found, index) => driftOf(found, run, index)),
      rules: run.rules.map((rule, index) => reportOn(rule, templates[index].template)),
      baseline: nextBaseline(baseline, run, findings),
    };
  });
}

function ruleOf({ rules }: Baseline, index: number): RuleBaseline {
  return rules[index] ?? newRuleBaseline();
}

function isClear({ drift, doubtful }: Finding): boolean {
  return drift.length === 0 && !doubtful;
}

function driftOf(findings: Finding[], { stage, rules }: Observation, rule: number): Drift[] {
  const subject = `${stage === 'crawl' ? 'Crawl' : 'Extraction'} rule ${rule + 1} (${rules[rule].name})`;
  return findings
    .flatMap(({ drift }) => drift)
    .map((found) => ({ stage, rule, ...found, message: `${subject} ${found.message}.` }));
}

function nextBaseline(baseline: Baseline, run: Observation, findings: Finding[][]): Baseline {
  const rules = findings.map((found, index) =>
    Object.assign({ ...ruleOf(baseline, index) }, ...found.map(({ learnt }) => learnt)),
  );
  const edition = run.reach?.edition ?? baseline.edition;
  const dated = baseline.dated || (baseline.edition !== undefined && baseline.edition !== edition);
  const next = { ...baseline, rules, edition, dated };
  // Until all is well, the same pages count as new and the same URLs as strange.
  if (!findings.flat().every(isClear)) return next;
  const forms = new Set([...run.unwanted.map(({ form }) => form), ...baseline.unwanted]);
  return {
    ...next,
    unwanted: [...forms].slice(0, MAX_FORMS_KEPT),
    restless: baseline.restless || (baseline.rules.length > 0 && strangersIn(run, baseline).length > 0),
    newest: Math.max(run.newest ?? 0, baseline.newest ?? 0) || undefined,
  };
}

function reportOn({ name, matched, pages, extracted }: RuleObservation, template: RuleReport['template']): RuleReport {
  if (extracted === undefined) return { name, matched, pages, template };
  const { rows } = extracted;
  const fields = Object.entries(extracted.fields).map(([field, { filled, sizes }]) => ({
    name: field,
    fillRate: Number((filled / (rows || 1)).toFixed(3)),
    typicalSize: typicalSize(sizes),
  }));
  return { name, matched, pages, rows, fields, template };
}
