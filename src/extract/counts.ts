// What a run has yielded so far, and the advice that follows from it.
import type { Row, Value } from '../sinks/sink.js';
import { addToTally, type Count, totalOf } from '../tally.js';
import { concerns, type Hint, type PageResult, rowsByRule } from './page-result.js';
import type { Rules } from './rules.js';
import type { ExtractSummary, FieldYield, RuleYield } from './summary.js';
import { detached, isEmpty, isFields, setField } from './values.js';

const MAX_SAMPLES = 3;
/** Tables and CSV pages name their own fields, without end. */
const MAX_UNDECLARED_FIELDS = 100;

/** Plain data, kept in the journal so that a resumed run counts on. */
export interface Counts extends Pick<ExtractSummary, 'pages' | 'rows' | 'rules' | 'skipped' | 'failed'> {
  hints: (Hint & { url: string })[];
}

export function newCounts(shapes: Rules['shapes']): Counts {
  return { pages: 0, rows: 0, rules: shapes.map(newRuleYield), skipped: {}, failed: {}, hints: [] };
}

export function newRuleYield({ table, columns }: Rules['shapes'][number]): RuleYield {
  const fields = Object.fromEntries([...columns.keys()].map((name) => [name, newField()]));
  return { table, pages: 0, rows: 0, fields };
}

function newField(): FieldYield {
  return { filled: 0, sizes: [], emptyAt: [], shortAt: [] };
}

export function countPage(counts: Counts, result: PageResult): void {
  const { url, failure } = result;
  counts.pages++;
  counts.rows += result.rows.length;
  for (const { reason, detail } of result.skipped) addToTally(counts.skipped, reason, url, detail);
  if (failure) addToTally(counts.failed, failure.reason, url, failure.message);
  for (const hint of result.hints) {
    const isSame = (other: Hint): boolean =>
      other.rule === hint.rule && other.field === hint.field && other.ambiguous === hint.ambiguous;
    if (!counts.hints.some(isSame)) counts.hints.push(structuredClone({ ...hint, url }));
  }
  if (result.rule === undefined) return;
  for (const { rule, message } of result.passedOver)
    addToTally<'passedOn'>(counts.rules[rule], 'passedOn', url, message);
  for (const [rule, rows] of rowsByRule(result)) countRows(counts.rules[rule], url, rows);
}

export function countRows(ruleYield: RuleYield, url: string, rows: Row[]): void {
  ruleYield.pages++;
  ruleYield.rows += rows.length;
  for (const { values } of rows) {
    for (const name in values) countValue(fieldOf(ruleYield, name), values[name], url);
  }
}

function fieldOf({ fields }: RuleYield, name: string): FieldYield | undefined {
  if (Object.hasOwn(fields, name)) return fields[name];
  if (Object.keys(fields).length >= MAX_UNDECLARED_FIELDS) return undefined;
  setField(fields, name, newField());
  return fields[name];
}

function countValue(field: FieldYield | undefined, value: Value, url: string): void {
  if (field === undefined) return;
  if (isEmpty(value)) {
    addSample(field.emptyAt, url);
    return;
  }
  const magnitude = 31 - Math.clz32(sizeOf(value));
  const shortest = field.sizes.findIndex((count) => count > 0);
  if (magnitude < shortest) field.shortAt = [];
  if (magnitude <= shortest || shortest < 0) addSample(field.shortAt, url);
  while (field.sizes.length <= magnitude) field.sizes.push(0);
  field.sizes[magnitude]++;
  field.filled++;
}

function addSample(urls: string[], url: string): void {
  if (urls.length < MAX_SAMPLES && !urls.includes(url)) urls.push(detached(url));
}

function sizeOf(value: Value): number {
  if (typeof value === 'string' || Array.isArray(value)) return value.length;
  if (typeof value === 'number') return String(value).length;
  return isFields(value) ? Object.keys(value).length : 1;
}

/** `patterns` are those of the rules, in order. */
export function adviceOn(counts: Counts, patterns: (string | undefined)[]): string[] {
  const passedOn = counts.rules.flatMap(({ passedOn }, rule) =>
    passedOn
      ? [`Rule ${rule + 1} left ${passedOn.count} of its pages to later rules, such as ${samplesOf(passedOn, 1)}`]
      : [],
  );
  const hints = counts.hints
    .filter((hint) => hint.ambiguous || isNeverFilled(hint, counts))
    .map(({ rule, field, message, url }) => `Rule ${rule + 1}${field && `, field ${field}`}: ${message} (at ${url})`);
  return [...(counts.pages > 0 && counts.rows === 0 ? [whyNothing(counts, patterns)] : []), ...hints, ...passedOn];
}

function isNeverFilled(hint: Hint, { rules, hints }: Counts): boolean {
  if (hints.some(({ rule, field, ambiguous }) => ambiguous && rule === hint.rule && field === hint.field)) return false;
  const { rows, fields } = rules[hint.rule];
  return rows === 0 || Object.entries(fields).some(([name, { filled }]) => filled === 0 && concerns(hint, name));
}

function whyNothing({ pages, skipped, failed }: Counts, patterns: (string | undefined)[]): string {
  const unmatched = skipped['no-rule'];
  if (unmatched && unmatched.count + (skipped.duplicate?.count ?? 0) === pages) {
    return [
      "Nothing was extracted: no rule's pattern matches the whole URL of any page.",
      ...patterns.map((pattern, index) => `  rule ${index + 1}: ${pattern}`),
      ...unmatched.samples.map(({ url }) => `  page: ${url}`),
    ].join('\n');
  }
  const causes: [Count | undefined, string][] = [
    [skipped['required-field'], 'a required field was empty'],
    [skipped.dropped, 'a pipeline dropped the rows'],
    [skipped['no-rows'], 'the rules found no rows'],
  ];
  const [count, cause] = causes.find(([count]) => count) ?? [Object.values(failed)[0], `${totalOf(failed)} failed`];
  return `Nothing was extracted: ${cause}${count ? `, such as ${samplesOf(count, 3)}` : ''}`;
}

function samplesOf({ samples }: Count, most: number): string {
  return samples
    .slice(0, most)
    .map(({ url, detail }) => (detail ? `${url} (${detail})` : url))
    .join(', ');
}
