import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { readArticle } from '../../src/html/article/article.js';
import { parseHtml } from '../../src/html/parse.js';
import { REFERENCE_DATA } from '../support/installed.js';

const FOLDER = join(REFERENCE_DATA ?? '', 'public', 'articles');
const SHINGLE_WORDS = 4;

/** How often each run of four words occurs. A shorter text is one shingle. */
function shinglesOf(text: string): Map<string, number> {
  const words = text.match(/[\p{L}\p{N}_]+/gu) ?? [];
  const counts = new Map<string, number>();
  for (let at = 0; at < words.length && (at === 0 || at + SHINGLE_WORDS <= words.length); at++) {
    const shingle = words.slice(at, at + SHINGLE_WORDS).join(' ');
    counts.set(shingle, (counts.get(shingle) ?? 0) + 1);
  }
  return counts;
}

const sum = (values: Iterable<number>): number => [...values].reduce((total, value) => total + value, 0);

/** The share of `of` that is also in `other`, or nothing if `of` is empty. */
function shareOf(of: Map<string, number>, other: Map<string, number>): number[] {
  const shared = sum([...of].map(([shingle, count]) => Math.min(count, other.get(shingle) ?? 0)));
  return of.size === 0 ? [] : [shared / sum(of.values())];
}

/** As the article extraction benchmark scores: precision and recall are each averaged over pages, then combined. */
function f1Of(pairs: { found: Map<string, number>; reference: Map<string, number> }[]): number {
  const precisions = pairs.flatMap(({ found, reference }) => shareOf(found, reference));
  const recalls = pairs.flatMap(({ found, reference }) => shareOf(reference, found));
  const [precision, recall] = [precisions, recalls].map((values) => sum(values) / values.length);
  return (2 * precision * recall) / (precision + recall);
}

it('scores as worked out for a small case', () => {
  expect(f1Of([{ found: shinglesOf('a b c d e f'), reference: shinglesOf('a, b c d!') }])).toBeCloseTo(0.5);
});

it('reaches an F1 of 0.95 on the benchmark, and on each half of it', () => {
  const truth: Record<string, { articleBody: string }> = JSON.parse(
    readFileSync(join(FOLDER, 'ground-truth.json'), 'utf8'),
  );
  const pairs = Object.keys(truth)
    .sort()
    .map((name) => {
      const tree = parseHtml(gunzipSync(readFileSync(join(FOLDER, 'html', `${name}.html.gz`))));
      return { found: shinglesOf(readArticle(tree).content), reference: shinglesOf(truth[name].articleBody) };
    });
  // Only the pages at even places are for tuning, so that the others show how it does on pages it has not met.
  const scores = {
    all: f1Of(pairs),
    tuning: f1Of(pairs.filter((_, at) => at % 2 === 0)),
    heldOut: f1Of(pairs.filter((_, at) => at % 2 === 1)),
  };
  console.log(`Main text F1 on ${pairs.length} pages:`, scores);
  expect(Math.min(...Object.values(scores))).toBeGreaterThanOrEqual(0.95);
});
