import { idsOf } from '../names.js';
import { inBody } from './body-mode.js';
import type { Builder, Modes } from './builder.js';
import { apply, ignore, type Mode, type TagRule, tagRules } from './mode.js';
import {
  closeTemplate,
  HEAD_CONTENT,
  insertRawText,
  insertVoid,
  mergeIntoHtml,
  openTemplate,
  resetMode,
} from './shared-rules.js';
import { CELL, FOSTERS, ROW_CONTEXT, SECTION, SECTION_CONTEXT, TABLE_CONTEXT, TABLE_SCOPE } from './traits.js';
import { Unsupported } from './unsupported.js';

const [TABLE, CAPTION, COLGROUP, TBODY, TR, TYPE] = idsOf('table caption colgroup tbody tr type');

/** Gives `place` back. parse5 looks past a template for a part of a table, against the standard: let it. */
function outsideTemplates(builder: Builder, place: number): number {
  if (builder.inTemplate && place > 0 && place < builder.open.findTrait(TABLE_CONTEXT, 0)) {
    throw new Unsupported('a table closed from within a template');
  }
  return place;
}

/** The place of the innermost table's open part of this name, or 0. */
function findInTable(builder: Builder, tag: number): number {
  return outsideTemplates(builder, builder.open.find(tag, TABLE_SCOPE));
}

/** Ends an element, and tells whether there was one to end. */
type Closer = (builder: Builder) => boolean;

function leave(builder: Builder, place: number, mode: Mode): boolean {
  if (!builder.open.popThrough(place)) return false;
  builder.mode = mode;
  return true;
}

const closeTable: Closer = (builder) => {
  if (!builder.open.popThrough(findInTable(builder, TABLE))) return false;
  resetMode(builder);
  return true;
};

const closeCaption: Closer = (builder) => {
  if (!leave(builder, findInTable(builder, CAPTION), inTable)) return false;
  builder.formatting.clearToMarker();
  return true;
};

const closeCell: Closer = (builder) => {
  if (!leave(builder, outsideTemplates(builder, builder.open.findTrait(CELL, TABLE_SCOPE)), inRow)) return false;
  builder.formatting.clearToMarker();
  return true;
};

const closeColumnGroup: Closer = (builder) =>
  builder.open.currentTag === COLGROUP && leave(builder, builder.open.top, inTable);

const closeSection: Closer = (builder) =>
  leave(builder, outsideTemplates(builder, builder.open.findTrait(SECTION, TABLE_SCOPE)), inTable);

const closeRow: Closer = (builder) => leave(builder, findInTable(builder, TR), inSection);

/** The rule for a start tag that first ends something, and is then taken by the mode outside that. */
export function startAfter(close: Closer): TagRule {
  return (builder, tag) => {
    if (close(builder)) builder.startTag(tag);
  };
}

export function endAfter(close: Closer): TagRule {
  return (builder, tag) => {
    if (close(builder)) builder.endTag(tag);
  };
}

export function ifOpen(rule: TagRule): TagRule {
  return (builder, tag) => {
    if (findInTable(builder, tag) > 0) rule(builder, tag);
  };
}

/** The rule for a part that goes straight into `context`. With `implied`, that part is opened to hold it. */
function openPart(context: number, mode: keyof Modes, implied?: number): TagRule {
  return (builder, tag) => {
    builder.open.popUntil(context);
    builder.mode = builder.modes[mode];
    if (implied === undefined) {
      builder.openElement(tag);
      if (builder.mode === inCell || builder.mode === inCaption) builder.formatting.addMarker();
    } else {
      builder.openImplied(implied);
      builder.startTag(tag);
    }
  };
}

function fostered(rules: readonly TagRule[]): TagRule {
  return (builder, tag) => {
    builder.fostering = true;
    apply(rules, builder, tag);
    builder.fostering = false;
  };
}

const fosterStartTag = fostered(inBody.start);

