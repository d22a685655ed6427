import { breaksOut, isForeignContent } from './builder/foreign.js';
import { foreignTraits } from './builder/traits.js';
import { type LinkElement, type LinkOptions, linkRules, type PageLinks } from './link-rules.js';
import { idsOf, KNOWN_NAMES } from './names.js';
import { END_OF_PAGE, END_TAG, START_TAG, Tokenizer } from './tokenizer.js';
import { MATHML_NAMESPACE, SVG_NAMESPACE } from './tree.js';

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

/**
 * Finds a page's links from its tokens alone. It follows the few contexts that change what a tag means (raw text,
 * select, template, SVG and MathML) for as long as they are well formed, and gives up where only a tree can tell.
 */
export class LinkScanner implements LinkElement {
  private readonly tokenizer: Tokenizer;
  private readonly rules: ReturnType<typeof linkRules>;
  private readonly links: PageLinks = { hrefs: [], nofollow: [] };
  private openTemplates = 0;
  private inSelect = false;
  private sawNoscript = false;
  private needsTree = false;

  constructor(utf8: Buffer, options: LinkOptions) {
    this.tokenizer = new Tokenizer(utf8);
    this.rules = linkRules(options);
  }

  /** The links, or undefined if the page needs a tree. */
  scan(): PageLinks | undefined {
    const { tokenizer } = this;
    while (!this.needsTree) {
      const token = tokenizer.next(false);
      if (token === START_TAG) this.startTag(tokenizer.tag === IMAGE ? IMG : tokenizer.tag);
      else if (token === END_TAG) this.endTag(tokenizer.tag);
      else if (token === END_OF_PAGE) return this.links;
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
    this.rules[tag]?.(this, this.links);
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
