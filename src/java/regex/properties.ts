// What Java means by \d, \w, \s, \h, \v and \p{...}.
import { unicodeBlock } from './blocks.js';
import { ANY, type CharSet, complement, setOf, unicodeSet } from './char-set.js';

const CASED = '\\p{Lowercase}\\p{Uppercase}\\p{Lt}';
const IGNORABLE = '\\0-\\x08\\x0e-\\x1b\\x7f-\\x9f\\p{Cf}';
const INVISIBLE = '\\p{Zl}\\p{Zp}\\p{Cc}\\p{Cs}\\p{Cn}';

/** Each POSIX class as ASCII members, and as a RegExp class body for the `U` flag. */
const POSIX = new Map<string, [ascii: string, unicode: string]>([
  ['Lower', ['a-z', '\\p{Lowercase}']],
  ['Upper', ['A-Z', '\\p{Uppercase}']],
  ['ASCII', ['\0-\x7f', '\\0-\\x7f']],
  ['Alpha', ['a-zA-Z', '\\p{Alphabetic}']],
  ['Digit', ['0-9', '\\p{Nd}']],
  ['Alnum', ['a-zA-Z0-9', '\\p{Alphabetic}\\p{Nd}']],
  ['Punct', ['!-/:-@[-`{-~', '\\p{P}']],
  ['Graph', ['!-~', `^\\p{Zs}${INVISIBLE}`]],
  ['Print', [' -~', `^${INVISIBLE}`]],
  ['Blank', [' \t', '\\p{Zs}\\t']],
  ['Cntrl', ['\0-\x1f\x7f', '\\p{Cc}']],
  ['XDigit', ['0-9a-fA-F', '\\p{Nd}\\p{Hex_Digit}']],
  ['Space', [' \t-\r', '\\p{White_Space}']],
]);

export const UNICODE_WORD = '\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}';

/** What may follow `Is`, in lower case and without underscores. */
const BINARY = new Map<string, string>([
  ...[...POSIX].map(([name, [, unicode]]): [string, string] => [name.toLowerCase(), unicode]),
  ['alphabetic', '\\p{Alphabetic}'],
  ['assigned', '\\P{Cn}'],
  ['control', '\\p{Cc}'],
  ['emoji', '\\p{Emoji}'],
  ['emojipresentation', '\\p{Emoji_Presentation}'],
  ['extendedpictographic', '\\p{Extended_Pictographic}'],
  ['hexdigit', '\\p{Nd}\\p{Hex_Digit}'],
  ['ideographic', '\\p{Ideographic}'],
  ['joincontrol', '\\p{Join_Control}'],
  ['letter', '\\p{L}'],
  ['lowercase', '\\p{Lowercase}'],
  ['noncharactercodepoint', '\\p{Noncharacter_Code_Point}'],
  ['punctuation', '\\p{P}'],
  ['titlecase', '\\p{Lt}'],
  ['uppercase', '\\p{Uppercase}'],
  ['whitespace', '\\p{White_Space}'],
  ['word', UNICODE_WORD],
]);

const JAVA = new Map<string, string>([
  ['L1', '\\0-\\xff'],
  ['LD', '\\p{L}\\p{Nd}'],
  ['javaAlphabetic', '\\p{Alphabetic}'],
  ['javaDefined', '\\P{Cn}'],
  ['javaDigit', '\\p{Nd}'],
  ['javaIdentifierIgnorable', IGNORABLE],
  ['javaIdeographic', '\\p{Ideographic}'],
  ['javaISOControl', '\\p{Cc}'],
  ['javaJavaIdentifierPart', `\\p{L}\\p{Nl}\\p{Sc}\\p{Pc}\\p{Nd}\\p{Mc}\\p{Mn}${IGNORABLE}`],
  ['javaJavaIdentifierStart', '\\p{L}\\p{Nl}\\p{Sc}\\p{Pc}'],
  ['javaLetter', '\\p{L}'],
  ['javaLetterOrDigit', '\\p{L}\\p{Nd}'],
  ['javaLowerCase', '\\p{Lowercase}'],
  ['javaMirrored', '\\p{Bidi_Mirrored}'],
  ['javaSpaceChar', '\\p{Z}'],
  ['javaTitleCase', '\\p{Lt}'],
  ['javaUnicodeIdentifierPart', `\\p{ID_Continue}${IGNORABLE}`],
  ['javaUnicodeIdentifierStart', '\\p{ID_Start}'],
  ['javaUpperCase', '\\p{Uppercase}'],
  ['javaWhitespace', '\\t-\\r\\x1c-\\x20\\u1680\\u2000-\\u2006\\u2008-\\u200a\\u2028\\u2029\\u205f\\u3000'],
]);

