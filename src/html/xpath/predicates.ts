import { isPositional, reachOf, typeOf } from './analysis.js';
import type { Evaluation } from './evaluation.js';
import type { Operands } from './operands.js';
import type { Expression } from './syntax.js';
import { ALL, type Evaluator, type NodeSet } from './values.js';

/** A run of predicates, split where position starts to matter. */
export interface Predicates {
  /** The leading predicates that look at a node alone, and so can be tried during a walk. */
  condition: Evaluator<boolean> | undefined;
  positional: Positional | undefined;
}

/** The predicates from the first one that uses position. */
interface Positional {
  /** How many candidates they need to see: the first in document order, or with `fromEnd` the last. */
  wanted: number;
  fromEnd: boolean;
  filter(evaluation: Evaluation, candidates: NodeSet): NodeSet;
}

/** On a `reverse` axis, positions count from the last node in document order. */
export function compilePredicates(predicates: Expression[], reverse: boolean, operands: Operands): Predicates {
  const split = predicates.findIndex(isPositional);
  const leading = split < 0 ? predicates : predicates.slice(0, split);
  return {
    condition: allOf(leading.map((predicate) => operands.boolean(predicate))),
    positional: split < 0 ? undefined : compilePositional(predicates.slice(split), reverse, operands),
  };
}

function allOf(tests: Evaluator<boolean>[]): Evaluator<boolean> | undefined {
  if (tests.length <= 1) return tests[0];
  return (evaluation, node) => tests.every((test) => test(evaluation, node));
}

function compilePositional(predicates: Expression[], reverse: boolean, operands: Operands): Positional {
  const reach = reachOf(predicates[0]);
  const tests = predicates.map((predicate): Evaluator<boolean> => {
    if (typeOf(predicate) !== 'number') return operands.boolean(predicate);
    const position = operands.number(predicate);
    return (evaluation, node) => position(evaluation, node) === evaluation.position;
  });
  return {
    wanted: Math.min(reach.count, ALL),
    fromEnd: reach.fromEnd !== reverse,
    filter(evaluation, candidates) {
      // These predicates may stand inside another, which goes on with its own position.
      const { position, size } = evaluation;
      let nodes = candidates;
      for (const test of tests) nodes = keepPassing(evaluation, nodes, test, reverse);
      evaluation.position = position;
      evaluation.size = size;
      return nodes;
    },
  };
}

function keepPassing(evaluation: Evaluation, nodes: NodeSet, test: Evaluator<boolean>, reverse: boolean): NodeSet {
  const kept: number[] = [];
  evaluation.size = nodes.length;
  for (let at = 0; at < nodes.length; at++) {
    evaluation.position = reverse ? nodes.length - at : at + 1;
    if (test(evaluation, nodes[at])) kept.push(nodes[at]);
  }
  evaluation.spend(nodes.length);
  return kept;
}
