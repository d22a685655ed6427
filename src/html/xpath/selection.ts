import { LimitError } from '../../errors.js';
import type { Tree } from '../tree.js';
import { Evaluation } from './evaluation.js';
import type { Evaluator, NodeSet } from './values.js';

/** A compiled XPath or CSS selector. Both methods throw LimitError if one call runs for more than 5 seconds. */
export interface XPath {
  /** The matches in document order. Empty when the result is a string, number or boolean. */
  nodes(tree: Tree, context?: number): number[];
  /** The text of all matches, concatenated, or the string, number or boolean as text. */
  text(tree: Tree, context?: number): string;
  selectsNodes: boolean;
}

export function nodeSelection(source: string, select: Evaluator<NodeSet>): XPath {
  const begin = evaluations(source);
  return {
    selectsNodes: true,
    nodes: (tree, context = 0) => select(begin(tree, context), context).slice(),
    text(tree, context = 0) {
      const evaluation = begin(tree, context);
      let text = '';
      for (const node of select(evaluation, context)) text = appendText(text, evaluation.stringValue(node), source);
      return text;
    },
  };
}

export function scalarSelection(source: string, evaluate: Evaluator<string>): XPath {
  const begin = evaluations(source);
  return {
    selectsNodes: false,
    nodes: () => [],
    text: (tree, context = 0) => evaluate(begin(tree, context), context),
  };
}

/** Nested matches each repeat their descendants' text, so a small page can give a huge result. */
const MAX_TEXT_LENGTH = 2 ** 27;

function appendText(text: string, more: string, source: string): string {
  if (text.length + more.length <= MAX_TEXT_LENGTH) return text + more;
  throw new LimitError(`the selector \`${source}\` gives more than ${MAX_TEXT_LENGTH} characters; narrow it down`);
}

/** A selector that starts below the root is being run for each row of a list, so those calls share what they keep. */
function evaluations(source: string): (tree: Tree, context: number) => Evaluation {
  const shared = new WeakMap<Tree, Evaluation>();
  return (tree, context) => {
    if (context === 0) return new Evaluation(tree, source);
    let evaluation = shared.get(tree);
    if (evaluation === undefined) {
      evaluation = new Evaluation(tree, source);
      shared.set(tree, evaluation);
    }
    return evaluation.restart();
  };
}
