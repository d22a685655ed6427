import type { Tree } from '../tree.js';

/** What an element's tag, role, class and id say that it holds. Pages mislead, so these are weighed, not obeyed. */
const NO_HINT = 0;
export const CONTENT = 1;
/** Belongs with the article but is not its text: a byline, a caption, a row of tags. */
export const TRIMMING = 2;
/** Belongs to the site: menus, sidebars, advertisements, other articles. */
export const FURNITURE = 3;
export const COMMENTS = 4;
export const HIDDEN = 5;

const TAG_HINTS = new Map([
  ['nav', FURNITURE],
  ['aside', FURNITURE],
  ['footer', FURNITURE],
  ['menu', FURNITURE],
  ['dialog', FURNITURE],
  // Usually a stand-in for an image, but on a page that scripts build it may hold all the text.
  ['noscript', HIDDEN],
  ['header', TRIMMING],
  ['figcaption', TRIMMING],
]);

const FURNITURE_ROLES = /^(?:navigation|complementary|contentinfo|banner|search|menu|menubar|dialog|alertdialog)$/;

/** `whole` must be words of their own in a name, while `parts` are distinctive enough to count inside other words. */
function namePattern(whole: string, parts: string): RegExp {
  const anyOf = (words: string): string => words.trim().split(/\s+/).join('|');
  return new RegExp(`(?:^|[^a-z])(?:${anyOf(whole)})s?(?![a-z])|${anyOf(parts)}`);
}

const NAME_HINTS: [number, RegExp][] = [
  [HIDDEN, /^(?:hidden|hide|sr-only|d-none)$|screen-?reader|visually-?hidden|element-invisible/],
  [COMMENTS, namePattern('cmt respond replies', 'comment(?!ar[yi]) kommentar comentario disqus pinglun')],
  [
    FURNITURE,
    namePattern(
      `ad adv nav menu side aside rail foot banner modal popup overlay login signup share sharing social cta hot rank
       more-?stories more-?news read-?more pager toolbar skip gdpr search follow recirc rec`,
      `sidebar footer navbar navigation breadcrumb advert adsense sponsor promo(?!t) related recommend popular trending
       newsletter subscri(?:be|ption) cookie consent pagination share-?(?:bar|box|button|tool|link) sharedaddy outbrain
       taboola copyright most-?read tuijian xiangguan`,
    ),
  ],
  [
    TRIMMING,
    namePattern(
      'meta tag date time credit bio print button btn gallery slideshow carousel disclaimer header',
      'byline caption author timestamp dateline',
    ),
  ],
  [CONTENT, /(?:article|entry|post|story|news|blog|main|art)[-_]*(?:body|content|text|txt)|zhengwen/],
];

/** Such a class describes the page's state or subject, as in `has-sidebar` or `tag-social`, and not the element. */
const DESCRIPTIVE = /^(?:tag|category|format|type|status|is)-|(?:^|[-_])(?:has|with|without|no|not|and)[-_]|:/;

/** The ids of these are often made from their words, as in `related-work`. */
const NAMED_AFTER_TEXT = /^(?:h\d|p|span|section)$/;
const TABLE_PART = /^t(?:[dhr]|head)$/;

const MAX_NAME_LENGTH = 80;

/** Works hints out on demand: most elements are never asked about, and a page repeats its class names. */
export class Hints {
  private readonly byNames = new Map<string, number>();
  private readonly ids: Record<'class' | 'id' | 'role' | 'style' | 'hidden' | 'itemprop', number>;

  constructor(private readonly tree: Tree) {
    this.ids = {
      class: tree.idOfName('class'),
      id: tree.idOfName('id'),
      role: tree.idOfName('role'),
      style: tree.idOfName('style'),
      hidden: tree.idOfName('hidden'),
      itemprop: tree.idOfName('itemprop'),
    };
  }

  of(element: number): number {
    const { tree, ids } = this;
    const name = tree.name(element);
    if (name === 'body' || name === 'html') return NO_HINT;
    const byTag = TAG_HINTS.get(name) ?? NO_HINT;
    if (tree.firstAttribute(element) === tree.attributesEnd(element)) return byTag;
    if (tree.findAttribute(element, ids.hidden) >= 0) return HIDDEN;
    if (/display\s*:\s*none/i.test(this.value(element, ids.style))) return HIDDEN;
    if (this.value(element, ids.itemprop).includes('articleBody')) return CONTENT;
    if (FURNITURE_ROLES.test(this.value(element, ids.role))) return FURNITURE;
    const byClass = this.ofNames(this.value(element, ids.class));
    const byId = this.ofNames(this.value(element, ids.id));
    const hint = Math.max(byTag, byClass, NAMED_AFTER_TEXT.test(name) && byId !== COMMENTS ? NO_HINT : byId);
    // In a table, `date` or `author` names a column of data.
    return hint === TRIMMING && TABLE_PART.test(name) ? NO_HINT : hint;
  }

  private value(element: number, nameId: number): string {
    const index = this.tree.findAttribute(element, nameId);
    return index < 0 ? '' : this.tree.attributeValue(index);
  }

  private ofNames(names: string): number {
    if (names === '') return NO_HINT;
    let hint = this.byNames.get(names);
    if (hint === undefined) {
      const each = names.split(/\s+/);
      hint = each.length === 1 ? hintOfName(names) : each.reduce((most, one) => Math.max(most, this.ofNames(one)), 0);
      this.byNames.set(names, hint);
    }
    return hint;
  }
}

function hintOfName(name: string): number {
  if (name.length > MAX_NAME_LENGTH) return NO_HINT;
  const words = name.replace(/([a-z])([A-Z])/g, '$1-$2').toLowerCase();
  // A quoted post is part of the article, though its wrapper is called `social-embed`.
  if (DESCRIPTIVE.test(words) || words.includes('embed')) return NO_HINT;
  return NAME_HINTS.find(([, pattern]) => pattern.test(words))?.[0] ?? NO_HINT;
}
