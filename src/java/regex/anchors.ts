// Java's line and word boundaries, as RegExp source. `flags` are Java's letters.
import { UNICODE_WORD } from './properties.js';

const OTHER_LINE_ENDS = '\\u0085\\u2028\\u2029';

export function lineStart(flags: string): string {
  if (!flags.includes('m')) return '^';
  if (flags.includes('d')) return '(?!$)(?:^|(?<=\\n))';
  return `(?!$)(?:^|(?<=[\\n${OTHER_LINE_ENDS}])|(?<=\\r)(?!\\n))`;
}

export function lineEnd(flags: string): string {
  if (!flags.includes('m')) return lastLineEnd(flags);
  return flags.includes('d') ? '(?=\\n|$)' : `(?=$|[\\r${OTHER_LINE_ENDS}]|(?<!\\r)\\n)`;
}

/** The end of the text, or just before a line break that ends it. */
export function lastLineEnd(flags: string): string {
  return flags.includes('d') ? '(?=\\n?$)' : `(?=(?:\\r\\n|[\\r${OTHER_LINE_ENDS}]|(?<!\\r)\\n)?$)`;
}

/** Unlike `\w`, Java's `\b` takes the letters of every script as word characters, with the marks that they carry. */
export function wordBoundary(flags: string, wanted: boolean): string {
  const word = flags.includes('U') ? `[${UNICODE_WORD}]` : '[\\p{L}\\p{Nd}_]';
  const wordCharacter = `${word}|\\p{Mn}(?<=[\\p{L}\\p{Nd}]\\p{Mn}{1,30})`;
  const [afterWord, afterOther] = wanted ? ['!', '='] : ['=', '!'];
  return `(?:(?<=${wordCharacter})(?${afterWord}${wordCharacter})|(?<!${wordCharacter})(?${afterOther}${wordCharacter}))`;
}
