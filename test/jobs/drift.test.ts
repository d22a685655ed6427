import { expect, test } from 'vitest';
import { startCommand } from '../support/command.js';
import { startMaster, startNews, TITLES } from './harness.js';

test('job accept-drift starts a new baseline, once', async () => {
  const [master, news] = await Promise.all([startMaster(), startNews(30)]);
  await master.add('news', { ...news.task(), extract: TITLES });
  const verdict = async () => {
    await master.control('news', 'run');
    return (await master.reaches('news', 'FINISHED')).summary?.crawl;
  };
  await verdict();
  for (const path of news.articles) news.routes[path] = '<h2>新闻</h2><a href="/comments/0">comments</a>';
  expect((await verdict())?.drift).toContainEqual(expect.objectContaining({ field: 'title' }));

  const accept = startCommand('crawlerengine', ['job', 'accept-drift', 'news', '--data-dir', master.dataDir]);
  await accept.ended;
  expect(accept.child.exitCode).toBe(0);
  expect(await verdict()).toMatchObject({ drift: [], driftFree: true });

  for (const path of news.articles) news.routes[path] = '<h2>新闻</h2>';
  expect((await verdict())?.drift).not.toEqual([]);
});
