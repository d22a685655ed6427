// What the words in a link give away, on sites of any make. They only hint: the sampled pages decide.

const FILES =
  'jpe?g|png|gif|webp|avif|svg|ico|bmp|css|js|json|xml|rss|atom|txt|csv|pdf|epub|docx?|xlsx?|pptx?|zip|rar|7z|gz|tgz|bz2|xz|tar|exe|dmg|apk|iso|mp[34]|flv|avi|mov|wav|woff2?';
const FILE = new RegExp(`\\.(?:${FILES})$`, 'i');

/** Pages that act on an account or a basket, or are about the site or a member and not its content. */
const UTILITY_WORDS = [
  'log_?(?:in|on|out|off|ging)|sign_?(?:in|out|up)|register|password|account|admin|delete|edit|vote|(?:un)?subscribe',
  'cart|basket|checkout|wishlist|compare|buy|reply|newthread|print|share|feed|rss|search|redirect',
  'users?|members?|memberlist|profile|space|uid',
  'about|contact|privacy|terms|copyright|imprint|sitemap',
].join('|');
/** The word must be all of a segment, name or value, but for an id or a trimming: a headline may hold any word. */
const UTILITY_PAGE = new RegExp(
  `[/?&=](?:wp_|add_?to_|u?cp_)?(?:${UTILITY_WORDS})(?:_?(?:us|policy|to_?cart|tocom)|_uid)?(?:_\\d+)*(?:\\.\\w+)?(?:$|[/?&=])`,
  'i',
);
/** A command on a page, or a form that leads back to one. */
const COMMAND =
  /[?&](?:(?:action|act|do|mode|veaction)=(?:\w*edit\w*|history|info|diff|revisions|backlink|media|recent|post|quote|raw|export\w*|watch|purge)?(?:&|$)|(?:oldid|diff|printable|return_?(?:to|url)|redirect_?(?:to|ur[li])|destination|goto)=)/i;
const LOGIN_TEXT =
  'log ?(?:in|on)|sign ?in|(?:用户|会员)?(?:登[录陆入錄]|登陸)|ログイン|로그인|anmelden|(?:se )?connecter|connexion|acceder|iniciar sesi[oó]n|entrar|войти';
const UTILITY_TEXT = wholeText(
  LOGIN_TEXT,
  'log ?(?:out|off)|sign ?(?:out|up)|register|create (?:an |new )?account|(?:forgot|lost|reset) (?:your )?password|my account',
  'edit(?: (?:this )?(?:page|post|source))?|view source|reply|print|share',
  '(?:立即|免费|用户)?[注註][册冊]|(?:创建|建立)[账帐帳][号户號戶]|退出|登出|注销|(?:忘记|找回)密码|[编編][辑輯]|查看源代码|回[复覆]|发帖|打印|分享',
  'registrieren|bearbeiten|modifier|editar|編集|편집|править|регистрация',
  '关于我们|联系我们|版权声明|免责声明|隐私政策',
);
const INDEX_TEXT = wholeText(
  'site ?map|(?:(?:general|global|module|page|title|site) ){0,2}index|a-z|all (?:pages|articles)|special pages',
  '(?:网站|站点|網站)地[图圖]|总?索引|(?:所有|全部|特殊)[页頁]面|全ページ|特別ページ|サイトマップ',
  'übersicht|alle seiten|spezialseiten|plan du site|toutes les pages|pages spéciales|mapa del sitio|todas las páginas',
  'páginas especiales|все страницы|служебные страницы|карта сайта',
);
const HOME_TEXT = wholeText('home(?: ?page)?|main page|(?:网站)?[首主][页頁]');
const LOGIN = wholeText(LOGIN_TEXT);
const REORDERING = /[?&](?:sort|sortby|order|orderby|filter|view|lang)=(?!\d)/i;
const LIST_WORD =
  /(?:^|[^a-z])(?:lists?|categor(?:y|ies)|cat|tags?|page|catalog|forumdisplay|viewforum|boards?|taxonomy)(?:$|[^a-z])/i;
/** A year, a month or a day, and perhaps a page of it. */
const PERIOD =
  /(?:\/(?:19|20)\d\d(?:[-/][01]\d(?:[-/][0-3]\d)?)?\/?|[?&](?:m|month)=(?:19|20)\d\d-?[01]\d)(?:(?:page\/|&paged?=)\d+\/?)?$/;

/** Parameters that say where a visitor came from, and not which page is meant. */
const TRACKING = /^(?:utm_\w+|spm|fbclid|gclid|ref|phpsessid)$/i;
const HEADLINE_WEIGHT = 20;

function wholeText(...choices: string[]): RegExp {
  return new RegExp(`^\\P{L}*(?:${choices.join('|')})\\P{L}*$`, 'iu');
}

export const isUtilityText = (text: string): boolean => UTILITY_TEXT.test(text);
export const isLoginText = (text: string): boolean => LOGIN.test(text);
export const isIndexText = (text: string): boolean => INDEX_TEXT.test(text);
export const isHomeText = (text: string): boolean => HOME_TEXT.test(text);
export const isPeriod = (url: string): boolean => PERIOD.test(url);

/** Such as `Special:` in a wiki's `Special:Search`. In a title, a space follows the colon. */
export function prefixedNameIn(url: string): string | undefined {
  return /[/=]([^/=?&:]+(?::|%3A)(?!_|%20|\+)[^&?]+)/i.exec(url.slice(url.indexOf('/', 8)))?.[1];
}

export function isTracking(parameter: string): boolean {
  return TRACKING.test(parameter);
}

export function isFile({ pathname }: URL): boolean {
  return FILE.test(pathname);
}

/** `seedFolder` is left out of the question: a user who starts in /users/ wants what is there. */
export function isUtilityPage({ pathname, search }: URL, seedFolder: string): boolean {
  const own = pathname.startsWith(seedFolder) ? pathname.slice(seedFolder.replace(/\/$/, '').length) : pathname;
  return UTILITY_PAGE.test((own + search).replaceAll('-', '_')) || COMMAND.test(search);
}

/** Another order or language of a list that is linked anyway. */
export function isReordering({ search }: URL): boolean {
  return REORDERING.test(search);
}

export function namesList(text: string): boolean {
  return LIST_WORD.test(text);
}

export function isHeadline({ text, paging }: { text: string; paging: boolean }): boolean {
  return !paging && weightOf(text) >= HEADLINE_WEIGHT;
}

/** A length in which a Chinese character counts for as much as it says. */
export function weightOf(text: string): number {
  return Buffer.byteLength(text);
}
