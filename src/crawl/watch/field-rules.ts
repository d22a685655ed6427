// Which rule gave each field. Two values of a field are compared only if the same rule gave both, so that an edit of
// the task is no news, and still hides no change in the fields that it left alone.

import { readFileSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { isFields } from '../../extract/values.js';
import type { Json } from '../../json.js';
import { digestOf } from '../../state/state-dir.js';
import type { PluginSpec } from '../../task/common-specs.js';
import type { ExtractTask, ProcessorSpec } from '../../task/extract-task.js';

const DIGEST_LENGTH = 6;

export class FieldRules {
  /** A digest of all the rules. */
  readonly whole: string;
  private readonly common: unknown;
  private readonly digests: Map<string, string>[];

  constructor(
    private readonly task: ExtractTask,
    timeZone: string | undefined,
  ) {
    this.common = [timeZone, task.pipelines.map(meaningOf)];
    this.digests = task.rules.map(() => new Map());
    this.whole = digestOf([
      this.common,
      task.rules.map(({ pattern, table, keyColumns, processor }) => [pattern, table, keyColumns, meaningOf(processor)]),
    ]);
  }

  of(rule: number, field: string): string {
    const known = this.digests[rule]?.get(field);
    if (known !== undefined) return known;
    const { processor } = this.task.rules[rule] ?? {};
    const digest = digestOf([this.common, processor && definitionOf(processor, field)]).slice(0, DIGEST_LENGTH);
    this.digests[rule]?.set(field, digest);
    return digest;
  }
}

function definitionOf(processor: ProcessorSpec, field: string): unknown {
  if (processor.type === 'regexp') return [processor.patterns[field], processor.rawFields.includes(field)];
  if (processor.type !== 'jhql') return meaningOf(processor);
  return [processor.stripScripts, partFor(processor.expression, field), ...(processor.joinPages ? ['joinPages'] : [])];
}

/** The expression without the other fields. */
function partFor(expression: Json, field: string): unknown {
  if (!isFields(expression)) return expression;
  if (!('_type' in expression)) return Object.hasOwn(expression, field) ? expression[field] : expression;
  return 'select' in expression ? { ...expression, select: partFor(expression.select, field) } : expression;
}

/** A plugin is known by its code, which may be edited in place and moves with the project. */
function meaningOf(spec: ProcessorSpec | PluginSpec): unknown {
  if (spec.type !== 'plugin') return spec;
  return [isAbsolute(spec.module) ? digestOf(readFileSync(spec.module, 'utf8')) : spec.module, spec.properties];
}
