// Nearly all of a page is tokens in the body that need no repair. They are taken here, in one small stretch of code,
// to the same effect as by their rules. A function that does not take its token has done nothing.
import { HTML_TEXT } from '../decode.js';
import { idsOf } from '../names.js';
import { CHARACTERS, END_TAG, START_TAG } from '../tokenizer.js';
import { TEXT } from '../tree.js';
import { closeFormatting, closeOrdinary } from './adoption-agency.js';
import { closeInScope, inBody, openAnchor, openBlock, openFormatting, openInline } from './body-mode.js';
import type { Builder } from './builder.js';
import { isForeignContent } from './foreign.js';
import type { TagRule } from './mode.js';
import { inCell } from './table-modes.js';
import { FOREIGN } from './traits.js';

const OTHER = 0;
const INLINE = 1;
const BLOCK = 2;
const FORMATTING = 3;
const ANCHOR = 4;
const PLAIN_END = 5;

const [P, LI] = idsOf('p li');

const KINDS = new Map<TagRule, number>([
  [openInline, INLINE],
  [openBlock, BLOCK],
  [openFormatting, FORMATTING],
  [openAnchor, ANCHOR],
  [closeOrdinary, PLAIN_END],
  [closeInScope, PLAIN_END],
  [inBody.end[P], PLAIN_END],
  [inBody.end[LI], PLAIN_END],
  [closeFormatting, FORMATTING],
]);

/** By name id, for the tags whose rule is the same in a cell as in the body. */
function kindsOf(side: 'start' | 'end'): Uint8Array {
  return Uint8Array.from(
    inBody[side],
    (rule, tag) => (tag > 0 && rule === inCell[side][tag] && KINDS.get(rule)) || OTHER,
  );
}

const START_KINDS = kindsOf('start');
const END_KINDS = kindsOf('end');

/** Takes tokens for as long as they are routine, and gives the first that is not. */
export function takeRoutine(builder: Builder): number {
  const { tokenizer, open, draft } = builder;
  for (;;) {
    const token = tokenizer.next(isForeignContent(open.currentTraits));
    if (!isRoutine(builder)) return token;
    if (token === CHARACTERS)
      draft.append(open.current, draft.createValue(TEXT, tokenizer.start, tokenizer.stop, HTML_TEXT));
    else if (token === START_TAG) {
      if (!takeStartTag(builder, tokenizer.tag)) return token;
    } else if (token !== END_TAG || !takeEndTag(builder, tokenizer.tag)) return token;
  }
}

/** Whether the body's rules apply, with no formatting element waiting to be reopened. */
function isRoutine({ mode, open, formatting }: Builder): boolean {
  if ((mode !== inBody && mode !== inCell) || open.currentTraits & FOREIGN) return false;
  const { place, node } = formatting.newest;
  // A marker's place and node are the document's, which is always open.
  return place <= open.top && open.nodes[place] === node;
}

function takeStartTag(builder: Builder, tag: number): boolean {
  const { open, formatting } = builder;
  const kind = START_KINDS[tag];
  if (kind === OTHER || (kind === BLOCK && open.mayHold(P))) return false;
  if (kind === ANCHOR && formatting.named(tag) !== undefined) return false;
  const element = builder.openElement(tag);
  if (kind === FORMATTING || kind === ANCHOR) formatting.add(tag, element, open.top);
  return true;
}

function takeEndTag({ open, formatting }: Builder, tag: number): boolean {
  const kind = END_KINDS[tag];
  if (kind === OTHER || tag !== open.currentTag) return false;
  if (kind === FORMATTING) {
    if (formatting.newest.node !== open.current) return false;
    formatting.entries.pop();
  }
  open.pop();
  return true;
}