const CATEGORY = /^(?:L[ultmoC]?|M[nec]?|N[dlo]?|Z[slp]?|C[cfosn]?|P[dsecoif]?|S[mcko]?)$/;

export const VERTICAL_SPACE = setOf('\n-\r\x85\u2028\u2029');
const HORIZONTAL_SPACE = setOf(' \t\xa0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000');

/** The set of `\d`, `\D`, `\w` and the like. `flags` are Java's letters. */
export function shorthandSet(letter: string, flags: string): CharSet | undefined {
  switch (letter) {
    case 'd':
      return propertySet('Digit', flags);
    case 's':
      return propertySet('Space', flags);
    case 'w':
      return flags.includes('U') ? unicodeSet(UNICODE_WORD) : setOf('a-zA-Z0-9_');
    case 'h':
      return HORIZONTAL_SPACE;
    case 'v':
      return VERTICAL_SPACE;
    default: {
      const opposite = /[DSWHV]/.test(letter) ? shorthandSet(letter.toLowerCase(), flags) : undefined;
      return opposite && complement(opposite);
    }
  }
}

/** The set of `\p{name}`. */
export function propertySet(name: string, flags: string): CharSet | undefined {
  const [, key, value] = /^(\w+)=(.*)$/.exec(name) ?? [];
  if (/^(?:sc|script)$/i.test(key)) return scriptSet(value);
  if (/^(?:blk|block)$/i.test(key)) return unicodeBlock(value);
  if (/^(?:gc|general_category)$/i.test(key)) return namedSet(value, flags);
  if (name.startsWith('In')) return unicodeBlock(name.slice(2));
  if (!name.startsWith('Is')) return namedSet(name, flags);
  const rest = name.slice(2);
  const binary = BINARY.get(rest.toLowerCase().replaceAll('_', ''));
  return binary ? casedSet(binary, flags) : (namedSet(rest, flags) ?? scriptSet(rest));
}

function namedSet(name: string, flags: string): CharSet | undefined {
  if (name === 'all') return ANY;
  if (flags.includes('i') && /^L[ult]$/.test(name)) return unicodeSet('\\p{LC}');
  if (CATEGORY.test(name)) return unicodeSet(`\\p{${name}}`);
  const [ascii, unicode = JAVA.get(name)] = POSIX.get(name) ?? [];
  if (ascii === undefined || flags.includes('U')) return unicode === undefined ? undefined : casedSet(unicode, flags);
  return setOf(flags.includes('i') && /^(?:Lower|Upper)$/.test(name) ? 'a-zA-Z' : ascii);
}

/** Where case is ignored, a class of one case takes in the others. */
function casedSet(body: string, flags: string): CharSet {
  return unicodeSet(flags.includes('i') && CASED.includes(body) ? CASED : body);
}

function scriptSet(name: string): CharSet | undefined {
  if (!/^\w+$/.test(name)) return undefined;
  const capitalised = name.toLowerCase().replace(/(?:^|_)./g, (start) => start.toUpperCase());
  try {
    return unicodeSet(`\\p{Script=${capitalised}}`);
  } catch {
    return undefined;
  }
}
