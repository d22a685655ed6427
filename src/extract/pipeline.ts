// What happens to a page's rows between its rule and the sinks: standard fields, then the record hooks.
import type { ArchivedPage } from '../archive/page.js';
import type { Awaitable } from '../awaitable.js';
import { type LoadedPlugin, loadPlugin } from '../plugins/load.js';
import type { ColumnType, Row } from '../sinks/sink.js';
import type { ExtractTask } from '../task/extract-task.js';
import type { RecordHooks } from './hooks.js';
import { failureOf, type PageResult } from './page-result.js';
import { PageView } from './page-view.js';
import { blame, checkedFields, describeType } from './plugin-values.js';

const STANDARD_COLUMNS: [string, ColumnType][] = [
  ['_id', 'text'],
  ['_collected', 'date'],
  ['_url', 'text'],
  ['_referrer', 'text'],
];

export interface Pipeline {
  hasHooks: boolean;
  /** Changes `result` and gives it back, in a promise if there are hooks. Never throws. */
  apply(result: PageResult, page: ArchivedPage): Awaitable<PageResult>;
}

type Step = LoadedPlugin<RecordHooks>;

/** The columns that the pipeline adds to every table. */
export function standardColumnsOf({ standardFields }: ExtractTask): [string, ColumnType][] {
  return standardFields ? STANDARD_COLUMNS : [];
}

/** `extra` hooks come after the task's own. `startedAt` is the time of pages that do not say when they were fetched. */
export async function openPipeline(task: ExtractTask, extra: RecordHooks[], startedAt: number): Promise<Pipeline> {
  const steps: Step[] = [];
  for (const spec of task.pipelines) steps.push(await loadPlugin<RecordHooks>(spec, ['onRecord']));
  for (const instance of extra) steps.push({ name: instance.name ?? `pipeline ${steps.length + 1}`, instance });
  const addStandardFields = task.standardFields ? await standardFields(startedAt) : undefined;
  return {
    hasHooks: steps.length > 0,
    apply(result, page) {
      addStandardFields?.(result.rows, page);
      if (steps.length === 0 || result.rows.length === 0) return withPageKey(result, page);
      return runSteps(steps, result, new PageView(page)).then((ended) => withPageKey(ended, page));
    },
  };
}

/** Requests with different bodies are different pages at one URL. */
function withPageKey(result: PageResult, { url, headers }: ArchivedPage): PageResult {
  if (headers.Request !== undefined) for (const row of result.rows) row.pageKey = `${url} ${headers.Request}`;
  return result;
}

async function standardFields(startedAt: number): Promise<(rows: Row[], page: ArchivedPage) => void> {
  const { hash } = await import('node:crypto');
  return (rows, { url, headers }) => {
    const fetched = Date.parse(headers.Fetched);
    for (const [index, row] of rows.entries()) {
      const standard = {
        _id: hash('sha256', JSON.stringify([row.table, url, headers.Request, headers.Fetched, index])).slice(0, 32),
        _collected: new Date(Number.isNaN(fetched) ? startedAt : fetched),
        _url: url,
        _referrer: headers.Referer ?? null,
      };
      // The rule's own fields come first, and keep their values.
      row.values = { ...row.values, ...standard, ...row.values };
    }
  };
}

async function runSteps(steps: Step[], result: PageResult, page: PageView): Promise<PageResult> {
  const kept: Row[] = [];
  try {
    for (const extracted of result.rows) {
      let row: Row | null = extracted;
      for (const step of steps) {
        row = await runStep(step, row, page);
        if (row !== null) continue;
        result.skipped.push({ reason: 'dropped', detail: `by ${step.name}` });
        break;
      }
      if (row !== null) kept.push(extracted.rule === undefined ? row : { ...row, rule: extracted.rule });
    }
    return { ...result, rows: kept };
  } catch (error) {
    return { ...result, rows: [], skipped: [], failure: failureOf(error) };
  }
}

async function runStep({ name, instance }: Step, row: Row, page: PageView): Promise<Row | null> {
  try {
    const returned = (await instance.onRecord(row, page)) as Partial<Row> | null | undefined;
    if (returned === null) return null;
    const { table, url, values } = returned ?? row;
    if (typeof table === 'string' && table !== '' && typeof url === 'string') {
      return { table, url, values: checkedFields(values) };
    }
    throw new TypeError(
      `it must give nothing, null or a row {table, url, values}, not ${describeType(returned ?? row)}`,
    );
  } catch (error) {
    throw blame(name, 'onRecord', error);
  }
}
