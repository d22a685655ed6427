// The modes before and after the body.
import { Node } from '../draft.js';
import { idOf } from '../name-trie.js';
import { takeBodyText } from './body-mode.js';
import { endTag, insertText, isInTemplate, openElement, openImplied, skipSpace, state } from './builder.js';
import {
  afterBody,
  afterHead,
  afterHtml,
  beforeHead,
  beforeHtml,
  Exit,
  ignore,
  inBody,
  inHead,
  inHeadNoscript,
  initial,
  Mode,
} from './mode.js';
import * as open from './open-elements.js';
import {
  closeTemplate,
  HEAD_CONTENT,
  insertRawText,
  insertVoid,
  leaveAndEnd,
  leaveAndStart,
  leaveMode,
  mergeIntoHtml,
  unsupportedTag,
  withHeadContent,
} from './shared-rules.js';
import { htmlTraits } from './traits.js';

const HTML = idOf('html');
const HEAD = idOf('head');
const BODY = idOf('body');

/**
 * Sets up a mode before the body. Whatever it has no rule for is handed to the next, once `leave` has done what the
 * missing tag would have. Only the `leavingEndTags` count as content; other end tags are ignored.
 */
function defineStage(mode: Mode, leavingEndTags: string, leave: Exit): void {
  mode.leave = leave;
  mode.start.all(leaveAndStart).on('html', mergeIntoHtml);
  mode.end.all(ignore).on(leavingEndTags, leaveAndEnd);
  mode.text = (start, stop) => {
    const content = skipSpace(start, stop);
    if (state.head) insertText(start, content);
    if (content < stop && state.mode.leave()) state.mode.text(content, stop);
  };
}

function enter(mode: Mode): bool {
  state.mode = mode;
  return true;
}

function enterHead(head: Node): bool {
  state.head = head;
  return enter(inHead);
}

function enterBody(body: Node): bool {
  state.body = body;
  return enter(inBody);
}

defineStage(beforeHtml, 'head body html br', () => {
  openImplied(HTML);
  return enter(beforeHead);
});
beforeHtml.start.on('html', (tag) => {
  openElement(tag);
  enter(beforeHead);
});

// As `beforeHtml`, but a doctype still counts. Any tag ends it, even one that is ignored.
defineStage(initial, '', () => enter(beforeHtml));
initial.start.all(leaveAndStart);
initial.end.all(leaveAndEnd);

defineStage(beforeHead, 'head body html br', () => enterHead(openImplied(HEAD)));
beforeHead.start.on('head', (tag) => {
  enterHead(openElement(tag));
});

defineStage(inHead, 'body html br', () => {
  open.pop();
  return enter(afterHead);
});
withHeadContent(inHead.start)
  .on('head', ignore)
  .on('noscript', (tag) => {
    openElement(tag);
    enter(inHeadNoscript);
  });
inHead.end.on('head', leaveMode).on('template', closeTemplate);

defineStage(inHeadNoscript, 'br', () => {
  open.pop();
  return enter(inHead);
});
inHeadNoscript.start
  .on('basefont bgsound link meta', insertVoid)
  .on('noframes style', insertRawText)
  .on('head noscript', ignore);
inHeadNoscript.end.on('noscript', leaveMode);

defineStage(afterHead, 'body html br', () => enterBody(openImplied(BODY)));
afterHead.start
  .on('head', ignore)
  .on('frameset', unsupportedTag)
  .on('body', (tag) => {
    enterBody(openElement(tag));
  })
  .on(HEAD_CONTENT, (tag) => {
    open.push(state.head as Node, HEAD, htmlTraits(HEAD));
    inHead.start.apply(tag);
    open.removeAt(open.placeOf(state.head));
  });

/** Content after the body's end goes back into the body. Only comments stay outside, each mode's in its own place. */
function defineAftermath(mode: Mode): void {
  mode.leave = () => enter(inBody);
  mode.start.all(leaveAndStart).on('html', mergeIntoHtml);
  mode.end.all(leaveAndEnd);
  mode.text = (start, stop) => {
    if (skipSpace(start, stop) < stop) enter(inBody);
    takeBodyText(start, stop);
  };
}

defineAftermath(afterHtml);
defineAftermath(afterBody);
afterBody.end.on('html', () => {
  enter(afterHtml);
});

/** Every page has a head and a body, however early it ends. An implied `</body>` makes what is missing. */
export function endPage(): void {
  if (state.body) return;
  while (isInTemplate()) closeTemplate(0);
  if (state.mode === inHeadNoscript) state.mode.leave();
  endTag(BODY);
}
