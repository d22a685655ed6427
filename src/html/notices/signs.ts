// What one page's bytes show of whether it is the page that was asked for, or a notice in its place.
import { fingerprint, newFingerprint } from '../../state/fingerprint.js';
import { parseHtml } from '../parse.js';
import { TreeMemory } from '../tree-memory.js';
import { withPage } from '../wasm-host.js';
import { VERBATIM } from '../wasm-interface.js';
import { type Gist, gistOf, markupOf } from './gist.js';
import {
  apologizes,
  isCue,
  isLoginHeading,
  isNamesake,
  isVagueHeading,
  type NoticeKind,
  noticeHeading,
  noticeShare,
  phraseIn,
  soundsOfficial,
  type Wording,
} from './words.js';

/** A smaller page is searched for cues, and a larger one only in its title and heading. */
const SMALL_BYTES = 4096;
const MAX_PARSED_BYTES = 256 << 10;
const HEADLINE_SEARCH_BYTES = 64 << 10;
const MAX_MESSAGE_BYTES = 512;
/** In characters: a notice in a site's template with its sidebars, and one that stands alone. */
const MAX_TEXT = 4000;
const LITTLE_TEXT = 600;
const SENTENCE_BYTES = 80;
const SITE_NAME = 20;
const BLANK_BYTES = 30;
const WORKING_PARTS = ['script', 'form'];

