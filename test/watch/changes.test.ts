import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { forget } from '../../src/crawl/history/forget.js';
import { extract as extractArchives } from '../../src/extract/extract.js';
import { openDatabase } from '../../src/sql/database.js';
import { loadTask } from '../../src/task/load.js';
import { runCommand } from '../support/command.js';
import { scratch } from '../support/scratch.js';
import { html, links, reply, startSite } from '../support/site.js';
import { FIELDS, fresh, range, shiftableClock, startNews, watching } from './support.js';

const RECHECK = { recheck: true };
const rulesOf = (fields) => ({ extract: { rules: [{ table: 'stories', fields }] } });

async function query(path: string, sql: string) {
  const database = await openDatabase({ type: 'sqlite', path });
  return database.all(sql).finally(() => database.close());
}

async function rowCounts(file: string, database: string, table: string) {
  return [readFileSync(file, 'utf8').split('\n').length - 1, (await query(database, `SELECT 1 FROM ${table}`)).length];
}

describe('a watched task', () => {
  it.each([
    ['its rows', {}, 'text'],
    ['its main text, with no rules', { extract: undefined }, 'content'],
  ])('judges a page by %s', async (_, settings, field) => {
    const site = await startNews(12);
    const { run } = watching(site, settings);
    expect((await run()).news).toEqual(fresh(1, 12));
    site.publish(2);
    site.texts[3] = 'The bridge has been closed, the council said after its meeting.';
    site.remove(5);
    const { news, changes, summary } = await run(RECHECK);
    expect(news).toEqual(['changed /story/3', 'gone /story/5', ...fresh(13, 14)]);
    expect(summary).toMatchObject({ stored: 3, failed: {}, changes: { new: 2, changed: 1, gone: 1 }, notes: [] });
    expect(changes.find(({ change }) => change === 'changed')).toMatchObject({
      fields: [field],
      before: { [field]: expect.stringContaining('day 3') },
      after: { [field]: expect.stringContaining(site.texts[3]) },
    });
    expect((await run(RECHECK)).news).toEqual([]);
    site.ids.push(5);
    expect((await run(RECHECK)).news).toEqual(['new /story/5']);
  });

  it('passes over ignored fields, and those that tell of the fetch', async () => {
    const site = await startNews(3);
    const fields = { ...FIELDS, views: 'text://i', at: 'context:Fetched' };
    const extract = { ...rulesOf(fields).extract, standardFields: true };
    const { run } = watching(site, { watch: { ignore: 'views' }, extract });
    await run();
    expect(await run(RECHECK)).toMatchObject({ news: [], summary: { stored: 0 } });
  });

  it('takes no relative date, and no other spelling of an address, for a change', async () => {
    const later = shiftableClock();
    const story = (posted: string, closes: string) => `<h1>Tender</h1><b>${posted}</b><i>${closes}</i>`;
    const site = await startSite({ '/': links('/story/1?from=a'), '*': story('3小时前', '2030-01-05') });
    const fields = { url: 'context:URL', posted: 'date://b', closes: 'date://i' };
    const { run } = watching(site, {
      watch: { key: 'url' },
      crawl: { ignoreParams: 'from', rules: [{ store: '.*story.*' }] },
      ...rulesOf(fields),
    });
    expect((await run()).changes).toMatchObject([{ after: { posted: expect.stringMatching(/Z$/) } }]);
    site.routes['/'] = links('/story/1?from=b');
    for (const posted of ['2020-03-04', '2 days ago', '3 days ago']) {
      later(30);
      site.routes['*'] = story(posted, '2030-01-05');
      expect((await run(RECHECK)).news).toEqual([]);
    }
    site.routes['*'] = story('3 days ago', '2030-01-06');
    expect((await run(RECHECK)).changes).toMatchObject([{ change: 'changed', fields: ['closes'] }]);
  });

  it('takes a field that most pages lose for a broken rule, and keeps its values', async () => {
    const site = await startNews(12);
    const dir = scratch();
    const rows = join(dir, 'rows.sqlite');
    const extract = { ...rulesOf(FIELDS).extract, sinks: [{ sql: `sqlite:${rows}`, keyColumns: 'url' }] };
    const { run } = watching(site, { extract }, dir);
    await run({ extract: true });
    for (const id of site.ids) site.texts[id] = '';
    site.routes['/story/2'] = '<article><h1>Renamed</h1><p></p></article><div id="side"><a href="/">Home</a></div>';
    expect((await run({ extract: true, ...RECHECK })).changes).toMatchObject([{ fields: ['title'] }]);
    expect(await run({ extract: true, ...RECHECK })).toMatchObject({ news: [], summary: { stored: 0 } });
    const kept = "SELECT count(*) AS n, sum(_last_changed > _first_seen) AS changed FROM stories WHERE text <> ''";
    expect(await query(rows, kept)).toEqual([{ n: 12, changed: 1 }]);
  });

  it.each([
    ['one page', [3], ['changed /story/3']],
    ['a redesign', [1, 2, 3, 4], []],
  ])('asks other pages whether %s has lost the value that a run misses', async (_, ids, news) => {
    const site = await startNews(4);
    const { run, task } = watching(site);
    await run();
    for (const id of ids) site.texts[id] = '';
    await forget(task, { urls: [`${site.origin}/story/3`] });
    expect(await run()).toMatchObject({ asked: ['/', '/story/3'], news: [] });
    expect(await run()).toMatchObject({ asked: { length: 5 }, news });
    expect((await run()).asked).toEqual(['/']);
  });

  describe('when a few pages lose a field', () => {
    const FIELD = { ...FIELDS, by: 'text://span[@class="by"]' };
    const name = (id: number) => `Writer ${'ABCDEFGHIJKLM'[id]}`;
    const story = (id: number, byline: string) =>
      `<article class="post-${id}"><h1>Story ${id}</h1>${byline}<p>The council met on day ${id}.</p></article>
       <div class="popular">${range(1, 12).map((other) => `<i>${name(other)}</i>`)}</div>`;
    const usual = (id: number) => `<span class="by">${name(id)}</span>`;
    const moved = (id: number) => `<div class="byline">By ${name(id)}</div>`;

    it.each([
      ['keeps what a redesign has moved', { 1: moved(1), 2: moved(2), 3: moved(3) }, []],
      ['keeps it on one page alone', { 12: moved(12) }, []],
      ['keeps a value that was edited as it moved', { 1: moved(1), 2: moved(9) }, []],
      ['reports a removal beside a redesign', { 1: moved(1), 2: moved(2), 5: '' }, [5]],
      ['reports removals that a sidebar still names', { 1: '', 2: '', 3: '' }, [1, 2, 3]],
      ['reports a value that a remark replaces', { 4: `<em class="none">Withdrawn</em><del>${name(4)}</del>` }, [4]],
    ])('%s', async (_, bylines, removed) => {
      const site = await startNews(12);
      const dir = scratch();
      const rows = join(dir, 'rows.sqlite');
      const extract = { ...rulesOf(FIELD).extract, sinks: [{ sql: `sqlite:${rows}`, keyColumns: 'url' }] };
      const { run } = watching(site, { extract }, dir);
      const newsWith = async (edits: object) => {
        for (const id of site.ids) site.routes[`/story/${id}`] = story(id, edits[id] ?? usual(id));
        return (await run({ extract: true, ...RECHECK })).news;
      };
      await newsWith({});
      const changed = removed.map((id) => `changed /story/${id}`);
      expect([await newsWith(bylines), await newsWith(bylines)]).toEqual([changed, []]);
      const blank = await query(rows, `SELECT title FROM stories WHERE coalesce("by", '') = '' ORDER BY 1`);
      expect(blank).toEqual(removed.map((id) => ({ title: `Story ${id}` })));
      expect(await newsWith({})).toEqual(changed);
    });

    it('keeps a moved value that is edited later, until the page drops it', async () => {
      const site = await startNews(3);
      const { run } = watching(site, rulesOf(FIELD));
      for (const id of site.ids) site.routes[`/story/${id}`] = story(id, usual(id));
      await run();
      const news = [];
      for (const byline of [moved(1), moved(7), moved(8), '']) {
        site.routes['/story/1'] = story(1, byline);
        news.push((await run(RECHECK)).news);
      }
      expect(news).toEqual([[], [], [], ['changed /story/1']]);
    });

    it.each([
      ['a number', 'int://b', '<b>1299</b>', '<u class="n">$1,299.00</u>'],
      ['a date', 'date://b', '<b>2020-03-04</b>', '<u class="n">4 March 2020</u>'],
      ['a picture', 'text://b/img/@src', '<b><img src="/a.png"></b>', '<figure><img src="/a.png"></figure>'],
      ['a list', { _type: 'list', from: '//b', select: 'text:.' }, '<b>地铁</b><b>公交</b>', '<u>标签地铁、公交</u>'],
    ])('knows %s in its new place', async (_, value, before, after) => {
      const site = await startNews(3);
      const { run } = watching(site, rulesOf({ ...FIELDS, extra: value }));
      for (const id of site.ids) site.routes[`/story/${id}`] = story(id, before);
      await run();
      site.routes['/story/1'] = story(1, after);
      site.routes['/story/2'] = story(2, '');
      expect((await run(RECHECK)).news).toEqual(['changed /story/2']);
    });
  });

  it('takes the front page for no story, also in a run that has not read it', async () => {
    const site = await startNews(4, { cached: true });
    const front = `<title>News</title><h1>News</h1>${links(...site.ids.map((id) => `/story/${id}`))}`;
    site.routes['/'] = front;
    const { run, task } = watching(site, { watch: { minInterval: '1h' } });
    await run();
    site.routes['/story/3'] = front;
    await forget(task, { urls: [`${site.origin}/story/3`] });
    expect(await run()).toMatchObject({
      asked: ['/story/3'],
      news: [],
      summary: { failed: { 'soft-404': { count: 1 } } },
    });
  });

  it('believes the only page of a site that it has lost a value', async () => {
    const site = await startNews(1);
    const { run } = watching(site);
    await run();
    site.texts[1] = '';
    expect((await run(RECHECK)).changes).toMatchObject([{ fields: ['text'] }]);
  });

  it.each([503, 403, 404])('calls nothing gone while the whole site answers %i', async (status) => {
    const site = await startNews(3);
    const { run } = watching(site);
    await run();
    site.down = status;
    expect((await run(RECHECK)).news).toEqual([]);
    expect((await run(RECHECK, { crawl: { maxPages: 50 } })).news).toEqual([]);
    site.down = 0;
    expect((await run(RECHECK, { crawl: { maxPages: 2 } })).news).toEqual([]);
    expect(await run(RECHECK)).toMatchObject({ news: [], summary: { failedList: undefined } });
  });

  it('takes neither a block page nor a redesign for a change', async () => {
    const site = await startNews(3);
    const { run } = watching(site);
    await run();
    site.routes['/story/1'] = reply(403, { 'cf-mitigated': 'challenge' }, 'Just a moment...');
    site.routes['/story/2'] = html('<div class="headline">Story 2</div><div>The council met on day 2.</div>');
    expect(await run(RECHECK)).toMatchObject({ news: [], summary: { stored: 1 } });
    delete site.routes['/story/1'];
    delete site.routes['/story/2'];
    expect((await run(RECHECK)).news).toEqual([]);
  });

  it('takes the joining of pages for no news', async () => {
    const part = (page: number, pager: string) => `<title>Story</title><h1>Story</h1><p>Part ${page}</p>${pager}`;
    const site = await startSite({
      '/': links('/story/1'),
      '/story/1': part(1, '<a href="/story/1?page=2">Next page</a>'),
      '/story/1?page=2': part(2, ''),
    });
    const fields = { parts: { _type: 'list', from: '//p', select: 'text:.' } };
    const { run } = watching(site, rulesOf(fields));
    await run();
    const joined = await run(RECHECK, { extract: { rules: [{ table: 'stories', fields, joinPages: true }] } });
    expect(joined.asked).toContain('/story/1?page=2');
    expect(joined.news).toEqual([]);
  });

  it('takes an edit of its rules for no news, and still sees the other fields change', async () => {
    const site = await startNews(3);
    const { run } = watching(site);
    await run();
    site.texts[2] = 'Corrected.';
    const edited = rulesOf({ ...FIELDS, title: 'text://article', more: 'text://h1' });
    const { changes } = await run(RECHECK, edited);
    expect(changes).toMatchObject([{ url: `${site.origin}/story/2`, fields: ['text'] }]);
    const renamed = { extract: { rules: [{ table: 'articles', processor: 'article' }] } };
    expect((await run(RECHECK, renamed)).news).toEqual([]);
  });

  it('tells of a story that came while its rules were broken, once they are repaired', async () => {
    const site = await startNews(2);
    const rulesFor = (tag: string) => rulesOf({ title: { _type: 'text', value: `//${tag}`, required: true } });
    const { run } = watching(site, rulesFor('h1'));
    await run();
    site.publish(1);
    for (const id of site.ids) site.routes[`/story/${id}`] = `<h2>Story ${id}</h2>`;
    expect((await run(RECHECK)).news).toEqual([]);
    expect(await run(RECHECK)).toMatchObject({ news: [], summary: { stored: 0 } });
    expect((await run(RECHECK, rulesFor('h2'))).news).toEqual(fresh(3, 3));
  });

  it('stores a forgotten page again, which is no news', async () => {
    const site = await startNews(3);
    const { run, task } = watching(site);
    await run();
    await forget(task, { urls: [`${site.origin}/story/1`] });
    expect(await run()).toMatchObject({ asked: ['/', '/story/1'], news: [], summary: { stored: 1 } });
    expect((await run()).asked).toEqual(['/']);
  });

  it('takes over from a Bloom file with no false news', async () => {
    const site = await startNews(25);
    const dir = scratch();
    const { run } = watching(site, { crawl: { bloomPath: join(dir, 'seen.bf') } }, dir);
    await run({}, { watch: undefined });
    site.publish(1);
    const second = await run();
    expect([second.news, second.summary.stored]).toEqual([fresh(26, 26), 1]);
    expect((await run(RECHECK)).news).toEqual([]);
    site.texts[1] = 'Corrected.';
    expect((await run(RECHECK)).news).toEqual(['changed /story/1']);
  });

  it('refuses damaged records, and leaves them untouched', async () => {
    const site = await startNews(30);
    const { run, found, stateDir } = watching(site);
    await run();
    const path = join(stateDir, 'pages.sqlite');
    const damaged = readFileSync(path).fill(0xa5, 8192, 40_000);
    writeFileSync(path, damaged);
    await expect(run()).rejects.toThrow(/cannot use the page records in .*left untouched/);
    await expect(found()).rejects.toThrow(/left untouched/);
    expect([site.requests, readFileSync(path).equals(damaged)]).toEqual([[], true]);
  });
});

