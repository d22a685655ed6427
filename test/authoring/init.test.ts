import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { nameForSite } from '../../src/authoring/init/init.js';
import { taskText } from '../../src/authoring/init/task-text.js';
import { digestPage } from '../../src/crawl/discovery/page-digest.js';
import { proposeRules } from '../../src/crawl/discovery/patterns.js';
import { classifyShapes } from '../../src/crawl/discovery/roles.js';
import { groupByShape } from '../../src/crawl/discovery/shapes.js';
import { Survey } from '../../src/crawl/discovery/survey.js';
import { findTimeZone } from '../../src/crawl/discovery/time-zone.js';
import { RuleSet } from '../../src/crawl/links/rules.js';
import { parseTask } from '../../src/task/load.js';
import { runCommand } from '../support/command.js';
import { scratch } from '../support/scratch.js';
import { html, links, redirect, reply, startSite } from '../support/site.js';
import { initAndCrawl, untracked } from './init-support.js';
import { SITES } from './made-up-sites.js';

test.each(Object.keys(SITES))('stores the detail pages of %s, and nothing else', async (name) => {
  const { pages, wanted, seed = '/' } = SITES[name]();
  const site = await startSite({
    '*': (request, response) => {
      const page = pages[untracked(request.url)];
      (page ? html(page) : reply(404))(request, response);
    },
  });
  const { text, pagesSampled, stored } = await initAndCrawl(site.origin + seed);
  expect(stored, text).toEqual(wanted.sort());
  expect(pagesSampled).toBeLessThanOrEqual(40);
  expect(site.paths().filter((path) => /login|cart|reply|space|sort|pdf|ucp|posting/.test(path))).toEqual([]);
});

test("takes a front page's subdomains, and not another site's", () => {
  const stories = (host: string) =>
    [1, 2, 3].map((id) => `<p><a href="//${host}/a/${id}.html">A long headline about story ${id}</a>`);
  const hosts = ['news.example.org', 'sport.example.org', 'example.net'];
  const survey = new Survey(digestPage('https://www.example.org/', Buffer.from(hosts.flatMap(stories).join(''))));
  expect(proposeRules(classifyShapes(survey)).map(({ pattern }) => pattern)).toEqual([
    'https?://(?:news\\.example\\.org|sport\\.example\\.org)/a/\\d+\\.html',
  ]);
  expect(nameForSite('https://www.example.org/x')).toBe('example-org');
});

test.each([
  ['an offset in the markup', 'example.org', '<time datetime="2024-07-02T17:57:49-04:00">', 'America/New_York'],
  ['an offset that few have', 'example.org', '<time datetime="2024-07-02T17:57:49+05:45">', '+05:45'],
  [
    'a shown time beside one in UTC',
    'example.org',
    '<time datetime="2024-07-02T10:07:49Z">2024-07-02 19:07</time>',
    'Asia/Tokyo',
  ],
  ["a forum's footer", 'example.org', '<p>GMT+8, 2024-3-5 10:20', 'Asia/Shanghai'],
  ['Chinese text, whatever is declared', 'example.org', '<html lang="en"><p>市交通局周一表示', 'Asia/Shanghai'],
  ['the language', 'example.org', '<html lang="zh-TW"><p>市交通局週一表示', 'Asia/Taipei'],
  ['the domain', 'example.co.nz', '<html lang="en-US"><p>News', 'Pacific/Auckland'],
  ['nothing', 'example.io', '<html lang="en-US"><time datetime="2024-07-02T10:07:49Z">', 'UTC'],
])('takes the time zone from %s', (_, host, markup, zone) => {
  const pages = [1, 2].map((id) => digestPage(`https://${host}/${id}`, Buffer.from(markup)));
  expect(findTimeZone(pages, () => []).id).toBe(zone);
});

