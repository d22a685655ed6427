// Passes over unwanted markup 64 bytes at a time, without reading its tags. That is sound while every `<` is followed
// by a `>` before the next `<`, and no `>` may be within a quoted value: then each `<` is outside all tags.
import * as page from './page.js';
import { APOSTROPHE, EQUALS, eightBytesAt, GREATER_THAN, LESS_THAN, QUOTE } from './page.js';

const BLOCK = 64;
/** What may follow a tag's name. */
const NAME_ENDS = '\t\n\f\r />';

/** Bits of interest, by the low five bits of each of the three bytes after a `<`. Unlike tags may share an entry. */
const INTERESTS = changetype<StaticArray<u8>>(memory.data(1 << 15));

// A comment may hold any markup.
markOpening('!--', 0xff);

/** Makes `skim` stop at a known tag's start tags, or end tags, when it is given any of these bits. */
export function markTag(name: string, isEnd: bool, interest: i32): void {
  const opening = isEnd ? `/${name}` : name;
  for (let index = 0; index < NAME_ENDS.length; index++) markOpening(opening + NAME_ENDS.charAt(index), interest);
}

function markOpening(opening: string, interest: i32): void {
  for (let third = 0; third < 32; third++) {
    const last = opening.length > 2 ? opening.charCodeAt(2) : third;
    INTERESTS[entryOf(opening.charCodeAt(0) | (opening.charCodeAt(1) << 8) | (last << 16))] |= u8(interest);
  }
}

function entryOf(threeBytes: i32): i32 {
  return (threeBytes & 0x1f) | ((threeBytes >> 3) & 0x3e0) | ((threeBytes >> 6) & 0x7c00);
}

/**
 * From an offset that is outside all tags, gives a later such offset. No tag of interest and no comment starts between
 * them. The tokenizer must read the token there.
 */
export function skim(from: i32, interest: i32): i32 {
  let lastOpen = from;
  // What the block before has left unfinished, as 1 or 0.
  let inTag: u64 = 0;
  let inQuotes: u64 = 0;
  let inApostrophes: u64 = 0;
  let mayOpenValue: u64 = 0;
  for (let at = from; at < page.length; at += BLOCK) {
    const opens = inline.always(placesOf(LESS_THAN, at));
    const closes = inline.always(placesOf(GREATER_THAN, at));
    const quotes = inline.always(placesOf(QUOTE, at));
    const apostrophes = inline.always(placesOf(APOSTROPHE, at));
    const beforeValue = inline.always(placesBeforeValue(at));
    const valueStarts = (beforeValue << 1) | mayOpenValue;
    const tags = reach(opens, opens | closes, inTag);
    const quoted = reach(quotes & valueStarts, quotes | closes, inQuotes);
    const apostrophed = reach(apostrophes & valueStarts, apostrophes | closes, inApostrophes);
    const doubts = (tags & opens) | ((quoted | apostrophed) & closes);

    const beforeDoubt = (doubts - 1) & ~doubts;
    for (let left = opens & beforeDoubt; left !== 0; left &= left - 1) {
      lastOpen = at + i32(ctz(left));
      if (INTERESTS[entryOf(i32(eightBytesAt(lastOpen + 1)))] & interest) return lastOpen;
    }
    if (doubts !== 0) break;
    inTag = goesOn(opens, opens | closes, inTag);
    inQuotes = goesOn(quotes & valueStarts, quotes | closes, inQuotes);
    inApostrophes = goesOn(apostrophes & valueStarts, apostrophes | closes, inApostrophes);
    mayOpenValue = beforeValue >> 63;
  }
  return lastOpen;
}

/** The first stop after each start. An addition carries each start's bit over the gap. Starts are stops too. */
function reach(starts: u64, stops: u64, startedBefore: u64): u64 {
  return (((starts << 1) | startedBefore) + ~stops) & stops;
}

/** 1 if the last start has not reached a stop within the block. */
function goesOn(starts: u64, stops: u64, startedBefore: u64): u64 {
  return stops === 0 ? startedBefore : u64(starts > (stops ^ starts));
}

/** A bit for each byte of the block that is this one. */
function placesOf(byte: i32, at: i32): u64 {
  const low = page.matches(byte, at) | (page.matches(byte, at + 16) << 16);
  const high = page.matches(byte, at + 32) | (page.matches(byte, at + 48) << 16);
  return u64(u32(low)) | (u64(u32(high)) << 32);
}

/** The bytes that may come just before a value's opening quote: `=` and blanks. */
function placesBeforeValue(at: i32): u64 {
  const low = page.matchesOrBlank(EQUALS, at) | (page.matchesOrBlank(EQUALS, at + 16) << 16);
  const high = page.matchesOrBlank(EQUALS, at + 32) | (page.matchesOrBlank(EQUALS, at + 48) << 16);
  return u64(u32(low)) | (u64(u32(high)) << 32);
}
