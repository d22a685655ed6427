import { codeOf, LimitError } from '../errors.js';
import { backtracker, type Groups } from './regex/backtrack.js';
import type { CharSet } from './regex/char-set.js';
import { costOf } from './regex/cost.js';
import { parseRegex } from './regex/parse.js';
import { withTimeLimit } from './regex/time-limit.js';
import { canTranslate, translate } from './regex/translate.js';
import { childrenOf, literalsOf, type RegexNode } from './regex/tree.js';

const TIME_LIMIT_MS = 1000;
/** As many steps as surely end well within the time limit. */
const SAFE_STEPS = { regExp: 1e8, backtracker: 2e6 };

interface Matcher<T> {
  run(text: string): T;
  /** From how many places it can be tried on a text of some length without a watchdog. */
  safeStarts(length: number): number;
}

/** A regular expression in the dialect of java.util.regex. A match that runs for over a second throws LimitError. */
export class JavaRegex {
  readonly groupCount: number;
  /** Every whole match starts with it. */
  readonly literalPrefix: string;
  /** The longest other text that every match holds. It may be empty. */
  readonly laterLiteral: string;
  /** The characters that the pattern spells out or names by a property. */
  readonly named: CharSet;
  private readonly root: RegexNode;
  private wholeMatcher?: Matcher<boolean>;
  private finder?: Matcher<Groups | null>;

  /** Throws a SyntaxError that is worded for users. */
  constructor(
    private readonly pattern: string,
    options: { dotAll?: boolean; ignoreCase?: boolean } = {},
  ) {
    const parsed = parseRegex(pattern, `${options.dotAll ? 's' : ''}${options.ignoreCase ? 'i' : ''}`);
    this.root = parsed.root;
    this.groupCount = parsed.groupCount;
    this.named = parsed.named;
    const [prefix, ...later] = literalsOf(parsed.root);
    this.literalPrefix = prefix;
    this.laterLiteral = later.reduce((longest, text) => (text.length > longest.length ? text : longest), '');
  }

  /** Whether the whole of `text` matches. */
  matches(text: string): boolean {
    this.wholeMatcher ??= compileWhole(this.root, this.groupCount);
    return this.run(this.wholeMatcher, text, 1) ?? false;
  }

  /** The groups of the first match, group 0 first. */
  find(text: string): Groups | null {
    this.finder ??= compileFinder(this.root, this.groupCount);
    return this.run(this.finder, text, text.length + 1) ?? null;
  }

  private run<T>(matcher: Matcher<T>, text: string, starts: number): T | undefined {
    const safeStarts = matcher.safeStarts(text.length);
    try {
      if (starts <= safeStarts) return matcher.run(text);
      const found = countUpTo(text, this.literalPrefix, safeStarts);
      if (found === 0) return undefined;
      return found <= safeStarts ? matcher.run(text) : withTimeLimit(TIME_LIMIT_MS, () => matcher.run(text));
    } catch (error) {
      throw this.asLimitError(error, text);
    }
  }

  private asLimitError(error: unknown, text: string): unknown {
    const timedOut = codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    // RegExp reports a full stack as a RangeError, and a pattern too large to compile as a SyntaxError.
    if (!timedOut && !(error instanceof RangeError || error instanceof SyntaxError)) return error;
    const fault = timedOut ? `ran for more than ${TIME_LIMIT_MS} ms` : 'ran out of stack';
    const remedy = 'simplify repeats that are nested or can match the same text';
    return new LimitError(`the regex "${this.pattern}" ${fault} on ${text.length} characters; ${remedy}`);
  }
}

/** How often `part` occurs in `text`. It stops counting past `limit`. */
function countUpTo(text: string, part: string, limit: number): number {
  if (part === '') return text.length + 1;
  let count = 0;
  for (let at = text.indexOf(part); at >= 0 && count <= limit; at = text.indexOf(part, at + 1)) count++;
  return count;
}

function matcherOf<T>(root: RegexNode, safeSteps: number, run: (text: string) => T): Matcher<T> {
  const cost = costOf(root);
  return { run, safeStarts: (length) => safeSteps / cost(length) };
}

function compileWhole(root: RegexNode, groupCount: number): Matcher<boolean> {
  const items: RegexNode[] = [{ type: 'anchor', source: '^' }, root, { type: 'anchor', source: '$' }];
  const whole: RegexNode = { type: 'sequence', items };
  if (!canTranslate(whole, false)) {
    const find = backtracker(whole, groupCount);
    return matcherOf(root, SAFE_STEPS.backtracker, (text) => find(text) !== null);
  }
  const { regExp } = translate(whole, false);
  return matcherOf(root, SAFE_STEPS.regExp, (text) => regExp.test(text));
}

function compileFinder(root: RegexNode, groupCount: number): Matcher<Groups | null> {
  if (!canTranslate(root, true)) return matcherOf(root, SAFE_STEPS.backtracker, backtracker(root, groupCount));
  const { regExp, groups } = translate(withoutFutileStarts(root), true);
  return matcherOf(root, SAFE_STEPS.regExp, (text) => {
    const found = regExp.exec(text);
    return found && groups.map((group) => found[group]);
  });
}

/** If `.*x` fails at the start of a line, it fails further along too. Trying there would take quadratic time. */
function withoutFutileStarts(root: RegexNode): RegexNode {
  let first: RegexNode | undefined = root;
  while (first?.type === 'sequence' || first?.type === 'capture') first = childrenOf(first)[0];
  if (first?.type !== 'repeat' || first.max < Infinity || first.body.type !== 'set') return root;
  return { type: 'sequence', items: [{ type: 'look', body: first.body, behind: true, negated: true }, root] };
}
