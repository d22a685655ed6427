// What the words in a link give away, on sites of any make. They only hint: the sampled pages decide.

const FILES =
  'jpe?g|png|gif|webp|avif|svg|ico|bmp|css|js|json|xml|rss|atom|txt|csv|pdf|epub|docx?|xlsx?|pptx?|zip|rar|7z|gz|tgz|bz2|xz|tar|exe|dmg|apk|iso|mp[34]|flv|avi|mov|wav|woff2?';
const FILE = new RegExp(`\\.(?:${FILES})$`, 'i');

/** Pages that act on an account or a basket, or are about the site or a member and not its content. */
const CHORES = [
  'log_?(?:in|out|off)|sign_?(?:in|out|up)|register|password|account|admin|delete|edit|vote|(?:un)?subscribe',
  'cart|basket|checkout|wishlist|compare|buy|reply|newthread|print|share|feed|rss|search|redirect',
  'users?|members?|memberlist|profile|space|uid',
  'about|contact|privacy|terms|copyright|imprint|sitemap',
].join('|');
/** The word must be all of a segment, name or value, but for an id or a trimming: a headline may hold any word. */
const CHORE = new RegExp(
  `[/?&=](?:wp_|add_?to_|u?cp_)?(?:${CHORES})(?:_?(?:us|policy|to_?cart|tocom)|_uid)?(?:_\\d+)*(?:\\.\\w+)?(?:$|[/?&=])`,
  'i',
);
const REORDERING = /[?&](?:sort|sortby|order|orderby|filter|view|lang)=(?!\d)/i;
const LIST_WORD = /(?:^|[^a-z])(?:lists?|categor(?:y|ies)|cat|tags?|page|catalog|forumdisplay|boards?)(?:$|[^a-z])/i;
const PAGING_TEXT =
  /^\W*(?:\d{1,4}|(?:next|prev(?:ious)?|older|newer|last|more)(?: (?:page|posts|entries|stories))?|page \d+)\W*$|^[\s«»‹›<>→←]+$|^\P{L}*(?:[上下后前]一?[页頁]|[尾末]页|第\s*\d+\s*页)\P{L}*$/iu;
const PAGE_NUMBER_TEXT = /^\W*\d{1,4}\W*$|[页頁]|page/i;

/** Parameters that say where a visitor came from, and not which page is meant. */
const TRACKING = /^(?:utm_\w+|spm|fbclid|gclid|ref|phpsessid)$/i;
const HEADLINE_WEIGHT = 20;

export function isTracking(parameter: string): boolean {
  return TRACKING.test(parameter);
}

export function isFile({ pathname }: URL): boolean {
  return FILE.test(pathname);
}

/** `seedFolder` is left out of the question: a user who starts in /users/ wants what is there. */
export function isChore({ pathname, search }: URL, seedFolder: string): boolean {
  const own = pathname.startsWith(seedFolder) ? pathname.slice(seedFolder.replace(/\/$/, '').length) : pathname;
  return CHORE.test((own + search).replaceAll('-', '_'));
}

/** Another order or language of a list that is linked anyway. */
export function isReordering({ search }: URL): boolean {
  return REORDERING.test(search);
}

export function namesList(text: string): boolean {
  return LIST_WORD.test(text);
}

export function isPagingText(text: string): boolean {
  return PAGING_TEXT.test(text) && (!/\p{L}/u.test(text) || /^[\p{ASCII}\P{L}]*$|[页頁]/u.test(text));
}

/** A bare "next" may lead to the next story. These lead to the next page of this one. */
export function isPageNumberText(text: string): boolean {
  return PAGE_NUMBER_TEXT.test(text);
}

export function isHeadline({ text, paging }: { text: string; paging: boolean }): boolean {
  return !paging && weightOf(text) >= HEADLINE_WEIGHT;
}

/** A length in which a Chinese character counts for as much as it says. */
export function weightOf(text: string): number {
  return Buffer.byteLength(text);
}
