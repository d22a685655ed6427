/** Past this many bytes, a call to the native search pays for itself. */
const NEARBY = 96;

/**
 * Searches a page's bytes. A Latin-1 string of the page would search as fast, but making one costs up to a third of
 * a link scan, most of it in fresh memory.
 */
export class ByteSearch {
  private readonly words: DataView;
  private readonly lastWord: number;

  constructor(readonly bytes: Buffer) {
    this.words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.lastWord = bytes.length - 4;
  }

  /** The offset of the next such byte, or -1. */
  find(byte: number, from: number): number {
    const { words } = this;
    const pattern = Math.imul(byte, 0x01010101);
    const last = Math.min(from + NEARBY, this.lastWord);
    let at = from;
    // Four bytes at a time. The XOR zeroes a byte that matches, and the lowest zero byte gets its top bit set.
    for (; at <= last; at += 4) {
      const word = words.getInt32(at, true) ^ pattern;
      const matches = (word - 0x01010101) & ~word & 0x80808080;
      if (matches !== 0) return at + 3 - (Math.clz32(matches & ~(matches - 1)) >> 3);
    }
    return this.bytes.indexOf(byte, at);
  }

  /** The offset of the next occurrence of an ASCII text, or -1. */
  findText(text: string, from: number): number {
    const first = text.charCodeAt(0);
    let at = this.find(first, from);
    while (at >= 0 && !this.has(text, at)) at = this.find(first, at + 1);
    return at;
  }

  /** Whether an ASCII text is at this offset. */
  has(text: string, at: number): boolean {
    const { bytes } = this;
    if (at + text.length > bytes.length) return false;
    for (let index = 0; index < text.length; index++) if (bytes[at + index] !== text.charCodeAt(index)) return false;
    return true;
  }

  /** Whether these lower-case letters are at this offset, in either case. */
  hasLetters(letters: string, at: number): boolean {
    const { bytes } = this;
    if (at + letters.length > bytes.length) return false;
    for (let index = 0; index < letters.length; index++) {
      if ((bytes[at + index] | 0x20) !== letters.charCodeAt(index)) return false;
    }
    return true;
  }
}
