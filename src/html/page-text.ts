import { decode } from './decode.js';
import { Names } from './names.js';

/** A page's names and values. A value is a range of `source`, or, if its start is negative, `strings[~start]`. */
export class PageText {
  readonly names = new Names();
  readonly strings: string[] = [];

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

  attributeValue(start: number, stop: number): string {
    return this.value(start, stop, this.attributeSyntax);
  }

  /** As `attributeValue`, for a page that has not been searched for NULs. */
  tokenValue(start: number, stop: number): string {
    const value = this.attributeValue(start, stop);
    return value.includes('\0') ? value.replaceAll('\0', '\ufffd') : value;
  }
}
