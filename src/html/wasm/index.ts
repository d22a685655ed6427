// The HTML and XML parsers and the link scan. This folder is AssemblyScript: the part of TypeScript that compiles to
// WebAssembly. ../wasm-host.ts declares these exports for the rest of the program.
import { ARENA } from './arena.js';
import * as draft from './draft.js';
import { Node } from './draft.js';

export { checkDepth, spendNodes, spendSteps } from './budget.js';
export { draftHtml } from './builder/build.js';
export {
  addAttribute,
  adoptAttributes,
  append,
  createElement,
  createValue,
  detach,
  insertBefore,
} from './draft.js';
export { flatten } from './flatten.js';
export { scanLinks } from './link-scanner.js';
export { makeRoom } from './page.js';
export { nextScriptSign } from './script-signs.js';
export { hasText, nextTag, startReadingTags, tagAttribute, tagId, textBeforeTag } from './tag-reader.js';
export { readRawText } from './tokenizer.js';
export { countUnits } from './units.js';
export { draftXml } from './xml.js';

/** For another parser to build. Gives the document. */
export function startDraft(): Node {
  draft.reset();
  return draft.document;
}

export function attributesAddress(): usize {
  return draft.attributes.address;
}

export function attributesLength(): i32 {
  return draft.attributes.length;
}

// Every table has been made by now.
if (heap.alloc(0) > ARENA) unreachable();
