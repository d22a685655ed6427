import { idsOf } from '../names.js';
import type { Builder } from './builder.js';
import { ignore, type Mode, tagRules } from './mode.js';
import { closeTemplate, insertRawText, mergeIntoHtml, openTemplate, resetMode } from './shared-rules.js';
import { endAfter, ifOpen, startAfter } from './table-modes.js';
import { SPECIAL } from './traits.js';

const [SELECT, OPTION, OPTGROUP] = idsOf('select option optgroup');

function closeIfCurrent({ open }: Builder, tag: number): void {
  if (open.currentTag === tag) open.pop();
}

function closeGroup(builder: Builder): void {
  closeIfCurrent(builder, OPTION);
  closeIfCurrent(builder, OPTGROUP);
}

function closeSelect(builder: Builder): boolean {
  builder.open.popThrough(builder.open.find(SELECT, 0));
  resetMode(builder);
  return true;
}

export const inSelect: Mode = {
  start: tagRules(ignore, {
    html: mergeIntoHtml,
    script: insertRawText,
    template: openTemplate,
    select: closeSelect,
    'input keygen textarea': startAfter(closeSelect),
    option(builder, tag) {
      closeIfCurrent(builder, OPTION);
      builder.openElement(tag);
    },
    optgroup(builder, tag) {
      closeGroup(builder);
      builder.openElement(tag);
    },
    hr(builder, tag) {
      closeGroup(builder);
      builder.insertElement(tag);
    },
  }),
  end: tagRules(ignore, {
    option: closeIfCurrent,
    optgroup: ({ open }) => open.popThrough(open.find(OPTGROUP, SPECIAL)),
    select: closeSelect,
    template: closeTemplate,
  }),
  text: (builder, start, stop) => builder.insertText(start, stop),
};

const TABLE_PARTS = 'caption table tbody td tfoot th thead tr';

export const inSelectInTable: Mode = {
  start: tagRules(inSelect.start, { [TABLE_PARTS]: startAfter(closeSelect) }),
  end: tagRules(inSelect.end, { [TABLE_PARTS]: ifOpen(endAfter(closeSelect)) }),
  text: inSelect.text,
};
