import { syntaxError } from './syntax.js';

export interface Token {
  /** The parser tells names from the operators `and`, `or`, `div` and `mod`, by where they stand. */
  type: 'name' | 'number' | 'string' | 'symbol' | 'end';
  /** As written; a string keeps its quotes. */
  text: string;
  offset: number;
}

const LOCAL_NAME = String.raw`[\p{L}\p{Nl}_][\p{L}\p{N}\p{M}_.\u00b7-]*`;
const PATTERNS: [Token['type'], RegExp][] = [
  ['number', /\d+(?:\.\d*)?|\.\d+/y],
  ['string', /"[^"]*"|'[^']*'/y],
  ['symbol', /\/\/|::|\.\.|[!<>]=|[/.@,()[\]|+\-*=<>]/y],
  ['name', new RegExp(`${LOCAL_NAME}(?::(?:${LOCAL_NAME}|\\*))?`, 'uy')],
];

const REMEDIES: [RegExp, string][] = [
  [/["']/, 'this quote is never closed'],
  [/[“”‘’]/, `use straight quotes, ' or "`],
  [/[\uff01-\uff5e【】]/, 'this is a full-width character; use the ASCII one'],
  [/\$/, 'there are no variables; write the value itself'],
  [/&/, 'write "and" to join conditions'],
  [/!/, 'write not(...) or !='],
  [/[#:~]/, 'if this is a CSS selector, start it with "css:"'],
];

/** The tokens of `source`, the last of type `end`. */
export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  let offset = 0;
  while (offset < source.length) {
    if (/\s/.test(source[offset])) {
      offset++;
      continue;
    }
    const token = tokenAt(source, offset);
    tokens.push(token);
    offset += token.text.length;
  }
  tokens.push({ type: 'end', text: '', offset });
  return tokens;
}

function tokenAt(source: string, offset: number): Token {
  for (const [type, pattern] of PATTERNS) {
    pattern.lastIndex = offset;
    const text = pattern.exec(source)?.[0];
    if (text !== undefined) return { type, text, offset };
  }
  const [character] = source.slice(offset, offset + 2);
  const remedy = REMEDIES.find(([pattern]) => pattern.test(character))?.[1] ?? 'remove it, or put it inside quotes';
  throw syntaxError(source, offset, `unexpected ${character} (${remedy})`);
}
