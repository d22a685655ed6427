import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SamplePage } from '../../src/authoring/learn/sample.js';
import { learnPicks } from '../../src/authoring/point/learn-picks.js';
import type { FieldPick } from '../../src/authoring/point/picks.js';
import { keysFor } from '../../src/authoring/point/sink-keys.js';
import { withAction, withChange } from '../../src/authoring/point/write-task.js';
import { rowsOf } from '../../src/authoring/sample-pages.js';
import { defineTask, parseTask } from '../../src/task/load.js';

const SITE = 'http://127.0.0.1:1';
const TASK = defineTask({ timeZone: 'UTC', extract: { rules: [{ processor: 'article' }] } });

/** Points at the first match of each selector on the first page, and gives the rows of every page. */
async function point(bodies: string[], picks: Record<string, string | [string, Partial<FieldPick>]>) {
  const pages = bodies.map((body, n) => ({
    url: `${SITE}/${n}`,
    headers: { URL: `${SITE}/${n}`, 'Content-Type': 'text/html' },
    body: Buffer.from(body),
    stored: true,
  }));
  const made = Object.entries(picks).map(([name, given]): FieldPick => {
    const [selector, more] = typeof given === 'string' ? [given, {}] : given;
    return { name, page: 0, element: new SamplePage(pages[more.page ?? 0]).select(`css:${selector}`)[0], ...more };
  });
  return (await rowsOf(learnPicks(TASK, pages, made, true).task, pages)).map(({ rows }) => rows);
}

describe('a click', () => {
  test('takes the place that was pointed at, though the value is elsewhere too', async () => {
    const page = (views: number, replies: number) => `<h1>T</h1><b class=a>${views}</b> <i class=b>${replies}</i>`;
    const [, [row]] = await point([page(7, 7), page(90, 3)], { first: '.b', second: '.a' });
    expect(row).toMatchObject({ first: 3, second: 90 });
  });

  test('takes dates, numbers, links, images and parts of a text', async () => {
    const page = (
      n: number,
    ) => `<h1>R&amp;D &amp;amp; ${n}</h1><time datetime="2024-03-0${n}T08:30:00+08:00">March ${n}</time>
      <p class=at>发布时间：2024年3月${n}日</p><p class=cost>Now only $1,29${n}.50 each</p><p class=meta>来源：报社${n} 作者：李明</p>
      <a class=next href="/n/${n}?a=1&amp;b=2"><b>next</b></a><img class=lead src="data:," data-src="/i/${n}.jpg">`;
    const [, [row]] = await point([page(1), page(2)], {
      title: 'h1',
      posted: 'time',
      day: '.at',
      price: ['.cost', { type: 'number' }],
      source: ['.meta', { text: '报社1' }],
      next: ['.next b', { type: 'link' }],
      picture: 'img',
    });
    expect(row).toEqual({
      url: `${SITE}/1`,
      title: 'R&D &amp; 2',
      posted: '2024-03-02T00:30:00.000Z',
      day: '2024-03-02T00:00:00.000Z',
      price: 1292.5,
      source: '报社2',
      next: `${SITE}/n/2?a=1&b=2`,
      picture: `${SITE}/i/2.jpg`,
    });
  });

  test('leaves the rule for PDF files alone', () => {
    const rules = [
      { table: 'files', processor: 'pdf' },
      { table: 'pages', processor: 'article' },
    ];
    const page = { url: `${SITE}/1`, headers: {}, body: Buffer.from('<h1>Title</h1>') };
    const pick = { name: 'title', page: 0, element: new SamplePage(page).select('//h1')[0] };
    const { task } = learnPicks(defineTask({ extract: { rules } }), [page], [pick], true);
    expect(task.extract?.rules.map(({ processor }) => processor.type)).toEqual(['pdf', 'jhql']);
  });

  const shop = (...names: string[]) =>
    `<h1>Shop</h1><ul>${names.map((name, n) => `<li class=item><a href="/p/${name}">${name}</a> <span class=price>${n + 1}0.50</span>`).join('')}</ul>`;

  test.each([
    ['one item', { name: 'li a', price: '.price' }],
    ['two items', { name: 'li:nth-child(2) a', price: 'li:nth-child(3) .price' }],
  ])('in %s of a list takes every item, with its link', async (_, picks) => {
    const [, rows] = await point([shop('Kettle', 'Lamp', 'Mug'), shop('Pan', 'Rug')], picks);
    expect(rows).toEqual([
      { url: `${SITE}/p/Pan`, name: 'Pan', price: 10.5 },
      { url: `${SITE}/p/Rug`, name: 'Rug', price: 20.5 },
    ]);
  });

  test('takes one item when told to, and a field that only another page has', async () => {
    const [, [row]] = await point([shop('Kettle', 'Lamp', 'Mug'), `${shop('Pan', 'Rug')}<p id=sale>Half off`], {
      name: ['li a', { shape: 'single' }],
      sale: ['#sale', { page: 1 }],
    });
    expect(row).toEqual({ url: `${SITE}/1`, name: 'Pan', sale: 'Half off' });
  });
});

