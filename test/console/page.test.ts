import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { startCluster } from '../cluster/cluster.js';
import { SHORT_LEASE } from '../cluster/support.js';
import { eventually, FED, startMaster, startNews, TITLES } from '../jobs/harness.js';
import { CHROMIUM } from '../support/chromium.js';
import { REDIS } from '../support/redis.js';
import { links, reply, startSite } from '../support/site.js';
import { cardOf, headingSays, press, setTask, taskText, useBrowser } from './browser.js';

describe.skipIf(!CHROMIUM)('the page', () => {
  const logIn = useBrowser();

  it('adds a job, runs it, suspends and resumes it, and hands over its results', async () => {
    const [master, news] = await Promise.all([startMaster(), startNews(40, 4)]);
    const page = await logIn(master);
    await headingSays(page, 'No jobs yet');
    await page.getByRole('link', { name: 'Add a job' }).click();
    await page.getByRole('link', { name: 'Write the task yourself' }).click();
    await page.getByLabel('Name', { exact: true }).fill('新闻');
    await setTask(page, `crawl:\n  seeds: [${news.origin}/]\n  maxDeph: 2\n`);
    await press(page, 'Line 3');
    expect(await page.locator('#verdict').innerText()).toContain('maxDepth');
    await page.keyboard.press('Delete');
    await page.keyboard.type('  maxDepth: 2');
    await page.getByText('The task is valid').waitFor();

    await setTask(page, JSON.stringify({ ...news.task(), extract: TITLES }));
    await page.getByLabel('Repeat').selectOption('Every Monday');
    await page.getByText('Next, in your time').waitFor();
    await page.getByLabel('Cron pattern').fill('0 3 29 2 *');
    await page.getByLabel('URL to try').fill(`${news.origin}/a/01`);
    await press(page, 'Try');
    await cardOf(page, 'Try a URL').getByText('新闻 1', { exact: true }).waitFor();
    await press(page, 'Add the job');
    await headingSays(page, 'Never run');
    expect((await master.job('新闻')).schedule?.cron).toBe('0 3 29 2 *');

    await press(page, 'Run now');
    await news.isHolding();
    await page.getByRole('link', { name: 'Overview' }).click();
    await cardOf(page, 'Running now').getByText('pages/s').waitFor();
    await press(page, 'Suspend');
    await news.trickle(master.reaches('新闻', 'SUSPEND'));
    await page.getByText('新闻 is suspended').click();
    await headingSays(page, 'Suspended');
    news.release();
    await press(page, 'Resume');
    await headingSays(page, 'Finished');
    expect(master.stored('新闻')).toEqual(news.articles);

    await page.getByRole('link', { name: 'Run 1' }).click();
    await cardOf(page, 'Sample of rows').getByText('新闻 39').waitFor();
    expect(await cardOf(page, 'Status codes').innerText()).toContain('2xx');
    expect(await cardOf(page, 'Log').innerText()).toContain('SUSPEND -> WAITING_EXECUTED');
    expect(await cardOf(page, 'Workers').locator('tbody tr').count()).toBe(2);
    const download = page.waitForEvent('download');
    await page.getByRole('link', { name: 'Download' }).first().click();
    expect(
      readFileSync(await (await download).path(), 'utf8')
        .trim()
        .split('\n'),
    ).toHaveLength(40);
  });

  it('opens a file in the encoding that it declares, and says why it cannot open another', async () => {
    const page = await logIn(await startMaster());
    await page.getByRole('link', { name: 'Add a job' }).click();
    await page.getByRole('link', { name: 'Write the task yourself' }).click();
    const open = (name: string, bytes: string) =>
      page.locator('input[type=file]').setInputFiles({ name, mimeType: '', buffer: Buffer.from(bytes, 'latin1') });
    const text = () => taskText(page);
    await open('a.xml', '<?xml version="1.0" encoding="Big5"?><!-- \xb7\x73\xbb\x44 --><beans/>');
    await eventually(async () => expect(await text()).toContain('新聞'));
    await open('b.yaml', 'name: Gr\xf6\xdfe');
    await page.getByText('encoding is not UTF-8').waitFor();
    expect(await text()).toContain('新聞');
  });

  it('shows a drift alarm, until the task has been fixed', async () => {
    const [master, news] = await Promise.all([startMaster(), startNews(30)]);
    const publish = (layout: (title: string) => string) => {
      for (const path of news.articles) news.routes[path] = `${layout(`标题 ${path}`)}<p>正文 ${path}</p>`;
    };
    const run = async () => {
      await master.control('news', 'run');
      await master.reaches('news', 'FINISHED');
    };
    const extract = { rules: [{ table: 'news', fields: { title: 'text://h1', body: 'text://p' } }] };
    await master.add('news', { ...news.task(), extract });
    publish((title) => `<h1>${title}</h1>`);
    await run();
    publish((title) => `<h2>${title}</h2>`);
    await run();

    const page = await logIn(master);
    await page.getByText('Fields that broke: title.').waitFor();
    await page.getByRole('link', { name: 'The site of news has changed' }).click();
    await page.getByText('The field title is no longer found').waitFor();
    await cardOf(page, 'The site has changed').getByText(`${news.origin}/a/`).first().waitFor();
    expect(await page.getByRole('row', { name: 'news.title' }).innerText()).toContain('0 of 30');

    await page.getByRole('link', { name: 'Edit' }).click();
    await setTask(page, (await taskText(page)).replace('//h1', '//h2'));
    expect(await page.getByLabel('URL to try').inputValue()).toContain(`${news.origin}/a/`);
    await press(page, 'Save');
    await press(page, 'Run now');
    await page.getByRole('link', { name: 'Overview' }).click();
    await headingSays(page, 'All is well');
  });

  it.skipIf(!REDIS)('shows a node going missing, and coming back', async () => {
    const { master, nodes, startNode } = await startCluster(['west'], SHORT_LEASE);
    const page = await logIn(master);
    await page.goto('/#/monitors/nodes');
    await page.getByRole('row', { name: 'west' }).getByText('Up', { exact: true }).waitFor();
    await nodes[0].kill();
    await page.getByRole('link', { name: 'Overview' }).click();
    await page.getByRole('link', { name: 'Node west is missing' }).click();
    await headingSays(page, 'Missing');
    await startNode('west');
    await page.getByRole('link', { name: 'Incidents' }).click();
    await cardOf(page, 'Ended').getByText('Node west is missing').first().waitFor();
  });

  it('shows what a site wrote as text, and retries what failed', async () => {
    const markup = '<img src=/planted onerror=document.title=1><script>document.title=1</script>';
    const site = await startSite({
      '/': links('/a/1', '/a/2'),
      '/a/1': `<h1>${markup.replaceAll('<', '&lt;')}</h1>`,
      '/a/2': reply(500),
    });
    const master = await startMaster();
    const crawl = { seeds: [`${site.origin}/`], rules: [{ store: '.*/a/.*' }], retries: 0 };
    await master.add('news', `# ${markup}\ncrawl: ${JSON.stringify(crawl)}\nextract: ${JSON.stringify(TITLES)}`);
    await master.control('news', 'run');
    await master.reaches('news', 'FINISHED');
    const page = await logIn(master);
    const showsAsText = async () => {
      await page.locator('main').getByText(markup).waitFor();
      expect(await page.locator('main').locator('img, script').count()).toBe(0);
    };

    await page.goto('/#/jobs/news/edit');
    await page.getByLabel('URL to try').fill(`${site.origin}/a/1`);
    await press(page, 'Try');
    await cardOf(page, 'Try a URL').getByText(markup).waitFor();
    expect(await page.locator('main').locator('img, script').count()).toBe(0);
    for (const [address, title] of [
      [`jobs/${encodeURIComponent(markup)}`, 'Nothing here'],
      ['jobs/news/task', 'news'],
      ['runs/1', 'Run 1'],
    ]) {
      await page.goto(`/#/${address}`);
      await headingSays(page, title);
      await showsAsText();
    }

    await cardOf(page, 'Failures').getByText('HTTP 500').first().click();
    await cardOf(page, 'Failures').getByText(`${site.origin}/a/2`).waitFor();
    site.routes['/a/2'] = '<h1>mended</h1>';
    await press(page, 'Retry the failed URLs');
    await cardOf(page, 'Sample of rows').getByText('mended').waitFor();
  });

  it('leaves focus and typing alone while it updates, and asks before dropping an edit', async () => {
    const [master, news] = await Promise.all([startMaster(), startNews(1)]);
    await master.add('news-b', news.task());
    await master.add('forum', news.task());
    const page = await logIn(master);
    await page.goto('/#/jobs');
    await page.getByRole('searchbox').pressSequentially('new');
    await master.add('news-c', news.task());
    await page.getByRole('link', { name: 'news-c' }).waitFor();
    await page.keyboard.type('s');
    expect(await page.getByRole('searchbox').inputValue()).toBe('news');
    expect(await page.locator('tbody tr').count()).toBe(2);

    await page.getByRole('row', { name: 'news-b' }).getByRole('button').focus();
    await master.add('news-a', news.task());
    await page.getByRole('link', { name: 'news-a' }).waitFor();
    await page.keyboard.press('Enter');
    await eventually(async () => expect(await master.runs('news-b')).toHaveLength(1));

    await page.goto('/#/jobs/forum/edit');
    await page.getByLabel('Cron pattern').fill('61 * * * *');
    await page.getByText('bad cron pattern').waitFor();
    const asked = page.waitForEvent('dialog').then((dialog) => dialog.dismiss());
    await page.getByRole('link', { name: 'Overview' }).click();
    await asked;
    await page.waitForURL('**/forum/edit');
    expect(await page.getByLabel('Cron pattern').inputValue()).toBe('61 * * * *');

    await page.getByLabel('Cron pattern').fill('');
    await page.goto('/#/jobs');
    await page.getByRole('link', { name: 'news-a' }).waitFor();
    await master.close();
    await page.getByRole('alert').getByText('The server does not answer').waitFor();
    expect(await page.locator('tbody tr').count()).toBe(4);
  });

  it('fits every view on a phone, in Chinese and in the dark', async () => {
    const [master, news] = await Promise.all([startMaster(), startNews(3)]);
    const name = 'a_name_that_is_as_long_as_names_may_be_and_has_nowhere_to_break';
    await master.add(name, { ...news.task(), extract: TITLES });
    await master.add('评论', FED, { after: [{ job: name, links: '.*/a/.*' }] });
    await master.control(name, 'run');
    await master.reaches(name, 'FINISHED');
    const page = await logIn(master, { locale: 'zh-CN', colorScheme: 'dark', viewport: { width: 360, height: 740 } });
    const views = {
      jobs: '全部作业',
      dependencies: '种子',
      [`jobs/${name}`]: '手动',
      [`jobs/${name}/task`]: '工作目录',
      'jobs/评论/edit': '任务校验通过',
      'runs/1': '记录样本',
      'monitors/sites': '可用率',
      'monitors/versions': '最低填充率',
      [`monitors/versions/${name}`]: '各字段的填充率',
      'monitors/nodes': '主节点',
      'monitors/runs': '时长',
      'monitors/proxies': '暂无数据',
      incidents: '没有历史事件',
      '': '一切正常',
    };
    for (const [address, text] of Object.entries(views)) {
      await page.goto(`/#/${address}`);
      await page.locator('main:not([aria-busy])', { hasText: text }).waitFor();
      expect(await page.evaluate('document.documentElement.scrollWidth'), address).toBe(360);
    }

    const background = () => page.evaluate('getComputedStyle(document.documentElement).backgroundColor');
    const dark = await background();
    await press(page, '切换浅色或深色');
    await press(page, 'English');
    await headingSays(page, 'All is well');
    expect(await background()).not.toBe(dark);
  });

  it('says of a run whether it began with its upstream or after it', async () => {
    const [master, news] = await Promise.all([startMaster(), startNews(1)]);
    await master.add('up', news.task());
    await master.add('beside', news.task(), { after: [{ job: 'up', mode: 'parallel' }] });
    await master.add('behind', news.task(), { after: [{ job: 'up' }] });
    await master.control('up', 'run');
    const page = await logIn(master);
    for (const [job, text] of Object.entries({ beside: 'With up', behind: 'After up' })) {
      await page.goto(`/#/runs/${(await master.reaches(job, 'FINISHED')).id}`);
      expect(await page.locator('.heading', { hasText: job }).innerText()).toContain(text);
    }
  });
});
