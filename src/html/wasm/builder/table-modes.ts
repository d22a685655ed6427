import { leaveToParse5, saysHidden } from '../host.js';
import { idOf } from '../name-trie.js';
import * as tokenizer from '../tokenizer.js';
import { takeBodyText } from './body-mode.js';
import {
  innermostTemplate,
  insertElement,
  insertText,
  isInTemplate,
  openElement,
  openImplied,
  skipSpace,
  startTag,
  state,
} from './builder.js';
import * as formatting from './formatting-list.js';
import {
  ignore,
  inBody,
  inCaption,
  inCell,
  inColumnGroup,
  inRow,
  inSection,
  inTable,
  inTemplate,
  Mode,
  TagRules,
} from './mode.js';
import * as open from './open-elements.js';
import {
  closeTemplate,
  insertRawText,
  insertVoid,
  leaveAndEnd,
  leaveAndStart,
  leaveMode,
  mergeIntoHtml,
  openTemplate,
  resetMode,
  withHeadContent,
} from './shared-rules.js';
import { CELL, FOSTERS, ROW_CONTEXT, SECTION, SECTION_CONTEXT, TABLE_CONTEXT, TABLE_SCOPE } from './traits.js';

const CAPTION = idOf('caption');
const COLGROUP = idOf('colgroup');
const TABLE = idOf('table');
const TBODY = idOf('tbody');
const TR = idOf('tr');
const TYPE = idOf('type');

const PARTS = 'caption col colgroup tbody td tfoot th thead tr';

/** Gives `place` back. parse5 looks past a template for a part of a table, against the standard: let it. */
function outsideTemplates(place: i32): i32 {
  if (isInTemplate() && place > 0 && place < open.findTrait(TABLE_CONTEXT, 0)) leaveToParse5();
  return place;
}

/** The place of the innermost table's open part of this name, or 0. */
function findInTable(tag: i32): i32 {
  return outsideTemplates(open.find(tag, TABLE_SCOPE));
}

export function leaveAndEndIfOpen(tag: i32): void {
  if (findInTable(tag) > 0) leaveAndEnd(tag);
}

function leaveIfOpen(tag: i32): void {
  if (findInTable(tag) > 0) leaveMode(tag);
}

/** Ends the part at `place`, and tells whether there was one to end. */
function closePart(place: i32, outside: Mode): bool {
  if (!open.popThrough(place)) return false;
  if (state.mode === inCell || state.mode === inCaption) formatting.clearToMarker();
  state.mode = outside;
  return true;
}

function closeTable(): bool {
  if (!open.popThrough(findInTable(TABLE))) return false;
  resetMode();
  return true;
}

/** For a part that goes straight into `context`. */
function openPart(tag: i32, context: i32, mode: Mode): void {
  open.popUntil(context);
  state.mode = mode;
  openElement(tag);
  if (mode === inCell || mode === inCaption) formatting.addMarker();
}

/** For a part that needs the `implied` one around it. */
function openWithin(implied: i32, tag: i32, context: i32, mode: Mode): void {
  open.popUntil(context);
  state.mode = mode;
  openImplied(implied);
  startTag(tag);
}

function applyFostered(rules: TagRules, tag: i32): void {
  state.fostering = true;
  rules.apply(tag);
  state.fostering = false;
}

function takeTableText(start: i32, stop: i32): void {
  if (open.current().traits & FOSTERS && skipSpace(start, stop) === stop) {
    insertText(start, stop);
  } else {
    state.fostering = true;
    takeBodyText(start, stop);
    state.fostering = false;
  }
}

