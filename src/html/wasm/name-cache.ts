// Numbers the names that are not known ones. A page repeats them, and comparing bytes is cheaper than a string.
import { itemAt, takeZeroed } from './arena.js';
import { internName } from './host.js';
import { eightBytesAt, isRepeat } from './page.js';

const PLACE_BITS = 9;
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/** Where the page last had a name with this hash, and its id. */
@unmanaged
class Sighting {
  start!: i32;
  size!: i32;
  id!: i32;
}

let sightings: usize = 0;

export function resetNameCache(): void {
  sightings = 0;
}

export function nameIdIn(start: i32, stop: i32, keepsCase: bool): i32 {
  if (sightings === 0) sightings = takeZeroed(1 << PLACE_BITS, offsetof<Sighting>());
  const size = stop - start;
  const lastBytes = eightBytesAt(max(start, stop - 8)) << (8 * max(0, 8 - size));
  const hash = (lastBytes + u64(size)) * GOLDEN_RATIO;
  const seen = itemAt<Sighting>(sightings, i32(hash >> (64 - PLACE_BITS)));
  if (seen.size !== size || !isRepeat(seen.start, start, size)) {
    seen.start = start;
    seen.size = size;
    seen.id = internName(start, stop, keepsCase);
  }
  return seen.id;
}
