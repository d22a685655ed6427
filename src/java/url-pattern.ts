import { domainToUnicode } from 'node:url';
import { type CharSet, contains, intersection } from './regex/char-set.js';
import { JavaRegex } from './regex.js';

const NON_ASCII: CharSet = [[0x80, 0x10ffff]];
/** Escaped bytes above 127. The second byte of a GBK character may be an ASCII one. */
const ESCAPED_RUN = /(?:%[89a-f][\da-f])+(?:%[4-7][\da-f]|[@-~])?/gi;
const UTF8_CHARACTER = /%[c-f][\da-f](?:%[89ab][\da-f])+/gi;
const GBK_CHARACTER = /%[89a-f][\da-f](?:%[4-9a-f][\da-f]|[@-~])/gi;
const PUNYCODE_HOST = /(?<=^https?:\/\/)[^/:@]*xn--[^/:@]*/;

let gbk: { decode(bytes: Uint8Array): string } | undefined;

/**
 * A Java regex that must match a whole URL. The non-ASCII characters that it names also match as a URL spells them:
 * percent-encoded in UTF-8 or GBK, or as Punycode in the host.
 */
export class UrlPattern {
  /** Every URL that matches starts with it. */
  readonly literalPrefix: string;
  /** Every URL that matches holds it. */
  readonly laterLiteral: string;
  private readonly regex: JavaRegex;
  private readonly named: CharSet;
  /** Whether the pattern may be meant for the encoded spelling too. */
  private readonly spellsEncoded: boolean;

  constructor(pattern: string) {
    this.regex = new JavaRegex(pattern);
    this.named = intersection(this.regex.named, NON_ASCII);
    this.spellsEncoded = /%|xn--/.test(pattern);
    const { literalPrefix, laterLiteral } = this.regex;
    this.laterLiteral = this.named.length === 0 ? laterLiteral : '';
    this.literalPrefix = this.named.length === 0 ? literalPrefix : (/^[ -~]*\//.exec(literalPrefix)?.[0] ?? '');
  }

  matches(url: string): boolean {
    if (this.named.length === 0) return this.regex.matches(url);
    const decoded = url.replace(ESCAPED_RUN, (run) => this.decodeRun(run));
    const readable = decoded.replace(PUNYCODE_HOST, (host) => domainToUnicode(host) || host);
    const spellings = new Set([readable, decoded, ...(this.spellsEncoded ? [url] : [])]);
    return [...spellings].some((spelling) => this.regex.matches(spelling));
  }

  /** Decodes the characters that the pattern names, and leaves the others as they are. */
  private decodeRun(run: string): string {
    const asUtf8 = this.decodeNamed(run, UTF8_CHARACTER, (bytes) => bytes.toString());
    if (asUtf8 !== run && !bytesOf(run).toString().includes('\ufffd')) return asUtf8;
    return this.decodeNamed(run, GBK_CHARACTER, (bytes) => {
      gbk ??= new TextDecoder('gb18030');
      return gbk.decode(bytes);
    });
  }

  private decodeNamed(run: string, characters: RegExp, decode: (bytes: Buffer) => string): string {
    return run.replace(characters, (escaped) => {
      const character = decode(bytesOf(escaped));
      return contains(this.named, character.codePointAt(0) ?? 0) ? character : escaped;
    });
  }
}

function bytesOf(escaped: string): Buffer {
  const latin1 = escaped.replace(/%(..)/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  return Buffer.from(latin1, 'latin1');
}
