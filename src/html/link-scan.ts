import { type LinkElement, type LinkOptions, linkRules, type PageLinks } from './link-rules.js';
import { idsOf } from './names.js';
import { parseHtml } from './parse.js';
import { mayHaveScriptLinks } from './script-links.js';
import { linksInTree } from './tree-links.js';
import { type LoadedPage, withPage } from './wasm-host.js';
import { HTML_ATTRIBUTE, MEDIA_LINK, PAGE_LINK } from './wasm-interface.js';

export type { PageLinks };

/** Tells which hrefs are worth decoding. Those that are not are left out; some are kept without asking. */
export interface HrefFilter {
  /** Called once for a page, before `wants`, with its `<base href>`. */
  enter(base: string | undefined): void;
  /**
   * Takes what wasm/reference.ts makes of an href: what it depends on, and the two halves of its digest.
   * `position` is where it will be among the scan's hrefs. It is written from `start` up to `stop`.
   */
  wants(dependence: number, low: number, high: number, position: number, start: number, stop: number): boolean;
}

export interface ScanOptions extends LinkOptions {
  filter?: HrefFilter;
}

// The fields of the classes in wasm/link-scanner.ts and wasm/reference.ts, and their counts.
const ANCHORS = 0;
const ANCHOR_COUNT = 1;
const OTHERS = 2;
const OTHER_COUNT = 3;

const TAG = 0;
const ANCHORS_BEFORE = 1;
const AFTER_NOSCRIPT = 2;
const FROM = 3;
const TO = 4;
const OTHER = 5;

const START = 0;
const STOP = 1;
const DEPENDENCE = 2;
const DIGEST = 4;
const ANCHOR = 6;

/** How much is read from a sign of a script's link on. The step passes the bytes that it was found by. */
const SIGN_BYTES = { read: 600, step: 9 };
const POSTBACK = /^[^>]*(?:__doPostBack|WebForm_DoPostBack)/;

const [BASE] = idsOf('base');

/**
 * The links that the page's tree holds, found without building it on all but a few pages. Repairs to broken markup
 * can repeat or reorder an anchor in the tree; here it comes as it was written. No string keeps the page alive.
 */
export function scanLinks(utf8: Buffer, options: ScanOptions = {}): PageLinks {
  const scanned = scanTokens(utf8, options);
  if (scanned !== undefined) return scanned;
  const { elements: _, ...links } = linksInTree(parseHtml(utf8), [0], options);
  return utf8.includes('__VIEWSTATE') ? { ...links, postsBack: true } : links;
}

/** The links, or undefined if the page needs a tree. */
export function scanTokens(utf8: Buffer, options: ScanOptions): PageLinks | undefined {
  return withPage(utf8, HTML_ATTRIBUTE, (page) => {
    if (hasScriptLinks(page, utf8)) return undefined;
    const scan = page.wasm.scanLinks(options.media ? PAGE_LINK | MEDIA_LINK : PAGE_LINK);
    return scan === 0 ? undefined : new ScanReader(page, scan, options).read();
  });
}

function hasScriptLinks({ wasm }: LoadedPage, utf8: Buffer): boolean {
  for (let at = wasm.nextScriptSign(0); at >= 0; at = wasm.nextScriptSign(at + SIGN_BYTES.step)) {
    const markup = utf8.toString('latin1', at, at + SIGN_BYTES.read);
    if (mayHaveScriptLinks(markup) || POSTBACK.test(markup)) return true;
  }
  return false;
}

/** Makes links of the elements that a scan found. */
class ScanReader implements LinkElement {
  private readonly words: Int32Array;
  /** The index in `words` of the element that the rules are looking at. */
  private element = 0;
  private anchorsRead = 0;
  private needsTree = false;

  constructor(
    private readonly page: LoadedPage,
    private readonly scan: number,
    private readonly options: ScanOptions,
  ) {
    this.words = page.words;
  }

  read(): PageLinks | undefined {
    const { page, scan, words, options } = this;
    const rules = linkRules(options);
    const first = page.field(scan, OTHERS) >> 2;
    const end = first + page.field(scan, OTHER_COUNT) * OTHER;
    // The anchors wait, since the filter must know the base.
    const others: PageLinks = { hrefs: [], nofollow: [] };
    const anchorsBefore: number[] = [];
    for (this.element = first; this.element < end; this.element += OTHER) {
      const tag = words[this.element + TAG];
      // Which of two is first can be changed by a table around them.
      if (tag === BASE && others.base !== undefined) return undefined;
      rules[tag]?.(this, others);
      while (anchorsBefore.length < others.hrefs.length) anchorsBefore.push(words[this.element + ANCHORS_BEFORE]);
    }
    if (this.needsTree) return undefined;
    options.filter?.enter(others.base);
    return this.merge(others, anchorsBefore);
  }

  attribute(nameId: number): string | undefined {
    const { page, words, element } = this;
    for (let index = words[element + FROM]; index < words[element + TO]; index++) {
      if (page.attributeNameId(index) === nameId) return page.attributeValue(index);
    }
    return undefined;
  }

  isInNoscript(): boolean {
    this.needsTree ||= this.words[this.element + AFTER_NOSCRIPT] === 1;
    return false;
  }

  /** Puts the plain anchors among the other links. `anchorsBefore` tells how many come before each of those. */
  private merge(others: PageLinks, anchorsBefore: number[]): PageLinks {
    const links: PageLinks = { ...others, hrefs: [], nofollow: [] };
    for (let index = 0; index < others.hrefs.length; index++) {
      this.readAnchors(anchorsBefore[index], links.hrefs);
      if (others.nofollow[links.nofollow.length] === index) links.nofollow.push(links.hrefs.length);
      links.hrefs.push(others.hrefs[index]);
    }
    this.readAnchors(this.page.field(this.scan, ANCHOR_COUNT), links.hrefs);
    return links;
  }

  private readAnchors(until: number, hrefs: string[]): void {
    const { page, words } = this;
    const { filter } = this.options;
    const first = page.field(this.scan, ANCHORS) >> 2;
    for (let at = first + this.anchorsRead * ANCHOR; at < first + until * ANCHOR; at += ANCHOR) {
      const start = words[at + START];
      const stop = words[at + STOP];
      if (
        filter === undefined ||
        filter.wants(words[at + DEPENDENCE], words[at + DIGEST], words[at + DIGEST + 1], hrefs.length, start, stop)
      ) {
        hrefs.push(page.text.tokenValue(start, stop));
      }
    }
    this.anchorsRead = until;
  }
}
