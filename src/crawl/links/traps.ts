const SLASH = 47;
const QUESTION_MARK = 63;

/** A path segment that occurs more than `maxRepeats` times, as under a relative link that leads on for ever. */
export function repeatedSegment(url: string, maxRepeats: number): string | undefined {
  let slashes = 0;
  let end = 0;
  for (; end < url.length && url.charCodeAt(end) !== QUESTION_MARK; end++) if (url.charCodeAt(end) === SLASH) slashes++;
  // Two of them belong to the scheme.
  if (slashes - 2 <= maxRepeats) return undefined;
  const repeats = new Map<string, number>();
  for (const segment of url.slice(0, end).split('/').slice(3)) {
    repeats.set(segment, (repeats.get(segment) ?? 0) + 1);
    if ((repeats.get(segment) as number) > maxRepeats) return segment;
  }
  return undefined;
}
