// Many made-up sites, each with its own ordinary ups and downs, run through the comparison alone.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { newBaseline } from '../../src/drift/baseline.js';
import { compareRun } from '../../src/drift/compare.js';
import { outlineOf } from '../../src/drift/outline.js';
import { randomSource } from './support.js';

const SITES = 100;
const DAYS = 50;

const pageWith = (body: string) =>
  outlineOf('http://example.org/1', Buffer.from(`<nav class="menu">Home</nav>${body}`));
const text = (name: string, length: number) => `<div class="${name}">${'x'.repeat(length)}</div>`;
const STORY = pageWith(`<div class="story">${text('by', 20)}${text('text', 900)}</div>`);
const DISCUSSED = pageWith(`<div class="story">${text('by', 20)}${text('text', 500)}</div>${text('comments', 2000)}`);
const GALLERY = pageWith(`<div class="gallery">${text('caption', 200)}</div>`);
const REDESIGNED = pageWith(`<main class="post">${text('post-body', 900)}</main>`);

function simulatedSite(seed: number) {
  const { next, int } = randomSource(seed);
  const busiest = [3, 10, 40, 200][seed % 4];
  const fields = [1, 0.97, 0.85, 0.5, 0.1].map((rate) => ({ rate, size: int(4, 11) }));
  const galleries = next() * 0.2;
  let baseline = newBaseline();

  const fieldOn = (pages: number, urls: string[], rate: number, size: number) => {
    // Each day has its own mood, beside each page's luck.
    const today = rate + (next() - 0.5) * 2 * Math.min(rate, 1 - rate) * 0.6;
    const mood = next() - 0.5;
    const sizes = Array(16).fill(0);
    for (let page = 0; page < pages; page++)
      if (next() < today) sizes[Math.round(size + mood + (next() - next()) * 2)]++;
    return { filled: sizes.reduce((a, b) => a + b), sizes, emptyAt: urls, shortAt: urls };
  };
  return (day: number, broken = false) => {
    const pages = broken ? 12 : int(0, busiest);
    const urls = pages > 0 ? [`http://example.org/${day}`] : [];
    const layout = () => (next() < galleries ? GALLERY : next() < 0.3 ? DISCUSSED : STORY);
    const outlines = Array.from({ length: Math.min(pages, 12) }, () => ({
      ...(broken ? REDESIGNED : layout()),
      url: urls[0],
    }));
    const seen = fields.map(({ rate, size }, index) => [
      index,
      fieldOn(pages, urls, broken && index === 0 ? 0 : rate, size),
    ]);
    const extracted = { rows: pages, urls, barren: { count: 0, urls: [] }, fields: Object.fromEntries(seen) };
    const rules = [{ name: 'news', matched: pages, pages, wants: 'pages', outlines, extracted }];
    const [result] = compareRun([{ run: { stage: 'extract', scope: '', rules, unwanted: [] }, baseline }]);
    baseline = JSON.parse(JSON.stringify(result.baseline));
    return result.drift.map(({ kind, field }) => `${kind} ${field ?? ''}`.trim());
  };
}

test('thousands of healthy runs raise next to no alarm, and a redesign after them always does', () => {
  const falseAlarms: string[] = [];
  for (let seed = 0; seed < SITES; seed++) {
    const run = simulatedSite(seed);
    for (let day = 0; day < DAYS; day++)
      falseAlarms.push(...run(day).map((kind) => `site ${seed}, day ${day}: ${kind}`));
    expect(run(DAYS, true), `site ${seed}`).toEqual(expect.arrayContaining(['field-empty 0', 'template']));
  }
  expect(falseAlarms.length, falseAlarms.join('\n')).toBeLessThanOrEqual((SITES * DAYS) / 2000);
});

test('any markup has an outline whose containers nest, and whose text is within the page', () => {
  const piece = fc.constantFrom(
    '<div>',
    '<div class="a b1" id=',
    '</div>',
    '<td>',
    '</td>',
    '</table>',
    '<script>',
    '<!--',
    '>',
    '字 ',
  );
  const property = fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
    const html = Buffer.from(pieces.join(''));
    const { containers } = outlineOf('', html);
    expect(containers.every(({ parent }, index) => parent < index)).toBe(true);
    expect(containers.reduce((sum, { text }) => sum + text, 0)).toBeLessThanOrEqual(html.length);
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});
