import { Column } from './column.js';
import type { Fingerprint } from './fingerprint.js';

/** A set of fingerprints in about 15 bytes each. Members are numbered from 1, in the order they came. */
export class FingerprintSet {
  size = 0;
  /** Each member's two halves, side by side. */
  private readonly halves = new Column();
  /** Member numbers, by open addressing. */
  private slots = new Int32Array(1 << 10);

  /** The member's number, or 0. */
  find(print: Fingerprint): number {
    const { slots, halves } = this;
    const mask = slots.length - 1;
    for (let slot = print[0] & mask; ; slot = (slot + 1) & mask) {
      const member = slots[slot];
      if (member === 0 || (halves.get(member * 2) === print[0] && halves.get(member * 2 + 1) === print[1]))
        return member;
    }
  }

  /** Adds a fingerprint that `find` does not find, and gives its number. */
  insert(print: Fingerprint): number {
    const member = ++this.size;
    this.halves.set(member * 2, print[0]);
    this.halves.set(member * 2 + 1, print[1]);
    if (member > this.slots.length * 0.7) this.rebuild();
    else this.place(member);
    return member;
  }

  /** Whether it was new. */
  add(print: Fingerprint): boolean {
    return this.find(print) === 0 && this.insert(print) > 0;
  }

  private place(member: number): void {
    const { slots } = this;
    const mask = slots.length - 1;
    let slot = this.halves.get(member * 2) & mask;
    while (slots[slot] !== 0) slot = (slot + 1) & mask;
    slots[slot] = member;
  }

  private rebuild(): void {
    this.slots = new Int32Array(this.slots.length * 2);
    for (let member = 1; member <= this.size; member++) this.place(member);
  }
}
