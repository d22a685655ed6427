import type { Expression } from './syntax.js';
import type { Evaluator, NodesEvaluator } from './values.js';

/** How a function, comparison or step compiles its operands: each to the type it needs, by XPath's conversions. */
export interface Operands {
  nodes(expression: Expression): NodesEvaluator;
  string(expression: Expression): Evaluator<string>;
  /** The text of each node, or the one value as text. */
  strings(expression: Expression): Evaluator<string[]>;
  number(expression: Expression): Evaluator<number>;
  boolean(expression: Expression): Evaluator<boolean>;
  /** Runs `evaluate` once for a tree, and gives that result from then on. */
  once<T>(evaluate: Evaluator<T>): Evaluator<T>;
}
