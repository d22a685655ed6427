import { ELEMENT, TEXT, type Tree } from '../tree.js';
import { type Block, isUnread, squeezeBlanks } from './blocks.js';

/** An element that is open, and what has been written inside it so far. */
interface Span {
  element: number;
  markdown: string;
}

const MARKS = new Map([
  ['b', '**'],
  ['strong', '**'],
  ['i', '*'],
  ['em', '*'],
]);

/** A closing `!` would make an image of a link that follows. */
const MARKUP = /[\\`*_[\]<>~]|&(?=#?\w*(?:;|$))|!$/g;

/** Where pages that load their images late keep the real address. */
const IMAGE_SOURCES = ['data-src', 'data-original', 'data-lazy-src', 'src'];

/** One block's text, links, images, emphasis and code. Nothing that the page says is read as markup. */
export function inlineMarkdown(tree: Tree, { from, to }: Block, base: string | undefined): string {
  const spans: Span[] = [{ element: 0, markdown: '' }];
  for (let node = from; node < to; node++) {
    const span = closeEnded(tree, spans, node, base);
    const name = tree.name(node);
    if (tree.kind(node) === TEXT) span.markdown += escapeText(tree.text(node));
    else if (name === 'br') span.markdown += ' ';
    else if (name === 'img') span.markdown += image(tree, node, base);
    else if (name === 'code' && tree.end(node) <= to) {
      span.markdown += codeSpan(tree.text(node));
      node = tree.end(node) - 1;
    } else if (tree.kind(node) === ELEMENT && isUnread(tree, node)) node = tree.end(node) - 1;
    else if (opensSpan(tree, name, spans)) spans.push({ element: node, markdown: '' });
  }
  return escapeLineStart(squeezeBlanks(closeEnded(tree, spans, tree.size, base).markdown));
}

/** Gives the innermost span that is still open at `node`. */
function closeEnded(tree: Tree, spans: Span[], node: number, base: string | undefined): Span {
  while (spans.length > 1 && tree.end(spans[spans.length - 1].element) <= node) {
    const closed = wrap(tree, spans.pop() as Span, base);
    spans[spans.length - 1].markdown += closed;
  }
  return spans[spans.length - 1];
}

/** Markdown cannot put a link in a link, or bold in bold. */
function opensSpan(tree: Tree, name: string, spans: Span[]): boolean {
  if (name !== 'a' && !MARKS.has(name)) return false;
  return spans.slice(1).every(({ element }) => MARKS.get(tree.name(element)) !== MARKS.get(name));
}

function wrap(tree: Tree, { element, markdown }: Span, base: string | undefined): string {
  const inner = markdown.trim();
  if (inner === '') return markdown;
  const mark = MARKS.get(tree.name(element));
  const target = mark === undefined ? address(tree.attribute(element, 'href'), base) : undefined;
  const wrapped = target === undefined ? `${mark ?? ''}${inner}${mark ?? ''}` : `[${inner}](${target})`;
  // Emphasis does not open or close next to a blank, so blanks go outside.
  return `${/^\s/.test(markdown) ? ' ' : ''}${wrapped}${/\s/.test(markdown.slice(-1)) ? ' ' : ''}`;
}

function image(tree: Tree, element: number, base: string | undefined): string {
  const source = IMAGE_SOURCES.map((name) => address(tree.attribute(element, name), base)).find(Boolean);
  return source === undefined ? '' : `![${escapeText(tree.attribute(element, 'alt') ?? '')}](${source})`;
}

/** Absolute if the page's address is known. Scripts and inline data are left out. */
function address(written: string | undefined, base: string | undefined): string | undefined {
  const href = written?.trim();
  if (!href) return undefined;
  const resolved = URL.parse(href, base ?? 'http://unknown.invalid/');
  if (resolved === null || !/^(?:https?|ftp|mailto):$/.test(resolved.protocol)) return undefined;
  const target = (base === undefined ? href : resolved.href).replace(/[\s<>|`]/g, encodeURIComponent);
  return escaped(target, /[()\\]|&(?=#?\w+;)/g);
}

function codeSpan(text: string): string {
  const code = squeezeBlanks(text);
  if (code === '') return '';
  const fence = fenceFor(code, 1);
  return fence.length === 1 ? `\`${code}\`` : `${fence} ${code} ${fence}`;
}

/** A run of backticks that is longer than any in `code`. */
export function fenceFor(code: string, shortest: number): string {
  return '`'.repeat((code.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), shortest));
}

/** To find nothing takes a replacement with `$&` many times as long as a search. */
function escaped(text: string, signs: RegExp): string {
  return text.search(signs) < 0 ? text : text.replace(signs, '\\$&');
}

function escapeText(text: string): string {
  return escaped(text, MARKUP);
}

function escapeLineStart(line: string): string {
  const at = /^(?:(?=[#+=|:-])|\d+(?=[.)](?:\s|$)))/.exec(line)?.[0].length;
  return at === undefined ? line : `${line.slice(0, at)}\\${line.slice(at)}`;
}
