import { isQuirky } from '../fallback.js';
import { idsOf } from '../names.js';
import { MATHML_NAMESPACE, SVG_NAMESPACE } from '../tree.js';
import { closeFormatting, closeOrdinary } from './adoption-agency.js';
import type { Builder } from './builder.js';
import { openForeign } from './foreign.js';
import { ignore, type Mode, type TagRule, tagRules } from './mode.js';
import {
  closeTemplate,
  HEAD_CONTENT,
  insertRawText,
  insertVoid,
  mergeIntoHtml,
  skipLineEnd,
  unsupportedTag,
} from './shared-rules.js';
import { BUTTON_SCOPE, HEADING, IMPLIED_END, LIST_SCOPE, OPEN_TO_ITEMS, SCOPE, SPECIAL } from './traits.js';

const [P, LI, DD, DT, IMG, OPTION, RUBY, RTC, BODY] = idsOf('p li dd dt img option ruby rtc body');

const BLOCKS = `address article aside blockquote center details dialog dir div dl fieldset figcaption figure footer
  header hgroup main menu nav ol search section summary ul`;
const FORMATTING = 'b big code em font i s small strike strong tt u';
const HEADINGS = 'h1 h2 h3 h4 h5 h6';

function closeParagraph({ open }: Builder): boolean {
  return open.popThrough(open.find(P, BUTTON_SCOPE));
}

export function closeInScope({ open }: Builder, tag: number): boolean {
  return open.popThrough(open.find(tag, SCOPE));
}

function closeImplied({ open }: Builder, except?: number): void {
  while (open.currentTraits & IMPLIED_END && open.currentTag !== except) open.pop();
}

export function openInline(builder: Builder, tag: number): number {
  builder.reopenFormatting();
  return builder.openElement(tag);
}

function insertInline(builder: Builder, tag: number): void {
  builder.reopenFormatting();
  builder.insertElement(tag);
}

export function openBlock(builder: Builder, tag: number): number {
  closeParagraph(builder);
  return builder.openElement(tag);
}

export function openFormatting(builder: Builder, tag: number): void {
  builder.formatting.add(tag, openInline(builder, tag), builder.open.top);
}

export function openAnchor(builder: Builder, tag: number): void {
  const unclosed = builder.formatting.named(tag);
  if (unclosed !== undefined) {
    closeFormatting(builder, tag);
    builder.open.removeAt(builder.placeOf(unclosed));
    builder.formatting.remove(unclosed);
  }
  openFormatting(builder, tag);
}

function openListItem(builder: Builder, tag: number): void {
  const { open } = builder;
  const one = tag === LI ? LI : DD;
  const other = tag === LI ? LI : DT;
  if (open.mayHold(one) || open.mayHold(other)) {
    let place = open.top;
    while ((open.traits[place] & (SPECIAL | OPEN_TO_ITEMS)) !== SPECIAL) place--;
    open.popThrough(open.searched(place, open.tags[place] === one || open.tags[place] === other ? place : 0));
  }
  openBlock(builder, tag);
}

function openRubyPart(keptOpen?: number): TagRule {
  return (builder, tag) => {
    if (builder.open.find(RUBY, SCOPE) > 0) closeImplied(builder, keptOpen);
    builder.openElement(tag);
  };
}

function openForeignRoot(namespace: number): TagRule {
  return (builder, tag) => {
    builder.reopenFormatting();
    openForeign(builder, tag, namespace);
  };
}

function openTable(builder: Builder, tag: number): void {
  if (builder.open.find(P, BUTTON_SCOPE) > 0) {
    builder.quirks ??= isQuirky(builder.doctype);
    if (!builder.quirks) closeParagraph(builder);
  }
  builder.openElement(tag);
  builder.mode = builder.modes.inTable;
}

function openSelect(builder: Builder, tag: number): void {
  const { mode, modes } = builder;
  openInline(builder, tag);
  builder.mode = mode === inBody ? modes.inSelect : modes.inSelectInTable;
}

