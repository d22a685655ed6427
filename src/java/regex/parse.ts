// The grammar of java.util.regex.Pattern, above the level of characters.
import { lastLineEnd, lineEnd, lineStart, wordBoundary } from './anchors.js';
import { ANY, type CharSet, complement, setOf, union } from './char-set.js';
import { VERTICAL_SPACE } from './properties.js';
import { Scanner } from './scanner.js';
import type { RegexNode } from './tree.js';

export interface ParsedRegex {
  root: RegexNode;
  groupCount: number;
  /** The characters that the pattern spells out or names by a property. */
  named: CharSet;
}

const MAX_COUNT = 2 ** 31 - 1;
const EMPTY: RegexNode = { type: 'sequence', items: [] };
const CRLF: RegexNode = { type: 'sequence', items: [...'\r\n'].map((end) => ({ type: 'set', set: setOf(end) })) };
const LINE_BREAK: RegexNode = { type: 'choice', items: [CRLF, { type: 'set', set: VERTICAL_SPACE }] };

/** `flags` are Java's letters, such as `is`. Throws a SyntaxError that is worded for users. */
export function parseRegex(pattern: string, flags: string): ParsedRegex {
  return new Parser(new Scanner(pattern, flags)).parse();
}

class Parser {
  private groupCount = 0;
  private readonly groupNames = new Map<string, number>();

  constructor(private readonly scanner: Scanner) {}

  parse(): ParsedRegex {
    const root = this.readChoice();
    if (this.scanner.peek() !== '') this.scanner.fail('a ) closes no group; write \\) for the character itself');
    return { root, groupCount: this.groupCount, named: union(this.scanner.named.flat()) };
  }

  private readChoice(): RegexNode {
    const items = [this.readSequence()];
    while (this.scanner.take('|')) items.push(this.readSequence());
    return items.length === 1 ? items[0] : { type: 'choice', items };
  }

  private readSequence(): RegexNode {
    const items: RegexNode[] = [];
    while (!['', '|', ')'].includes(this.scanner.peek())) {
      const flags = this.scanner.match(/\(\?([a-zA-Z]*)(?:-([a-zA-Z]*))?\)/y);
      if (flags) this.setFlags(flags[1], flags[2]);
      else items.push(this.readQuantifier(this.readAtom()));
    }
    return items.length === 1 ? items[0] : { type: 'sequence', items };
  }

  private setFlags(on: string, off = ''): void {
    const unknown = /[^idmsuxU]/.exec(on + off);
    if (unknown) this.scanner.fail(`(?${unknown[0]}) is no supported flag; the flags are i, d, m, s, u, x and U`);
    const flags = new Set(this.scanner.flags + on.replace('U', 'Uu'));
    for (const flag of off.replace('U', 'Uu')) flags.delete(flag);
    this.scanner.flags = [...flags].join('');
  }

  private readAtom(): RegexNode {
    const { scanner } = this;
    const { flags } = scanner;
    const next = scanner.peek();
    if ('*+?'.includes(next)) {
      scanner.fail(`${next} has nothing to repeat; write .* for any text, or \\${next} for the character itself`);
    }
    // Java lets a count stand alone, and it then repeats nothing.
    if (next === '{') return EMPTY;
    if (scanner.take('(')) return scanner.nested(() => this.readGroup());
    if (scanner.take('^')) return { type: 'anchor', source: lineStart(flags) };
    if (scanner.take('$')) return { type: 'anchor', source: lineEnd(flags) };
    if (scanner.take('.')) return { type: 'set', set: dotSet(flags) };
    return this.readAnchorEscape() ?? this.readReference() ?? { type: 'set', set: scanner.readSet() };
  }

  private readAnchorEscape(): RegexNode | undefined {
    const { scanner } = this;
    if (scanner.take('\\b{g}')) scanner.fail('\\b{g} is not supported; (?!\\p{M}) comes close');
    const letter = scanner.match(/\\([AGzZbBR])/y)?.[1];
    if (letter === undefined) return undefined;
    if (letter === 'R') return LINE_BREAK;
    if (letter === 'Z') return { type: 'anchor', source: lastLineEnd(scanner.flags) };
    if ('bB'.includes(letter)) return { type: 'anchor', source: wordBoundary(scanner.flags, letter === 'b') };
    return { type: 'anchor', source: letter === 'z' ? '$' : '^' };
  }

