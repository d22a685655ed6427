import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { eventually, FED, startMaster, startNews, startServe, TITLES } from './harness.js';

test('cron starts runs that never overlap, and the task is dated afresh', async () => {
  const [master, news] = await Promise.all([startMaster(), startNews(1, 0)]);
  news.routes['*'] = news.routes['/'];
  await master.add('news', news.task({ seeds: [`${news.origin}/list-#today#`] }), {
    schedule: { cron: '* * * * * *' },
  });
  await news.isHolding();
  const { nextTick } = await master.job('news');
  await eventually(async () => expect((await master.job('news')).nextTick).toBeGreaterThan(nextTick as number));
  expect(await master.runs('news')).toMatchObject([{ state: 'EXECUTING', trigger: { type: 'cron' } }]);
  expect(news.paths()[0]).toMatch(/^\/list-20\d{6}$/);
  news.release();
  await eventually(async () => expect((await master.runs('news')).length).toBeGreaterThan(1));
  expect(await master.call<object>('PATCH', '/jobs/news', { schedule: null })).not.toHaveProperty('nextTick');
});

test('serial dependants take extracted URLs, and extract the archives, once', async () => {
  const [master, news] = await Promise.all([startMaster(), startNews(3)]);
  await master.add('news', { ...news.task(), extract: TITLES });
  await master.add('comments', FED, { after: [{ job: 'news', field: 'comments' }] });
  await master.add(
    'rows',
    { extract: { ...TITLES, source: '../news/pages' } },
    { after: [{ job: 'news' }, { job: 'comments' }] },
  );
  await master.control('news', 'run');
  expect(await master.reaches('rows', 'FINISHED')).toMatchObject({
    totals: { pages: 3, rows: 3 },
    trigger: {
      runs: [
        { job: 'news', run: 1 },
        { job: 'comments', run: 2 },
      ],
    },
  });
  expect(master.stored('comments')).toEqual(['/comments/0', '/comments/1', '/comments/2']);
  expect(await master.runs('comments')).toHaveLength(1);
  await expect(master.call('DELETE', '/jobs/news')).rejects.toThrow('it is an upstream of comments, rows');
});

test('a parallel dependant waits, follows its upstream, and loses no link when the master is killed', async () => {
  const dataDir = scratch();
  const [first, news] = await Promise.all([startServe(dataDir, '--max-runs', '1'), startNews(40, 3)]);
  await first.add('news', news.task({ rules: [{ followStore: '.*/a/.*' }] }));
  await first.add('comments', FED, { after: [{ job: 'news', mode: 'parallel', links: '.*/comments/.*' }] });
  await first.control('news', 'run');
  await eventually(async () => {
    expect(await first.lastRun('comments')).toMatchObject({ totals: { stored: 3 }, workers: [{ state: 'WAITED' }] });
  });
  await first.kill();

  const second = await startServe(dataDir);
  await eventually(async () => expect((await second.lastRun('news')).workers[1].state).toBe('STARTED'));
  await second.control('news', 'stop');
  await news.trickle(second.reaches('news', 'STOP'));
  news.release();
  expect((await second.reaches('comments', 'STOP')).reason).toBe('its upstream news is STOP');
  await second.control('news', 'resume');
  expect(await second.reaches('comments', 'FINISHED')).toMatchObject({ id: 2 });
  expect(second.stored('comments')).toEqual(news.articles.map((_, n) => `/comments/${n}`).sort());
});
