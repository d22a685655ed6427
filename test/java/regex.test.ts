import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { LimitError } from '../../src/errors.js';
import { backtracker } from '../../src/java/regex/backtrack.js';
import { costOf } from '../../src/java/regex/cost.js';
import { parseRegex } from '../../src/java/regex/parse.js';
import { JavaRegex } from '../../src/java/regex.js';

const vectors: { pattern: string; input: string; matches: boolean; find: string | null; error?: true }[] = JSON.parse(
  readFileSync(new URL('../fixtures/vectors/java-regex.json', import.meta.url), 'utf8'),
);

describe("Java's answers", () => {
  test.each(vectors.filter(({ error }) => !error))('$pattern on $input', ({ pattern, input, matches, find }) => {
    const regex = new JavaRegex(pattern);
    expect(regex.matches(input)).toBe(matches);
    expect(regex.find(input)?.[Math.min(regex.groupCount, 1)] ?? null).toBe(find);
  });

  test.each(vectors.filter(({ error }) => error))('$pattern is refused', ({ pattern }) => {
    expect(() => new JavaRegex(pattern)).toThrow(SyntaxError);
  });

  test.each([
    ['(?i)(ab)\\1', 'abAB', ['abAB', 'ab']],
    ['(a*)?b', 'b', ['b', '']],
    ['(a|)*b', 'aab', ['aab', '']],
    ['(?<=(\\d{1,3}))x', '123x', ['x', '3']],
    ['(?>a)1', 'a1', ['a1']],
    ['\\bé\\w', 'aéb éc', ['éc']],
    ['\\B', 'a😀b ', ['']],
    ['(?m)^$', 'a\n', null],
    ['(?d).+$', 'a\rb\n', ['a\rb']],
    ['(?iu)[à-ÿ]+', 'ÀÉ', ['ÀÉ']],
    ['(?i)\\p{Lower}+', 'aB', ['aB']],
    ['\\p{InCJK_Symbols_and_Punctuation}\\p{script=hiragana}', '。あ', ['。あ']],
    ['\\uD83D\\uDE00+', '😀😀', ['😀😀']],
  ])('%s on %j', (pattern, input, groups) => {
    expect(new JavaRegex(pattern).find(input)).toEqual(groups);
  });
});

test('options act as flags at the start', () => {
  expect(new JavaRegex('a.b', { dotAll: true, ignoreCase: true }).matches('A\nB')).toBe(true);
});

test.each([
  ['*.html', 'write .* for any text'],
  ['(?P<n>a)', '(?<name>...)'],
  ['\\X', 'not supported'],
  ['\\p{constructor}', 'no known property'],
  [`${'('.repeat(5000)}a${')'.repeat(5000)}`, 'nests more than'],
])('a bad pattern is told its remedy (%#)', (pattern, remedy) => {
  expect(() => new JavaRegex(pattern)).toThrow(remedy);
});

test.each([
  ['^http://example\\.org/(news)/\\d+', 'http://example.org/news/'],
  ['https?://a', 'http'],
  ['ab|ac', ''],
  ['(?i)12ab', '12'],
])('the literal prefix of %s is %j', (pattern, prefix) => {
  expect(new JavaRegex(pattern).literalPrefix).toBe(prefix);
});

describe('the time limit', () => {
  test.each(['(?i)(?=a)(a|aa)+b', '(a+)+\\1b'])('stops %s, which stays usable', (pattern) => {
    const regex = new JavaRegex(pattern);
    expect(() => regex.matches('a'.repeat(80))).toThrow(LimitError);
    expect(regex.matches('aab')).toBe(true);
  });

  test('is not reached by a leading .* on a long page without a match', () => {
    expect(new JavaRegex('(.*)<title>', { dotAll: true }).find('<p>新闻</p>\n'.repeat(50_000))).toBeNull();
  });

  test('a full stack is a limit too', () => {
    expect(() => new JavaRegex('(?:(a)|b)*').find('ab'.repeat(100_000))).toThrow(LimitError);
  });

  const cost = (pattern: string, length: number) => costOf(parseRegex(pattern, '').root)(length);

  test.each([
    'https?://([\\w-]+\\.)*example\\.org/\\w+/\\d{4}/\\d+/\\d+(_\\d+)?\\.s?html?',
    'http://.*\\.example\\.org/.*/t\\d+\\.html(\\?.*)?',
    '((?!login|logout).)*',
  ])('costs %s nothing on a URL', (pattern) => {
    expect(cost(pattern, 500)).toBeLessThan(1e8);
  });

  test.each([
    '(a+)+b',
    '(a|a)*b',
    '(\\w+\\s?)*',
    '(.*a){12}',
    '(?=(a*)*b).*',
    '(?<=(a|a){40})b',
    `${'a?'.repeat(40)}a{40}`,
  ])('watches %s', (pattern) => {
    expect(cost(pattern, 40)).toBeGreaterThan(1e8);
  });
});

describe('generated patterns', () => {
  const tokens = [...'ab.|()^$*+?[]-&😀', ...'(?: (?> (?= (?<! (?i) {2} \\b \\w \\R \\1 [^a] (a) (b*)'.split(' ')];
  const patterns = fc.array(fc.constantFrom(...tokens), { maxLength: 7 }).map((parts) => parts.join(''));
  const texts = fc.string({ unit: fc.constantFrom(...'abA \n😀'), maxLength: 6 });

  test('are refused in our words, or mean the same to RegExp and to the backtracker', () => {
    const property = fc.property(patterns, texts, (pattern, text) => {
      let regex: JavaRegex;
      try {
        regex = new JavaRegex(pattern);
      } catch (error) {
        expect(String(error)).toMatch(/^SyntaxError: bad regex/);
        return;
      }
      expect(regex.find(text)).toEqual(backtracker(parseRegex(pattern, '').root, regex.groupCount)(text));
      if (regex.matches(text)) expect(text.startsWith(regex.literalPrefix)).toBe(true);
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });
});
