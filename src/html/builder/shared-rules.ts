import { HTML_TEXT, VERBATIM } from '../decode.js';
import { idsOf } from '../names.js';
import { TEXT } from '../tree.js';
import type { Builder, Modes } from './builder.js';
import type { TagRule } from './mode.js';
import { TABLE_CONTEXT } from './traits.js';
import { Unsupported } from './unsupported.js';

const [SELECT, TABLE, TEMPLATE, TEXTAREA, TITLE] = idsOf('select table template textarea title');

/** The place of the `html` element among the open elements. */
export const HTML_PLACE = 1;

export function insertVoid(builder: Builder, tag: number): void {
  builder.insertElement(tag);
}

/** Inserts an element that holds only text, with that text. */
export function insertRawText(builder: Builder, tag: number): void {
  const { tokenizer, draft } = builder;
  const element = builder.insertElement(tag);
  if (tag === TEXTAREA) skipLineEnd(builder);
  tokenizer.readRawText(tag);
  const { start, stop } = tokenizer;
  const syntax = tag === TITLE || tag === TEXTAREA ? HTML_TEXT : VERBATIM;
  if (start < stop) draft.append(element, draft.createValue(TEXT, start, stop, syntax));
  // The end tag.
  tokenizer.next(false);
}

/** A line end straight after `<pre>` or `<textarea>` is not content. */
export function skipLineEnd(builder: Builder): void {
  const { tokenizer } = builder;
  const { search, bytes, position } = tokenizer;
  if (search.has('\r\n', position)) tokenizer.position += 2;
  else if (search.has('\n', position) || search.has('\r', position)) tokenizer.position++;
  else if (search.has('</>', position)) throw new Unsupported('a nameless end tag before a line end');
  else if (search.has('&', position)) {
    const tagStart = search.findText('<', position);
    builder.refuseEscapedSpace(position, tagStart < 0 ? bytes.length : tagStart);
  }
}

export function mergeIntoHtml(builder: Builder): void {
  if (!builder.inTemplate) builder.draft.adoptAttributes(builder.open.nodes[HTML_PLACE], builder.takeAttributes());
}

export function unsupportedTag(builder: Builder, tag: number): never {
  throw new Unsupported(`<${builder.draft.names.nameOf(tag)}>`);
}

export function openTemplate(builder: Builder, tag: number): void {
  builder.openElement(tag);
  builder.formatting.addMarker();
  builder.mode = builder.modes.inTemplate;
  builder.templateModes.push(builder.mode);
}

export function closeTemplate(builder: Builder): void {
  if (!builder.open.popThrough(builder.open.find(TEMPLATE, 0))) return;
  builder.formatting.clearToMarker();
  builder.templateModes.pop();
  resetMode(builder);
}

/** What belongs in the head, and is taken the same way wherever it turns up. */
export const HEAD_CONTENT: Record<string, TagRule> = {
  'base basefont bgsound link meta': insertVoid,
  'noframes script style title': insertRawText,
  template: openTemplate,
};

const MODES_WITHIN: [string, keyof Modes][] = [
  ['tr', 'inRow'],
  ['tbody thead tfoot', 'inSection'],
  ['caption', 'inCaption'],
  ['colgroup', 'inColumnGroup'],
  ['table', 'inTable'],
  ['td th', 'inCell'],
  ['select', 'inSelect'],
  ['template', 'inTemplate'],
  ['body', 'inBody'],
  ['head', 'inHead'],
  ['html', 'afterHead'],
];
const MODE_WITHIN = new Map(MODES_WITHIN.flatMap(([names, mode]) => idsOf(names).map((id) => [id, mode] as const)));

/** Works out the mode from the open elements, after a table, select or template has ended. */
export function resetMode(builder: Builder): void {
  const { open, modes, templateModes } = builder;
  let place = open.top;
  while (!MODE_WITHIN.has(open.tags[place])) place--;
  // A look in the map costs several steps.
  builder.draft.budget.spendSteps(4 * (open.top - place));
  const tag = open.tags[place];
  if (tag === TEMPLATE) builder.mode = templateModes[templateModes.length - 1];
  else if (tag === SELECT && open.find(TABLE, TABLE_CONTEXT) > 0) builder.mode = modes.inSelectInTable;
  else builder.mode = modes[MODE_WITHIN.get(tag) as keyof Modes];
}