describe("a list's rows", () => {
  const select = { page: 'context:URL', title: 'text:./a', note: 'text:./b' };
  const listTask = (watch, fields = select) => ({
    watch,
    crawl: { rules: [{ followStore: '.*/(list/\\d+)?' }] },
    extract: { rules: [{ table: 'items', fields: { _type: 'list', from: '//li', select: fields } }] },
  });
  const told = ({ changes }) =>
    changes.map(({ change, before, after }) => `${change} ${(after ?? before).title}`).sort();

  it('are matched by their key, on whichever page they are', async () => {
    const site = await startNews(50, { pinned: [7] });
    const { run } = watching(site, listTask({ key: 'title' }));
    expect((await run()).changes).toHaveLength(50);
    site.publish(12);
    site.texts[45] = 'sold';
    const second = await run();
    expect(told(second)).toEqual(['changed Story 45', ...site.ids.slice(-12).map((id) => `new Story ${id}`)]);
    expect(second.lists).toEqual(['/', '/list/2', '/list/3']);
    expect((await run()).lists).toEqual(['/']);
    site.ids.splice(-12);
    expect(told(await run(RECHECK))).toEqual([]);
  });

  it('are no news for moving down, when no rules name them', async () => {
    const site = await startNews(30, { pinned: [25] });
    const { run } = watching(site, { ...listTask(true), extract: { rules: [{ table: 'items', processor: 'items' }] } });
    await run();
    site.publish(10);
    expect(told(await run())).toEqual(site.ids.slice(-10).map((id) => `new Story ${id}`));
  });

  it('reach a file and a table without keys once, wherever they move', async () => {
    const site = await startNews(20, { pinned: [15] });
    const dir = scratch();
    const [file, table] = [join(dir, 'rows.jsonl'), join(dir, 'rows.sqlite')];
    const extract = { rules: [{ table: 'items', processor: 'items' }], sinks: [file, table] };
    const { run } = watching(site, { ...listTask(true), extract }, dir);
    const counts = () => rowCounts(file, table, 'items');
    await run({ extract: true });
    const first = await counts();
    site.publish(2);
    await run();
    site.publish(3);
    await run({ extract: true, ...RECHECK });
    expect(await counts()).toEqual(first.map((count) => count + 5));
  });

  it('are new when they are comments that say what others have said', async () => {
    const site = await startNews(2);
    const story = (id: number, said: number) => `<h1>Story ${id}</h1>${'<q>顶</q>'.repeat(said)}`;
    const comments = { _type: 'list', from: '//q', select: { post: 'context:URL', title: 'text:.' } };
    const rules = [...rulesOf(FIELDS).extract.rules, { table: 'comments', also: true, fields: comments }];
    const { run } = watching(site, { extract: { rules } });
    Object.assign(site.routes, { '/story/1': story(1, 1), '/story/2': story(2, 0) });
    await run();
    Object.assign(site.routes, { '/story/1': story(1, 2), '/story/2': story(2, 1) });
    expect((await run(RECHECK)).news).toEqual(fresh(1, 2));
  });

  it('are no news when their thread is renamed, and are stored once, also from the archives', async () => {
    const post = (n: number) =>
      `<div class="post"><a class="author" href="/u/${n}">user${n}</a><span class="time">${9 - n}小时前</span>` +
      `<div class="message">第${n}楼：市议会今天召开会议，讨论了大桥的维修计划，并决定在下个月开始施工。</div></div>`;
    const thread = (title: string, posts: number) => `<h1>${title}</h1>${range(1, posts).map(post).join('')}`;
    const site = await startSite({ '/': links('/story/1'), '/story/1': thread('大桥何时修好', 4) });
    const dir = scratch();
    const [file, table, pages] = ['rows.jsonl', 'rows.sqlite', 'pages'].map((name) => join(dir, name));
    const rules = [{ table: 'posts', processor: 'thread' }];
    const { run, task } = watching(site, { crawl: { savers: [{ pages }] }, extract: { rules, sinks: [file, table] } });
    expect((await run({ extract: true })).changes).toHaveLength(4);
    site.routes['/story/1'] = thread('[已解决] 大桥何时修好', 5);
    const { changes } = await run({ extract: true, ...RECHECK });
    expect(changes).toMatchObject([{ change: 'new', after: { author: 'user5' } }]);
    expect(await rowCounts(file, table, 'posts')).toEqual([5, 5]);
    await extractArchives(task, { archives: [pages], stateDir: scratch() });
    expect(await rowCounts(file, table, 'posts')).toEqual([5, 5]);
    site.routes['/story/1'] = thread('大桥何时修好', 5).replace('第2楼', '更正');
    expect((await run(RECHECK)).changes).toMatchObject([{ change: 'changed', fields: ['text'] }]);
  });

  it("are matched by a table's key, in whichever case that is written", async () => {
    const site = await startNews(3);
    const task = listTask(true, { title: select.title, all: 'text:.' });
    task.extract.sinks = [{ sql: `sqlite:${join(scratch(), 'rows.sqlite')}`, keyColumns: 'TITLE' }];
    const { run } = watching(site, task);
    await run({ extract: true });
    site.texts[2] = 'sold';
    expect(told(await run({ extract: true }))).toEqual(['changed Story 2']);
  });

  it('stay themselves when a field or a key is added', async () => {
    const site = await startNews(5);
    const { run } = watching(site, listTask(true));
    await run();
    site.publish(1);
    expect(told(await run({}, listTask(true, { ...select, more: 'text:.' })))).toEqual(['new Story 6']);
    site.publish(1);
    expect(told(await run({}, listTask({ key: { items: 'title' } })))).toEqual(['new Story 7']);
  });
});

