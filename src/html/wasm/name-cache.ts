// Numbers the names that are not known ones. A page repeats them, and comparing bytes is cheaper than a string.
import { itemAt, takeZeroed } from './arena.js';
import { internName } from './host.js';
import { byteAt, isRepeat } from './page.js';

const PLACES = 512;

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
  if (sightings === 0) sightings = takeZeroed(PLACES, offsetof<Sighting>());
  const size = stop - start;
  const hash = size * 97 + byteAt(stop - 1) * 17 + byteAt(start + (size >> 1));
  const seen = itemAt<Sighting>(sightings, hash & (PLACES - 1));
  if (seen.size !== size || !isRepeat(seen.start, start, size)) {
    seen.start = start;
    seen.size = size;
    seen.id = internName(start, stop, keepsCase);
  }
  return seen.id;
}
