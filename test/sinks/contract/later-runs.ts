import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { upTo } from '../../extract/support.js';
import { ARTICLE, article, extractTo, ITEM, list, listOf, page, type Settings, textsOf } from './archives.js';
import type { Place } from './destinations.js';

/** What later runs do to the rows of a table that the sink created. */
export function bringsRowsUpToDate(create: () => Promise<Place>): void {
  async function newTable(shared?: Settings) {
    const place = await create();
    return {
      extract: (fields: object, pages: string[], settings?: Settings) =>
        extractTo(place.sink, fields, pages, { ...shared, ...settings }),
      has: (columns: string) => textsOf(place, columns),
    };
  }

  describe.each([
    ['no key', [], []],
    ['a key', ['url'], ['link']],
  ])('with %s', (_, pageKey, itemKey) => {
    test('a page has one row, from its newest fetch and under the newest rules', async () => {
      const t = await newTable({ keyColumns: pageKey, standardFields: true });
      const [first, second] = [[article(1, 1), article(2, 1)], [article(1, 2, 'edited')]];
      await t.extract(ARTICLE, first);
      expect(await t.extract(ARTICLE, [...second, article(3, 2)])).toMatchObject({ written: 2, existing: 1 });
      await t.extract(ARTICLE, first);
      expect(await t.has('title, views')).toEqual(['edited 2', 'title 2 1', 'title 3 2']);
      await t.extract({ ...ARTICLE, views: 'text://nowhere' }, [...first, ...second, article(3, 2)], {
        pattern: '.*[13]',
      });
      expect(await t.has('title, views')).toEqual(['edited ', 'title 3 ']);
    });

    test("rules that find nothing, or another task's, remove nothing", async () => {
      const t = await newTable({ keyColumns: pageKey });
      const pages = [article(1, 1), article(2, 1)];
      await t.extract(ARTICLE, pages, { pattern: '.*1' });
      await t.extract(ARTICLE, pages, { pattern: '.*2', name: 'other' });
      await t.extract(ARTICLE, pages, { pattern: '.*typo' });
      expect(await t.has('title')).toEqual(['title 1', 'title 2']);
    });

    test.each([
      ['dated', [1, 2, 3]],
      ['undated', []],
    ])("a list keeps yesterday's items, and loses those that the rules no longer give (%s)", async (_, days) => {
      const t = await newTable({ keyColumns: itemKey, standardFields: true });
      const pages = [list(days[0], 'a'), list(days[1], 'bc'), list(days[2], 'cde')];
      for (const day of [...pages, pages[1]]) await t.extract(listOf(ITEM), [day]);
      expect(await t.has('title')).toEqual(['a!', 'b!', 'c!', 'd!', 'e!']);
      await t.extract(listOf({ ...ITEM, title: 'text:./u' }, '//li[@id!="d"]'), pages);
      expect(await t.has('title')).toEqual(['a?', 'b?', 'c?', 'e?']);
    });

    test('a redesign blanks nothing, however often it is extracted', async () => {
      const t = await newTable({ keyColumns: pageKey });
      const [before, after] = [1, 2].map((day) =>
        upTo(20).map((n) => article(n, day, day === 1 || n > 4 ? 'good' : '')),
      );
      await t.extract(ARTICLE, before);
      expect(await t.extract(ARTICLE, after)).toMatchObject({ written: 20, existing: 20, kept: 5 });
      await t.extract(ARTICLE, after);
      await t.extract(ARTICLE, [...before, ...after]);
      expect(await t.has('title, views')).toEqual(upTo(20).map(() => 'good 2'));
    });

    test("nor does it blank or double a list's items, and neither does a new field", async () => {
      const t = await newTable({ keyColumns: itemKey });
      await t.extract(listOf(ITEM), [list(1, 'ab')]);
      await t.extract(listOf(ITEM), [list(2, 'bc', 'em')]);
      expect(await t.has('link, title')).toEqual(['a a!', 'b b!', 'c ']);
      await t.extract(listOf({ ...ITEM, more: 'text:./u' }), [list(3, 'bc')]);
      expect(await t.has('link, title, more')).toEqual(['a a! ', 'b b! b?', 'c c! c?']);
    });

    test('a value that one page among many has lost is emptied', async () => {
      const t = await newTable({ keyColumns: pageKey });
      await t.extract(
        ARTICLE,
        upTo(20).map((n) => article(n, 1, 'good')),
      );
      const report = await t.extract(
        ARTICLE,
        upTo(20).map((n) => article(n, 2, n === 0 ? '' : 'good')),
      );
      expect([report.kept, [...new Set(await t.has('title'))]]).toEqual([undefined, ['', 'good']]);
    });
  });

  test('equal items of a list stay as many, and any days extracted in any order give each item once', async () => {
    const t = await newTable();
    const days = ['aab', 'abc', 'cdd', 'e'].map((items, day) => list(day + 1, items));
    for (const order of fc.sample(fc.shuffledSubarray(days), { seed: 1, numRuns: 4 }))
      await t.extract(listOf(ITEM), order);
    await t.extract(listOf(ITEM), days);
    expect((await t.has('link')).join('')).toBe('aabcdde');
  });

  test('a page whose rows are all refused, for having no fields, keeps its stored ones', async () => {
    const t = await newTable();
    await t.extract(listOf(ITEM), [list(1, 'ab')]);
    const pipelines = [{ onRecord: (row) => ({ ...row, values: {} }) }];
    expect(await t.extract(listOf(ITEM), [list(1, 'ab')], { pipelines })).toMatchObject({ rejected: { count: 2 } });
    expect(await t.has('title')).toEqual(['a!', 'b!']);
  });

  test('a page that comes twice in its first run has one row', async () => {
    const t = await newTable();
    await t.extract(ARTICLE, [article(1, 1), article(2, 1), article(1, 2, 'edited')]);
    expect(await t.has('title')).toEqual(['edited', 'title 2']);
  });

  test('a long list is known again whole', async () => {
    const t = await newTable();
    const items = upTo(2100).map((n) => `<li id=${n}>`);
    await t.extract(listOf(ITEM), [page('list', 1, items.join(''))]);
    expect(await t.extract(listOf(ITEM), [page('list', 2, items.join(''))])).toMatchObject({ existing: 2100 });
  });

  test('a row that holds the time of its fetch is added for each fetch', async () => {
    const t = await newTable();
    const pages = [article(1, 1), article(1, 2)];
    for (const some of [[pages[0]], pages]) await t.extract({ ...ARTICLE, at: 'context:Fetched' }, some);
    expect(await t.has('views')).toEqual(['1', '2']);
  });
}
