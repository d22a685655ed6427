// Turns a parsed pattern into a RegExp, where one can mean the same.
import { sourceOf } from './char-set.js';
import { childrenOf, mayBeEmpty, type RegexNode, type Repeat, someNode } from './tree.js';

export interface Translation {
  regExp: RegExp;
  /** The RegExp's group for each of Java's, group 0 first. */
  groups: number[];
}

/**
 * RegExp differs from Java in that a reference to an unset group matches, a loop refuses an empty round and forgets
 * its groups on every round, and a lookbehind runs from right to left.
 */
export function canTranslate(root: RegexNode, groupsMatter: boolean): boolean {
  return !someNode(root, (node) => {
    if (node.type === 'repeat' && node.max > 1) {
      return mayBeEmpty(node.body) || (groupsMatter && hasOptionalCapture(node.body));
    }
    if (node.type === 'look' && node.behind) {
      return someNode(node, ({ type }) => type === 'atomic' || (groupsMatter && type === 'capture'));
    }
    return node.type === 'reference';
  });
}

function hasOptionalCapture(node: RegexNode): boolean {
  const optional = node.type === 'choice' || (node.type === 'repeat' && node.min === 0);
  return optional ? someNode(node, ({ type }) => type === 'capture') : childrenOf(node).some(hasOptionalCapture);
}

export function translate(root: RegexNode, groupsMatter: boolean): Translation {
  const groups = [0];
  let opened = 0;

  function write(node: RegexNode): string {
    switch (node.type) {
      case 'set':
        return sourceOf(node.set);
      case 'anchor':
        return node.source;
      case 'sequence':
        return node.items.map(write).join('');
      case 'choice':
        return `(?:${node.items.map(write).join('|')})`;
      case 'capture':
        if (!groupsMatter) return write(node.body);
        groups[node.group] = ++opened;
        return `(${write(node.body)})`;
      case 'atomic': {
        // A lookahead is never re-entered, so what it captured is consumed as one piece.
        const group = ++opened;
        return `(?=(${write(node.body)}))\\${group}`;
      }
      case 'look':
        return `(?${node.behind ? '<' : ''}${node.negated ? '!' : '='}${write(node.body)})`;
      case 'repeat':
        return writeRepeat(node, write(node.body));
      case 'reference':
        throw new TypeError('a back-reference cannot be translated');
    }
  }

  return { regExp: new RegExp(write(root), 'u'), groups };
}

function writeRepeat({ body, min, max, lazy }: Repeat, source: string): string {
  // Unlike `?`, a choice lets its body match nothing.
  if (min === 0 && max === 1 && mayBeEmpty(body)) return lazy ? `(?:|${source})` : `(?:${source}|)`;
  return `(?:${source}){${min},${max === Infinity ? '' : max}}${lazy ? '?' : ''}`;
}
