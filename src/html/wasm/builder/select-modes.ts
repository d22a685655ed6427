import { idOf } from '../name-trie.js';
import { insertElement, insertText, openElement } from './builder.js';
import { ignore, inSelect, inSelectInTable } from './mode.js';
import * as open from './open-elements.js';
import {
  closeTemplate,
  insertRawText,
  leaveAndStart,
  leaveMode,
  mergeIntoHtml,
  openTemplate,
  resetMode,
} from './shared-rules.js';
import { leaveAndEndIfOpen } from './table-modes.js';
import { SPECIAL } from './traits.js';

const OPTGROUP = idOf('optgroup');
const OPTION = idOf('option');
const SELECT = idOf('select');

const TABLE_PARTS = 'caption table tbody td tfoot th thead tr';

function closeIfCurrent(tag: i32): void {
  if (open.current().tag === tag) open.pop();
}

function closeGroup(): void {
  closeIfCurrent(OPTION);
  closeIfCurrent(OPTGROUP);
}

function closeSelect(): bool {
  open.popThrough(open.find(SELECT, 0));
  resetMode();
  return true;
}

inSelect.leave = closeSelect;
inSelect.text = insertText;
inSelect.start
  .all(ignore)
  .on('html', mergeIntoHtml)
  .on('script', insertRawText)
  .on('template', openTemplate)
  .on('select', leaveMode)
  .on('input keygen textarea', leaveAndStart)
  .on('option', (tag) => {
    closeIfCurrent(OPTION);
    openElement(tag);
  })
  .on('optgroup', (tag) => {
    closeGroup();
    openElement(tag);
  })
  .on('hr', (tag) => {
    closeGroup();
    insertElement(tag);
  });
inSelect.end
  .all(ignore)
  .on('option', closeIfCurrent)
  .on('select', leaveMode)
  .on('template', closeTemplate)
  .on('optgroup', () => {
    open.popThrough(open.find(OPTGROUP, SPECIAL));
  });

inSelectInTable.leave = closeSelect;
inSelectInTable.text = insertText;
inSelectInTable.start.like(inSelect.start).on(TABLE_PARTS, leaveAndStart);
inSelectInTable.end.like(inSelect.end).on(TABLE_PARTS, leaveAndEndIfOpen);
