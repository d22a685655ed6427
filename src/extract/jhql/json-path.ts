import { createRequire } from 'node:module';
import type { JSONPathQuery } from 'json-p3';
import { LimitError, messageOf } from '../../errors.js';
import { stringValue } from '../../html/xpath/nodes.js';
import type { Json } from '../../json.js';
import { parsePageJson } from '../page-json.js';
import type { Scope } from './query.js';

export interface JsonPath {
  values(scope: Scope): Json[];
  /** It names one place, as `$.items` does and `$.items[*]` does not. */
  singular: boolean;
}

/** RFC 9535, and `@` at the start for the current match. Throws SyntaxError. */
export function compileJsonPath(source: string): JsonPath {
  if (!/^[$@]/.test(source)) {
    throw new SyntaxError(`the JSONPath "${source}" must start with $ (the page) or @ (the current item)`);
  }
  const query = parse(source);
  const relative = source.startsWith('@');
  const startsWithName = /^\$(?:\.[^.*]|\[\s*['"])/.test(source);
  const roots = (scope: Scope): (Json | undefined)[] => {
    if (relative && scope.item !== undefined) return [scope.item];
    if (relative && scope.node !== 0) return [parsePageJson(stringValue(scope.page.tree, scope.node))];
    const { json, jsonIsEmbedded } = scope.page;
    // A list has no names, so a name is looked up in each JSON-LD item.
    return jsonIsEmbedded && startsWithName ? (json as Json[]) : [json];
  };
  return {
    values: (scope) => roots(scope).flatMap((root) => (root === undefined ? [] : run(query, root))),
    singular: query.singularQuery(),
  };
}

function parse(source: string): JSONPathQuery {
  const { compile } = createRequire(import.meta.url)('json-p3') as typeof import('json-p3');
  try {
    return compile(`$${source.slice(1)}`);
  } catch (error) {
    throw new SyntaxError(`bad JSONPath "${source}": ${messageOf(error)}`);
  }
}

function run(query: JSONPathQuery, root: Json): Json[] {
  try {
    return Array.from(query.lazyQuery(root), (node) => node.value as Json);
  } catch (error) {
    if ((error as Error).name !== 'JSONPathRecursionLimitError') throw error;
    throw new LimitError('the JSON is nested too deeply to search with ".."');
  }
}
