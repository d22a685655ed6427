import type { Writable } from 'node:stream';
import { listArchives } from '../archive/list-archives.js';
import type { TypeFilter } from '../archive/warc/page.js';
import { reportDirOf } from '../drift/folder.js';
import type { Observation } from '../drift/observation.js';
import { notCompared } from '../drift/report.js';
import { reviewRun } from '../drift/review.js';
import { UsageError } from '../errors.js';
import { isS3Url, locationOf } from '../http/s3/address.js';
import { type Logger, silentLogger } from '../logger.js';
import { finishRowFiles, pauseRowFiles, rowSourceOf } from '../sinks/files/run-facts.js';
import type { Row } from '../sinks/sink.js';
import { sinkForFile, sinkOfObject } from '../sinks/sink-for-file.js';
import { Committer } from '../state/committer.js';
import { Journal } from '../state/journal.js';
import { defaultStateDir } from '../state/state-dir.js';
import type { ExtractTask, SinkSpec, SourceSpec } from '../task/extract-task.js';
import type { Task } from '../task/task.js';
import { WorkerPool } from '../workers/pool.js';
import type { AffectedPages } from './affected-pages.js';
import { openArchiveSource } from './archive-source.js';
import { applyInPool, type BatchLoop, runBatches } from './batch-loop.js';
import { extractionCoverage } from './coverage.js';
import { type ExtractionContext, extractorOf, openExtraction } from './extraction.js';
import type { RecordHooks, RowSink } from './hooks.js';
import { joinedUrls } from './multi-page/join.js';
import { destinationOf } from './open-sinks.js';
import type { PageResult } from './page-result.js';
import { type ExtractProgress, progressReporter } from './progress.js';
import { refuseOverwriting } from './refuse-overwriting.js';
import { Repeats } from './repeats.js';
import { needsMainThread, readsPdfs } from './rules.js';
import { onlyPages, openPluginSource, type Source } from './source.js';
import type { ExtractSummary, ExtractTotals } from './summary.js';

/** Each thread compiles the parser for itself, which less text than this is not sure to earn back. */
const BYTES_PER_THREAD = 32 << 20;
/** When threads are asked for, the least that is worth one: a batch. */
const LEAST_BYTES_PER_THREAD = 1 << 20;
/** To read a page again after a crash costs next to nothing, unlike fetching it. */
const PAGES_PER_COMMIT = 1000;
const ANY_TEXT = '(?i)(?:text/|[^;]*(?:html|xml|json|csv|javascript)).*';

export interface ExtractOptions {
  /** Files or folders, `.pages` or WARC, here or in S3. They replace the task's source. */
  archives?: string[];
  /** A `.jsonl`, `.csv`, `.xlsx`, `.parquet` or `.sqlite` file, or a sink object. It replaces the task's sinks. */
  output?: string | RowSink;
  /** Where the rows go, as JSON Lines, when the task has no sink or asks for `stdout`. By default nowhere. */
  stdout?: Writable;
  /** An abort ends the run with `ending: 'interrupted'`. The same call then resumes. */
  signal?: AbortSignal;
  /** Forgets an interrupted run. */
  fresh?: boolean;
  /** Where an unfinished run keeps its place, and a finished one its report. By default under `.crawlerengine/`. */
  stateDir?: string;
  /** The most threads to use, counting the main one. By default one for each core, if the archives are big. */
  threads?: number;
  /** Record hooks to run after the task's own. */
  pipelines?: RecordHooks[];
  logger?: Logger;
  onProgress?(progress: ExtractProgress): void;
  /** Sees each row as the sinks get it. The run waits for a promise, and ends if it throws. */
  onRow?(row: Row): unknown;
}

type Context = ExtractOptions & ExtractionContext;

/** Turns the task's archives into rows. Damage to an archive is reported in the summary, not thrown. */
export function extract(task: Task, options: ExtractOptions = {}): Promise<ExtractSummary> {
  return extractPages(task, options);
}

/** With `only`, the rows of those pages take the place of their earlier ones, and all other rows stay. */
export async function extractPages(task: Task, options: ExtractOptions, only?: AffectedPages): Promise<ExtractSummary> {
  const startedAt = performance.now();
  const spec = extractorOf(task);
  const source = sourceOf(spec, only?.files ?? options.archives);
  const paths = source.type === 'plugin' ? [] : source.paths;
  const files = listArchives(paths.filter((path) => !isS3Url(path)));
  const logger = options.logger ?? silentLogger;
  const remote = paths.some(isS3Url)
    ? await (await import('../archive/bucket-archives.js')).BucketArchives.list(paths.filter(isS3Url), {
        ...options,
        logger,
        s3: task.s3,
      })
    : undefined;
  const { output } = options;
  const sinks =
    output === undefined ? spec.sinks : [typeof output === 'string' ? sinkForFile(output) : sinkOfObject(output)];
  refuseOverwriting(task, { sinks, archives: files });
  const journal = await openJournal(task, source, sinks, options);
  const reportDir = reportDirOf(task, options.stateDir);
  const context = {
    ...options,
    journal,
    sinks,
    source: { ...rowSourceOf(task), ...(only && { adds: 'update' as const }) },
    reportDir,
    logger,
    remote,
  };
  try {
    const pages =
      source.type === 'plugin'
        ? await openPluginSource(source, journal)
        : openArchiveSource(files, filtersOf(spec), context, showsPagesToPlugins(spec, options));
    const isJoined = joinedUrls(spec.rules);
    const whole = isJoined
      ? (await import('./multi-page/held-pages.js')).withPagesJoined(pages, isJoined, journal)
      : pages;
    const [summary, observation] = await extractFrom(only ? onlyPages(whole, only.has) : whole, task, context).finally(
      () => remote?.close(),
    );
    const finished = summary.ending === 'finished';
    const elapsed = (): number => (performance.now() - startedAt) / 1000;
    const counts = { ...summary, seconds: elapsed() };
    const verdict = finished ? reviewRun(reportDir, { stages: [observation], counts }, context.logger) : notCompared();
    if (finished) summary.notes.push(...(await finishRowFiles(journal, extractionCoverage(summary, verdict))));
    else await pauseRowFiles(journal);
    await journal?.close(finished);
    return { ...summary, ...verdict, seconds: elapsed() };
  } catch (error) {
    // What stopped the run matters more than what closing then meets.
    await journal?.close(false).catch(() => {});
    throw error;
  }
}