export const inTable: Mode = {
  start: tagRules(fosterStartTag, {
    caption: openPart(TABLE_CONTEXT, 'inCaption'),
    colgroup: openPart(TABLE_CONTEXT, 'inColumnGroup'),
    col: openPart(TABLE_CONTEXT, 'inColumnGroup', COLGROUP),
    'tbody tfoot thead': openPart(TABLE_CONTEXT, 'inSection'),
    'td th tr': openPart(TABLE_CONTEXT, 'inSection', TBODY),
    table: startAfter(closeTable),
    'script style': insertRawText,
    template: openTemplate,
    input(builder, tag) {
      if (builder.tokenizer.attribute(TYPE)?.toLowerCase() === 'hidden') builder.insertElement(tag);
      else fosterStartTag(builder, tag);
    },
    form(builder, tag) {
      if (builder.form === 0 && !builder.inTemplate) builder.form = builder.insertElement(tag);
    },
  }),
  end: tagRules(fostered(inBody.end), {
    table: closeTable,
    template: closeTemplate,
    'body caption col colgroup html tbody td tfoot th thead tr': ignore,
  }),
  text(builder, start, stop) {
    if (builder.open.currentTraits & FOSTERS && builder.skipSpace(start, stop) === stop) {
      builder.insertText(start, stop);
    } else {
      builder.fostering = true;
      inBody.text(builder, start, stop);
      builder.fostering = false;
    }
  },
};

export const inSection: Mode = {
  start: tagRules(inTable.start, {
    tr: openPart(SECTION_CONTEXT, 'inRow'),
    'td th': openPart(SECTION_CONTEXT, 'inRow', TR),
    'caption col colgroup tbody tfoot thead': startAfter(closeSection),
  }),
  end: tagRules(inTable.end, { 'tbody tfoot thead': ifOpen(closeSection), table: endAfter(closeSection) }),
  text: inTable.text,
};

export const inRow: Mode = {
  start: tagRules(inTable.start, {
    'td th': openPart(ROW_CONTEXT, 'inCell'),
    'caption col colgroup tbody tfoot thead tr': startAfter(closeRow),
  }),
  end: tagRules(inTable.end, {
    tr: closeRow,
    table: endAfter(closeRow),
    // As in parse5, the row ends even if the section is not the one that is open.
    'tbody tfoot thead'(builder, tag) {
      findInTable(builder, tag);
      if (closeRow(builder)) builder.endTag(tag);
    },
  }),
  text: inTable.text,
};

const PARTS = 'caption col colgroup tbody td tfoot th thead tr';

export const inCell: Mode = {
  start: tagRules(inBody.start, { [PARTS]: startAfter(closeCell) }),
  end: tagRules(inBody.end, {
    'td th': ifOpen(closeCell),
    'table tbody tfoot thead tr': ifOpen(endAfter(closeCell)),
    'body caption col colgroup html': ignore,
  }),
  text: inBody.text,
};

export const inCaption: Mode = {
  start: tagRules(inBody.start, { [PARTS]: startAfter(closeCaption) }),
  end: tagRules(inBody.end, { [`${PARTS} body html`]: ignore, caption: closeCaption, table: endAfter(closeCaption) }),
  text: inBody.text,
};

export const inColumnGroup: Mode = {
  start: tagRules(startAfter(closeColumnGroup), { html: mergeIntoHtml, col: insertVoid, template: openTemplate }),
  end: tagRules(endAfter(closeColumnGroup), { colgroup: closeColumnGroup, col: ignore, template: closeTemplate }),
  text(builder, start, stop) {
    const content = builder.skipSpace(start, stop);
    builder.insertText(start, content);
    if (content < stop && closeColumnGroup(builder)) inTable.text(builder, content, stop);
  },
};

function settleTemplateOn(mode: Mode): TagRule {
  return (builder, tag) => {
    builder.mode = builder.templateModes[builder.templateModes.length - 1] = mode;
    builder.startTag(tag);
  };
}

/** A template's first tag decides whether it holds ordinary content, or some part of a table. */
export const inTemplate: Mode = {
  start: tagRules(settleTemplateOn(inBody), {
    ...HEAD_CONTENT,
    'caption colgroup tbody tfoot thead': settleTemplateOn(inTable),
    col: settleTemplateOn(inColumnGroup),
    tr: settleTemplateOn(inSection),
    'td th': settleTemplateOn(inRow),
  }),
  end: tagRules(ignore, { template: closeTemplate }),
  text: inBody.text,
};