describe('the sinks of a watched task', () => {
  it('hold the present state, and every change once', async () => {
    const site = await startNews(4);
    const dir = scratch();
    const [rows, feed] = [join(dir, 'rows.sqlite'), join(dir, 'changes.jsonl')];
    const extract = { ...rulesOf(FIELDS).extract, sinks: [{ sql: `sqlite:${rows}`, keyColumns: 'url' }] };
    const { run, found } = watching(site, { watch: { sinks: [feed, rows] }, extract }, dir);
    // Rows that a run has only judged reach the sinks with the next that extracts.
    await run();
    site.remove(1);
    site.texts[2] = 'Corrected.';
    site.texts[3] = '';
    await run({ extract: true, ...RECHECK });
    const state = 'SELECT text, _gone AS gone, _last_changed > _first_seen AS changed FROM stories ORDER BY url';
    expect(await query(rows, state)).toEqual([
      { text: expect.stringContaining('day 1'), gone: 1, changed: 1 },
      { text: 'Corrected.', gone: 0, changed: 1 },
      { text: '', gone: 0, changed: 1 },
      { text: expect.stringContaining('day 4'), gone: 0, changed: 0 },
    ]);
    site.ids.push(1);
    site.texts[2] = 'Corrected again.';
    site.texts[4] = '';
    await run({ extract: true, ...RECHECK });
    expect(await query(rows, state)).toMatchObject([{ gone: 0 }, { text: 'Corrected again.' }, {}, { text: '' }]);

    const all = await found({ since: new Date(0) });
    const byId = (a, b) => a.id.localeCompare(b.id);
    expect(all).toHaveLength(10);
    const lines = readFileSync(feed, 'utf8').trimEnd().split('\n');
    expect(lines.map((line) => JSON.parse(line)).sort(byId)).toEqual(all.sort(byId));
    expect(await query(rows, 'SELECT id, "change" FROM changes ORDER BY id')).toEqual(
      all.map(({ id, change }) => ({ id, change })),
    );
  });
});

