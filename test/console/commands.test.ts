import { expect, test } from 'vitest';
import { startNews, startServe, TITLES } from '../jobs/harness.js';
import { runCommand } from '../support/command.js';
import { scratch } from '../support/scratch.js';

test('the job commands find the server by themselves, and say when there is none', async () => {
  const news = await startNews(2);
  const cwd = scratch({
    'news.json': JSON.stringify({ ...news.task(), extract: TITLES }),
    'bad.yaml': 'crawl:\n  seed: []',
  });
  const job = (...args: string[]) => runCommand('crawlerengine', ['job', ...args], { cwd });
  const failure = (status: number, message: string) => ({ status, stderr: expect.stringContaining(message) });
  expect(await job('list')).toMatchObject(failure(1, 'Start one with "crawlerengine serve"'));

  const server = await startServe(`${cwd}/crawlerengine-data`);
  expect(server.output.stderr).toContain(`Token: ${server.token}`);
  expect(await runCommand('crawlerengine', ['serve', '--port', '0'], { cwd })).toMatchObject(
    failure(1, 'already serves'),
  );
  expect(await job('add', 'bad.yaml')).toMatchObject(failure(2, 'bad.yaml:2:'));
  expect((await job('add', 'news.json', '--cron', '0 6 1 1 *')).stdout).toContain('Added job news.');
  expect(await job('run', 'nwes')).toMatchObject(failure(2, 'did you mean news?'));
  expect(await job('run', 'news', '--wait')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('2 stored, 2 rows'),
  });
  expect((await job('list')).stdout).toMatch(/news +FINISHED +0 6 1 1 \*/);
  expect(JSON.parse((await job('history', '--json')).stdout).runs).toMatchObject([{ id: 1, state: 'FINISHED' }]);
  expect(await job('stop', 'news')).toMatchObject(failure(2, 'cannot stop job news: it is FINISHED'));
  const wrong = await runCommand('crawlerengine', ['job', 'list', '--server', server.url], {
    env: { CRAWLERENGINE_TOKEN: 'wrong' },
  });
  expect(wrong).toMatchObject(failure(1, 'wants its token'));
  expect((await job('remove', 'news')).stdout).toContain('Removed job news');
  expect((await server.kill('SIGTERM')).status).toBe(0);
});
