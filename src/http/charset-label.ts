// Finding the charset that a response declares.
import { idsOf } from '../html/names.js';
import { type LoadedPage, withPage } from '../html/wasm-host.js';
import { END_OF_PAGE, START_TAG, VERBATIM } from '../html/wasm-interface.js';
import { encodingNamed } from './legacy-charsets.js';

/** How far browsers look before parsing. Within it even a `<meta>` in a script counts. */
const PRESCAN_BYTES = 1024;
const LATE_META_BYTES = 256 * 1024;

const HEADER_CHARSET = /[;,\s]charset\s*=\s*["']?([^\s"';,]+)/gi;
const XML_DECLARATION = /^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"'>]+)["']/;
const CONTENT_CHARSET = /charset\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;"'][^\s;]*))/i;
const RAW_TEXT = idsOf('script style textarea title');
const [META, CHARSET, HTTP_EQUIV, CONTENT] = idsOf('meta charset http-equiv content');

/** The WHATWG name of the charset that `label` stands for, in lower case. Undefined for one that cannot be read. */
export function charsetOf(label: string): string | undefined {
  if (/^utf-?8$/i.test(label)) return 'utf-8';
  const name = encodingNamed(label);
  // Browsers blank out such a page. Other evidence may still make sense of it.
  return name === 'replacement' ? undefined : name;
}

export function headerCharset(contentType: string): string | undefined {
  if (/; ?charset=utf-8$/i.test(contentType)) return 'utf-8';
  let charset: string | undefined;
  if (contentType.includes('=')) {
    for (const [, label] of contentType.matchAll(HEADER_CHARSET)) charset = charsetOf(label) ?? charset;
  }
  return charset;
}

export function xmlCharset(bytes: Buffer): string | undefined {
  const start = bytes.toString('latin1', 0, 200);
  if (start.startsWith('<\0?\0')) return 'utf-16le';
  if (start.startsWith('\0<\0?')) return 'utf-16be';
  return inlineCharset(XML_DECLARATION.exec(start)?.[1]);
}

/** The HTML standard's prescan, continued past its 1024 bytes as a browser's parser does. */
export function metaCharset(bytes: Buffer): string | undefined {
  const early = scanForMeta(bytes.subarray(0, PRESCAN_BYTES));
  if (early !== undefined || bytes.length <= PRESCAN_BYTES) return early;
  return scanForMeta(bytes.subarray(0, LATE_META_BYTES));
}

/** The tokenizer goes by ASCII bytes, so the charset does not matter to it. */
function scanForMeta(html: Buffer): string | undefined {
  return withPage(html, VERBATIM, (page) => {
    const { wasm } = page;
    wasm.startReadingTags();
    for (let token = wasm.nextTag(); token !== END_OF_PAGE; token = wasm.nextTag()) {
      const tag = token === START_TAG ? wasm.tagId() : 0;
      const charset = tag === META ? charsetOfMeta(page) : undefined;
      if (charset !== undefined) return charset;
      if (html.length > PRESCAN_BYTES && RAW_TEXT.includes(tag)) wasm.readRawText();
    }
    return undefined;
  });
}

function charsetOfMeta(page: LoadedPage): string | undefined {
  const label = page.tagAttribute(CHARSET);
  if (label !== undefined) return inlineCharset(label);
  if (page.tagAttribute(HTTP_EQUIV)?.toLowerCase() !== 'content-type') return undefined;
  const found = CONTENT_CHARSET.exec(page.tagAttribute(CONTENT) ?? '');
  return inlineCharset(found?.[1] ?? found?.[2] ?? found?.[3]);
}

/** A label that could be read as ASCII is wrong to say UTF-16. */
function inlineCharset(label: string | undefined): string | undefined {
  const charset = label === undefined ? undefined : charsetOf(label);
  if (charset?.startsWith('utf-16')) return 'utf-8';
  return charset === 'x-user-defined' ? 'windows-1252' : charset;
}
