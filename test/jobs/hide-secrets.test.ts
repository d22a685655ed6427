import { expect, test, vi } from 'vitest';
import { secretHider } from '../../src/jobs/hide-secrets.js';
import { startMaster, startNews, TITLES } from './harness.js';

test('hides secrets in URLs, and leaves the same words alone elsewhere', () => {
  vi.stubEnv('FEED_SECRET', '口令-of-the-feed');
  const text = `password: crawlerengine\nseeds: [http://a/\${FEED_SECRET}]`;
  const hide = secretHider({ text, define: {} }, { code: false, env: ['FEED_SECRET'], paths: [] });
  const harmless = ['/srv/crawlerengine/rows.csv', 'http://crawlerengine/?page=2', 7, null];
  expect(hide(harmless)).toEqual(harmless);
  expect(hide({ why: [`at ${new URL('http://a/口令-of-the-feed')} or http://a/?sig=1&page=2`] })).toEqual({
    why: ['at http://a/*** or http://a/?sig=***&page=2'],
  });
  vi.unstubAllEnvs();
});

test('no answer about a run, a trial or a bad task quotes the secrets in its URLs', async () => {
  const [master, news] = await Promise.all([startMaster(), startNews(1)]);
  const seeds = [`${news.origin}/gone?api_key=hunter-one`, `${news.origin}/gone/\${FEED_SECRET}`];
  await master.add('news', { ...news.task({ seeds }), extract: TITLES }, { define: { FEED_SECRET: 'hunter-two' } });
  await master.control('news', 'run');
  const { id } = await master.reaches('news', 'FAILED');
  const mistyped = (await master.job('news')).task.replaceAll('http://', 'htp://');
  const answers = await Promise.all([
    ...['/jobs', '/jobs/news/failed', `/runs/${id}`, `/runs/${id}/log`].map((path) => master.call('GET', path)),
    master.call('POST', `/try?url=${encodeURIComponent(seeds[0])}`, { name: 'news' }),
    master.call('POST', '/validate', { name: 'news', task: mistyped }),
  ]);
  for (const answer of answers) {
    expect(JSON.stringify(answer)).toContain('***');
    expect(JSON.stringify(answer)).not.toContain('hunter');
  }
});