function closeForm(builder: Builder, tag: number): void {
  const { open, form } = builder;
  if (builder.inTemplate) {
    closeInScope(builder, tag);
    return;
  }
  builder.form = 0;
  if (form === 0 || open.find(tag, SCOPE) === 0) return;
  closeImplied(builder);
  open.removeAt(open.placeOf(form));
}

const start = tagRules(openInline, {
  ...HEAD_CONTENT,
  [`p ${BLOCKS}`]: openBlock,
  [FORMATTING]: openFormatting,
  a: openAnchor,
  'li dd dt': openListItem,
  'area br embed img input keygen wbr': insertInline,
  'param source track': insertVoid,
  'iframe noembed textarea': insertRawText,
  'rb rtc': openRubyPart(),
  'rp rt': openRubyPart(RTC),
  'caption col colgroup frame head tbody td tfoot th thead tr': ignore,
  'frameset plaintext': unsupportedTag,
  svg: openForeignRoot(SVG_NAMESPACE),
  math: openForeignRoot(MATHML_NAMESPACE),
  table: openTable,
  select: openSelect,
  html: mergeIntoHtml,
  image: (builder) => insertInline(builder, IMG),
  body(builder) {
    if (!builder.inTemplate) builder.draft.adoptAttributes(builder.body, builder.takeAttributes());
  },
  [HEADINGS](builder, tag) {
    closeParagraph(builder);
    if (builder.open.currentTraits & HEADING) builder.open.pop();
    builder.openElement(tag);
  },
  'pre listing'(builder, tag) {
    openBlock(builder, tag);
    skipLineEnd(builder);
  },
  form(builder, tag) {
    if (builder.inTemplate) openBlock(builder, tag);
    else if (builder.form === 0) builder.form = openBlock(builder, tag);
  },
  button(builder, tag) {
    closeInScope(builder, tag);
    openInline(builder, tag);
  },
  nobr(builder, tag) {
    builder.reopenFormatting();
    if (builder.open.find(tag, SCOPE) > 0) closeFormatting(builder, tag);
    openFormatting(builder, tag);
  },
  'applet marquee object'(builder, tag) {
    openInline(builder, tag);
    builder.formatting.addMarker();
  },
  hr(builder, tag) {
    closeParagraph(builder);
    builder.insertElement(tag);
  },
  xmp(builder, tag) {
    closeParagraph(builder);
    builder.reopenFormatting();
    insertRawText(builder, tag);
  },
  'option optgroup'(builder, tag) {
    if (builder.open.currentTag === OPTION) builder.open.pop();
    openInline(builder, tag);
  },
});

const end = tagRules(closeOrdinary, {
  [`${BLOCKS} button dd dt listing pre`]: closeInScope,
  [`${FORMATTING} a nobr`]: closeFormatting,
  [HEADINGS]: ({ open }) => open.popThrough(open.findTrait(HEADING, SCOPE)),
  li: ({ open }) => open.popThrough(open.find(LI, LIST_SCOPE)),
  form: closeForm,
  template: closeTemplate,
  p(builder, tag) {
    if (closeParagraph(builder)) return;
    builder.openImplied(tag);
    builder.open.pop();
  },
  br(builder, tag) {
    builder.reopenFormatting();
    builder.openImplied(tag);
    builder.open.pop();
  },
  'applet marquee object'(builder, tag) {
    if (closeInScope(builder, tag)) builder.formatting.clearToMarker();
  },
  'body html'(builder, tag) {
    const { open, modes } = builder;
    if (open.find(BODY, SCOPE) > 0) builder.mode = tag === BODY ? modes.afterBody : modes.afterHtml;
  },
});

export const inBody: Mode = {
  start,
  end,
  text(builder, from, stop) {
    builder.reopenFormatting();
    builder.insertText(from, stop);
  },
};
