// The legacy encodings. Their library is loaded on first use, which a crawl of UTF-8 pages never makes.
import { createRequire } from 'node:module';

type Encoding = typeof import('@exodus/bytes/encoding.js');
type Whatwg = typeof import('@exodus/bytes/whatwg.js');

const require = createRequire(import.meta.url);
let encoding: Encoding | undefined;
let whatwg: Whatwg | undefined;

function library(): Encoding {
  encoding ??= require('@exodus/bytes/encoding.js') as Encoding;
  return encoding;
}

/** The WHATWG name that a label stands for, in lower case. */
export function encodingNamed(label: string): string | undefined {
  return library().normalizeEncoding(label) ?? undefined;
}

/** Malformed bytes become U+FFFD. `gbk` decodes as GB18030 does. */
export function decode(bytes: Uint8Array, charset: string): string {
  return new (library().TextDecoder)(charset).decode(bytes);
}

/** Percent-encodes part of a query as a browser does on a page in `charset`. */
export function encodeQuery(text: string, charset: string): string {
  library();
  whatwg ??= require('@exodus/bytes/whatwg.js') as Whatwg;
  return whatwg.percentEncodeAfterEncoding(charset, text, ` "#'<>`);
}
