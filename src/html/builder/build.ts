import { VERBATIM } from '../decode.js';
import { type Draft, ROOT } from '../draft.js';
import { CDATA, CHARACTERS, COMMENT_TOKEN, DOCTYPE, END_OF_PAGE, END_TAG, START_TAG } from '../tokenizer.js';
import { COMMENT } from '../tree.js';
import { inBody } from './body-mode.js';
import { Builder, type Modes } from './builder.js';
import {
  afterBody,
  afterHead,
  afterHtml,
  beforeHead,
  beforeHtml,
  endPage,
  inHead,
  inHeadNoscript,
  initial,
} from './document-modes.js';
import { foreignEndTag, foreignStartTag, isForeignContent } from './foreign.js';
import { takeRoutine } from './routine.js';
import { inSelect, inSelectInTable } from './select-modes.js';
import { HTML_PLACE } from './shared-rules.js';
import { inCaption, inCell, inColumnGroup, inRow, inSection, inTable, inTemplate } from './table-modes.js';
import { FOREIGN, FOSTERS } from './traits.js';
import { Unsupported } from './unsupported.js';

const MODES: Modes = {
  initial,
  beforeHtml,
  beforeHead,
  inHead,
  inHeadNoscript,
  afterHead,
  inBody,
  inTable,
  inCaption,
  inColumnGroup,
  inSection,
  inRow,
  inCell,
  inSelect,
  inSelectInTable,
  inTemplate,
  afterBody,
  afterHtml,
};

/** Builds what parse5 would, with scripting off. Throws Unsupported for a page that must be left to parse5. */
export function buildDraft(utf8: Buffer): Draft {
  const builder = new Builder(utf8, MODES);
  if (utf8.includes(0)) throw new Unsupported('a NUL');
  for (let token = takeRoutine(builder); token !== END_OF_PAGE; token = takeRoutine(builder)) takeToken(builder, token);
  endPage(builder);
  return builder.draft;
}

function takeToken(builder: Builder, token: number): void {
  const { tokenizer } = builder;
  const traits = builder.open.currentTraits;
  if (token === START_TAG) {
    if (traits & FOREIGN) foreignStartTag(builder, builder.tagId());
    else builder.startTag(builder.tagId());
  } else if (token === END_TAG) {
    if (traits & FOREIGN) foreignEndTag(builder, builder.tagId());
    else builder.endTag(builder.tagId());
  } else if (token === CHARACTERS) {
    if (isForeignContent(traits)) builder.insertText(tokenizer.start, tokenizer.stop);
    else builder.mode.text(builder, tokenizer.start, tokenizer.stop);
  } else {
    takeRareToken(builder, token);
  }
}

function takeRareToken(builder: Builder, token: number): void {
  const { bytes, start, stop } = builder.tokenizer;
  if (token === COMMENT_TOKEN) {
    builder.draft.append(commentParent(builder), builder.draft.createValue(COMMENT, start, stop));
  } else if (token === CDATA) {
    builder.insertText(start, stop, VERBATIM);
  } else if (token === DOCTYPE) {
    if (builder.mode !== initial) return;
    builder.doctype = bytes.toString(undefined, start, stop);
    builder.mode = beforeHtml;
  } else if (builder.open.currentTraits & FOSTERS) {
    // The texts on its two sides are one text, and that decides whether they are moved out of the table.
    throw new Unsupported('a nameless end tag in a table');
  }
}

function commentParent({ mode, open }: Builder): number {
  if (open.currentTraits & FOREIGN) return open.current;
  if (mode === afterBody) return open.nodes[HTML_PLACE];
  return mode === afterHtml ? ROOT : open.current;
}
