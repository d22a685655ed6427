// A task's rules, pipeline and sinks, put together. Extraction from archives and during a crawl both run on it.
import type { Writable } from 'node:stream';
import type { ArchivedPage } from '../archive/page.js';
import { type Awaitable, andThen } from '../awaitable.js';
import type { Observation } from '../drift/observation.js';
import { TaskError } from '../errors.js';
import type { Logger } from '../logger.js';
import { labelColumnsOf, withLabels } from '../sinks/row-state.js';
import type { ColumnType, Sink, Tables } from '../sinks/sink.js';
import type { Journal } from '../state/journal.js';
import { recall, remember } from '../state/remembered.js';
import { digestOf } from '../state/state-dir.js';
import type { ExtractTask, ProcessorRule, SinkSpec } from '../task/extract-task.js';
import type { Task } from '../task/task.js';
import { adviceOn, type Counts, countPage, newCounts } from './counts.js';
import { RowDriftWatch } from './drift-watch.js';
import type { RecordHooks } from './hooks.js';
import { KnownRows } from './known-rows.js';
import { openSinks } from './open-sinks.js';
import { originOf } from './page-origin.js';
import type { PageResult } from './page-result.js';
import { openPipeline, standardColumnsOf } from './pipeline.js';
import { needsMainThread, openRules, type Rules, readsPdfs } from './rules.js';
import type { ExtractTotals } from './summary.js';
import { commonType } from './values.js';

const COUNTS_KEY = 'extract-counts';
const MAX_FAILURES_LOGGED = 20;

export interface ExtractionContext {
  /** Absent when the rows are only printed, which cannot be resumed. */
  journal?: Journal;
  logger: Logger;
  signal?: AbortSignal;
  /** These replace the task's. */
  sinks?: SinkSpec[];
  /** Where the `stdout` sink writes, and where the rows go when there is no sink. */
  stdout?: Writable;
  sharedRun?: string;
  /** These come after the task's. */
  pipelines?: RecordHooks[];
  /** Where the task's reports are, when the pages come from archives. */
  reportDir?: string;
  /** A watch passes it, and labels the rows. */
  keyed?: Sink[];
}

export interface Extraction {
  /**
   * Makes a page's rows, or completes those that the rules have `found` already, and has no other effect. It never
   * throws, and gives a promise only when plugins run.
   */
  prepare(page: ArchivedPage, found?: PageResult): Awaitable<PageResult>;
  /**
   * Hands the rows to the sinks and counts the page. Call it in the same stretch as the page's acknowledgement.
   * With `page`, its template is watched too.
   */
  write(result: PageResult, page?: ArchivedPage): void;
  summary(): ExtractTotals;
  /** What this sitting has to show the drift alarm. */
  observation(): Observation;
  /** For a caller that applies them on other threads too, and passes on what they have `found`. */
  rules: Rules;
  /** Whether record hooks may change the rules' rows. */
  hasHooks: boolean;
  /** The rules as the task gives them, if a worker can apply them: a plugin may keep state from page to page. */
  plainRules: ProcessorRule[] | undefined;
  readsPdfs: boolean;
  /** Waits for the sinks, as a commit would. Only for a run with no journal. */
  flush(): Promise<void>;
}

export function extractorOf(task: Task): ExtractTask {
  if (task.extract) return task.extract;
  const message = 'there is nothing to extract with: add an "extractor" bean, or in YAML an "extract" section';
  throw new TaskError([{ file: task.file, message }]);
}

