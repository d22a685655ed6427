import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runCommand } from '../support/command.js';
import { scratch } from '../support/scratch.js';
import { html, links, redirect, reply, startSite } from '../support/site.js';
import { crawlSite, numbered } from './support.js';

const PROSE = '<p>The council met on Tuesday, and voted for the new bridge after a long debate on its cost.</p>';
const story = (path: string) =>
  `<title>Story ${path}</title><article><h1>Story ${path}</h1>${PROSE.repeat(12)}</article>`;
let requestId = 0x10000000;
const wordless = (path: string) =>
  `<title>Hm</title><div>We would rather keep ${path} to ourselves for now. Ref ${(requestId++).toString(16)}</div>`;

/** A list of stories, of which `instead` replaces those that it has an answer for. */
async function newsSite(count: number, settings = {}) {
  const paths = numbered(count, '/news/');
  const state = { paths, instead: (_path: string, _index: number): unknown => undefined };
  const site = await startSite({
    '/robots.txt': reply(404),
    '/': (request, response) => html(links(...state.paths))(request, response),
    '*': (request, response) => {
      const path = request.url as string;
      const answer = state.instead(path, Number(path.split('/')[2])) ?? story(path);
      (typeof answer === 'function' ? answer : html(answer as string))(request, response);
    },
  });
  const dir = scratch();
  const task = { rules: [{ store: '.*/news/\\d+' }], bloomPath: join(dir, 'seen.bf'), ...settings };
  return { state, site, run: () => crawlSite(site.origin, task, { dir }) };
}

const realIn = (pages) =>
  pages
    .filter(({ text }) => text.includes('Story'))
    .map(({ path }) => path)
    .sort();

describe('a notice in place of a page', () => {
  test('fails by its words in any charset, rests the host, and the next run gets the page', async () => {
    const { state, site, run } = await newsSite(4, { maxThreads: 1 });
    const gbk = Buffer.from('3c7469746c653eb0b2c8abd1e9d6a43c2f7469746c653e', 'hex');
    const notices = [html(gbk, { 'content-type': 'text/html; charset=gbk' }), undefined, '<h1>Page not found</h1>'];
    state.instead = (_, index) => notices[index];
    const { summary, stored } = await run();
    expect(stored).toEqual(['/news/1', '/news/3']);
    expect(summary.failed).toMatchObject({ blocked: { count: 1 }, 'soft-404': { count: 1 } });
    expect(summary.mostlyRefused).toBe(false);
    const at = (path: string) => site.requests.find(({ url }) => url === path)?.at as number;
    expect(at('/news/1') - at('/news/0')).toBeGreaterThan(900);
    state.instead = () => undefined;
    expect((await run()).stored).toEqual(state.paths);
  });

  test('fails by its shape, the first ones too, although it echoes the URL and an id', async () => {
    const { state, run } = await newsSite(12, { maxThreads: 1 });
    state.instead = (path, index) => (index >= 9 ? wordless(path) : undefined);
    const { summary, stored } = await run();
    expect(stored).toEqual(state.paths.slice(0, 9));
    expect(summary.failed.blocked?.count).toBe(3);
  });

  test('fails by its shape where the addresses of all stories end alike', async () => {
    const { state, run } = await newsSite(12, { rules: [{ store: '.*/news/.*' }], maxThreads: 1 });
    state.paths = state.paths.map((path) => `${path}/text/c.html`);
    state.instead = (path, index) => (index >= 9 ? wordless(path) : undefined);
    expect((await run()).stored).toEqual(state.paths.slice(0, 9));
  });

  test('is unlike the pages of an earlier run', async () => {
    const { state, run } = await newsSite(5);
    await run();
    state.paths = numbered(9, '/news/');
    state.instead = wordless;
    const { summary, stored } = await run();
    expect([stored.length, summary.failed.blocked?.count, summary.mostlyRefused]).toEqual([5, 4, true]);
    state.instead = () => undefined;
    expect((await run()).stored).toEqual(state.paths);
  });

  test.each([
    ['is all that the first run sees', 0],
    ['is in the template of the stories', 4],
  ])('is not remembered when it %s', async (_, from) => {
    const { state, run } = await newsSite(8);
    const notice = '<title>Hm</title><article><h1>Hm</h1><p>We would rather keep this one to ourselves.</p></article>';
    state.instead = (_, index) => (index >= from ? notice : undefined);
    await run();
    state.instead = () => undefined;
    expect(realIn((await run()).pages)).toEqual(state.paths);
  });

  test.each([
    ['is empty', ''],
    ['is only a script', '<script>document.cookie = "k=1"; location.reload()</script>'],
    ['is a large script', `<title>example.org</title><script>${'x++;'.repeat(20_000)}</script><p>Loading</p>`],
    ['is a picture in a form', '<title>News</title><form><img src="/c.png"><input name="c"></form>'],
    ['comes as 202', reply(202, { 'content-type': 'text/html' }, '<title>Just a moment...</title>')],
  ])('is not remembered by a first run when it %s', async (_, notice) => {
    const { state, run } = await newsSite(5);
    state.instead = () => notice;
    await run();
    state.instead = () => undefined;
    expect(realIn((await run()).pages)).toEqual(state.paths);
  });

  test.each([
    ['a login that the rules do not cover', '/login?from=', []],
    ['one page that they do', '/hm?from=', [{ follow: '.*' }]],
  ])('is seen behind a redirect to %s', async (_, target, more) => {
    const { state, run } = await newsSite(12, { rules: [{ store: '[^?]*/news/\\d+' }, ...more] });
    state.instead = (path, index) => {
      if (path.startsWith('/hm')) return '<title>Just a moment...</title>';
      return index >= 4 ? redirect(target + encodeURIComponent(path)) : undefined;
    };
    const { summary, stored } = await run();
    expect([stored.length, summary.failed.blocked?.count, summary.mostlyRefused]).toEqual([4, 8, true]);
  });
});

