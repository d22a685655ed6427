import { idsOf, KNOWN_NAMES } from '../names.js';
import type { Builder } from './builder.js';

/** What to do with a tag. The rest of the token is in `builder.tokenizer`. */
export type TagRule = (builder: Builder, tag: number) => void;
export type TextRule = (builder: Builder, start: number, stop: number) => void;

/**
 * One of the standard's insertion modes. Tag rules are by name id; the one at 0 is for unknown names.
 * Write the properties out, in this order: modes of one shape keep the dispatch fast.
 */
export interface Mode {
  start: readonly TagRule[];
  end: readonly TagRule[];
  text: TextRule;
}

/** A table of rules. `named` has names with spaces between them as keys; every other name goes by `otherwise`. */
export function tagRules(otherwise: TagRule | readonly TagRule[], named: Record<string, TagRule> = {}): TagRule[] {
  const rules = typeof otherwise === 'function' ? KNOWN_NAMES.map(() => otherwise) : [...otherwise];
  for (const [names, rule] of Object.entries(named)) for (const id of idsOf(names)) rules[id] = rule;
  return rules;
}

export function apply(rules: readonly TagRule[], builder: Builder, tag: number): void {
  rules[tag < rules.length ? tag : 0](builder, tag);
}

export function ignore(): void {}
