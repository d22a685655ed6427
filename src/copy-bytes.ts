/** For memory that may be shared, which `set` and `copy` go through a word at a time, at a fifth of the speed. */
export function copyBytes(source: Uint8Array, target: Buffer, at: number): void {
  if (source.length > 0) target.fill(source, at, at + source.length);
}
