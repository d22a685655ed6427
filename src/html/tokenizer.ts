import { ByteSearch } from './byte-search.js';
import { decode, HTML_ATTRIBUTE } from './decode.js';
import { doubled } from './draft.js';
import { ATTRIBUTE_SYMBOLS, NAME_END, START_STATE, TAG_SYMBOLS, TRIE } from './name-trie.js';
import { idsOf, KNOWN_NAMES } from './names.js';
import { rawTextEnd, scriptEnd } from './raw-text.js';

export const END_OF_PAGE = 0;
export const START_TAG = 1;
export const END_TAG = 2;
export const CHARACTERS = 3;
export const COMMENT_TOKEN = 4;
export const CDATA = 5;
export const DOCTYPE = 6;
/** `</>`, which the standard drops. */
const NAMELESS_TAG = 7;

// The fields of a record in `attributes`.
export const NAME_ID = 0;
export const NAME_START = 1;
export const NAME_STOP = 2;
export const VALUE_START = 3;
export const VALUE_STOP = 4;
export const RECORD = 5;

const SPACE = 0x20;
const BANG = 0x21;
const QUOTE = 0x22;
const APOSTROPHE = 0x27;
const SLASH = 0x2f;
const LESS_THAN = 0x3c;
const EQUALS = 0x3d;
const GREATER_THAN = 0x3e;
const QUESTION_MARK = 0x3f;

const [SCRIPT] = idsOf('script');
const SPACES = Uint8Array.from({ length: SPACE + 1 }, (_, byte) =>
  Number('\t\n\f\r '.includes(String.fromCharCode(byte))),
);

export function isSpace(byte: number): boolean {
  return byte <= 0x20 && SPACES[byte] === 1;
}

/**
 * The standard's tokenizer, over UTF-8 bytes. It makes no strings and no objects: `next` gives a token's type, and
 * leaves its offsets in the fields. Character references, line ends and NULs are left for whoever decodes a range.
 */
export class Tokenizer {
  /** Where the next token starts. */
  position = 0;
  /** The range of a tag's name, of a text, of what a comment or CDATA section holds, or of a whole doctype. */
  start = 0;
  stop = 0;
  /** A tag's name id, or 0 for a name that is not a known one. */
  tag = 0;
  selfClosing = false;
  /** A tag's attributes, repeated ones included, are the records before `attributesEnd`. */
  attributes: Int32Array = new Int32Array(RECORD * 3);
  attributesEnd = 0;
  readonly search: ByteSearch;

  constructor(readonly bytes: Buffer) {
    this.search = new ByteSearch(bytes);
  }

  /** Reads a token. CDATA sections exist only in foreign content; elsewhere they are comments. */
  next(inForeignContent: boolean): number {
    const { bytes, position } = this;
    if (position >= bytes.length) return END_OF_PAGE;
    if (bytes[position] === LESS_THAN && position + 1 < bytes.length) {
      const isEnd = bytes[position + 1] === SLASH;
      const name = position + (isEnd ? 2 : 1);
      if (name < bytes.length && this.startsName(bytes[name])) return this.readTag(name, isEnd ? END_TAG : START_TAG);
      if (this.isMarkupAt(position)) return this.readDeclaration(position, inForeignContent);
    }
    this.start = position;
    this.stop = this.position = this.findMarkup(position + 1);
    return CHARACTERS;
  }