  private readReference(): RegexNode | undefined {
    const { scanner } = this;
    const found = scanner.match(/\\(?:([1-9])|k<(\w*)>)/y);
    if (!found) return undefined;
    let group = found[1] ? Number(found[1]) : this.groupNames.get(found[2]);
    if (group === undefined) return scanner.fail(`${found[0]} names no group that comes before it`);
    // Further digits belong to the number for as long as that names a group already opened.
    while (found[1] && /\d/.test(scanner.peek()) && group * 10 + Number(scanner.peek()) <= this.groupCount) {
      group = group * 10 + Number(scanner.match(/\d/y));
    }
    return { type: 'reference', group, caseRule: scanner.caseRule };
  }

  private readGroup(): RegexNode {
    const { scanner } = this;
    const outerFlags = scanner.flags;
    const wrap = this.readGroupOpening();
    const body = this.readChoice();
    if (!scanner.take(')')) scanner.fail('a ( is never closed; write \\( for the character itself');
    scanner.flags = outerFlags;
    return wrap(body);
  }

  private readGroupOpening(): (body: RegexNode) => RegexNode {
    const { scanner } = this;
    if (!scanner.take('?')) return this.openCapture();
    if (scanner.take('>')) return (body) => ({ type: 'atomic', body });
    const look = scanner.match(/(<?)([=!])/y);
    if (look) return (body) => ({ type: 'look', body, behind: look[1] === '<', negated: look[2] === '!' });
    if (scanner.take('<')) return this.openCapture(this.readGroupName());
    const flags = scanner.match(/([a-zA-Z]*)(?:-([a-zA-Z]*))?:/y);
    if (!flags) return scanner.fail('(? starts no known kind of group; a named one is written (?<name>...)');
    this.setFlags(flags[1], flags[2]);
    return (body) => body;
  }

  private readGroupName(): string {
    const name = this.scanner.match(/([a-zA-Z][a-zA-Z\d]*)>/y)?.[1];
    if (!name) return this.scanner.fail("a group's name is a letter, then letters and digits, as in (?<year2>...)");
    if (this.groupNames.has(name)) this.scanner.fail(`two groups are named ${name}; rename one`);
    return name;
  }

  private openCapture(name?: string): (body: RegexNode) => RegexNode {
    const group = ++this.groupCount;
    if (name) this.groupNames.set(name, group);
    return (body) => ({ type: 'capture', body, group });
  }

  private readQuantifier(body: RegexNode): RegexNode {
    const counts = this.readCounts();
    if (!counts) return body;
    const lazy = this.scanner.take('?');
    const repeat: RegexNode = { type: 'repeat', body, min: counts[0], max: counts[1], lazy };
    if (lazy || !this.scanner.take('+')) return repeat;
    // Each round of a possessive repeat is final too, not only the whole.
    return { type: 'atomic', body: body.type === 'set' ? repeat : { ...repeat, body: { type: 'atomic', body } } };
  }

  private readCounts(): [min: number, max: number] | undefined {
    const { scanner } = this;
    if (scanner.take('*')) return [0, Infinity];
    if (scanner.take('+')) return [1, Infinity];
    if (scanner.take('?')) return [0, 1];
    if (!scanner.take('{')) return undefined;
    const counts = scanner.match(scanner.flags.includes('x') ? /(\d+)\s*(?:,\s*(\d*)\s*)?\}/y : /(\d+)(?:,(\d*))?\}/y);
    if (!counts) return scanner.fail('{ must start a count such as {2} or {1,3}; write \\{ for the character itself');
    const [, min, max = min] = counts;
    if (Number(min) > MAX_COUNT || Number(max) > MAX_COUNT) scanner.fail(`the count {${counts[0]} is too large`);
    if (max !== '' && Number(max) < Number(min)) scanner.fail(`in {${counts[0]} the smaller count must come first`);
    return [Number(min), max === '' ? Infinity : Number(max)];
  }
}

function dotSet(flags: string): CharSet {
  if (flags.includes('s')) return ANY;
  return complement(setOf(flags.includes('d') ? '\n' : '\n\r\x85\u2028\u2029'));
}
