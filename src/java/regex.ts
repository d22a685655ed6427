import { codeOf, LimitError } from '../errors.js';
import { backtracker, type Groups } from './regex/backtrack.js';
import type { CharSet } from './regex/char-set.js';
import { safeLength } from './regex/cost.js';
import { parseRegex } from './regex/parse.js';
import { withTimeLimit } from './regex/time-limit.js';
import { canTranslate, translate } from './regex/translate.js';
import { literalPrefixOf, type RegexNode } from './regex/tree.js';

const TIME_LIMIT_MS = 1000;
/** As many steps as surely end well within the time limit. */
const SAFE_STEPS = { regExp: 1e8, backtracker: 2e6 };

interface Matcher<T> {
  run(text: string): T;
  /** A longer text is matched under a watchdog. */
  safeLength: number;
}

/** A regular expression in the dialect of java.util.regex. A match that runs for over a second throws LimitError. */
export class JavaRegex {
  readonly groupCount: number;
  /** Every whole match starts with it. */
  readonly literalPrefix: string;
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
    this.literalPrefix = literalPrefixOf(parsed.root);
  }

  /** Whether the whole of `text` matches. */
  matches(text: string): boolean {
    this.wholeMatcher ??= compileWhole(this.root, this.groupCount);
    return this.run(this.wholeMatcher, text) ?? false;
  }

  /** The groups of the first match, group 0 first. */
  find(text: string): Groups | null {
    this.finder ??= compileFinder(this.root, this.groupCount);
    return this.run(this.finder, text) ?? null;
  }

  private run<T>(matcher: Matcher<T>, text: string): T | undefined {
    try {
      if (text.length <= matcher.safeLength) return matcher.run(text);
      return text.includes(this.literalPrefix) ? withTimeLimit(TIME_LIMIT_MS, () => matcher.run(text)) : undefined;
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

function compileWhole(root: RegexNode, groupCount: number): Matcher<boolean> {
  const items: RegexNode[] = [{ type: 'anchor', source: '^' }, root, { type: 'anchor', source: '$' }];
  const whole: RegexNode = { type: 'sequence', items };
  if (!canTranslate(whole, false)) {
    const find = backtracker(whole, groupCount);
    return { run: (text) => find(text) !== null, safeLength: safeLength(root, SAFE_STEPS.backtracker, true) };
  }
  const { regExp } = translate(whole, false);
  return { run: (text) => regExp.test(text), safeLength: safeLength(root, SAFE_STEPS.regExp, true) };
}

function compileFinder(root: RegexNode, groupCount: number): Matcher<Groups | null> {
  if (!canTranslate(root, true)) {
    return { run: backtracker(root, groupCount), safeLength: safeLength(root, SAFE_STEPS.backtracker, false) };
  }
  const { regExp, groups } = translate(root, true);
  const run = (text: string): Groups | null => {
    const found = regExp.exec(text);
    return found && groups.map((group) => found[group]);
  };
  return { run, safeLength: safeLength(root, SAFE_STEPS.regExp, false) };
}
