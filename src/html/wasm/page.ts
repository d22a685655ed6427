// The bytes of the page that is being read, and the ways to search them.
import { ARENA, clearArena, take } from './arena.js';

export const SPACE = 0x20;
export const BANG = 0x21;
export const QUOTE = 0x22;
export const HASH = 0x23;
export const AMPERSAND = 0x26;
export const APOSTROPHE = 0x27;
export const SLASH = 0x2f;
export const COLON = 0x3a;
export const LESS_THAN = 0x3c;
export const EQUALS = 0x3d;
export const GREATER_THAN = 0x3e;
export const QUESTION_MARK = 0x3f;

const BLOCK = 16;
/** This many `>` follow the page. They end any name or tag, so those loops need not watch for the page's end. */
const PADDING = 5 * BLOCK;
/** A bit for each of tab, line feed, form feed, carriage return and space. */
const SPACES: u64 = 0x1_0000_3600;

export let length: i32 = 0;

/** Forgets the last page, and gives the address where the next one's bytes must be put. */
export function makeRoom(byteCount: i32): usize {
  clearArena();
  take(u32(byteCount + PADDING) / BLOCK + 1, BLOCK);
  memory.fill(ARENA + byteCount, u8(GREATER_THAN), PADDING);
  length = byteCount;
  return ARENA;
}

export function byteAt(at: i32): i32 {
  return load<u8>(at, ARENA);
}

export function eightBytesAt(at: i32): u64 {
  return load<u64>(at, ARENA);
}

export function isSpace(byte: i32): bool {
  return byte <= SPACE && ((SPACES >> byte) & 1) !== 0;
}

export function isLetter(byte: i32): bool {
  return u32((byte | 0x20) - 0x61) < 26;
}

export function skipSpaces(from: i32): i32 {
  let at = from;
  while (isSpace(byteAt(at))) at++;
  return at;
}

/** A bit for each of the 16 bytes from `at` that is this one. */
export function matches(byte: i32, at: i32): i32 {
  return i8x16.bitmask(i8x16.eq(v128.load(at, ARENA), i8x16.splat(i8(byte))));
}

/** Likewise, with blanks and control characters. */
export function matchesOrBlank(byte: i32, at: i32): i32 {
  const bytes = v128.load(at, ARENA);
  return i8x16.bitmask(v128.or(i8x16.eq(bytes, i8x16.splat(i8(byte))), i8x16.le_u(bytes, i8x16.splat(i8(SPACE)))));
}

/** How many characters of a range are not ASCII blanks. */
export function countCharacters(start: i32, stop: i32): i32 {
  let count = 0;
  for (let at = start; at < stop; at += BLOCK) {
    const bytes = v128.load(at, ARENA);
    const firsts = v128.or(i8x16.gt_s(bytes, i8x16.splat(i8(SPACE))), i8x16.ge_u(bytes, i8x16.splat(i8(0xc0))));
    count += popcnt(i8x16.bitmask(firsts) & ((1 << min(stop - at, BLOCK)) - 1));
  }
  return count;
}

/** The offset of the next such byte before `stop`, or `stop`. */
export function findBefore(byte: i32, from: i32, stop: i32): i32 {
  for (let at = from; at < stop; at += BLOCK) {
    const found = matches(byte, at);
    if (found !== 0) return min(at + ctz(found), stop);
  }
  return stop;
}

/** The offset of the next such byte, or `length`. */
export function find(byte: i32, from: i32): i32 {
  return findBefore(byte, from, length);
}

/** The offset of the next occurrence of an ASCII text, or `length`. */
export function findText(text: string, from: i32): i32 {
  const first = text.charCodeAt(0);
  let at = find(first, from);
  while (at < length && !has(text, at)) at = find(first, at + 1);
  return at;
}

/** Whether an ASCII text is at this offset. */
export function has(text: string, at: i32): bool {
  if (at + text.length > length) return false;
  for (let index = 0; index < text.length; index++) if (byteAt(at + index) !== text.charCodeAt(index)) return false;
  return true;
}

/** Whether these lower-case letters are at this offset, in either case. */
export function hasLetters(letters: string, at: i32): bool {
  for (let index = 0; index < letters.length; index++) {
    if ((byteAt(at + index) | 0x20) !== letters.charCodeAt(index)) return false;
  }
  return true;
}

/** Whether two ranges of this size hold the same bytes. */
export function isRepeat(one: i32, other: i32, size: i32): bool {
  return memory.compare(ARENA + one, ARENA + other, size) === 0;
}