/** The scripts of challenge pages that have no words. */
const CHALLENGE_SCRIPT =
  /_cf_chl_opt|captcha-delivery\.com|_Incapsula_Resource\?(?!SWJIYLWA)|px-captcha|AwsWafIntegration|acw_sc__v2|__jsl_clearance|sucuri_cloudproxy_js|Sina Visitor System|\$_ts\b|class=["']?(?:g-recaptcha|h-captcha|cf-turnstile)/;
/** A rough way to a small page's text, which tells whether it is worth parsing. */
const NOT_TEXT = /<(script|style)\b.*?<\/\1|<a\b[^>]*>[^<]*|<[^>]*>|\s{2,}/gis;
const LOGIN_PATH = /log[-_]?[io]n|sign[-_]?(?:in|up)|logging|passport|register|account|auth/i;
const JSON_MESSAGE = /"(?:err(?:or)?_?)?(?:msg|message|error|info)"\s*:\s*("(?:[^"\\]|\\.)*")/i;
/** What differs between two showings of one notice: ids, addresses and times. */
const VARYING =
  /(?:\b(?:id|ref|reference|ray|request|incident|trace|ticket|code)|[编編][号號]|[标標][识識])[\s:：#=]*[\w.-]*\d[\w.-]*|(?=[\w.:+/-]{0,64}\d)[\w.:+/-]{8,}|(?<=[:：#] ?)[a-z]{8,}$/gm;

const DESCRIPTIONS: Record<NoticeKind, string> = {
  challenge: 'a challenge',
  block: 'a block notice',
  login: 'a login wall',
  'not-found': 'a "not found" page',
};

/** Small plain data, so that a worker thread can send it. */
export interface PageSigns {
  bytes: number;
  /** A digest of its headlines. */
  headlines: number;
  /** Which elements it has, if it was parsed. */
  markup?: number;
  /** Only for a page with little text: a digest of what it shows, without its own URL, ids and times. */
  shape?: number;
  /** Something was left out of the shape, which on a real page might be all its content. */
  echoes?: boolean;
  /** How many bytes of text and how many links and pictures went into the shape. */
  text?: number;
  targets?: number;
  /** What its words say. `sure` needs no more; a `hint` counts only if the page comes again at other URLs. */
  says?: 'sure' | 'likely' | 'hint';
  notice?: Wording;
  /** It has no words to speak of, and is empty or leaves the rest to a script or a form. */
  blank?: boolean;
  /** It gave no cause to be parsed. */
  unread?: boolean;
}

const print = newFingerprint();
const PARSING = { memory: new TreeMemory() };

/**
 * `url` is the address that was asked for, before any redirect. `closely` parses a page that gives no cue.
 * Data that is not HTML has signs only if it is a short message.
 */
export function signsOf(utf8: Buffer, url: string, isHtml: boolean, closely = false): PageSigns {
  const bytes = utf8.length;
  if (!isHtml) return { bytes, headlines: 0, ...(bytes <= MAX_MESSAGE_BYTES && messageSigns(utf8.toString(), url)) };
  const start = bytes > HEADLINE_SEARCH_BYTES ? utf8.subarray(0, HEADLINE_SEARCH_BYTES) : utf8;
  const title = elementIn(start, '<title', '</title') ?? elementIn(start, '<TITLE', '</TITLE') ?? '';
  const written = `${title}\n${elementIn(start, '<h1', '</h1') ?? ''}`.toLowerCase();
  const headlines = fingerprint(written, print)[0];
  if (bytes > MAX_PARSED_BYTES) return { bytes, headlines };
  const cued = isCue(written) && written.split('\n').some((line) => givesNotice(line, url));
  if (!(cued || closely || written === '\n' || (bytes <= SMALL_BYTES && mayBeNotice(utf8))))
    return { bytes, headlines, unread: true };
  const shapedText = closely ? 3 * LITTLE_TEXT : LITTLE_TEXT;
  const tree = parseHtml(utf8, PARSING);
  const markup = markupOf(tree);
  const gist = gistOf(tree, cued ? MAX_TEXT : shapedText);
  const said = gist && wordsOf(gist, utf8, url);
  if (!gist || (gist.text.length > shapedText && !said)) return { bytes, headlines, markup };
  const text = Buffer.byteLength(gist.text);
  const blank =
    text < BLANK_BYTES &&
    gist.heading + gist.subheading === '' &&
    (bytes === 0 || WORKING_PARTS.some((name) => tree.elementsNamed(name).length > 0));
  return { bytes, headlines, markup, text, blank, targets: gist.targets.length, ...shapeOf(gist, url), ...said };
}

function givesNotice(written: string, url: string): boolean {
  const headline = written
    .replace(/<[^>]*>?/g, '')
    .replace(/&(?:rsquo|apos|#0*39|#x27|#8217);/g, "'")
    .replace(/&#?\w+;/g, '-');
  return noticeHeading(headline, url) !== undefined || isVagueHeading(headline) || isLoginHeading(headline);
}

function mayBeNotice(utf8: Buffer): boolean {
  const most = 2 * LITTLE_TEXT;
  if (utf8.length > most && withPage(utf8, VERBATIM, ({ wasm }) => wasm.hasText(most))) return false;
  return utf8.includes('<script') || isCue(utf8.toString().replace(NOT_TEXT, '').toLowerCase());
}

export function describeNotice({ kind, words }: Wording): string {
  return `${DESCRIPTIONS[kind]} came in its place (${words.slice(0, 80)})`;
}

export function failReasonOf({ kind }: Wording): 'blocked' | 'soft-404' {
  return kind === 'not-found' ? 'soft-404' : 'blocked';
}

/** The start of the first such element's text. It is a guess, good enough to tell which pages to parse. */
function elementIn(page: Buffer, open: string, close: string): string | undefined {
  const at = page.indexOf(open, 0, 'latin1');
  if (at < 0) return undefined;
  const markup = page.toString('utf8', at, at + 300);
  const end = markup.indexOf(close);
  return markup.slice(markup.indexOf('>') + 1, end < 0 ? undefined : end).replaceAll('\n', ' ');
}

type Said = Pick<PageSigns, 'says' | 'notice'> | undefined;

function messageSigns(text: string, url: string): Said {
  let message = text;
  if (/^\s*[{[<]/.test(text)) {
    try {
      // Beside real data, a message is only a remark.
      message = /[[{]\s*[{"].*[[{]\s*[{"]/s.test(text) ? '' : JSON.parse(JSON_MESSAGE.exec(text)?.[1] ?? '""');
    } catch {
      return undefined;
    }
  }
  message = message.trim().toLowerCase();
  const notice = noticeHeading(message, url) ?? (noticeShare(message) > 0.8 ? phraseIn(message) : undefined);
  return notice && { says: 'sure', notice };
}

function wordsOf({ title, heading, text, asksPassword }: Gist, utf8: Buffer, url: string): Said {
  const said = headlineWords(title, heading, text, url) ?? bodyWords(title, heading, text);
  // A site's own login page is the page, for one who asked for it.
  const wantsLogin = (): boolean => LOGIN_PATH.test(url.slice(url.indexOf('/', 8)));
  if (said?.notice?.kind === 'login' && wantsLogin()) return undefined;
  if (said?.says === 'sure' || text.length > LITTLE_TEXT) return said;
  if (asksPassword && isLoginHeading(`${heading}|${title}`) && !wantsLogin())
    return { says: 'sure', notice: { kind: 'login', words: 'a login form' } };
  const script =
    (heading === '' || apologizes(title)) && text.length < 100 && CHALLENGE_SCRIPT.exec(utf8.toString('latin1'));
  return script ? { says: 'sure', notice: { kind: 'challenge', words: script[0] } } : said;
}

/** A story may be called "Access denied" too, but it goes on. */
function headlineWords(title: string, heading: string, text: string, url: string): Said {
  const notice = noticeHeading(heading, url) ?? noticeHeading(title, url);
  if (notice === undefined) return undefined;
  const goesOn = heading.includes(notice.words) && heading.length > notice.words.length + SITE_NAME;
  if (goesOn && noticeShare(heading.replace(notice.words, '')) < 0.8) return { says: 'hint', notice };
  if (isNamesake(notice.words, text)) return { says: 'likely', notice };
  let prose = 0;
  for (const line of text.split('\n')) {
    const bytes = Buffer.byteLength(line);
    if (bytes >= SENTENCE_BYTES) prose += bytes;
  }
  const share = prose < 1000 ? noticeShare(text) : 0;
  if (prose < 200 || (prose < 700 && share > 0) || share > 0.25) return { says: 'sure', notice };
  return { says: prose < 700 ? 'likely' : 'hint', notice };
}

function bodyWords(title: string, heading: string, text: string): Said {
  if (text.length > LITTLE_TEXT) return undefined;
  const all = `${text}\n${heading}\n${title}`;
  const notice = isCue(all) ? phraseIn(all) : undefined;
  if (notice === undefined) return soundsOfficial(all) ? { says: 'hint' } : undefined;
  // A heading that only speaks of such things is a story's.
  const headingShare = noticeShare(heading);
  const spokenOf = phraseIn(heading)?.words;
  const isAside = spokenOf && !apologizes(heading) && Buffer.byteLength(spokenOf) * 2.5 < Buffer.byteLength(heading);
  if (spokenOf && (headingShare === 0 || isAside)) return { says: 'hint', notice };
  const share = noticeShare(text.replace(VARYING, '') || heading);
  const hasOwnHeading = heading !== '' && headingShare === 0 && !apologizes(heading);
  if (share >= (hasOwnHeading ? 0.7 : 0.4)) return { says: 'sure', notice };
  return { says: share >= (hasOwnHeading ? 0.4 : 0.15) ? 'likely' : 'hint', notice };
}

/** A real page may be called by its address or a long number, so the headlines are taken as they are. */
function shapeOf(
  { title, heading, subheading, text, targets, data }: Gist,
  url: string,
): Pick<PageSigns, 'shape' | 'echoes'> {
  const path = url.slice(url.indexOf('/', 8)).toLowerCase();
  const echoes = [url.toLowerCase(), path, encodeURIComponent(path).toLowerCase(), decoded(path), path.split('?')[0]];
  const withoutEchoes = (shown: string): string =>
    echoes.reduce((rest, echo) => (echo.length > 1 ? rest.replaceAll(echo, '') : rest), shown);
  const places = withoutEchoes(targets.join(' ').toLowerCase()).replace(/(?<==)[^&\s]{8,}/g, '');
  const shown = `${text}\n${data}`;
  const words = withoutEchoes(shown).replace(VARYING, '');
  // Where the ids and numbers are all that it says, they are its content.
  const lasting = /\p{L}/u.test(words) ? words : shown;
  const shape = fingerprint([title, heading || subheading, lasting, places].join('\n'), print)[0];
  return { shape, echoes: lasting !== shown || places !== targets.join(' ').toLowerCase() };
}

function decoded(path: string): string {
  try {
    return decodeURIComponent(path).toLowerCase();
  } catch {
    return path;
  }
}