it('is set in Spring XML too', async () => {
  const bean = (name: string, inside: string) => `<bean class="bit.crawl.${name}">${inside}</bean>`;
  const feed = bean('extractor.sink.JsonLinesSink', '<property name="path" value="feed.jsonl"/>');
  const long = bean(
    'crawler.Watch',
    `<property name="minInterval" value="5m"/><property name="sinks">${feed}</property>`,
  );
  const load = (watch: string) => {
    const crawler = `<property name="initialUrls" value="https://example.org/"/><property name="watch">${watch}</property>`;
    return loadTask(join(scratch({ 't.xml': `<beans>${bean('crawler.Crawler', crawler)}</beans>` }), 't.xml'));
  };
  expect((await load('<value>true</value>')).watch).toMatchObject({ key: [], ignore: [], sinks: [] });
  expect((await load(long)).watch).toMatchObject({ minIntervalMs: 300_000, sinks: [{ type: 'jsonl' }] });
});

describe('crawlerengine changes', () => {
  it('shows a diff or JSON, and says what is wrong', async () => {
    const site = await startNews(2, { texts: { 1: 'It rained. 桥已关闭。明天重开。' } });
    const cwd = scratch();
    const { run, stateDir } = watching(site, {}, cwd);
    const crawl = `crawl: { seeds: "${site.origin}/", rules: [{ store: ".*" }], stateDir: ${JSON.stringify(stateDir)} }\n`;
    writeFileSync(join(cwd, 'news.yaml'), `watch: true\n${crawl}`);
    writeFileSync(join(cwd, 'plain.yaml'), crawl);
    writeFileSync(join(cwd, 'bad.yaml'), `${crawl}watch:\n  maxInterval: 1h\n  minInterval: 5\n`);
    const changes = (...args: string[]) => runCommand('crawlerengine', ['changes', ...args], { cwd });
    expect([(await changes('news.yaml')).stderr, existsSync(stateDir)]).toEqual([
      expect.stringContaining('has not run'),
      false,
    ]);
    await run();
    site.texts[1] = 'It rained. 桥已关闭。下周重开\x1b[2J。';
    await run(RECHECK);
    expect(await changes('news.yaml')).toMatchObject({
      stdout: `changed stories ${site.origin}/story/1\n  text:\n  - 明天重开。\n  + 下周重开\\u001b[2J。\n\n`,
      stderr: expect.stringContaining('0 new, 1 changed, 0 gone'),
    });
    const { stdout } = await changes('news.yaml', '--since', '1h', '--json');
    expect(
      stdout
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toMatchObject([
      { change: 'new', table: 'stories', before: null },
      { change: 'new', fields: ['url', 'title', 'text'] },
      { change: 'changed', fields: ['text'], after: { text: site.texts[1] } },
    ]);
    const refused = (text: RegExp) => ({ status: 2, stderr: expect.stringMatching(text) });
    expect(await changes('news.yaml', '--since', 'soon')).toMatchObject(refused(/--since cannot read "soon"/));
    expect(await changes('plain.yaml')).toMatchObject(refused(/is not watched/));
    expect(await changes('bad.yaml')).toMatchObject(refused(/bad.yaml:4.*is not a length of time/));
  });
});