describe("the task's text", () => {
  const CRAWL = `# top\ncrawl:\n  seeds: ${SITE}/\n  rules:\n    # stories\n    - store: .*/a # here\n`;
  const load = (text?: string) => parseTask(text ?? '', { file: 'task' });

  test.each([
    ['no extraction', CRAWL],
    ['a processor', `${CRAWL}extract:\n  rules:\n  - processor: article\n    table: t # kept\n  # end\n  sinks: a.csv`],
    ['one rule for a list', `${CRAWL}extract:\n  rules:\n    table: t\n    fields:\n      old: text://b\n# end\n`],
    ['brackets', `${CRAWL}extract: {rules: [{table: t, fields: {old: 'text://b'}}]} # end\n`],
    ['CRLF', `${CRAWL}extract:\n  rules:\n    - processor: article\n`.replaceAll('\n', '\r\n')],
    ['JSON', `{"extract": {/* # top */ "rules": [{"processor": "article"},]}}`],
  ])('takes any fields and keeps its comments, with %s', async (_, text) => {
    const literal = fc
      .oneof(fc.string(), fc.constantFrom('${HOME}', 'a: #b', '新闻\n', 'true'))
      .filter((one) => !one.includes('"'));
    await fc.assert(
      fc.asyncProperty(literal, async (value) => {
        const fields = { 标题: `text://p[.="${value}"]`, all: { _type: 'list', from: '//a', select: 'url:@href' } };
        const changed = withChange(text, { rule: 0, to: { fields } });
        expect((await load(changed)).extract?.rules[0].processor).toEqual({
          type: 'jhql',
          expression: fields,
          stripScripts: true,
        });
        for (const comment of text.match(/# \w+/g) ?? []) expect(changed).toContain(comment);
      }),
      { numRuns: 15, seed: 1 },
    );
  });

  test("changes a rule's own key once it no longer tells the rows apart", async () => {
    const text = 'extract:\n  rules:\n    - keyColumns: title\n      processor: article\n';
    const keys = keysFor(await load(text), [{ url: SITE, stored: true, count: 1, rows: [{ url: SITE }] }]);
    const changed = await load(withChange(text, { rule: 0, to: { fields: { url: 'context:URL' } }, keys }));
    expect(changed.extract?.rules[0].keyColumns).toEqual(['url']);
  });

  test('takes a new action for a rule, or a new rule above the comments of the first', () => {
    expect(withAction(CRAWL, '.*/a', 'avoid')).toBe(CRAWL.replace('store', 'avoid'));
    expect(withAction(CRAWL, 'x: y', 'followStore')).toBe(
      CRAWL.replace('    # s', "    - followStore: 'x: y'\n    # s"),
    );
  });
});
