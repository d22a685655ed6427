import { idsOf, NameSet } from '../names.js';
import type { Tree } from '../tree.js';
import { NAMELESS, type Naming, namingOf, WORD } from './class-names.js';
import { CONTENT, FURNITURE, HIDDEN, NO_HINT, TRIMMING } from './name-hints.js';

const FURNITURE_TAGS = new NameSet('nav aside footer menu dialog');
const TRIMMING_TAGS = new NameSet('header figcaption');
const [HTML, BODY, NOSCRIPT] = idsOf('html body noscript');
const [CLASS, ID, ROLE, STYLE, HIDDEN_ATTRIBUTE, ITEMPROP] = idsOf('class id role style hidden itemprop');

function hintOfTag(tag: number): number {
  // Usually a stand-in for an image, but on a page that scripts build it may hold all the text.
  if (tag === NOSCRIPT) return HIDDEN;
  return FURNITURE_TAGS.has(tag) ? FURNITURE : TRIMMING_TAGS.has(tag) ? TRIMMING : NO_HINT;
}

const FURNITURE_ROLES = /^(?:navigation|complementary|contentinfo|banner|search|menu|menubar|dialog|alertdialog)$/;

/** The ids of these are often made from their words, as in `related-work`. */
const NAMED_AFTER_TEXT = new NameSet('h1 h2 h3 h4 h5 h6 p span section');
const SLUG = /^(?:[a-z]+[-_]){4}[a-z]/;
const SUBHEADINGS = new NameSet('h2 h3 h4 h5 h6');
const TABLE_PARTS = new NameSet('td th tr thead table');
const UNSEEN = /display\s*:\s*none|visibility\s*:\s*hidden/i;

const PROPERTY_WORDS = new Map([
  ['author', WORD.author],
  ['creator', WORD.author],
  ['comment', WORD.post],
  ['text', WORD.body],
  ['articleBody', WORD.body],
  ['description', WORD.description],
  ['price', WORD.price],
  ['datePublished', WORD.time],
]);

const LEAST_BOX_NODES = 5;
const MAX_BOX_SHARE = 0.7;
const UNKNOWN = 0xff;

/** What each element's tag and attributes say of it, worked out on demand: most are never asked about. */
export class Hints {
  private readonly hints: Uint8Array;
  private readonly words: Int32Array;
  private readonly stems: Int32Array;
  private readonly consents = new Set<number>();

  constructor(private readonly tree: Tree) {
    this.hints = new Uint8Array(tree.size).fill(UNKNOWN);
    this.words = new Int32Array(tree.size);
    this.stems = new Int32Array(tree.size);
  }

  of(element: number): number {
    if (this.hints[element] === UNKNOWN) this.hints[element] = this.read(element);
    return this.hints[element];
  }

  /** The bits of `WORD` that its names have. */
  wordsOf(element: number): number {
    this.of(element);
    return this.words[element];
  }

  /** The `stem` of its class. */
  stemOf(element: number): number {
    this.of(element);
    return this.stems[element];
  }

  /** Such a box may say more than the page does. The same name on the page's wrapper only tells that it is open. */
  asksConsent(element: number): boolean {
    if (this.tree.end(element) - element < LEAST_BOX_NODES) return false;
    this.of(element);
    return this.consents.size > 0 && this.consents.has(element) && this.isBox(element);
  }

  private isBox(element: number): boolean {
    const { tree } = this;
    const isWithin = (inner: number): boolean => element <= inner && inner < tree.end(element);
    const isWrapper = tree.end(element) - element > MAX_BOX_SHARE * tree.size;
    return !isWrapper && !['h1', 'main', 'article'].some((name) => tree.elementsNamed(name).some(isWithin));
  }

  classesOf(element: number): Naming {
    const index = this.tree.findAttribute(element, CLASS);
    return index < 0 ? NAMELESS : namingOf(this.tree, index);
  }

  /** A section that opens at a click on its heading. */
  private isFolded(element: number): boolean {
    const { tree } = this;
    const role = tree.attribute(element, 'role');
    if (role !== undefined) return role === 'region' || role === 'tabpanel';
    return (
      tree.attribute(element, 'hidden') === 'until-found' || tree.attribute(element, 'aria-labelledby') !== undefined
    );
  }

  private read(element: number): number {
    const { tree } = this;
    const tag = tree.nameId(element);
    let hint = hintOfTag(tag);
    const end = tree.attributesEnd(element);
    if (tree.firstAttribute(element) === end) return hint;
    if (tag === BODY || tag === HTML) return NO_HINT;
    let isHidden = false;
    let isBody = false;
    for (let index = tree.firstAttribute(element); index < end; index++) {
      const id = tree.attributeNameId(index);
      if (id === CLASS || id === ID) {
        if (id === ID && NAMED_AFTER_TEXT.has(tag) && !/^comments?(?![-_]?[a-z])/.test(tree.attributeValue(index)))
          continue;
        const naming = namingOf(tree, index);
        if (id === ID && SLUG.test(naming.written)) continue;
        if (id === CLASS) this.stems[element] = naming.stem;
        if (naming.isConsent) this.consents.add(element);
        hint = Math.max(hint, naming.hint);
        this.words[element] |= naming.words;
      } else if (id === ITEMPROP) {
        const property = tree.attributeValue(index);
        this.words[element] |= PROPERTY_WORDS.get(property) ?? 0;
        isBody = property.includes('articleBody');
      } else if (id === ROLE && FURNITURE_ROLES.test(tree.attributeValue(index))) hint = Math.max(hint, FURNITURE);
      else if (id === HIDDEN_ATTRIBUTE || (id === STYLE && UNSEEN.test(tree.attributeValue(index)))) isHidden = true;
    }
    // React sends the later parts of a page hidden, and a script moves them into place.
    if (isHidden && !/^S:\w+$/.test(tree.attribute(element, 'id') ?? '') && !this.isFolded(element)) return HIDDEN;
    if (isBody) return CONTENT;
    // Within a text, `header` names a subheading.
    if (hint === TRIMMING && SUBHEADINGS.has(tag) && /header/i.test(tree.attribute(element, 'class') ?? ''))
      return NO_HINT;
    // In a table, `date` or `author` names a column of data.
    return hint === TRIMMING && TABLE_PARTS.has(tag) ? NO_HINT : hint;
  }
}