  /**
   * Passes over text, and over the plainly written tags that are not wanted, recording nothing. It stops
   * before anything else, for `next` to read. `wanted` has the bits START_TAG and END_TAG for each name id.
   */
  skipUnwanted(wanted: Uint8Array): void {
    const { bytes, search } = this;
    const last = bytes.length - 2;
    let at = this.position;
    while (at < last) {
      if (bytes[at] !== LESS_THAN) at = search.find(LESS_THAN, at + 1);
      if (at < 0 || at >= last) return;
      this.position = at++;
      if (bytes[at] === SLASH) at++;
      if (!this.startsName(bytes[at])) return;
      let state = START_STATE;
      for (; at < last; at++) {
        const symbol = TAG_SYMBOLS[bytes[at]];
        if (symbol === NAME_END) break;
        state = TRIE[state + symbol];
      }
      if (wanted[TRIE[state + NAME_END]] & (bytes[this.position + 1] === SLASH ? END_TAG : START_TAG)) return;
      while (at > 0 && at < last && bytes[at] === SPACE) at = this.skipPlainAttribute(at + 1, last);
      if (at === 0 || at >= last || bytes[at++] !== GREATER_THAN) return;
    }
  }

  /** The offset after `name="value"`, or 0 for anything written otherwise. */
  private skipPlainAttribute(start: number, last: number): number {
    const { bytes } = this;
    let at = start;
    while (at < last && ATTRIBUTE_SYMBOLS[bytes[at]] !== NAME_END) at++;
    const isPlain = at > start && at < last && bytes[at] === EQUALS && bytes[at + 1] === QUOTE;
    return isPlain ? this.search.find(QUOTE, at + 2) + 1 : 0;
  }

  /** After the start tag of a raw text element, moves to its end tag, and makes the content the current range. */
  readRawText(tag: number): void {
    const { search, position } = this;
    this.start = position;
    this.position = tag === SCRIPT ? scriptEnd(search, position) : rawTextEnd(search, position, KNOWN_NAMES[tag]);
    this.stop = this.position;
  }

  /** The value of the current tag's first attribute with this known name. */
  attribute(nameId: number): string | undefined {
    const { attributes } = this;
    const at = this.findAttribute(nameId);
    return at < 0 ? undefined : this.valueIn(attributes[at + VALUE_START], attributes[at + VALUE_STOP]);
  }

  /** Its record in `attributes`, or -1. */
  findAttribute(nameId: number): number {
    for (let at = 0; at < this.attributesEnd; at += RECORD) if (this.attributes[at + NAME_ID] === nameId) return at;
    return -1;
  }

  /** The attribute value in a range. */
  valueIn(start: number, stop: number): string {
    const value = decode(this.bytes, start, stop, HTML_ATTRIBUTE);
    return value.includes('\0') ? value.replaceAll('\0', '\ufffd') : value;
  }

