// Jobs and runs as text. Times are in the reader's zone.
import type { Edge, Job, LogLine, Trigger } from '../../jobs/job.js';
import type { JobDetail, JobView, RunDetail, RunView } from '../../jobs/queries.js';
import { changeCountLine } from '../lines/crawl-summary.js';
import { driftLines } from '../lines/drift.js';
import { extractSummaryLines } from '../lines/extract-summary.js';
import { tallyLines } from '../lines/tally.js';
import { counted, grouped } from '../terminal.js';

export function jobTable(jobs: JobView[]): string {
  const rows = jobs.map(({ name, state, lastRun, nextTick, ...job }) => [
    name,
    state,
    triggersText(job),
    timeText(lastRun?.startedAt),
    lastRun ? totalsText(lastRun) : '-',
    timeText(nextTick),
  ]);
  return table([['JOB', 'STATE', 'STARTS', 'LAST RUN', 'RESULT', 'NEXT RUN'], ...rows]);
}

export function runTable(runs: RunView[]): string {
  const rows = runs.map((run) => [
    String(run.id),
    run.job,
    run.state,
    triggerText(run.trigger),
    timeText(run.startedAt),
    durationText(run),
    run.state === 'FAILED' && run.reason ? run.reason.split('\n')[0] : totalsText(run),
  ]);
  return table([['RUN', 'JOB', 'STATE', 'STARTED BY', 'STARTED', 'TOOK', 'RESULT'], ...rows]);
}

export function jobLines(job: JobDetail): string[] {
  return [
    `Job ${job.name} is ${job.state}.`,
    `  Starts:    ${triggersText(job)}`,
    ...(job.nextTick === undefined ? [] : [`  Next run:  ${timeText(job.nextTick)}`]),
    ...(job.nodes === 1 ? [] : [`  Nodes:     ${job.nodes}`]),
    ...Object.entries(job.define).map(([name, value]) => `  Defines:   ${name}=${value}`),
    `  Workspace: ${job.workspace}`,
  ];
}

export function runLines(run: RunDetail): string[] {
  const workers = run.workers.filter(({ sitting }) => sitting === run.sitting);
  return [
    `Run ${run.id} of ${run.job} is ${run.state}${run.reason ? `: ${run.reason}` : '.'}`,
    `  Started:   ${timeText(run.startedAt)} (${triggerText(run.trigger)})`,
    `  Took:      ${durationText(run)}`,
    `  Counts:    ${totalsText(run)}`,
    ...workers.map(({ node, pid, state }) => `  Worker:    ${state} on ${node}, process ${pid}`),
    ...(run.summary?.crawl?.locations ?? []).map((location) => `  Pages in:  ${location}`),
    ...(run.live ? [] : summaryLines(run)),
  ];
}

function summaryLines({ job, summary: { crawl, extract } = {} }: RunDetail): string[] {
  return [
    ...(crawl ? [...tallyLines('Skipped', crawl.skipped), ...tallyLines('Failed', crawl.failed), ...crawl.notes] : []),
    ...(extract ? extractSummaryLines(extract) : []),
    ...(crawl?.changes
      ? [`Changes: ${changeCountLine(crawl.changes)}. See "crawlerengine changes --job ${job}".`]
      : []),
    ...driftLines(crawl?.drift ?? extract?.drift ?? []),
  ];
}

export function logLine({ at, level, message, fields = {} }: LogLine): string {
  const details = Object.entries(fields).map(
    ([name, value]) => `${name}=${typeof value === 'object' ? JSON.stringify(value) : value}`,
  );
  return [timeText(at), level.padEnd(5), message, ...details].join('  ');
}

export function totalsText({ totals: { pages, stored, rows, failed, queued }, pagesPerSecond }: RunView): string {
  return [
    counted(pages, 'page'),
    stored > 0 && `${grouped(stored)} stored`,
    rows > 0 && counted(rows, 'row'),
    failed > 0 && `${grouped(failed)} failed`,
    queued > 0 && `${grouped(queued)} queued`,
    pagesPerSecond && `${grouped(pagesPerSecond)} pages/s`,
  ]
    .filter(Boolean)
    .join(', ');
}

function triggersText({ schedule, after }: Pick<Job, 'schedule' | 'after'>): string {
  const cron = schedule ? [[schedule.cron, schedule.timeZone].filter(Boolean).join(' in ')] : [];
  return [...cron, ...after.map(edgeText)].join(', ') || 'by hand';
}

function edgeText({ job, mode }: Pick<Edge, 'job' | 'mode'>): string {
  return `${mode === 'serial' ? 'after' : 'with'} ${job}`;
}

function triggerText(trigger: Trigger): string {
  if (trigger.type === 'upstream') return trigger.runs.map(edgeText).join(', ');
  return trigger.type === 'manual' ? 'by hand' : trigger.type;
}

function timeText(time: number | undefined): string {
  if (time === undefined) return '-';
  const local = new Date(time - new Date(time).getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace('T', ' ');
}

function durationText({ startedAt, endedAt, live }: RunView): string {
  if (startedAt === undefined || (endedAt === undefined && !live)) return '-';
  const seconds = ((endedAt ?? Date.now()) - startedAt) / 1000;
  if (seconds < 120) return `${seconds.toFixed(1)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function table(rows: string[][]): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => widthOf(row[column]))));
  const line = (row: string[]): string =>
    row.map((cell, column) => cell + ' '.repeat(widths[column] - widthOf(cell))).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}

/** A Chinese, Japanese or Korean character takes two columns. */
function widthOf(text: string): number {
  return [...text].length + (text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu)?.length ?? 0);
}
