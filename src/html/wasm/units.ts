import { ARENA } from './arena.js';
import * as page from './page.js';

const BLOCK = 16;

/** The page's length in UTF-16 code units: each byte that starts a character counts 1, and 2 if it starts one of four. */
export function countUnits(): i32 {
  let units = page.length;
  // The padding is ASCII, which changes nothing.
  for (let at = 0; at < page.length; at += BLOCK) {
    const bytes = v128.load(at, ARENA);
    units -= popcnt(i8x16.bitmask(i8x16.lt_s(bytes, i8x16.splat(i8(0xc0)))));
    units += popcnt(i8x16.bitmask(i8x16.ge_u(bytes, i8x16.splat(i8(0xf0)))));
  }
  return units;
}
