// From a page to its rows: those of the first rule that suits it and does not fail on it, and of each `also` rule.

import type { ArchivedPage } from '../archive/page.js';
import { type Awaitable, andThen, whenAll } from '../awaitable.js';
import { describeNotice, failReasonOf, signsOf } from '../html/notices/signs.js';
import { isHtml, isPdf, mediaTypeOf } from '../http/media-type.js';
import { UrlPattern } from '../java/url-pattern.js';
import type { ColumnType } from '../sinks/sink.js';
import type { ProcessorRule } from '../task/extract-task.js';
import type { FieldListener } from './jhql/query.js';
import { joinPages } from './multi-page/join.js';
import { type ExtractFailure, emptyResult, failureOf, type PageResult } from './page-result.js';
import type { Processor } from './processor.js';
import { openProcessor } from './processors.js';
import type { Fields } from './values.js';
import { checkRowCount, YieldLimit } from './yield-limit.js';

interface Rule {
  index: number;
  table: string;
  pattern: UrlPattern | undefined;
  processor: Processor;
  readsPdf: boolean;
  /** A hint takes time, so each field gets one only on the first page that needs it. */
  hinted: Set<string>;
}

/** What tells these processors' rows apart, if the first field is filled. Positions shift, and so does "3 hours ago". */
const TOLD_BY: Record<string, string[] | undefined> = { items: ['link', 'title', 'price'], thread: ['text', 'author'] };

export interface Rules {
  /** Each rule's table, and the columns that are known before any page is seen. */
  shapes: { table: string; columns: Map<string, ColumnType>; single: boolean; toldBy?: string[] }[];
  /** Never throws. It gives a promise only when a plugin is tried. */
  apply(page: ArchivedPage): Awaitable<PageResult>;
  /** The same for a page that a crawl has just told from a block page. */
  applyToReal(page: ArchivedPage): Awaitable<PageResult>;
}

export function readsPdfs(rules: ProcessorRule[]): boolean {
  return rules.some(({ processor }) => processor.type === 'pdf');
}

/** A plugin may keep state from page to page, and workers take no promises. */
export function needsMainThread(rules: ProcessorRule[]): boolean {
  return readsPdfs(rules) || rules.some(({ processor }) => processor.type === 'plugin');
}

export async function openRules(specs: ProcessorRule[], timeZone: string | undefined): Promise<Rules> {
  const rules: Rule[] = [];
  for (const [index, { table, pattern, processor }] of specs.entries()) {
    rules.push({
      index,
      table,
      pattern: pattern === undefined ? undefined : new UrlPattern(pattern),
      processor: await openProcessor(processor, timeZone),
      readsPdf: processor.type === 'pdf',
      hinted: new Set(),
    });
  }
  const choices = rules.filter(({ index }) => !specs[index].also);
  const further = rules.filter(({ index }) => specs[index].also);
  const applyToOne: Rules['apply'] = (page) => {
    const result = tryRules(choices, page);
    if (further.length === 0) return result;
    return andThen(whenAll([result, ...further.map((rule) => tryRules([rule], page))]), join);
  };
  const applyToReal: Rules['apply'] = (page) => {
    if (page.laterPages === undefined) return applyToOne(page);
    const { url, headers } = page;
    const pages = [page.body, ...page.laterPages].map((body) => applyToOne({ url, headers, body }));
    return andThen(whenAll(pages), (results) => joinPages(results, specs));
  };
  return {
    shapes: rules.map(({ index, table, processor }) => ({
      table,
      columns: processor.columns,
      single: processor.single === true,
      toldBy: TOLD_BY[specs[index].processor.type],
    })),
    apply: (page) => refuseNotice(page) ?? applyToReal(page),
    applyToReal,
  };
}