inTable.text = takeTableText;
inTable.start
  .all((tag) => applyFostered(inBody.start, tag))
  .on('caption', (tag) => openPart(tag, TABLE_CONTEXT, inCaption))
  .on('colgroup', (tag) => openPart(tag, TABLE_CONTEXT, inColumnGroup))
  .on('col', (tag) => openWithin(COLGROUP, tag, TABLE_CONTEXT, inColumnGroup))
  .on('tbody tfoot thead', (tag) => openPart(tag, TABLE_CONTEXT, inSection))
  .on('td th tr', (tag) => openWithin(TBODY, tag, TABLE_CONTEXT, inSection))
  .on('script style', insertRawText)
  .on('template', openTemplate)
  .on('table', (tag) => {
    if (closeTable()) startTag(tag);
  })
  .on('input', (tag) => {
    const type = tokenizer.attributeNamed(TYPE);
    if (type && saysHidden(type.valueStart, type.valueStop)) insertElement(tag);
    else applyFostered(inBody.start, tag);
  })
  .on('form', (tag) => {
    if (!state.form && !isInTemplate()) state.form = insertElement(tag);
  });
inTable.end
  .all((tag) => applyFostered(inBody.end, tag))
  .on(PARTS, ignore)
  .on('body html', ignore)
  .on('template', closeTemplate)
  .on('table', () => {
    closeTable();
  });

inSection.leave = () => closePart(outsideTemplates(open.findTrait(SECTION, TABLE_SCOPE)), inTable);
inSection.text = takeTableText;
inSection.start
  .like(inTable.start)
  .on('tr', (tag) => openPart(tag, SECTION_CONTEXT, inRow))
  .on('td th', (tag) => openWithin(TR, tag, SECTION_CONTEXT, inRow))
  .on('caption col colgroup tbody tfoot thead', leaveAndStart);
inSection.end.like(inTable.end).on('tbody tfoot thead', leaveIfOpen).on('table', leaveAndEnd);

inRow.leave = () => closePart(findInTable(TR), inSection);
inRow.text = takeTableText;
inRow.start
  .like(inTable.start)
  .on('td th', (tag) => openPart(tag, ROW_CONTEXT, inCell))
  .on('caption col colgroup tbody tfoot thead tr', leaveAndStart);
inRow.end
  .like(inTable.end)
  .on('tr', leaveMode)
  .on('table', leaveAndEnd)
  // As in parse5, the row ends even if the section is not the one that is open.
  .on('tbody tfoot thead', (tag) => {
    findInTable(tag);
    leaveAndEnd(tag);
  });

inCell.leave = () => closePart(outsideTemplates(open.findTrait(CELL, TABLE_SCOPE)), inRow);
inCell.text = takeBodyText;
inCell.start.like(inBody.start).on(PARTS, leaveAndStart);
inCell.end
  .like(inBody.end)
  .on('td th', leaveIfOpen)
  .on('table tbody tfoot thead tr', leaveAndEndIfOpen)
  .on('body caption col colgroup html', ignore);

inCaption.leave = () => closePart(findInTable(CAPTION), inTable);
inCaption.text = takeBodyText;
inCaption.start.like(inCell.start);
inCaption.end
  .like(inBody.end)
  .on(PARTS, ignore)
  .on('body html', ignore)
  .on('caption', leaveMode)
  .on('table', leaveAndEnd);

inColumnGroup.leave = () => open.current().tag === COLGROUP && closePart(open.top(), inTable);
inColumnGroup.text = (start, stop) => {
  const content = skipSpace(start, stop);
  insertText(start, content);
  if (content < stop && inColumnGroup.leave()) takeTableText(content, stop);
};
inColumnGroup.start.all(leaveAndStart).on('html', mergeIntoHtml).on('col', insertVoid).on('template', openTemplate);
inColumnGroup.end.all(leaveAndEnd).on('colgroup', leaveMode).on('col', ignore).on('template', closeTemplate);

function settleTemplateOn(mode: Mode, tag: i32): void {
  innermostTemplate().mode = mode;
  state.mode = mode;
  startTag(tag);
}

// A template's first tag decides whether it holds ordinary content, or some part of a table.
inTemplate.text = takeBodyText;
withHeadContent(inTemplate.start.all((tag) => settleTemplateOn(inBody, tag)))
  .on('caption colgroup tbody tfoot thead', (tag) => settleTemplateOn(inTable, tag))
  .on('col', (tag) => settleTemplateOn(inColumnGroup, tag))
  .on('tr', (tag) => settleTemplateOn(inSection, tag))
  .on('td th', (tag) => settleTemplateOn(inRow, tag));
inTemplate.end.all(ignore).on('template', closeTemplate);
