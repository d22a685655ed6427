import type { Names } from '../names.js';
import type { Tokenizer } from '../tokenizer.js';

/** Numbers the names that are not known ones. A page repeats them, and comparing bytes is cheaper than a string. */
export class NameCache {
  /** By a hash of the name: where the page last had it, and its id. */
  private readonly seen = new Map<number, { start: number; length: number; id: number }>();

  constructor(
    private readonly tokenizer: Tokenizer,
    private readonly names: Names,
  ) {}

  idOf(start: number, stop: number): number {
    const { bytes } = this.tokenizer;
    const length = stop - start;
    const hash = (length & 63) | (bytes[stop - 1] << 6) | (bytes[start + (length >> 1)] << 14);
    const earlier = this.seen.get(hash);
    if (earlier?.length === length && isRepeat(bytes, earlier.start, start, length)) return earlier.id;
    const id = this.names.intern(this.tokenizer.nameIn(start, stop));
    this.seen.set(hash, { start, length, id });
    return id;
  }
}

function isRepeat(bytes: Buffer, one: number, other: number, length: number): boolean {
  for (let index = 0; index < length; index++) if (bytes[one + index] !== bytes[other + index]) return false;
  return true;
}
