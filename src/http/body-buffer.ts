const EMPTY = Buffer.alloc(0);
/** A stated length is believed up to this. */
const MAX_RESERVED_BYTES = 2 * 1024 * 1024;

/** Gathers copies of a body's pieces in one buffer, which is of the right size at once if the length was stated. */
export class BodyBuffer {
  private buffer = EMPTY;
  private length = 0;
  private expected = 0;

  expect(length: number): void {
    if (length > 0) this.expected = length;
  }

  append(piece: Buffer): void {
    const length = this.length + piece.length;
    if (length > this.buffer.length) this.grow(length);
    this.buffer.set(piece, this.length);
    this.length = length;
  }

  /** Leaves it empty. */
  take(): Buffer {
    const { buffer, length } = this;
    this.buffer = EMPTY;
    this.length = 0;
    return length === buffer.length ? buffer : buffer.subarray(0, length);
  }

  private grow(needed: number): void {
    const doubled = Math.max(needed, this.buffer.length * 2);
    const size = needed > this.expected ? doubled : Math.min(this.expected, Math.max(doubled, MAX_RESERVED_BYTES));
    const grown = Buffer.allocUnsafe(size);
    if (this.length > 0) this.buffer.copy(grown, 0, 0, this.length);
    this.buffer = grown;
  }
}
