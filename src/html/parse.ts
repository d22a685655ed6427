import { draftByParse5 } from './fallback.js';
import { flatten } from './flatten.js';
import type { Tree } from './tree.js';

export function parseHtml(utf8: Buffer, options: { stripScripts?: boolean } = {}): Tree {
  return flatten(draftByParse5(utf8), options.stripScripts);
}
