import type { Tree } from '../tree.js';
import { CONSENT, hintOfName, NO_HINT } from './name-hints.js';

/** What a `class` or `id` attribute says. */
export interface Naming {
  written: string;
  hint: number;
  isConsent: boolean;
  /** A bit for each of the `WORDS` that it has. */
  words: number;
  /** Its names without digits, so that `post-12` and `post-13` are one. Those that differ by row are left out. */
  stems: string[];
  /** A hash of the first of those, or 0. */
  stem: number;
}

/** Words that templates use for each part of a page. */
const WORDS = {
  body: /content|body|text|txt|message|cooked|prose|markdown|^t_f$|^cont?$|^rte$/,
  post: /post|comment|reply|repli|answer|question|message|floor|cmt|review/,
  forum: /forum|thread|topic|bbs|discuss|board/,
  author: /author|byline|user.?name|nick|poster|creator|writer|autor|auteur|^fn$|^authi$|user.?link|display.?name/,
  user: /user|member|profile|avatar|vcard|^pls$/,
  time: /date|time(?!line)|publish|posted|datum/,
  signature: /signature|^sign?$/,
  control: /button|btn|action|control|tool|vote|reaction|like|^edit(?:ed)?$/,
  title: /tit(?:le|el)?$|head(?:line|ing)|subject|name/,
  price: /price|money|amount|jiage|preis|prix/,
  former: /old|was$|regular|compare|original|strike|msrp|market/,
  product: /product|goods|sku|pdp/,
  description: /desc|summary|excerpt|intro|abstract|overview|teaser|^lead/,
  detail: /detail|spec(?!ial)|feature(?!d)|attribute|ingredient/,
  item: /item|card|tile|result|grid|list|collection/,
  main: /main|primary/,
  article: /article|entry|story|news|blog/,
  filter: /filter|facet|sort|refine/,
  review: /review|rating|testimonial|star(?!t)/,
  fold: /faq|accordion|collaps|^tabs?$|panel/,
  related: /related|recommend|similar|upsell|crosssell|also|popular|trending|recent|latest|more/,
  menu: /nav|menu|breadcrumb|dropdown|drawer|^toc$|pagin|pager/,
  side: /side|widget|rail/,
  foot: /foot|bottom|copyright|legal|disclaim|statement/,
  form: /form(?!at)|cart|newsletter|subscri|login|shipping|search/,
  popup: /modal|popup|dialog|overlay|cookie|consent/,
  slide: /slid|carousel|swiper|gallery|slick/,
  caption: /caption|credit|image|photo|figure|media|video/,
  quote: /quote/,
  manual: /docs?$|documentation|wiki|sphinx|highlight|code|api$/,
};

const PATTERNS = Object.values(WORDS);
const ANY_WORD = new RegExp(PATTERNS.map((pattern) => pattern.source).join('|'));
export const WORD_COUNT = PATTERNS.length;
export const WORD = Object.fromEntries(Object.keys(WORDS).map((name, at) => [name, 1 << at])) as Record<
  keyof typeof WORDS,
  number
>;

const BY_ROW = /odd|even|first|last|active|current|^(?:alt|bg|on|cur|clearfix|cl|cf)$|^$/;
/** Says only how something looks, as `mt-2`, `w-[30px]` and `md:hidden` do. */
const STYLE =
  /[:[/]|^-?(?:[mp][trblxyse]?|[whz]|m(?:ax|in)-[wh]|gap|space|font|leading|rounded|border|bg|justify|items|overflow)-/;
const MAX_NAME_LENGTH = 80;
const MAX_REMEMBERED = 5000;
const SLOTS = 1 << 13;
const MAX_STEMS = 4;
export const NAMELESS: Naming = { written: '', hint: NO_HINT, isConsent: false, words: 0, stems: [], stem: 0 };

// The pages of a site repeat their attributes, and all sites the words in them, so these are kept from page to page.
const attributes = new Array<Naming>(SLOTS).fill(NAMELESS);
/** For each slot of `attributes`, two hashes of its value. */
const hashes = new Int32Array(2 * SLOTS).fill(-1);
const names = new Map<string, Naming>();
const parts = new Map<string, number>();

function remember<Key, Value>(map: Map<Key, Value>, key: Key, value: Value): Value {
  if (map.size >= MAX_REMEMBERED) map.clear();
  map.set(key, value);
  return value;
}

/** `index` is that of a `class` or `id` attribute. */
export function namingOf(tree: Tree, index: number): Naming {
  const hash = tree.attributeHash(index, 0x2c1b3c6d);
  const check = tree.attributeHash(index, 0x297a2d39);
  const slot = hash & (SLOTS - 1);
  if (hashes[2 * slot] !== hash || hashes[2 * slot + 1] !== check) {
    attributes[slot] = readNames(tree.attributeValue(index));
    hashes[2 * slot] = hash;
    hashes[2 * slot + 1] = check;
  }
  return attributes[slot];
}

function readNames(written: string): Naming {
  const naming: Naming = { written, hint: NO_HINT, isConsent: false, words: 0, stems: [], stem: 0 };
  for (const name of written.split(/\s+/)) {
    if (name.length > MAX_NAME_LENGTH) continue;
    const { hint, isConsent, words, stems, stem } = names.get(name) ?? remember(names, name, readName(name));
    naming.hint = Math.max(naming.hint, hint);
    naming.isConsent ||= isConsent;
    naming.words |= words;
    naming.stem ||= stem;
    if (stems.length > 0 && naming.stems.length < MAX_STEMS) naming.stems.push(stems[0]);
  }
  return naming;
}

/** Such a class describes the page's state or subject, as in `has-sidebar` or `tag-social`, and not the element. */
const DESCRIPTIVE = /^(?:tag|category|format|type|status|is)-|(?:^|[-_])(?:has|with|without|no|not|and)[-_]/;
/** Parts them, but for the pairs that are one word. */
const BETWEEN_WORDS = /(?<!^t(?=_f$)|(?:user|display)(?=.(?:name|link)))[^a-z]+/;

function readName(written: string): Naming {
  if (STYLE.test(written)) return NAMELESS;
  const spelled = /[A-Z]/.test(written) ? written.replace(/([a-z])([A-Z])/g, '$1-$2').toLowerCase() : written;
  if (DESCRIPTIVE.test(spelled)) return NAMELESS;
  const stem = spelled.replace(/\d+/g, '');
  let words = /^p\d{3}/.test(spelled) ? WORD.post : 0;
  for (const part of spelled.split(BETWEEN_WORDS)) words |= parts.get(part) ?? remember(parts, part, wordsIn(part));
  const isKept = !BY_ROW.test(stem);
  return {
    written,
    hint: hintOfName(spelled),
    isConsent: CONSENT.test(spelled),
    words,
    stems: isKept ? [stem] : [],
    stem: isKept ? hashOf(stem) : 0,
  };
}

function wordsIn(part: string): number {
  if (!ANY_WORD.test(part)) return 0;
  return PATTERNS.reduce((words, pattern, at) => (pattern.test(part) ? words | (1 << at) : words), 0);
}

function hashOf(stem: string): number {
  let hash = 0;
  for (let at = 0; at < stem.length; at++) hash = (Math.imul(hash, 33) + stem.charCodeAt(at)) & 0x3fffffff;
  return hash;
}
