/** Enough for nearly any page. The part that is never written takes no memory. */
const WINDOW_BYTES = 8 << 20;
const MAX_WINDOWS = 64;

/**
 * Memory to read archives into, over and over. Fresh memory costs page faults and full garbage collections, and
 * has to be copied for another thread. Only for a reader whose pages are not kept.
 */
export class WindowPool {
  private readonly free: Buffer[] = [];
  private readonly lent: Buffer[] = [];
  private made = 0;

  /** At least `length` bytes. */
  take(length: number): Buffer {
    if (length > WINDOW_BYTES || (this.free.length === 0 && this.made === MAX_WINDOWS)) {
      return Buffer.allocUnsafe(length);
    }
    const window = this.free.pop() ?? this.make();
    this.lent.push(window);
    return window;
  }

  /** Gives a function to call once no page read so far is in use. The reader's current window stays lent. */
  retire(): () => void {
    const passed = this.lent.splice(0, this.lent.length - 1);
    return () => this.free.push(...passed.splice(0));
  }

  private make(): Buffer {
    this.made++;
    return Buffer.from(new SharedArrayBuffer(WINDOW_BYTES));
  }
}