function sourceOf({ source }: ExtractTask, archives: string[] = []): SourceSpec {
  if (archives.length > 0) return { type: 'pages', paths: archives };
  if (source && (source.type === 'plugin' || source.paths.length > 0)) return source;
  throw new UsageError('The task names no source. Name an archive, or a folder of archives, after the task.');
}

/** A WARC file gives its HTML and XML responses, unless the task says otherwise or has a rule that reads other text. */
function filtersOf({ source, rules }: ExtractTask): TypeFilter {
  const { warcMimetype, httpMimetype } = source?.type === 'warc' ? source : ({} as TypeFilter);
  const readsData = rules.some(({ processor }) =>
    processor.type === 'jhql' ? /[":]json[":]/.test(JSON.stringify(processor.expression)) : processor.type === 'csv',
  );
  return { warcMimetype, httpMimetype: httpMimetype ?? (readsData ? ANY_TEXT : undefined), pdfs: readsPdfs(rules) };
}

function showsPagesToPlugins({ rules, pipelines }: ExtractTask, options: ExtractOptions): boolean {
  const hooks = [...pipelines, ...(options.pipelines ?? [])];
  return hooks.length > 0 || needsMainThread(rules);
}

/** A run is the same as an interrupted one when its task, archives and outputs are. Printing keeps no place. */
async function openJournal(
  task: Task,
  source: SourceSpec,
  sinks: SinkSpec[],
  { stateDir, fresh }: ExtractOptions,
): Promise<Journal | undefined> {
  if (sinks.every(({ type }) => type === 'stdout')) return undefined;
  const origin = source.type === 'plugin' ? source.module : source.paths.map(locationOf);
  const identity = [task.file ?? task.name, origin, sinks.map(destinationOf)];
  return Journal.open(stateDir ?? defaultStateDir(`${task.name}-extract`, identity), { fresh });
}

async function extractFrom(source: Source, task: Task, context: Context): Promise<[ExtractTotals, Observation]> {
  const pool = new WorkerPool({ threads: context.threads });
  try {
    const extraction = await openExtraction(task, context);
    const applying = applyInPool(pool, { rules: extractorOf(task).rules, timeZone: task.timeZone }, extraction.rules);
    const bytesPerThread = context.threads === undefined ? BYTES_PER_THREAD : LEAST_BYTES_PER_THREAD;
    if (!applying.inOrder) pool.start(Math.floor(source.bytes / bytesPerThread) - 1);
    const finished = await drain(
      source,
      { extraction, pool, ...applying },
      context,
      extractorOf(task).reportPerProcess,
    );
    const summary = extraction.summary();
    const { damage, notes } = source.report();
    if (finished && summary.pages === 0) notes.push('Nothing was extracted: the source holds no pages.');
    const ending = finished ? 'finished' : 'interrupted';
    return [{ ...summary, ending, damage, notes: [...notes, ...summary.notes] }, extraction.observation()];
  } finally {
    await pool.close();
  }
}

/** Resolves, once the rows are committed and delivered, with whether every page was read. */
async function drain(
  source: Source,
  parts: Omit<BatchLoop, 'repeats' | 'signal' | 'onWritten'>,
  context: Context,
  reportEvery: number | undefined,
): Promise<boolean> {
  const { journal, signal, onRow } = context;
  const { extraction } = parts;
  const repeats = new Repeats(journal);
  const showProgress = progressReporter(extraction.summary(), context, reportEvery);
  let committer: Committer | undefined;
  const onWritten = async (results: PageResult[], bytes: number): Promise<void> => {
    committer?.wrote(Math.max(results.length, 1), bytes);
    showProgress(results);
    if (onRow) for (const row of results.flatMap(({ rows }) => rows)) await onRow(row);
    await (committer?.ready() ?? extraction.flush());
  };
  try {
    committer = journal && (await Committer.start(journal, undefined, PAGES_PER_COMMIT));
    const finished = await runBatches(source.batches, { ...parts, repeats, signal, onWritten });
    await committer?.finish();
    return finished;
  } catch (error) {
    await committer?.stop();
    throw error;
  }
}
