// Compares a run with its task's baselines. It reads and writes nothing.
import { type Baseline, type CheckResult, newRuleBaseline, type RuleBaseline } from './baseline.js';
import { checkFields, checkRows, typicalSize } from './check-fields.js';
import { checkMatches, newFormsIn } from './check-matches.js';
import { checkTemplate, type DataState } from './check-template.js';
import type { Observation, RuleObservation } from './observation.js';
import type { Drift, RuleReport } from './report.js';

const MAX_FORMS_KEPT = 500;

export interface DriftComparison {
  drift: Drift[];
  /** Changes that cost no data. */
  notices: string[];
  rules: RuleReport[];
  /** What to compare the next run with. Whatever looked wrong in this one is not in it as healthy. */
  baseline: Baseline;
}

/**
 * The stages of one run are judged together, since a template change is harmless only if no stage loses data.
 * `extractedWell` says that a separate extraction has shown so.
 */
export function compareRun(
  stages: { run: Observation; baseline: Baseline }[],
  extractedWell = false,
): DriftComparison[] {
  const onData = stages.map(({ run, baseline }) =>
    run.rules.map((rule, index) => {
      const before = ruleOf(baseline, index);
      return [checkMatches(run, index, before, baseline), checkRows(rule, before), checkFields(rule, before)];
    }),
  );
  const data = !onData.flat(2).every(isClear) ? 'wrong' : extractedWell ? 'whole' : dataStateOf(stages);
  return stages.map(({ run, baseline }, stage) => {
    const templates = run.rules.map((rule, index) => checkTemplate(rule, ruleOf(baseline, index), data));
    const findings = onData[stage].map((found, index) => [...found, templates[index]]);
    return {
      drift: findings.flatMap((found, index) => driftOf(found, run, index)),
      notices: templates.flatMap(({ notice }, index) => (notice ? sentence(run, index, notice) : [])),
      rules: run.rules.map((rule, index) => reportOn(rule, templates[index].template)),
      baseline: nextBaseline(baseline, run, findings),
    };
  });
}

/** For a run in which nothing looks wrong. An empty field that has no history may still be. */
function dataStateOf(stages: { run: Observation; baseline: Baseline }[]): DataState {
  const judged = stages.flatMap(({ run, baseline }) =>
    run.rules.flatMap(({ extracted }, index) => {
      if (!extracted?.rows) return [];
      const known = new Set(ruleOf(baseline, index).fields.map(({ name }) => name));
      return Object.entries(extracted.fields).every(([name, { filled }]) => filled > 0 || known.has(name));
    }),
  );
  return judged.length > 0 && judged.every(Boolean) ? 'whole' : 'unknown';
}

function ruleOf({ rules }: Baseline, index: number): RuleBaseline {
  return rules[index] ?? newRuleBaseline();
}

function isClear({ drift, doubtful }: CheckResult): boolean {
  return drift.length === 0 && !doubtful;
}

function driftOf(findings: CheckResult[], run: Observation, rule: number): Drift[] {
  return findings
    .flatMap(({ drift }) => drift)
    .map((found) => ({ stage: run.stage, rule, ...found, message: sentence(run, rule, found.message) }));
}

function sentence({ stage, rules }: Observation, rule: number, predicate: string): string {
  return `${stage === 'crawl' ? 'Crawl' : 'Extraction'} rule ${rule + 1} (${rules[rule].name}) ${predicate}.`;
}

function nextBaseline(baseline: Baseline, run: Observation, findings: CheckResult[][]): Baseline {
  const rules = findings.map((found, index) =>
    Object.assign({ ...ruleOf(baseline, index), name: run.rules[index].name }, ...found.map(({ learnt }) => learnt)),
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
    restless: baseline.restless || (baseline.rules.length > 0 && newFormsIn(run, baseline).length > 0),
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
