import { breaksOut, isForeignContent } from './builder/foreign.js';
import { foreignTraits } from './builder/traits.js';
import { type LinkElement, type LinkOptions, linkRules, type PageLinks } from './link-rules.js';
import { idsOf, KNOWN_NAMES } from './names.js';
import { END_OF_PAGE, END_TAG, START_TAG, Tokenizer, VALUE_START, VALUE_STOP } from './tokenizer.js';
import { MATHML_NAMESPACE, SVG_NAMESPACE } from './tree.js';

const [A, HREF, REL] = idsOf('a href rel');
const [ANNOTATION_XML, BASE, FRAME, IMAGE, IMG, NOSCRIPT, SCRIPT, SELECT, SVG, TEMPLATE] = idsOf(
  'annotation-xml base frame image img noscript script select svg template',
);

// What a start tag means to the scanner, besides any link.
const RAW_TEXT = 1;
const OPENS_CONTEXT = 2;
const TABLE_PART = 3;
const NEEDS_TREE = 4;

const ROLES = new Uint8Array(KNOWN_NAMES.length);
for (const [role, names] of [
  [RAW_TEXT, 'iframe noembed noframes script style textarea title xmp'],
  [OPENS_CONTEXT, 'math noscript select svg template'],
  [TABLE_PART, 'caption col colgroup tbody td tfoot th thead tr'],
  [NEEDS_TREE, 'frameset plaintext'],
] as const) {
  for (const id of idsOf(names)) ROLES[id] = role;
}

/** The tags that can mean something to the scanner, with or without media. */
const WANTED = ROLES.map((role, id) => {
  const start = role !== 0 || id === IMAGE || linkRules({ media: true })[id] ? START_TAG : 0;
  return start | (id === SELECT || id === TEMPLATE ? END_TAG : 0);
});

export interface ScanOptions extends LinkOptions {
  /**
   * Given the page's base, makes a test of whether the href in a range of its bytes is worth decoding. Those that
   * are not are left out. Some hrefs are kept untested.
   */
  select?(base: string | undefined): (start: number, stop: number) => boolean;
}

/**
 * Finds a page's links from its tokens alone. It follows the few contexts that change what a tag means (raw text,
 * select, template, SVG and MathML) for as long as they are well formed, and gives up where only a tree can tell.
 */
export class LinkScanner implements LinkElement {
  private readonly tokenizer: Tokenizer;
  private readonly rules: ReturnType<typeof linkRules>;
  private readonly links: PageLinks = { hrefs: [], nofollow: [] };
  /** For each href that is not decoded yet: its index, start and stop. */
  private readonly undecoded: number[] = [];
  private openTemplates = 0;
  private inSelect = false;
  private sawNoscript = false;
  private needsTree = false;

  constructor(
    utf8: Buffer,
    private readonly options: ScanOptions,
  ) {
    this.tokenizer = new Tokenizer(utf8);
    this.rules = linkRules(options);
  }

  /** The links, or undefined if the page needs a tree. */
  scan(): PageLinks | undefined {
    const { tokenizer } = this;
    while (!this.needsTree) {
      tokenizer.skipUnwanted(WANTED);
      const token = tokenizer.next(false);
      if (token === START_TAG) this.startTag(tokenizer.tag === IMAGE ? IMG : tokenizer.tag);
      else if (token === END_TAG) this.endTag(tokenizer.tag);
      else if (token === END_OF_PAGE) return this.decoded();
    }
    return undefined;
  }

  attribute(nameId: number): string | undefined {
    return this.tokenizer.attribute(nameId);
  }

  isInNoscript(): boolean {
    if (this.sawNoscript) this.needsTree = true;
    return false;
  }

  private startTag(tag: number): void {
    const role = ROLES[tag];
    const mayLink = this.rules[tag] !== undefined;
    if (role === 0 && !mayLink) return;
    // An open select ignores most tags, but several things may have closed it.
    if (this.inSelect && tag !== SCRIPT) this.needsTree = true;
    // Frames count only in a frameset.
    if (mayLink && tag !== FRAME) this.takeLinks(tag);
    if (role === RAW_TEXT) this.tokenizer.readRawText(tag);
    else if (role === OPENS_CONTEXT) this.openContext(tag);
    else if (role === NEEDS_TREE || (role === TABLE_PART && this.openTemplates > 0)) this.needsTree = true;
  }

  private endTag(tag: number): void {
    if (tag === SELECT) this.inSelect = false;
    else if (tag === TEMPLATE && this.openTemplates > 0) this.openTemplates--;
  }

  private takeLinks(tag: number): void {
    if (this.openTemplates > 0) return;
    // Which of two is first can be changed by a table around them.
    if (tag === BASE && this.links.base !== undefined) this.needsTree = true;
    const { tokenizer, links } = this;
    // Nearly every link is a plain anchor, which can wait to be decoded.
    const href = tag === A && tokenizer.findAttribute(REL) < 0 ? tokenizer.findAttribute(HREF) : -1;
    if (href < 0) this.rules[tag]?.(this, links);
    else
      this.undecoded.push(
        links.hrefs.push('') - 1,
        tokenizer.attributes[href + VALUE_START],
        tokenizer.attributes[href + VALUE_STOP],
      );
  }

  private decoded(): PageLinks {
    const { undecoded, links, tokenizer } = this;
    const selects = this.options.select?.(links.base);
    const kept: PageLinks = { ...links, hrefs: [], nofollow: [] };
    for (let index = 0, next = 0; index < links.hrefs.length; index++) {
      if (next < undecoded.length && undecoded[next] === index) {
        const start = undecoded[next + 1];
        const stop = undecoded[next + 2];
        next += 3;
        if (selects === undefined || selects(start, stop)) kept.hrefs.push(tokenizer.valueIn(start, stop));
      } else {
        if (links.nofollow[kept.nofollow.length] === index) kept.nofollow.push(kept.hrefs.length);
        kept.hrefs.push(links.hrefs[index]);
      }
    }
    return kept;
  }

  private openContext(tag: number): void {
    if (tag === NOSCRIPT) this.sawNoscript = true;
    else if (tag === SELECT) this.inSelect = true;
    else if (tag === TEMPLATE) this.openTemplates++;
    else if (!this.tokenizer.selfClosing) this.needsTree ||= !this.scanForeign(tag);
  }

  /** Reads to the end of an `svg` or `math` element, and tells whether it was free of HTML and properly closed. */
  private scanForeign(root: number): boolean {
    const { tokenizer } = this;
    const namespace = root === SVG ? SVG_NAMESPACE : MATHML_NAMESPACE;
    const open: (number | string)[] = [root];
    while (open.length > 0) {
      const current = open[open.length - 1];
      const inForeignContent = typeof current === 'string' || isForeignContent(foreignTraits(current, namespace));
      const token = tokenizer.next(inForeignContent);
      if (token === END_OF_PAGE) break;
      if (token !== START_TAG && token !== END_TAG) continue;
      const { tag } = tokenizer;
      const name = tag || tokenizer.nameIn(tokenizer.start, tokenizer.stop);
      if (token === END_TAG) {
        const place = open.lastIndexOf(name);
        if (place < 0) return false;
        open.length = place;
      } else {
        if (!inForeignContent || breaksOut(tokenizer) || tag === ANNOTATION_XML || tag === NOSCRIPT) return false;
        this.takeLinks(tag);
        if (!tokenizer.selfClosing) open.push(name);
      }
    }
    return true;
  }
}
