/** A page that needs more has memory of its own, so that one huge page does not weigh on the rest of a run. */
const MAX_KEPT_WORDS = 1 << 22;

/** Memory that trees take turns with, which spares the garbage collector. A tree is good until the next is made. */
export class TreeMemory {
  private words = new Int32Array(0);

  /** A copy, which may have leftovers after it. */
  hold(words: Int32Array): Int32Array {
    if (words.length > MAX_KEPT_WORDS) return words.slice();
    if (this.words.length < words.length) this.words = new Int32Array(2 * words.length);
    this.words.set(words);
    return this.words;
  }
}