describe("a site's front page", () => {
  const HEAD = '<title>Gazette</title><h1>Gazette</h1>';
  const menu = links(...numbered(60, '/section/'));
  let visitors = 100;
  const front = (paths: string[]) => `${HEAD}${menu}${links(...paths)}${PROSE}<p>${visitors++} visitors</p>`;
  async function gazette(settings = {}) {
    const news = await newsSite(8, { maxThreads: 1, ...settings });
    news.site.routes['/'] = (request, response) => html(front(news.state.paths))(request, response);
    return news;
  }

  test.each([
    ['as it is', [0, 5], []],
    ['with a story that has come since', [6], ['/news/99']],
  ])('fails in place of a story, %s', async (_, missing, added) => {
    const { state, run } = await gazette();
    state.instead = (_, index) => (missing.includes(index) ? front([...added, ...state.paths]) : undefined);
    const { summary, stored } = await run();
    expect(stored).toEqual(state.paths.filter((_, index) => !missing.includes(index)));
    expect(summary).toMatchObject({ failed: { 'soft-404': { count: missing.length } }, mostlyRefused: false });
    state.instead = () => undefined;
    expect(realIn((await run()).pages)).toEqual(state.paths);
  });

  test.each([
    ['a sentence', 0, (path: string) => `<p>Story ${'abcdefgh'[path.slice(6)]} is short.</p>`],
    ['a picture', 0, (path: string) => `<img src="${path}.jpg">`],
    ['a sentence, among stories with their own titles', 7, () => '<p>The bridge is closed until further notice.</p>'],
  ])('shares its title and all else with real pages that add %s', async (_, from, own) => {
    const { state, run } = await gazette();
    state.instead = (path, index) => (index >= from ? front(state.paths) + own(path) : undefined);
    const { summary, stored } = await run();
    expect([stored, summary.failed]).toEqual([state.paths, {}]);
  });

  test('is the story whose address it gives as its own, and no other', async () => {
    const { site, state, run } = await gazette();
    const [newest, missing] = state.paths;
    const page = `<link rel="canonical" href="${newest}/">${front(state.paths)}`;
    site.routes['/'] = page;
    state.instead = (_, index) => (index < 2 ? page : undefined);
    const { summary, stored } = await run();
    expect(stored).toEqual(state.paths.filter((path) => path !== missing));
    expect(summary.failed).toMatchObject({ 'soft-404': { count: 1 } });
  });

  test('is real at its other addresses', async () => {
    const { state, run } = await gazette({ rules: [{ avoid: '.*/section/.*' }, { followStore: '.*' }] });
    state.paths.push('/index.html', '/en/', '/?from=logo');
    state.instead = (path) => (path.startsWith('/news/') ? undefined : front(state.paths));
    expect((await run()).summary).toMatchObject({ stored: 12, failed: {} });
  });
});

