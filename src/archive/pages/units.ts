// A .pages file counts lengths in UTF-16 code units. These count them in UTF-8 without decoding it.
import { isAscii } from 'node:buffer';

const HIGH_BITS = 0x80808080 | 0;

/** Each byte that starts a character counts 1, and 2 if it starts one of four bytes. */
export function countUnits(bytes: Uint8Array): number {
  if (isAscii(bytes)) return bytes.length;
  const start = Math.min(-bytes.byteOffset & 3, bytes.length);
  const end = start + ((bytes.length - start) & ~15);
  const surplus = surplusInBytes(bytes, 0, start) + surplusInBytes(bytes, end, bytes.length);
  if (end === start) return bytes.length - surplus;
  return (
    bytes.length - surplus - surplusInWords(new Int32Array(bytes.buffer, bytes.byteOffset + start, (end - start) >> 2))
  );
}

/** How many more bytes there are than units. */
function surplusInBytes(bytes: Uint8Array, start: number, end: number): number {
  let surplus = 0;
  for (let at = start; at < end; at++) surplus += Number(isContinuation(bytes[at])) - Number(bytes[at] >= 0xf0);
  return surplus;
}

/** The same, sixteen bytes at a time. Even a Chinese page is mostly ASCII markup. */
function surplusInWords(words: Int32Array): number {
  let surplus = 0;
  for (let at = 0; at < words.length; at += 4) {
    const a = words[at];
    const b = words[at + 1];
    const c = words[at + 2];
    const d = words[at + 3];
    if (((a | b | c | d) & HIGH_BITS) === 0) continue;
    surplus += sumOfBytes(continuations(a) + continuations(b) + continuations(c) + continuations(d));
    surplus -= sumOfBytes(longLeads(a) + longLeads(b) + longLeads(c) + longLeads(d));
  }
  return surplus;
}

/** Walks over a given number of units, in bytes that may come a part at a time. */
export class UnitWalk {
  /** The bytes of the last character that are still to come. */
  private owed = 0;

  constructor(private units: number) {}

  /** The least number of bytes that must still come. */
  get needed(): number {
    return Math.max(this.units, 0) + this.owed;
  }

  /** Returns the index that it got to. */
  advance(bytes: Buffer, from: number): number {
    let at = from;
    while (this.units > 0 && at < bytes.length) {
      // No unit is shorter than a byte, so this cannot overshoot.
      const end = Math.min(at + this.units, bytes.length);
      this.units -= countUnits(bytes.subarray(at, end));
      at = end;
      if (this.units <= 0) this.owed = missingBytes(bytes, at);
    }
    for (; this.owed > 0 && isContinuation(bytes[at]); at++) this.owed--;
    if (at < bytes.length) this.owed = 0;
    return at;
  }
}

/** A word with a 1 in place of each byte that continues a character. */
function continuations(word: number): number {
  return (word & ~(word << 1) & HIGH_BITS) >>> 7;
}

/** Likewise, for each byte that starts a character of four. */
function longLeads(word: number): number {
  return (word & (word << 1) & (word << 2) & (word << 3) & HIGH_BITS) >>> 7;
}

function sumOfBytes(word: number): number {
  return Math.imul(word, 0x01010101) >>> 24;
}

function isContinuation(byte: number): boolean {
  return (byte & 0xc0) === 0x80;
}

/** How many more bytes the character before `end` needs. */
function missingBytes(bytes: Buffer, end: number): number {
  let lead = end - 1;
  while (lead > end - 4 && isContinuation(bytes[lead])) lead--;
  const length = 1 + Number(bytes[lead] >= 0xc0) + Number(bytes[lead] >= 0xe0) + Number(bytes[lead] >= 0xf0);
  return Math.max(lead + length - end, 0);
}
