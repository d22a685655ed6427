// 64-bit fingerprints of URLs. Crawl state stores them, so the function may never change.

/** Two 32-bit halves, written in place to spare an allocation for each link. */
export type Fingerprint = Int32Array;

export function newFingerprint(): Fingerprint {
  return new Int32Array(2);
}

/**
 * Two cross-fed multiply-rotate lanes over the first `length` UTF-16 code units, with MurmurHash3's finalizer. Never
 * all zero.
 */
export function fingerprint(text: string, into: Fingerprint, length = text.length): Fingerprint {
  let low = 0x243f6a88 ^ length;
  let high = 0x13198a2e;
  for (let at = 0; at < length; at += 2) {
    const pair = text.charCodeAt(at) | (at + 1 < length ? text.charCodeAt(at + 1) << 16 : 0);
    low = mixLow(low, pair);
    high = mixHigh(high, pair, low);
    low = (low + Math.imul(high, 5)) | 0;
  }
  return finish(low, high, into);
}

function mixLow(low: number, pair: number): number {
  const product = Math.imul(low ^ pair, 0xcc9e2d51);
  return (product << 15) | (product >>> 17);
}

function mixHigh(high: number, pair: number, low: number): number {
  const product = Math.imul((high + pair) | 0, 0x9e3779b1);
  return (((product << 13) | (product >>> 19)) + low) | 0;
}

function finish(low: number, high: number, into: Fingerprint): Fingerprint {
  into[0] = avalanche(low ^ avalanche(high));
  into[1] = avalanche((high + into[0]) | 0) || 1;
  return into;
}

function avalanche(value: number): number {
  let mixed = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return mixed ^ (mixed >>> 16);
}
