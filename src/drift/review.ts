import { fileError } from '../errors.js';
import type { Logger } from '../logger.js';
import { hasStandingAlarm } from './baseline.js';
import { compareRun } from './compare.js';
import { readBaseline, writeBaseline, writeReport } from './folder.js';
import type { Observation } from './observation.js';
import type { CrawlFigures, DriftVerdict, RunReport } from './report.js';

/**
 * Compares a finished run with the healthy ones before it, and leaves its report in `dir`. The run's own work is
 * done by now, so a folder that cannot be used costs only a warning.
 */
export function reviewRun(dir: string, stages: Observation[], logger: Logger, figures?: CrawlFigures): DriftVerdict {
  const report: RunReport = { version: 1, finishedAt: new Date().toISOString(), drift: [], driftFree: false };
  try {
    const comparisons = compareRun(stages.map((run) => ({ run, baseline: readBaseline(dir, run.stage, run.scope) })));
    for (const [index, { drift, rules }] of comparisons.entries()) {
      report.drift.push(...drift);
      if (stages[index].stage === 'extract') report.extract = { rules };
      else report.crawl = figures && { ...figures, rules };
    }
    report.driftFree = report.drift.length === 0 && !comparisons.some(({ baseline }) => hasStandingAlarm(baseline));
    writeReport(dir, report);
    for (const [index, { stage, scope }] of stages.entries())
      writeBaseline(dir, stage, scope, comparisons[index].baseline);
  } catch (error) {
    logger.warn({}, `${fileError("keep this run's report in", dir, error).message}. Drift may go unnoticed.`);
  }
  return { drift: report.drift, driftFree: report.driftFree };
}
