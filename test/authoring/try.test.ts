import { readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { obtainPages } from '../../src/authoring/obtain-page.js';
import { tryPage } from '../../src/authoring/try-page.js';
import { defineTask } from '../../src/task/load.js';
import { runCommand, startCommand } from '../support/command.js';
import { scratch } from '../support/scratch.js';
import { links, redirect, reply, startSite } from '../support/site.js';

const SITE = 'http://example.org';
const RULES = [{ avoid: '.*/private' }, { store: '.*/news/\\d+' }, { follow: '.*/list/\\d+' }];
const STORY = `<h1>标题</h1><table><tr><td>Cell</table>${links('/news/2', '/private', '/list/1', '/about')}`;
const pageOf = (path: string, body: string, type = 'text/html') => ({
  url: SITE + path,
  headers: { URL: SITE + path, 'Content-Type': type },
  body: Buffer.from(body),
});
const taskFor = (origin: string, title = 'text://h1') => ({
  crawl: { seeds: `${origin}/`, rules: RULES, savers: [{ pages: 'out' }], bloomPath: 'seen.bf' },
  extract: {
    rules: [{ pattern: '.*/news/\\d+', fields: { title, cell: 'text://table/tr/td' } }],
    sinks: 'rows.sqlite',
  },
});
const fates = ({ links }) => links.map(({ action, url }) => `${action} ${url.replace(SITE, '')}`);

describe('obtainPages', () => {
  test('gives files and redirected URLs in order, decoded, and follows no link', async () => {
    const gbk = Buffer.concat([Buffer.from('<meta charset=gbk>'), Buffer.from([0xb1, 0xea])]);
    const site = await startSite({ '/a': redirect('/c'), '/b': redirect('/c'), '/c': STORY });
    const file = join(scratch({ 'saved.html': gbk }), 'saved.html');
    const pages = await obtainPages([`${site.origin}/a#top`, file, `${site.origin}/b`]);
    expect(pages.map(({ url, body }) => [url.split('/').at(-1), /标./s.exec(`${body} `)[0]])).toEqual([
      ['c', '标题'],
      ['saved.html', '标 '],
      ['c', '标题'],
    ]);
    expect(site.paths().sort()).toEqual(['/a', '/b', '/c']);
  });

  test("sends a task's credentials to its own site alone, and obeys robots.txt", async () => {
    const own = await startSite({ '/robots.txt': reply(200, {}, 'User-agent: *\nDisallow: /shut'), '*': STORY });
    const other = await startSite({ '*': STORY });
    const task = defineTask({ crawl: { seeds: `${own.origin}/`, rules: RULES, auth: { token: 'secret' } } });
    await obtainPages([`${own.origin}/private`, `${other.origin}/news/1`], { task });
    expect([own, other].map(({ requests }) => requests.at(-1).headers.authorization)).toEqual([
      'Bearer secret',
      undefined,
    ]);
    await expect(obtainPages([`${own.origin}/shut`], { task })).rejects.toThrow('robots.txt forbids it');
  });
});

describe('tryPage', () => {
  test('gives the rule, the links, the fields and their hints as plain data', async () => {
    const task = taskFor(SITE);
    const trial = await tryPage(
      defineTask({ ...task, crawl: { ...task.crawl, bloomPath: undefined } }),
      pageOf('/news/1', STORY),
    );
    expect(JSON.parse(JSON.stringify(trial))).toEqual(trial);
    expect(fates(trial)).toEqual(['STORE /news/2', 'AVOID /private', 'FOLLOW /list/1', 'AVOID /about']);
    expect(trial).toMatchObject({
      verdict: { action: 'STORE', rule: 1 },
      followsLinks: false,
      extraction: {
        rule: 0,
        rows: [{ title: '标题', cell: '' }],
        hints: [{ field: 'cell', message: expect.stringContaining('tbody') }],
      },
    });
  });

  test('takes links as the crawl does, and says which patterns a page misses', async () => {
    const rules = [
      { follow: '.*/list/1', linksWithin: 'css:ul' },
      { follow: '.*/api.*', jsonLinks: '$.ids[*]', linkTemplate: '/news/{}' },
      RULES[1],
    ];
    const task = defineTask({ crawl: { rules, obeyNofollow: true }, extract: taskFor(SITE).extract });
    const list = `<ul>${links('/news/1')}<a rel=nofollow href=/news/2></a></ul>${links('/news/3')}`;
    const trial = await tryPage(task, pageOf('/list/1', list));
    expect(trial.links.map(({ reason }) => reason.split(/[:,]/)[0])).toEqual([
      'rule 3',
      'marked nofollow',
      'outside linksWithin',
    ]);
    expect(trial.extraction.hints[0].message).toContain('rule 1: .*/news/\\d+');
    expect(fates(await tryPage(task, pageOf('/api', '{"ids":[7]}', 'application/json')))).toEqual(['STORE /news/7']);
  });
});

describe('the command', () => {
  test('takes a URL, a file or an archived page, and stores nothing', async () => {
    const { origin, paths } = await startSite({ '*': STORY });
    const url = `${origin}/news/1`;
    const files = {
      'a.pages': `URL:${url}\nContent-Length:${STORY.length}\n\n${STORY}`,
      'saved.html': STORY,
      'task.json': JSON.stringify(taskFor(origin)),
    };
    const cwd = scratch(files);
    const run = (...args: string[]) => runCommand('crawlerengine', ['try', 'task.json', ...args], { cwd });
    const fetched = await run(url);
    expect(fetched.stdout).toMatch(
      /STORE: rule 2 \(task.json:1\).*FOLLOW http\S+\/list\/1\n.*title: "标题"\n {2}cell: ""\n {4}empty: /s,
    );
    for (const args of [['saved.html', '--url', url], [url, '--archive', '.'], ['a.pages']])
      expect(await run(...args)).toEqual(fetched);
    expect((await run('saved.html')).stdout).toMatch(/Add --url.*title: "标题"/s);
    expect(await run('a.pages', '--url', `${url}0`)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('is not in'),
    });
    expect([readdirSync(cwd).sort(), paths()]).toEqual([Object.keys(files), ['/news/1']]);
  });

  test('with --watch repeats on each save, broken or by replacement, and fetches once', async () => {
    const { origin, paths } = await startSite({ '*': STORY });
    const cwd = scratch({ 'task.json': JSON.stringify(taskFor(origin)) });
    const { child, output, ended } = startCommand(
      'crawlerengine',
      ['try', 'task.json', `${origin}/news/1`, '--watch'],
      { cwd },
    );
    onTestFinished(() => void child.kill());
    const sees = (text: string) => vi.waitFor(() => expect(output.stdout + output.stderr).toContain(text), 20_000);
    await sees('title: "标题"');
    writeFileSync(join(cwd, 'task.json'), '{"crawl": ');
    await sees('task.json:1: ');
    writeFileSync(join(cwd, 'new'), JSON.stringify(taskFor(origin, 'text://td')));
    renameSync(join(cwd, 'new'), join(cwd, 'task.json'));
    await sees('title: "Cell"');
    child.kill('SIGINT');
    expect([(await ended).status, paths()]).toEqual([0, ['/news/1']]);
  });
});
