import { idsOf } from '../names.js';
import { inBody } from './body-mode.js';
import type { Builder } from './builder.js';
import { apply, ignore, type Mode, type TagRule, type TextRule, tagRules } from './mode.js';
import {
  closeTemplate,
  HEAD_CONTENT,
  insertRawText,
  insertVoid,
  mergeIntoHtml,
  unsupportedTag,
} from './shared-rules.js';
import { htmlTraits } from './traits.js';

const [HTML, HEAD, BODY] = idsOf('html head body');

interface Stage {
  /** Moves on to the next mode, as the tag that is missing would have. */
  leave(builder: Builder): void;
  keepsSpace: boolean;
  start: Record<string, TagRule>;
  end?: Record<string, TagRule>;
  /** The end tags that count as content. Others are ignored. */
  leavingEndTags: string;
}

/** A mode before the body. Whatever it has no rule for is handed to the next. */
function stage({ leave, keepsSpace, start, end, leavingEndTags }: Stage): Mode {
  const text: TextRule = (builder, from, stop) => {
    const content = builder.skipSpace(from, stop);
    if (keepsSpace) builder.insertText(from, content);
    if (content === stop) return;
    leave(builder);
    builder.mode.text(builder, content, stop);
  };
  const passStartTag: TagRule = (builder, tag) => {
    leave(builder);
    builder.startTag(tag);
  };
  const passEndTag: TagRule = (builder, tag) => {
    leave(builder);
    builder.endTag(tag);
  };
  return {
    start: tagRules(passStartTag, start),
    end: tagRules(ignore, { [leavingEndTags]: passEndTag, ...end }),
    text,
  };
}

function openHtml(builder: Builder, tag?: number): void {
  if (tag === undefined) builder.openImplied(HTML);
  else builder.openElement(tag);
  builder.mode = beforeHead;
}

function openHead(builder: Builder, tag?: number): void {
  builder.head = tag === undefined ? builder.openImplied(HEAD) : builder.openElement(tag);
  builder.mode = inHead;
}

function closeHead(builder: Builder): void {
  builder.open.pop();
  builder.mode = afterHead;
}

function openNoscript(builder: Builder, tag: number): void {
  builder.openElement(tag);
  builder.mode = inHeadNoscript;
}

function closeNoscript(builder: Builder): void {
  builder.open.pop();
  builder.mode = inHead;
}

function openBody(builder: Builder, tag?: number): void {
  builder.body = tag === undefined ? builder.openImplied(BODY) : builder.openElement(tag);
  builder.mode = inBody;
}

function backIntoHead(builder: Builder, tag: number): void {
  const { open } = builder;
  open.push(builder.head, HEAD, htmlTraits(HEAD));
  apply(inHead.start, builder, tag);
  open.removeAt(open.placeOf(builder.head));
}

export const beforeHtml = stage({
  leave: openHtml,
  keepsSpace: false,
  start: { html: openHtml },
  leavingEndTags: 'head body html br',
});

/** As `beforeHtml`, but a doctype still counts. Any tag ends it, even one that is ignored. */
export const initial: Mode = {
  start: beforeHtml.start,
  end: tagRules((builder, tag) => {
    builder.mode = beforeHtml;
    builder.endTag(tag);
  }),
  text: beforeHtml.text,
};

export const beforeHead = stage({
  leave: openHead,
  keepsSpace: false,
  start: { html: mergeIntoHtml, head: openHead },
  leavingEndTags: 'head body html br',
});

export const inHead = stage({
  leave: closeHead,
  keepsSpace: true,
  start: { ...HEAD_CONTENT, html: mergeIntoHtml, head: ignore, noscript: openNoscript },
  end: { head: closeHead, template: closeTemplate },
  leavingEndTags: 'body html br',
});

export const inHeadNoscript = stage({
  leave: closeNoscript,
  keepsSpace: true,
  start: {
    html: mergeIntoHtml,
    'basefont bgsound link meta': insertVoid,
    'noframes style': insertRawText,
    'head noscript': ignore,
  },
  end: { noscript: closeNoscript },
  leavingEndTags: 'br',
});

export const afterHead = stage({
  leave: openBody,
  keepsSpace: true,
  start: {
    [Object.keys(HEAD_CONTENT).join(' ')]: backIntoHead,
    html: mergeIntoHtml,
    head: ignore,
    body: openBody,
    frameset: unsupportedTag,
  },
  leavingEndTags: 'body html br',
});

function resumeBody(rules: readonly TagRule[]): TagRule {
  return (builder, tag) => {
    builder.mode = inBody;
    apply(rules, builder, tag);
  };
}

/** Content after the body's end goes back into the body. Only comments stay outside. */
export const afterBody: Mode = {
  start: tagRules(resumeBody(inBody.start), { html: mergeIntoHtml }),
  end: tagRules(resumeBody(inBody.end), {
    html(builder) {
      builder.mode = afterHtml;
    },
  }),
  text(builder, start, stop) {
    if (builder.skipSpace(start, stop) < stop) builder.mode = inBody;
    inBody.text(builder, start, stop);
  },
};

/** Differs from `afterBody` in where a comment goes. */
export const afterHtml: Mode = { start: afterBody.start, end: tagRules(resumeBody(inBody.end)), text: afterBody.text };

/** Every page has a head and a body, however early it ends. An implied `</body>` makes what is missing. */
export function endPage(builder: Builder): void {
  if (builder.body !== 0) return;
  while (builder.inTemplate) closeTemplate(builder);
  if (builder.mode === inHeadNoscript) closeNoscript(builder);
  builder.endTag(BODY);
}
