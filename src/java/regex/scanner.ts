// Reads the smallest parts of a Java pattern: characters, escapes and classes.
import { type CaseRule, withOtherCases } from './case.js';
import { type CharSet, complement, intersection, single, union } from './char-set.js';
import { propertySet, shorthandSet } from './properties.js';

const MAX_NESTING = 100;
const CONTROL_ESCAPES: Record<string, number> = { a: 7, e: 27, f: 12, n: 10, r: 13, t: 9 };

export class Scanner {
  /** The characters that the pattern spells out or names by a property. */
  readonly named: CharSet[] = [];
  private readonly source: string;
  private at = 0;
  private depth = 0;

  constructor(
    private readonly pattern: string,
    /** Java's letters for the flags now in force. */
    public flags: string,
  ) {
    this.source = expandQuotes(pattern);
  }

  get caseRule(): CaseRule {
    if (!this.flags.includes('i')) return 'exact';
    return this.flags.includes('u') ? 'unicode' : 'ascii';
  }

  fail(problem: string): never {
    throw new SyntaxError(`bad regex "${this.pattern}": ${problem}`);
  }

  /** The next character that counts, or '' at the end. */
  peek(): string {
    if (this.flags.includes('x')) this.match(/(?:[ \t-\r]|#[^\n\r\x85\u2028\u2029]*)*/y);
    return this.source.charAt(this.at);
  }

  /** Consumes `token` if it comes next. */
  take(token: string): boolean {
    const found = this.peek() === token[0] && this.source.startsWith(token, this.at);
    if (found) this.at += token.length;
    return found;
  }

  /** Consumes a match of a sticky RegExp, without passing over blanks first. */
  match(sticky: RegExp): RegExpExecArray | null {
    sticky.lastIndex = this.at;
    const found = sticky.exec(this.source);
    if (found) this.at = sticky.lastIndex;
    return found;
  }

  nested<T>(read: () => T): T {
    if (++this.depth > MAX_NESTING) this.fail(`it nests more than ${MAX_NESTING} deep`);
    const result = read();
    this.depth--;
    return result;
  }

  /** Reads a character, an escape that stands for one or for a set, or a class. */
  readSet(): CharSet {
    if (this.take('[')) return this.nested(() => this.readClass());
    return this.readSetEscape() ?? this.literal(single(this.readCharacter()));
  }

  private literal(set: CharSet): CharSet {
    const cased = withOtherCases(set, this.caseRule);
    this.named.push(cased);
    return cased;
  }

  private readClass(): CharSet {
    const negated = this.match(/\^/y) !== null;
    const operands: CharSet[][] = [[]];
    // A bracket that comes first is a member.
    for (let first = true; first || !this.take(']'); first = false) {
      if (this.peek() === '') this.fail('a [ is never closed; write \\[ for the character itself');
      if (this.take('&&')) operands.push([]);
      else operands[operands.length - 1].push(this.readClassMember());
    }
    const sets = operands.filter((members) => members.length > 0).map((members) => union(members.flat()));
    if (sets.length === 0) this.fail('&& needs a class on at least one side');
    const set = sets.reduce(intersection);
    return negated ? complement(set) : set;
  }

  private readClassMember(): CharSet {
    if (this.peek() === '[') return this.readSet();
    const set = this.readSetEscape();
    if (set) return set;
    const first = this.readCharacter();
    if (this.peek() !== '-' || !this.match(/-(?=[^[\]])/y)) return this.literal(single(first));
    this.peek();
    const last = this.readSetEscape() ? -1 : this.readCharacter();
    if (last < first) this.fail('a range in [...] must go from a character up to another; write \\- for a hyphen');
    return this.literal([[first, last]]);
  }

  private readSetEscape(): CharSet | undefined {
    const shorthand = this.match(/\\([dswhvDSWHV])/y);
    if (shorthand) return shorthandSet(shorthand[1], this.flags);
    const property = this.match(/\\([pP])(?:\{([^}]*)\}|(.?))/y);
    if (!property) return undefined;
    const set = propertySet(property[2] ?? property[3], this.flags);
    if (!set) this.fail(`${property[0]} is no known property; examples are \\p{Alpha}, \\p{L} and \\p{IsHan}`);
    this.named.push(set);
    return property[1] === 'P' ? complement(set) : set;
  }

  private readCharacter(): number {
    return this.match(/\\/y) ? this.readEscapedCharacter() : (this.readCodePoint() ?? this.fail('it ends too early'));
  }

  private readCodePoint(): number | undefined {
    return this.match(/./suy)?.[0].codePointAt(0);
  }

  private readEscapedCharacter(): number {
    const pair = this.match(/u([dD][89abAB][\da-fA-F]{2})\\u([dD][c-fC-F][\da-fA-F]{2})/y);
    if (pair) return 0x10000 + ((Number.parseInt(pair[1], 16) & 0x3ff) << 10) + (Number.parseInt(pair[2], 16) & 0x3ff);
    const hex = this.match(/x([\da-fA-F]{2})|x\{([\da-fA-F]+)\}|u([\da-fA-F]{4})/y);
    if (hex) {
      const codePoint = Number.parseInt(hex[1] ?? hex[2] ?? hex[3], 16);
      return codePoint <= 0x10ffff ? codePoint : this.fail(`\\${hex[0]} is past the last character, \\x{10FFFF}`);
    }
    const octal = this.match(/0(?:[0-3][0-7]{2}|[0-7]{1,2})/y);
    if (octal) return Number.parseInt(octal[0], 8);
    const control = this.match(/c([\0-\x7f])/y);
    if (control) return control[1].charCodeAt(0) ^ 64;
    const letter = this.match(/[a-zA-Z\d]/y)?.[0];
    if (letter) return CONTROL_ESCAPES[letter] ?? this.fail(describeBadEscape(letter));
    return this.readCodePoint() ?? this.fail('it ends with a backslash; write \\\\ for the character itself');
  }
}

function describeBadEscape(letter: string): string {
  if (letter === 'N') return '\\N{name} is not supported; write the character itself, or \\x{...}';
  if (letter === 'X') return '\\X is not supported; \\P{M}\\p{M}* comes close';
  if ('xu0c'.includes(letter)) return `\\${letter} is incomplete; examples are \\x41, \\u4e2d, \\011 and \\cA`;
  return `\\${letter} has no meaning here; drop the backslash, or write \\\\ for a backslash`;
}

/** Spells out what stands between `\Q` and `\E` as escapes. */
function expandQuotes(pattern: string): string {
  return pattern.replace(/\\Q(.*?)(?:\\E|$)|\\./gs, (whole, quoted?: string) => {
    return quoted?.replace(/./gsu, (character) => `\\x{${character.codePointAt(0)?.toString(16)}}`) ?? whole;
  });
}