  /** The name in a range, with only its ASCII letters in lower case. */
  nameIn(start: number, stop: number): string {
    const name = this.bytes.toString(undefined, start, stop);
    return /[A-Z]/.test(name) ? name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()) : name;
  }

  protected startsName(byte: number): boolean {
    const lower = byte | 0x20;
    return lower >= 0x61 && lower <= 0x7a;
  }

  /** Whatever starts with `<!`, `<?`, or `</` and no name. */
  protected readDeclaration(at: number, inForeignContent: boolean): number {
    const { search } = this;
    if (search.has('<!--', at)) return this.readComment(at + 4);
    if (inForeignContent && search.has('<![CDATA[', at)) return this.readUntil(']]>', at + 9, CDATA);
    if (search.has('</>', at)) return this.readUntil('>', at, NAMELESS_TAG);
    if (search.has('<!', at) && search.hasLetters('doctype', at + 2)) {
      this.readUntil('>', at, DOCTYPE);
      this.stop = this.position;
      return DOCTYPE;
    }
    return this.readUntil('>', this.bytes[at + 1] === QUESTION_MARK ? at + 1 : at + 2, COMMENT_TOKEN);
  }

  protected readUntil(closer: string, start: number, token: number): number {
    const found = this.search.findText(closer, start);
    this.start = start;
    this.stop = found < 0 ? this.bytes.length : found;
    this.position = found < 0 ? this.bytes.length : found + closer.length;
    return token;
  }

  private readComment(start: number): number {
    const { search } = this;
    this.start = start;
    // The opening dashes may close the comment too: `<!-->` and `<!--->` are whole.
    for (let at = search.findText('--', start - 2); at >= 0; at = search.findText('--', at + 1)) {
      const closer = search.has('>', at + 2) ? 3 : at >= start && search.has('!>', at + 2) ? 4 : 0;
      if (closer === 0) continue;
      this.stop = Math.max(at, start);
      this.position = at + closer;
      return COMMENT_TOKEN;
    }
    const { length } = this.bytes;
    const cutCloser = ['--!', '--', '-'].find(
      (cut) => length - cut.length >= start && search.has(cut, length - cut.length),
    );
    this.stop = length - (cutCloser?.length ?? 0);
    this.position = length;
    return COMMENT_TOKEN;
  }

  /** Whether the `<` at this offset starts markup, and is not just text. */
  private isMarkupAt(at: number): boolean {
    const { bytes } = this;
    if (at + 1 >= bytes.length) return false;
    const next = bytes[at + 1];
    if (next === SLASH) return at + 2 < bytes.length;
    return this.startsName(next) || next === BANG || next === QUESTION_MARK;
  }

  private findMarkup(from: number): number {
    const { length } = this.bytes;
    let at = from - 1;
    do at = this.search.find(LESS_THAN, at + 1);
    while (at >= 0 && !this.isMarkupAt(at));
    return at < 0 ? length : at;
  }

  /** A tag that the page ends in is dropped. */
  private readTag(start: number, token: number): number {
    const { bytes } = this;
    const { length } = bytes;
    let at = start;
    let state = START_STATE;
    for (; at < length; at++) {
      const symbol = TAG_SYMBOLS[bytes[at]];
      if (symbol === NAME_END) break;
      state = TRIE[state + symbol];
    }
    this.tag = TRIE[state + NAME_END];
    this.start = start;
    this.stop = at;
    this.attributesEnd = 0;
    let afterSlash = -1;
    while (at < length) {
      const byte = bytes[at];
      if (byte === GREATER_THAN) {
        this.selfClosing = afterSlash === at;
        this.position = at + 1;
        return token;
      }
      if (byte === SLASH) afterSlash = ++at;
      else if (isSpace(byte)) at++;
      else at = this.readAttribute(at);
    }
    this.position = length;
    return END_OF_PAGE;
  }

  /** Records the attribute that starts here, and gives the offset after it. */
  private readAttribute(start: number): number {
    const { bytes } = this;
    const { length } = bytes;
    // The first byte belongs to the name even if it is `=`.
    let state = TRIE[START_STATE + TAG_SYMBOLS[bytes[start]]];
    let at = start + 1;
    for (; at < length; at++) {
      const symbol = ATTRIBUTE_SYMBOLS[bytes[at]];
      if (symbol === NAME_END) break;
      state = TRIE[state + symbol];
    }
    const record = this.attributesEnd;
    if (record === this.attributes.length) this.attributes = doubled(this.attributes);
    const { attributes } = this;
    this.attributesEnd = record + RECORD;
    attributes[record + NAME_ID] = TRIE[state + NAME_END];
    attributes[record + NAME_START] = start;
    attributes[record + NAME_STOP] = at;

    while (at < length && isSpace(bytes[at])) at++;
    let valueStart = at;
    if (at < length && bytes[at] === EQUALS) {
      do at++;
      while (at < length && isSpace(bytes[at]));
      const first = at < length ? bytes[at] : 0;
      if (first === QUOTE || first === APOSTROPHE) {
        const closer = this.search.find(first, at + 1);
        attributes[record + VALUE_START] = at + 1;
        attributes[record + VALUE_STOP] = closer;
        return closer < 0 ? length : closer + 1;
      }
      valueStart = at;
      while (at < length && bytes[at] !== GREATER_THAN && !isSpace(bytes[at])) at++;
    }
    attributes[record + VALUE_START] = valueStart;
    attributes[record + VALUE_STOP] = at;
    return at;
  }
}