describe('real pages are kept once', () => {
  test.each([
    ['all tiny', (path: string) => `<p>Story ${path.slice(6)}</p>`],
    ['alike but for their address', (path: string) => `<h1>Story ${path}</h1>${PROSE}`],
    ['short among long ones', (path: string, index) => (index > 5 ? story(path).replaceAll(PROSE, '<p>') : undefined)],
    [
      'only a code each, after long ones',
      (_: string, index) => (index > 3 ? `<title>Page</title><p>code000${index}abc</p>` : undefined),
    ],
    ['about CAPTCHAs', (path: string) => `<h1>Story ${path} of the CAPTCHA</h1><p>Are you a robot?</p>${PROSE}`],
  ])('when they are %s', async (_, instead) => {
    const { state, run } = await newsSite(10);
    state.instead = instead;
    expect((await run()).summary.failed).toEqual({});
    expect((await run()).stored).toEqual(state.paths);
  });

  test('when many old addresses redirect to one', async () => {
    const { state, run } = await newsSite(12);
    state.instead = (_, index) => (index >= 4 && index < 99 ? redirect('/news/99') : undefined);
    const { summary, stored } = await run();
    expect([stored.length, summary.failed]).toEqual([5, {}]);
  });

  test('when a short one is linked with many queries', async () => {
    const { state, run } = await newsSite(4, { rules: [{ store: '.*/news/.*' }], maxThreads: 1 });
    state.paths.push(...numbered(4, '/news/9?replytocom='));
    state.instead = (path) => (path.includes('?') ? story('/news/9').replaceAll(PROSE, '<p>Sorry!') : undefined);
    expect((await run()).summary).toMatchObject({ stored: 8, failed: {} });
  });

  test.each([
    ['after other pages', 6, '/brief.html'],
    ['as all that is new to a run', 0, '/2024/brief.html'],
  ])('when a short one stands under several sections, %s', async (_, others, ending) => {
    const { state, run } = await newsSite(6, { rules: [{ store: '.*/news/.*' }], maxThreads: 1 });
    if (others === 0) await run();
    state.paths.push(...['home', 'city', 'sport', 'travel'].map((section) => `/news/${section}${ending}`));
    state.instead = (path) => (path.endsWith(ending) ? story('in brief').replace(PROSE.repeat(12), PROSE) : undefined);
    expect((await run()).summary).toMatchObject({ stored: others + 4, failed: {} });
  });

  test('or twice, when one stands out and is the same in the next run', async () => {
    const { state, run } = await newsSite(6, { maxThreads: 1 });
    state.instead = (_, index) => (index === 5 ? '<pre>Story told in a word</pre>' : undefined);
    const counts = [await run(), await run(), await run()].map(({ summary }) => summary.stored);
    expect(counts).toEqual([6, 1, 0]);
  });
});

test('pages that are always forbidden fail no quiet run, and a block that lasts fails each', async () => {
  const { state, run } = await newsSite(10);
  state.instead = (_, index) => (index < 4 || index >= 10 ? reply(403) : undefined);
  const refused = async () => (await run()).summary.mostlyRefused;
  expect([await refused(), await refused()]).toEqual([false, false]);
  const verdicts = [];
  for (const count of [12, 14, 14]) {
    state.paths = numbered(count, '/news/');
    verdicts.push(await refused());
  }
  expect(verdicts.slice(1)).toEqual([true, true]);
});

test.each([403, 418])('a run whose articles all answer %i exits with 1', async (refusal) => {
  const site = await startSite({ '/robots.txt': reply(404), '/': links(...numbered(5)), '*': reply(refusal) });
  const task = { crawl: { seeds: `${site.origin}/`, rules: [{ store: '.*/p\\d+' }], savers: [{ pages: 'out' }] } };
  const { status, stderr } = await runCommand('runcrawl', ['t.json'], {
    cwd: scratch({ 't.json': JSON.stringify(task) }),
  });
  expect([status, stderr]).toEqual([1, expect.stringContaining('refused most of the pages')]);
});
