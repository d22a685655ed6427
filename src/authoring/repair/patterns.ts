// New regexes for a regexp processor, made of the tags around each value.

import { LimitError } from '../../errors.js';
import { escapeRegex } from '../../escape-regex.js';
import { DEAF } from '../../extract/jhql/compile.js';
import { openProcessor } from '../../extract/processors.js';
import { isEmpty } from '../../extract/values.js';
import { TEXT } from '../../html/tree.js';
import { isAttribute, nodeName, ownerElement } from '../../html/xpath/nodes.js';
import type { Value } from '../../sinks/sink.js';
import type { ProcessorSpec } from '../../task/extract-task.js';
import { labelsOf } from '../learn/labels.js';
import { marksOf } from '../learn/names.js';
import { cheapest, spread } from '../learn/ranking.js';
import { loosely, type Piece } from '../learn/readings.js';
import type { SamplePage } from '../learn/sample.js';
import { tagStep } from '../learn/steps.js';
import { fold } from '../learn/text.js';
import type { WantedValue } from '../learn/wanted.js';
import { type Case, narrowedTo } from './agreement.js';
import type { Repaired } from './expression.js';
import { type Trace, tracesOf, wantedOf } from './traces.js';
import { bestOption, type FieldFinding, failingCases, type Option, statusOfKept } from './verdict.js';

const MAX_PATTERNS = 80;

export async function repairPatterns(
  spec: Extract<ProcessorSpec, { type: 'regexp' }>,
  pages: Case[],
): Promise<Repaired> {
  const repaired: [string, string][] = [];
  const findings: FieldFinding[] = [];
  for (const [name, old] of Object.entries(spec.patterns)) {
    const isRaw = spec.rawFields.includes(name);
    const cases = narrowedTo(pages, [name]);
    const now = await valuesOf(old, isRaw, cases);
    const drafts = spread(failingCases(cases, now), 3).flatMap((one) => {
      const wanted = { ...wantedOf(name, one.expected, isRaw ? 'innerHtml' : 'text'), type: 'text' as const };
      return tracesOf(one, wanted).flatMap((trace) =>
        patternsFor(one.scope.sample, trace, wanted).map((piece) => ({ ...piece, sharesLabel: trace.sharesLabel })),
      );
    });
    const options: Option<string>[] = [];
    for (const { pattern, cost, sharesLabel } of cheapest(drafts, MAX_PATTERNS, (draft) => draft.pattern)) {
      const values = await valuesOf(pattern, isRaw, cases);
      if (!values.every(isEmpty)) options.push({ rule: pattern, cost, values, sharesLabel });
    }
    const best = bestOption(cases, now, options);
    repaired.push([name, best?.rule ?? old]);
    findings.push({ keys: [name], status: best ? 'repaired' : statusOfKept(cases, now) });
  }
  return { expression: Object.fromEntries(repaired), findings };
}

async function valuesOf(pattern: string, isRaw: boolean, cases: Case[]): Promise<Value[]> {
  const processor = await openProcessor(
    { type: 'regexp', patterns: { value: pattern }, rawFields: isRaw ? ['value'] : [] },
    undefined,
  );
  try {
    return await Promise.all(
      cases.map(async ({ scope }) => (await processor.process(scope.sample.view, DEAF))[0].value),
    );
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
    return cases.map(() => null);
  }
}

function patternsFor(sample: SamplePage, trace: Trace, wanted: WantedValue): Piece[] {
  const { tree } = sample;
  const owner = ownerElement(tree, trace.node);
  const element = tree.kind(owner) === TEXT ? tree.parent(owner) : owner;
  const lead = /\p{L}*[^\p{L}]*$/u.exec(trace.text.slice(0, trace.start).trim().slice(-40))?.[0] ?? '';
  const tail = /^[^\p{L}]*\p{L}*/u.exec(trace.text.slice(trace.end).trimEnd().slice(0, 40))?.[0] ?? '';
  const literal = (text: string): string => loosely(text).replaceAll('&', '&(?:amp;)?');
  const left = fold(lead) === '' ? '' : `.*?${literal(lead)}\\s*`;
  const right = fold(tail) === '' ? undefined : literal(tail);
  if (isAttribute(tree, trace.node)) {
    const value = `\\s${escapeRegex(nodeName(tree, trace.node))}="${left}([^"]*${right ? `?)${right}` : ')'}`;
    return openings(sample, element, wanted, true).map(({ pattern, cost }) => ({
      pattern: pattern + value,
      cost: cost + trace.cost,
    }));
  }
  const skip =
    element !== owner && left === '' && tree.previousSibling(owner) >= 0
      ? `.*?</${tree.name(tree.previousSibling(owner))}>`
      : '';
  const ends = right
    ? [{ pattern: right, cost: 0 }]
    : element === owner
      ? closings(sample, element, wanted.name)
      : [{ pattern: '<', cost: 0 }];
  return openings(sample, element, wanted, false).flatMap((opening) =>
    ends.map((end) => ({
      pattern: `${opening.pattern}${skip}${left}(.*?)${end.pattern}`,
      cost: trace.cost + opening.cost + end.cost,
    })),
  );
}

/** Patterns for an element's start tag. Left open, they end where another of its attributes may follow. */
function startTags(sample: SamplePage, element: number, field: string, isOpen = false): Piece[] {
  const start = `<${escapeRegex(sample.tree.name(element))}\\b`;
  const rest = isOpen ? '[^>]*' : '[^>]*>';
  const marked = marksOf(sample, element, field).map(({ value, match, cost }) => {
    const mark = `[^>]*["'= ]${escapeRegex(value)}${match === 'stem' ? '' : `(?![\\w-])`}`;
    return { pattern: `${start}${isOpen ? `(?=${mark})` : mark}${rest}`, cost };
  });
  return [...marked, { pattern: start + rest, cost: tagStep(sample, element).cost }];
}

function openings(sample: SamplePage, element: number, wanted: WantedValue, isOpen: boolean): Piece[] {
  const own = startTags(sample, element, wanted.name, isOpen);
  const bare = own[own.length - 1].pattern;
  const anchors = [
    ...sample
      .ancestors(element)
      .slice(0, 4)
      .flatMap((ancestor) => startTags(sample, ancestor, wanted.name).slice(0, 1)),
    ...labelsOf(sample, element, 0, wanted).map(({ text, cost }) => ({ pattern: loosely(text), cost })),
  ];
  return [...own, ...anchors.map(({ pattern, cost }) => ({ pattern: `${pattern}.*?${bare}`, cost: cost + 1 }))];
}

/** A regex cannot count nested tags, so where the end tag is not enough it takes what follows that too. */
function closings(sample: SamplePage, element: number, field: string): Piece[] {
  const { tree } = sample;
  const endTag = (node: number): string => `</${escapeRegex(tree.name(node))}>`;
  const next = sample.tree.childElements(tree.parent(element)).find((sibling) => sibling > element);
  const after = next === undefined ? endTag(tree.parent(element)) : startTags(sample, next, field)[0].pattern;
  return [
    { pattern: endTag(element), cost: 0 },
    { pattern: `${endTag(element)}\\s*(?:<!--.*?-->\\s*)?${after}`, cost: 1 },
  ];
}
