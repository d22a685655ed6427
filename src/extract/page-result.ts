import { LimitError, messageOf } from '../errors.js';
import { PluginError } from '../plugins/load.js';
import type { PageOrigin, Row } from '../sinks/sink.js';
import type { ExtractSummary } from './summary.js';
import type { Fields } from './values.js';

/** All that came of one page. It is plain data, so a worker thread can send it. */
export interface PageResult {
  url: string;
  /** The index of the rule that handled it. */
  rule?: number;
  /** The further rules that did, whose rows name them. */
  also?: number[];
  rows: Row[];
  /** Only if a sink takes a page's rows together. */
  origin?: PageOrigin;
  /** The page, or each of its rows, that was left out. */
  skipped: { reason: keyof ExtractSummary['skipped']; detail?: string }[];
  failure?: ExtractFailure;
  /** The rules that were tried first, and why each did not do. */
  passedOver: { rule: number; message: string }[];
  hints: Hint[];
}

export interface ExtractFailure {
  reason: keyof ExtractSummary['failed'];
  message: string;
}

/** Why a field was empty. */
export interface Hint {
  rule: number;
  /** Its keys joined with dots, or `''` for the rule's whole expression. */
  field: string;
  message: string;
  /** The value was there, and was lost for being ambiguous. */
  ambiguous?: true;
}

export function emptyResult(url: string): PageResult {
  return { url, rows: [], skipped: [], passedOver: [], hints: [] };
}

/** Each rule that handled the page, with its rows. */
export function rowsByRule({ rule, also, rows }: PageResult): [rule: number, rows: Row[]][] {
  if (rule === undefined) return [];
  if (also === undefined) return [[rule, rows]];
  return [rule, ...also].map((each) => [each, rows.filter((row) => (row.rule ?? rule) === each)]);
}

export function failureOf(error: unknown): ExtractFailure {
  const message = messageOf(error);
  if (error instanceof LimitError) return { reason: 'limit', message };
  return { reason: error instanceof PluginError ? 'plugin' : 'processor', message };
}

/** Whether `hint` is about `column` or a field inside it. */
export function concerns(hint: Hint, column: string): boolean {
  return hint.field === column || hint.field.startsWith(`${column}.`) || (hint.field === '' && column === 'value');
}

/** For another thread. A page that gave rows and nothing to remark on, as most do, is sent as no more than that. */
export type PackedResult = PageResult | [rule: number, table: string, ...rows: Fields[]];

/** For a result as the rules give it: its rows have one table, and the page's URL. */
export function packResult(result: PageResult): PackedResult {
  const { rule, rows, skipped, failure, passedOver, hints } = result;
  const hasRemarks = failure !== undefined || skipped.length + passedOver.length + hints.length > 0;
  if (hasRemarks || result.also || rule === undefined || rows.length === 0) return result;
  return [rule, rows[0].table, ...rows.map(({ values }) => values)];
}

export function unpackResult(packed: PackedResult, url: string): PageResult {
  if (!Array.isArray(packed)) return packed;
  const [rule, table, ...rows] = packed;
  const result = emptyResult(url);
  result.rule = rule;
  result.rows = rows.map((values) => ({ table, url, values }));
  return result;
}
