import { decode } from './decode.js';
import { Names } from './names.js';

const AMPERSAND = 0x26;
const CARRIAGE_RETURN = 0x0d;

/** Whether a byte of a value stands for itself. */
export const isPlain = (byte: number): boolean => byte < 0x80 && byte !== AMPERSAND && byte !== CARRIAGE_RETURN;

function mix(hash: number, part: number, factor: number): number {
  const product = Math.imul(hash ^ part, factor);
  return product ^ (product >>> 15);
}

/** A page's names and values. A value is a range of `source`, or, if its start is negative, `strings[~start]`. */
export class PageText {
  readonly names = new Names();
  readonly strings: string[] = [];
  private view: DataView | undefined;

  constructor(
    readonly source: Buffer,
    private readonly attributeSyntax: number,
  ) {}

  /** Keeps a value that is not in the source, and gives the start that stands for it. */
  keep(value: string): number {
    return ~(this.strings.push(value) - 1);
  }

  value(start: number, stop: number, syntax: number): string {
    return start < 0 ? this.strings[~start] : decode(this.source, start, stop, syntax);
  }

  /** Writes the value's code units from `from` on, and gives their end. Only what is not plain is made a string. */
  copy(start: number, stop: number, syntax: number, units: Uint16Array, from: number): number {
    const { source } = this;
    let end = from;
    let at = start;
    if (start >= 0) {
      for (; at < stop && isPlain(source[at]); at++) units[end++] = source[at];
      if (at === stop) return end;
    }
    const rest = this.value(at, stop, syntax);
    for (let index = 0; index < rest.length; index++) units[end++] = rest.charCodeAt(index);
    return end;
  }

  hash(start: number, stop: number, factor: number): number {
    let hash = 0;
    if (start < 0) {
      const value = this.strings[~start];
      for (let at = 0; at < value.length; at++) hash = mix(hash, value.charCodeAt(at), factor);
    } else {
      const { source } = this;
      this.view ??= new DataView(source.buffer, source.byteOffset, source.length);
      const { view } = this;
      let at = start;
      hash = mix(0, stop - start, factor);
      for (; at + 4 <= stop; at += 4) hash = mix(hash, view.getInt32(at, true), factor);
      for (; at < stop; at++) hash = mix(hash, source[at], factor);
    }
    return mix(hash, 0, factor) >>> 2;
  }

  attributeValue(start: number, stop: number): string {
    return this.value(start, stop, this.attributeSyntax);
  }

  /** As `attributeValue`, for a page that has not been searched for NULs. */
  tokenValue(start: number, stop: number): string {
    const value = this.attributeValue(start, stop);
    return value.includes('\0') ? value.replaceAll('\0', '\ufffd') : value;
  }
}
