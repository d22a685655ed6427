// What a page says of the other pages of its article or thread.
import { findMainText } from '../../html/article/article.js';
import { readMetadata } from '../../html/article/metadata.js';
import { outlineOf } from '../../html/article/outline.js';
import { findTitle } from '../../html/article/title.js';
import { type HrefFilter, type PageLinks, scanTokens } from '../../html/link-scan.js';
import { isPagingText, pageNumberIn } from '../../html/paging-words.js';
import { parseHtml } from '../../html/parse.js';
import type { Tree } from '../../html/tree.js';
import { linksInTree, type TreeLinks } from '../../html/tree-links.js';
import { LinkResolver } from '../../http/url.js';
import { isSameDocument, type PageNumber, pageNumberOf } from './page-number.js';

const MAY_BE_NUMBERED = /[-_/=pe]\d{1,4}(?:$|[/.&?#])/i;
const LEAST_ENTRIES = 5;
const FROM_ROOT = /^(?:https?:|\/)/;
const PAGE_IN_TITLE =
  /\bpage\s*\d+(?:\s*(?:of|\/)\s*\d+)?|第\s*[\d一二三四五六七八九十]+\s*[页頁]|[(（[]\d+(?:\/\d+)?[)）\]]/gi;
const resolver = new LinkResolver();

/** Plain data, for any thread. */
export interface Pager {
  next?: string;
  /** Whether it has no page before it. */
  isFirst: boolean;
  /** The earliest page before it that it links to. */
  earlier?: string;
  /** Its title and its first heading. */
  titles: string[];
}

interface PageLink extends Partial<PageNumber> {
  url: string;
  label: number | undefined;
  isScripted: boolean;
}

/** Undefined for the many pages that have no number, and no link to one. */
export function readPager(url: string, body: Buffer, charset?: string): Pager | undefined {
  const own = pageNumberOf(url);
  const scanned = own === undefined ? scanTokens(body, { filter: new WithDigits(body) }) : undefined;
  if (scanned !== undefined && !leadToItsPages(scanned, url, charset)) return undefined;
  const tree = parseHtml(body);
  const links = linksInTree(tree, [0]);
  if (own === undefined && scanned === undefined && !leadToItsPages(links, url, charset)) return undefined;
  const pager = pagerIn(tree, pagerLinks(tree, links, url, charset), url, own);
  // The pages of a list stay apart, and are fetched only if the rules ask for them.
  return pager.isFirst && pager.next && isList(tree, url) ? { ...pager, next: undefined } : pager;
}

function isList(tree: Tree, url: string): boolean {
  const outline = outlineOf(tree);
  const metadata = readMetadata(tree, url);
  const { main } = findMainText(outline, metadata, findTitle(outline, metadata).headline);
  const linked = main.blocks.filter(({ weight, linkWeight }) => linkWeight * 2 > weight).length;
  return ('kind' in main && main.kind === 'list') || (linked >= LEAST_ENTRIES && linked * 2 > main.blocks.length);
}

function pagerIn(tree: Tree, links: PageLink[], url: string, own: PageNumber | undefined): Pager {
  const titles = ['title', 'h1'].map((name) =>
    tree
      .elementsNamed(name)
      .slice(0, 1)
      .map((node) => tree.text(node).slice(0, 300))
      .join(),
  );
  // A number at the end may be part of a name, as in /hello-2/ with its /hello-2/2/.
  const second = nextAmong(links, url, undefined);
  if (own === undefined || (second && !own.isNamed && own.first !== url))
    return { next: second, isFirst: true, titles };
  const fellows = links.filter((link) =>
    [link.url, link.first].some((each) => each && isSameDocument(each, own.first)),
  );
  const rank = (link: PageLink): number => (link.mark === own.mark ? (link.number as number) : -1);
  const [earlier] = fellows
    .filter((link) => rank(link) < own.number && (link.mark === own.mark || isSameDocument(link.url, own.first)))
    .sort((a, b) => rank(a) - rank(b));
  // The pagers that scripts write give the first page no number.
  const before = fellows.some(({ isScripted }) => isScripted) ? own.first : earlier?.url;
  const isFirst = own.number <= (own.isOffset ? 0 : 1) && (before === undefined || own.first === url);
  return { next: nextAmong(links, own.first, own), isFirst, earlier: own.first === url ? undefined : before, titles };
}

/** Whether the page at `url` can go on from one with `titles`, which it may add a page number or a heading to. */
export function continues(titles: string[], url: string, later: Pager | undefined): boolean {
  if (later === undefined) return false;
  return pageNumberOf(url)?.isNamed || titles.every((title, at) => isWithin(wordsOf(title), wordsOf(later.titles[at])));
}

function wordsOf(title: string): string[] {
  return title.replace(PAGE_IN_TITLE, ' ').match(/\p{sc=Han}|\d+|[^\P{L}\p{sc=Han}]+/gu) ?? [];
}

function isWithin(words: string[], others: string[]): boolean {
  let at = 0;
  for (const word of others) if (word === words[at]) at++;
  return at >= words.length;
}

/** An href with no digit leads to no numbered page. */
class WithDigits implements HrefFilter {
  constructor(private readonly body: Buffer) {}

  enter(): void {}

  wants(_dependence: number, _low: number, _high: number, _position: number, start: number, stop: number): boolean {
    const { body } = this;
    for (let at = start; at < stop; at++) if (body[at] >= 0x30 && body[at] <= 0x39) return true;
    return false;
  }
}

function leadToItsPages({ hrefs, base }: PageLinks, url: string, charset: string | undefined): boolean {
  const from = resolver.baseOf(url, base, charset);
  const stem = url.replace(/(?:\.\w+|\/)?(?:[;?].*)?$/, '');
  // An address with escapes may be written without them.
  const name = /\/[\w-]+$/.exec(stem)?.[0] ?? '';
  return hrefs.some((href) => {
    if (FROM_ROOT.test(href) && !href.includes(name)) return false;
    const target = MAY_BE_NUMBERED.test(href) ? resolver.resolve(href, from, charset) : undefined;
    const first = target?.startsWith(stem) && pageNumberOf(target)?.first;
    return first && isSameDocument(first, url);
  });
}

function pagerLinks(tree: Tree, { hrefs, elements, base }: TreeLinks, url: string, charset?: string): PageLink[] {
  const from = resolver.baseOf(url, base, charset);
  return elements.flatMap((element, at) => {
    const isDeclared = /^(?:link|script)$/.test(tree.name(element));
    const text = isDeclared ? '' : tree.text(element).trim();
    const isPaging =
      isDeclared || text === '' || isPagingText(text) || /\bnext\b/i.test(tree.attribute(element, 'rel') ?? '');
    const target = isPaging && resolver.resolve(hrefs[at], from, charset);
    return target && target !== url
      ? [
          {
            url: target,
            label: pageNumberIn(text),
            isScripted: tree.name(element) === 'script',
            ...pageNumberOf(target),
          },
        ]
      : [];
  });
}

/** Where the second page is numbered 1, its label or the lack of one tells it from the first. */
function nextAmong(links: PageLink[], first: string, own: PageNumber | undefined): string | undefined {
  const later = links.filter(({ first: its, mark, number = 0, isOffset, label }) => {
    if (its === undefined || !isSameDocument(its, first)) return false;
    if (own) return mark === own.mark && (isOffset ? number > own.number : number === own.number + 1);
    return isOffset ? number > 0 : number === 2 || (number === 1 && label !== 1 && !links.some(isLabelled(2, 2)));
  });
  return later.sort((a, b) => (a.number as number) - (b.number as number))[0]?.url;
}

function isLabelled(number: number, label: number): (link: PageLink) => boolean {
  return (link) => link.number === number && link.label === label;
}