/** A failure is the whole page's: half of its rows would take the place of all that it gave before. */
function join(parts: PageResult[]): PageResult {
  const [first, ...others] = parts.filter(({ rule }) => rule !== undefined);
  const failure = parts.find((part) => part.failure)?.failure;
  const skipped = parts.flatMap((part) => part.skipped);
  const joined = {
    ...emptyResult(parts[0].url),
    passedOver: parts.flatMap(({ passedOver }) => passedOver),
    hints: parts.flatMap(({ hints }) => hints),
  };
  if (failure) return { ...joined, failure };
  const rows = [...(first?.rows ?? []), ...others.flatMap(({ rule, rows }) => rows.map((row) => ({ ...row, rule })))];
  // A post with no comments is no skipped page, and a page that no rule suits is skipped once.
  const reasons = skipped.filter(({ reason }) => reason === 'required-field');
  if (reasons.length === 0 && rows.length === 0) reasons.push(...(first?.skipped ?? skipped).slice(0, 1));
  const also = others.length > 0 ? others.map(({ rule }) => rule as number) : undefined;
  return { ...joined, rule: first?.rule, also, rows, skipped: reasons };
}

/** Other programs and earlier releases have archived such pages. */
function refuseNotice({ url, headers, body }: ArchivedPage): PageResult | undefined {
  const { says, notice } = signsOf(body, url, isHtml(mediaTypeOf(headers['Content-Type'], body)));
  if (says !== 'sure' || notice === undefined) return undefined;
  return { ...emptyResult(url), failure: { reason: failReasonOf(notice), message: describeNotice(notice) } };
}

function tryRules(rules: Rule[], page: ArchivedPage, result = emptyResult(page.url), from = 0): Awaitable<PageResult> {
  for (let index = from; index < rules.length; index++) {
    const settled = tryRule(rules[index], page, result);
    if (settled === true) return result;
    if (settled !== false) return settled.then((done) => (done ? result : tryRules(rules, page, result, index + 1)));
  }
  // The last rule that was tried has left its reason in the result.
  if (result.passedOver.length === 0) result.skipped.push({ reason: 'no-rule' });
  return result;
}

/** Whether the page is settled, for better or worse. */
function tryRule(rule: Rule, page: ArchivedPage, result: PageResult): Awaitable<boolean> {
  const missing: string[] = [];
  try {
    if (rule.readsPdf !== isPdf(page.body) || (rule.pattern && !rule.pattern.matches(page.url))) return false;
    const rows = rule.processor.process(page, listenerFor(rule, result, missing));
    const take = (made: Fields[]): boolean => {
      checkRowCount(made.length);
      return accept(rule, new YieldLimit(page.body.length).add(made), missing, result);
    };
    return Array.isArray(rows) ? take(rows) : rows.then(take).catch((error) => fail(rule, failureOf(error), result));
  } catch (error) {
    return fail(rule, failureOf(error), result);
  }
}

function listenerFor({ index: rule, hinted }: Rule, { hints }: PageResult, missing: string[]): FieldListener {
  const isFirst = (key: string): boolean => !hinted.has(key) && Boolean(hinted.add(key));
  return {
    missing: (field) => missing.push(field),
    ambiguous(field, message) {
      if (isFirst(`ambiguous ${field}`)) hints.push({ rule, field, message, ambiguous: true });
    },
    empty(field, hint) {
      if (isFirst(`empty ${field}`)) hints.push({ rule, field, message: hint() });
    },
  };
}

function accept({ index, table }: Rule, rows: Fields[], missing: string[], result: PageResult): boolean {
  result.skipped = missing.map((field) => ({ reason: 'required-field', detail: `${field} is empty` }));
  if (rows.length === 0 && missing.length > 0) {
    result.passedOver.push({ rule: index, message: `the required field ${missing[0]} is empty` });
    return false;
  }
  if (rows.length === 0) result.skipped.push({ reason: 'no-rows', detail: `rule ${index + 1}` });
  result.rule = index;
  result.failure = undefined;
  result.rows = rows.map((values) => ({ table, url: result.url, values }));
  return true;
}

function fail({ index }: Rule, { reason, message }: ExtractFailure, result: PageResult): boolean {
  result.skipped = [];
  result.failure = { reason, message: `rule ${index + 1}: ${message}` };
  // Every further rule would spend as long on a page that is past a limit.
  if (reason === 'limit') return true;
  result.passedOver.push({ rule: index, message });
  return false;
}
