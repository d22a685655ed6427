import { typeOf } from './analysis.js';
import { Compiler } from './compiler.js';
import { parseXPath } from './parser.js';
import { nodeSelection, scalarSelection, type XPath } from './selection.js';
import { ALL } from './values.js';

export type { XPath };

/** Compiles XPath 1.0, plus `ends-with`, `lower-case` and `upper-case`. Throws a SyntaxError worded for users. */
export function compileXPath(source: string): XPath {
  const expression = parseXPath(source);
  const compiler = new Compiler();
  if (typeOf(expression) !== 'nodes') return scalarSelection(source, compiler.string(expression));
  const select = compiler.nodes(expression);
  return nodeSelection(source, (evaluation, node) => select(evaluation, node, ALL));
}