export async function openExtraction(task: Task, context: ExtractionContext): Promise<Extraction> {
  const spec = extractorOf(task);
  const { journal, logger } = context;
  const openedAt = Date.now();
  const rules = await openRules(spec.rules, task.timeZone);
  const pipeline = await openPipeline(spec, context.pipelines ?? [], journal?.startedAt ?? openedAt);
  const tables = tablesOf(rules.shapes, standardColumnsOf(spec));
  const labels = context.keyed && task.watch ? labelColumnsOf(task.watch) : [];
  for (const columns of tables.values()) for (const name of labels) columns.set(name, 'text');
  const sinks = await openSinks(context.sinks ?? spec.sinks, {
    ...context,
    tables,
    watched: task.watch !== undefined,
    keys: new Map(spec.rules.flatMap(({ table, keyColumns }) => (keyColumns ? [[table, keyColumns]] : []))),
    task: task.name,
    timeZone: task.timeZone,
    s3: task.s3,
  });
  const { counts, notes } = resumeCounts(task, rules, journal);
  const patterns = spec.rules.map((rule) => rule.pattern);
  const drift = new RowDriftWatch(task, rules.shapes, context.reportDir);
  const known = task.watch && context.reportDir !== undefined ? new KnownRows(rules.shapes) : undefined;
  const needsOrigin = sinks.some((sink) => sink.writePage);
  let failures = 0;
  return {
    rules,
    hasHooks: pipeline.hasHooks,
    readsPdfs: readsPdfs(spec.rules),
    plainRules: needsMainThread(spec.rules) ? undefined : spec.rules,
    prepare(page, found) {
      const result = andThen(found ?? rules.apply(page), (made) => pipeline.apply(made, page));
      if (!needsOrigin) return result;
      return andThen(result, (done) => {
        done.origin = originOf(done, page, rules.shapes);
        return done;
      });
    },
    observation: () => drift.observation(),
    write(result, page) {
      known?.mark(result);
      const rows = labels.length > 0 ? result.rows.map(withLabels) : result.rows;
      for (const sink of sinks) {
        if (!sink.writePage) for (const row of rows) sink.write(row);
        else if (result.origin && !result.failure) sink.writePage(rows, result.origin);
      }
      countPage(counts, result);
      drift.add(result, page);
      if (!result.failure) return;
      const level = ++failures <= MAX_FAILURES_LOGGED ? 'warn' : 'debug';
      logger[level](
        { url: result.url, reason: result.failure.reason },
        `page not extracted: ${result.failure.message}`,
      );
    },
    async flush() {
      for (const sink of sinks) await sink.checkpoint();
      // A stream that never fills would otherwise keep signals and timers waiting.
      await new Promise(setImmediate);
    },
    summary() {
      const { hints: _, ...totals } = structuredClone(counts);
      return {
        ending: context.signal?.aborted ? 'interrupted' : 'finished',
        resumed: journal?.resumed ?? false,
        seconds: (Date.now() - openedAt) / 1000,
        ...totals,
        sinks: sinks.map((sink) => sink.report()),
        damage: [],
        notes: [...notes, ...adviceOn(counts, patterns)],
      };
    },
  };
}

/** Rules that share a table give it all their columns. */
export function tablesOf(shapes: Rules['shapes'], standard: [string, ColumnType][]): Tables {
  const tables: Tables = new Map();
  for (const { table, columns } of shapes) {
    const merged = tables.get(table) ?? new Map<string, ColumnType>();
    for (const [name, type] of columns) merged.set(name, commonType(merged.get(name) ?? type, type));
    tables.set(table, merged);
  }
  for (const columns of tables.values()) {
    for (const [name, type] of standard) if (!columns.has(name)) columns.set(name, type);
  }
  return tables;
}

function resumeCounts(task: Task, rules: Rules, journal: Journal | undefined): { counts: Counts; notes: string[] } {
  const { rules: specs, pipelines, standardFields } = extractorOf(task);
  const placeless = JSON.stringify([specs, pipelines], (key, value) => (key === 'place' && value?.line ? 0 : value));
  const digest = digestOf([placeless, standardFields, task.timeZone]);
  const earlier = recall<{ digest: string; counts: Counts }>(journal, COUNTS_KEY);
  const edited = earlier !== undefined && earlier.digest !== digest;
  const fresh = newCounts(rules.shapes);
  const counts = edited ? { ...earlier.counts, rules: fresh.rules, hints: [] } : (earlier?.counts ?? fresh);
  remember(journal, COUNTS_KEY, () => ({ digest, counts }));
  const note =
    'The extraction rules were edited since the interruption. The remaining pages got the new rules, and only ' +
    'those pages are counted by rule and field. To extract every page under the new rules, run it again.';
  return { counts, notes: edited ? [note] : [] };
}
