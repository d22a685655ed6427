import { buildDraft } from './builder/build.js';
import { Unsupported } from './builder/unsupported.js';
import type { Draft } from './draft.js';
import { draftByParse5 } from './fallback.js';
import { flatten } from './flatten.js';
import type { Tree } from './tree.js';
import type { TreeMemory } from './tree-memory.js';

export interface ParseOptions {
  stripScripts?: boolean;
  /** For a tree that will not be used after the next one is made with the same memory. */
  memory?: TreeMemory;
}

/**
 * The tree that a browser builds with scripting off. We run no scripts, so what a page offers in `noscript` is meant
 * for us, and is parsed as markup. Throws LimitError for a page past the limits in limits.ts.
 */
export function parseHtml(utf8: Buffer, options: ParseOptions = {}): Tree {
  return flatten(draftOf(utf8), options.stripScripts, options.memory);
}

function draftOf(utf8: Buffer): Draft {
  try {
    return buildDraft(utf8);
  } catch (error) {
    if (error instanceof Unsupported) return draftByParse5(utf8);
    throw error;
  }
}
