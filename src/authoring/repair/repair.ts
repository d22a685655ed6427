// Finds the fields that a redesign broke, learns new rules for them, and checks those on every page in both archives.
import type { Damage } from '../../archive/records.js';
import { RunError, unlessOverLimit } from '../../errors.js';
import { keyOf } from '../../extract/affected-pages.js';
import { isFields } from '../../extract/values.js';
import type { Json } from '../../json.js';
import type { Value } from '../../sinks/sink.js';
import type { ProcessorRule, ProcessorSpec } from '../../task/extract-task.js';
import { SamplePage } from '../learn/sample.js';
import { type Case, isSame, leavesOf, narrowedTo, partOf } from './agreement.js';
import { type OldPage, openReader, type Pages, pagesOf, readOldPages } from './archives.js';
import { repairExpression } from './expression.js';
import { PagePicker, type Pair } from './page-picker.js';
import { repairPatterns } from './patterns.js';
import { type FieldFinding, statusOfKept } from './verdict.js';

export interface FieldReport extends FieldFinding {
  /** The pages on which the proposed task gives the old value, another value, and none. */
  agreeing: number;
  differing: number;
  empty: number;
  example?: { url: string; old: Value; now: Value };
}

export interface RuleRepair {
  rule: ProcessorRule;
  /** The pages in both archives that it handled in the old one. */
  pages: number;
  /** Its JHQL or its patterns, when they are to change. */
  proposal?: Json;
  fields: FieldReport[];
}

export interface RepairInput {
  rules: ProcessorRule[];
  /** The rules that share one expression in the task file have the same number here, and are repaired together. */
  groups: number[];
  timeZone: string | undefined;
  oldArchive: string;
  newArchive: string;
  /** For pages that are in no file. */
  read?(archive: string, onDamage: RepairInput['onDamage']): Pages;
  onDamage(damage: Damage): void;
}

/** What a rule's processor has that can be repaired. */
export function repairableOf(processor: ProcessorSpec): Json | undefined {
  if (processor.type === 'jhql') return processor.expression;
  return processor.type === 'regexp' ? processor.patterns : undefined;
}

/** Throws RunError when the archives give nothing to compare. */
export async function repair(input: RepairInput): Promise<RuleRepair[]> {
  const { rules, groups, timeZone, read = pagesOf } = input;
  const oldPages = await readOldPages(read(input.oldArchive, input.onDamage), rules, timeZone);
  const picks = await pickPages(input, oldPages);
  const reports: RuleRepair[] = [];
  for (const [index, rule] of rules.entries()) {
    const pairs = picks.flatMap((picked, other) => (groups[other] === groups[index] ? picked : []));
    const { proposal, fields } =
      groups[index] < index ? reports[groups[index]] : await repairRule(rule, pairs, timeZone);
    reports.push({
      rule,
      pages: 0,
      proposal,
      fields: fields.map(({ keys, status }) => ({ keys, status, agreeing: 0, differing: 0, empty: 0 })),
    });
  }
  await tally(input, oldPages, reports);
  return reports;
}

async function pickPages(input: RepairInput, oldPages: Map<string, OldPage[]>): Promise<Pair[][]> {
  const { rules, timeZone, oldArchive, newArchive, read = pagesOf } = input;
  const readers = await Promise.all(rules.map((rule) => openReader(rule, timeZone)));
  const pickers = rules.map(() => new PagePicker());
  let [firstNew, firstShared]: (string | undefined)[] = [];
  for await (const page of read(newArchive, input.onDamage)) {
    const olds = oldPages.get(keyOf(page));
    firstNew ??= page.url;
    if (olds) firstShared ??= page.url;
    for (const old of olds ?? []) pickers[old.rule].offer(old, page, await readers[old.rule](page));
  }
  const [firstOld] = oldPages.keys();
  if (firstOld === undefined || firstNew === undefined)
    throw new RunError(`${firstOld === undefined ? oldArchive : newArchive} holds no pages`);
  if (firstShared === undefined) {
    throw new RunError(
      `the archives share no page, so there is nothing to compare: ${oldArchive} starts with ${firstOld}, and ${newArchive} with ${firstNew}.\n` +
        'Crawl some of the old URLs again, with a task that has no history or Bloom file to skip them.',
    );
  }
  const picks = pickers.map((picker) => picker.picked());
  if (picks.flat().every(({ old }) => leavesOf(old.value).length === 0)) {
    throw new RunError(
      `the task's rules find nothing in the pages of ${oldArchive} that both archives have, such as ${firstShared}; name the archive from before the change first`,
    );
  }
  return picks;
}

async function repairRule(
  rule: ProcessorRule,
  pairs: Pair[],
  timeZone: string | undefined,
): Promise<{ proposal?: Json; fields: FieldFinding[] }> {
  const { processor } = rule;
  const options = { timeZone, stripScripts: processor.type !== 'jhql' || processor.stripScripts };
  const cases = pairs.flatMap(({ old, page }): Case[] => {
    const samples = unlessOverLimit(() => ({
      scope: new SamplePage(page, options).whole,
      before: old.page && new SamplePage(old.page, options),
    }));
    return samples ? [{ ...samples, expected: old.value }] : [];
  });
  if (cases.length === 0) return { fields: [] };
  if (processor.type !== 'jhql' && processor.type !== 'regexp') return { fields: await examine(rule, cases, timeZone) };
  const { expression, findings } =
    processor.type === 'jhql' ? repairExpression(processor.expression, cases) : await repairPatterns(processor, cases);
  const isChanged = JSON.stringify(expression) !== JSON.stringify(repairableOf(processor));
  return { proposal: isChanged ? expression : undefined, fields: findings };
}

/** For a processor that has no rules to change, such as a plugin. */
async function examine(rule: ProcessorRule, cases: Case[], timeZone: string | undefined): Promise<FieldFinding[]> {
  const read = await openReader(rule, timeZone);
  const now = await Promise.all(cases.map(({ scope }) => read(scope.sample.view)));
  const names = new Set(
    cases
      .flatMap(({ expected }) => expected)
      .filter(isFields)
      .flatMap(Object.keys),
  );
  return [...names].map((name) => {
    const values = now.map((value) => partOf(value, [name]));
    return { keys: [name], status: statusOfKept(narrowedTo(cases, [name]), values) };
  });
}

function proposedRule({ rule, proposal }: RuleRepair): ProcessorRule {
  const { processor } = rule;
  if (proposal === undefined) return rule;
  const change =
    processor.type === 'jhql' ? { expression: proposal } : { patterns: proposal as Record<string, string> };
  return { ...rule, processor: { ...processor, ...change } };
}

async function tally(
  { newArchive, timeZone, read = pagesOf }: RepairInput,
  oldPages: Map<string, OldPage[]>,
  reports: RuleRepair[],
): Promise<void> {
  const readers = await Promise.all(reports.map((report) => openReader(proposedRule(report), timeZone)));
  // Damage was reported on the first reading.
  for await (const page of read(newArchive, () => {})) {
    for (const old of oldPages.get(keyOf(page)) ?? []) {
      const value = await readers[old.rule](page);
      reports[old.rule].pages++;
      for (const field of reports[old.rule].fields) {
        const [was, now] = [old.value, value].map((whole) => partOf(whole, field.keys));
        const isSameValue = isSame(was, now) || (leavesOf(was).length === 0 && leavesOf(now).length === 0);
        field[isSameValue ? 'agreeing' : leavesOf(now).length === 0 ? 'empty' : 'differing']++;
        if (!isSameValue) field.example ??= { url: page.url, old: was, now };
      }
    }
  }
}