test('whatever the URLs, the task loads and its rules match them', async () => {
  const piece = fc.stringMatching(/^(?:[a-c0-9]|[-_.$'(){}[\]|*+^:,;~ "]|\$\{|%2F|新){0,6}$/);
  const url = fc
    .tuple(fc.array(piece, { maxLength: 3 }), fc.array(fc.tuple(piece, piece), { maxLength: 2 }))
    .map(
      ([path, query]) =>
        `http://example.org/${path.join('/')}${query.length ? '?' : ''}${query.map((pair) => pair.join('=')).join('&')}`,
    )
    .map((text) => new URL(text).href);
  const property = fc.asyncProperty(fc.uniqueArray(url, { minLength: 1, maxLength: 12 }), async (urls) => {
    const rules = proposeRules(groupByShape(urls).map((shape) => ({ ...shape, role: 'detail', paging: false })));
    const plan = {
      seeds: [urls[0]],
      sitemaps: [],
      avoided: [],
      rules,
      ignoreParams: [],
      timeZone: { id: 'UTC', by: 'times' },
    };
    const text = taskText({ ...plan, name: 'a b', delayMs: 0 });
    const task = await parseTask(text, { file: 'site.yaml', env: {} });
    const ruleSet = new RuleSet(task.crawl.rules);
    expect([task.crawl.seeds[0].url, urls.filter((each) => ruleSet.match(each) < 0)]).toEqual([urls[0], []]);
  });
  await fc.assert(property, { seed: 7, numRuns: 100 });
});

describe('the command', () => {
  const stories = Array.from({ length: 20 }, (_, id) => `/story/${id}`);
  const init = (cwd: string, ...args: string[]) => runCommand('crawlerengine', ['init', ...args], { cwd });

  test('obeys robots.txt, its delay and its bound, and leaves only the task', async () => {
    const site = await startSite({
      '/robots.txt': reply(200, {}, 'User-agent: *\nDisallow: /hidden/'),
      '/old': redirect('/'),
      '/': links(...stories, '/hidden/1', '/hidden/2', '/other/1', '/other/2'),
      '*': '<h1>A story</h1><p>Its text.</p>',
    });
    const cwd = scratch();
    const { status, stderr } = await init(cwd, `${site.origin}/old`, '--pages', '4', '--delay', '60');
    expect([status, readdirSync(cwd)]).toEqual([0, ['site.yaml']]);
    expect(stderr).toContain('runcrawl site.yaml --extract');
    expect(site.paths().length).toBeLessThanOrEqual(5);
    expect(site.paths().join() + readFileSync(join(cwd, 'site.yaml'), 'utf8')).not.toContain('hidden');
    expect(site.requests.at(-1).at - site.requests[0].at).toBeGreaterThan(50 * (site.requests.length - 2));
  });

  test('replaces a file only when told to, and never writes a password', async () => {
    const site = await startSite({ '/': '<div id="app"></div>' });
    const cwd = scratch({ 'mine.yaml': 'mine' });
    const url = site.origin.replace('//', '//ann:secret@');
    expect(await init(cwd, url, '-o', 'mine.yaml')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--force'),
    });
    expect([readFileSync(join(cwd, 'mine.yaml'), 'utf8'), site.requests]).toEqual(['mine', []]);
    const { status, stderr } = await init(cwd, url, '-o', 'mine.yaml', '--force');
    expect([status, stderr]).toEqual([0, expect.stringContaining('render: true')]);
    const text = readFileSync(join(cwd, 'mine.yaml'), 'utf8');
    expect(text + stderr).not.toContain('secret');
    const task = await parseTask(text, { file: 'mine.yaml', env: { SITE_PASSWORD: 'secret' } });
    expect(task.crawl.auth).toEqual({ type: 'basic', user: 'ann', password: 'secret' });
  });

  test('says why a page will not do, and writes nothing', async () => {
    const { origin } = await startSite({ '/data': reply(200, { 'content-type': 'application/json' }, '{}') });
    const cwd = scratch();
    const results = await Promise.all([`${origin}/`, `${origin}/data`, 'example.org'].map((url) => init(cwd, url)));
    expect(results.map(({ status, stderr }) => [status, stderr])).toEqual([
      [1, expect.stringContaining('http-404')],
      [2, expect.stringContaining('name an HTML page')],
      [2, expect.stringContaining('write it whole')],
    ]);
    expect(readdirSync(cwd)).toEqual([]);
  });
});
