// Text as a browser shows it.
import { NameSet } from './names.js';
import { ELEMENT, TEXT, type Tree } from './tree.js';
import type { Visibility } from './visibility.js';

export const BLOCK_LEVEL = new NameSet(
  `address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption figure footer
  form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary table tbody td tfoot th thead
  tr ul`,
);
export const RAISED_DIGITS = '⁰¹²³⁴⁵⁶⁷⁸⁹';
const CENTS = /(?:^|[\s_-])(?:cents?|fraction|decimals?)(?![a-z])|[a-z](?:Cents|Fraction)/;

/** What is in `node`, with a line for each block, a tab between cells, and no hidden parts. */
export function shownText(visibility: Visibility, node: number): string {
  const { tree } = visibility;
  const parts: string[] = [];
  /** What is due before the next text. */
  let gap = '';
  const widen = (wider: string): void => {
    if (' \t\n'.indexOf(wider) > ' \t\n'.indexOf(gap[0] ?? '?')) gap = wider;
  };
  const open: { end: number; gap: string }[] = [];
  let preformattedUntil = 0;
  for (let at = node, end = tree.end(node); at < end; at++) {
    while (open.length > 0 && open[open.length - 1].end <= at) widen(open.pop()?.gap ?? '');
    if (tree.kind(at) === ELEMENT) {
      const name = tree.name(at);
      if (at > node && visibility.hides(at)) at = tree.end(at) - 1;
      else if (name === 'br' || name === 'option' || BLOCK_LEVEL.has(tree.nameId(at))) {
        const own = name === 'td' || name === 'th' ? '\t' : '\n';
        widen(own);
        open.push({ end: tree.end(at), gap: own });
      }
      if (name === 'pre' || name === 'textarea') preformattedUntil = Math.max(preformattedUntil, tree.end(at));
    } else if (tree.kind(at) === TEXT) {
      const raw = tree.text(at).replace(/[\u200b\u00ad\ufeff]/g, '');
      const text = at < preformattedUntil ? raw : raw.trim().replace(/[ \t\n\f\r\u00a0]+/g, ' ');
      if (text !== raw && /^\s/.test(raw)) widen(' ');
      if (text === '') continue;
      const last = parts.at(-1);
      if (last !== undefined && /\d$/.test(last) && isRaised(tree, at, text, gap))
        parts.push(text.replace(/\d/g, (digit) => RAISED_DIGITS[Number(digit)]));
      else parts.push(last === undefined ? text : gap + text);
      gap = text !== raw && /\s$/.test(raw) ? ' ' : '';
    }
  }
  return parts.join('').trimEnd();
}

/** Cents, a power or a note's number, which would otherwise run into the digits before it. */
function isRaised(tree: Tree, node: number, text: string, gap: string): boolean {
  if (!/^[-−]?\d+(?:\s?\D{1,3})?$/.test(text) || (gap !== '' && gap !== ' ')) return false;
  const parents = [tree.parent(node), tree.parent(tree.parent(node))].filter((each) => each >= node - 2 && each > 0);
  const isSmall = (each: number): boolean =>
    tree.name(each) === 'small' || CENTS.test(tree.attribute(each, 'class') ?? '');
  return parents.some((each) => tree.name(each) === 'sup' || (/^\d\d(?!\d)/.test(text) && isSmall(each)));
}
