// The run monitor: each run that ends, against the healthy ones before it.
import type { Run, RunSummary } from '../jobs/job.js';
import { latestReadings, record } from './history.js';
import { raise, recover, type Watch } from './incidents.js';
import type { Concern, Reading, RunSize } from './reading.js';

const COMPARED_RUNS = 10;
const FEWEST_COMPARED = 3;
/** Below this many pages, a share means little. */
const ENOUGH_PAGES = 10;
const FEW_PAGES_SHARE = 0.5;
const MANY_FAILURES_SHARE = 0.2;

export async function readRun(watch: Watch, run: Run, summary: RunSummary): Promise<void> {
  const { id, job, reason, totals } = run;
  const size = sizeOf(run, summary);
  const facts = { at: run.endedAt ?? watch.now, run: id, totals, size };
  if (run.state === 'FAILED') {
    await record(watch.sql, 'runs', job, { ...facts, health: 'bad', reason });
    return raise(watch, { kind: 'run-failed', subject: job, job, run: id, detail: reason ?? 'no reason was given' });
  }
  await recover(watch, 'run-failed', job);
  // A retry is a small part of a run, so it is neither compared nor compared with.
  if (run.trigger.type === 'retry') return record(watch.sql, 'runs', job, { ...facts, health: 'unknown' });
  const usual = usualOf(await latestReadings(watch.sql, 'runs', job, COMPARED_RUNS));
  const concern = concernOf(run, summary, size, usual);
  await record(watch.sql, 'runs', job, { ...facts, health: concern ? 'warn' : 'ok', concern, usual });
}

function sizeOf({ totals, startedAt = 0, endedAt = startedAt }: Run, { crawl }: RunSummary): RunSize {
  const { remembered, unchanged, 'not-modified-since': old } = crawl?.skipped ?? {};
  const known = [remembered, unchanged, old].reduce((sum, skipped) => sum + (skipped?.count ?? 0), 0);
  return { reach: totals.pages + known, rows: totals.rows, seconds: (endedAt - startedAt) / 1000 };
}

/** Runs that were only small count too, so that a site that has shrunk for good becomes the usual. */
function usualOf(earlier: Reading<'runs'>[]): RunSize | undefined {
  const sizes = earlier
    .filter(({ health, concern }) => health === 'ok' || concern === 'fewer-pages')
    .map(({ size }) => size);
  if (sizes.length < FEWEST_COMPARED) return undefined;
  const median = (key: keyof RunSize): number =>
    sizes.map((size) => size[key]).sort((a, b) => a - b)[sizes.length >> 1];
  return { reach: median('reach'), rows: median('rows'), seconds: median('seconds') };
}

function concernOf(
  { totals }: Run,
  { crawl, extract }: RunSummary,
  size: RunSize,
  usual?: RunSize,
): Concern | undefined {
  const { pages, failed } = totals;
  if ((crawl ?? extract)?.drift?.length) return 'drift';
  if (pages === 0 && failed > 0) return 'no-pages';
  if (failed >= ENOUGH_PAGES / 2 && failed > (size.reach + failed) * MANY_FAILURES_SHARE) return 'many-failures';
  if (extract?.sinks.some(({ rejected }) => rejected)) return 'rejected-rows';
  if (extract && extract.pages >= ENOUGH_PAGES && extract.rows === 0 && !extract.skipped.duplicate) return 'no-rows';
  if (usual && usual.reach >= ENOUGH_PAGES && size.reach < usual.reach * FEW_PAGES_SHARE) return 'fewer-pages';
  return undefined;
}
