import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { requireRun } from '../../src/jobs/queries.js';
import { writeRun } from '../../src/jobs/store/runs.js';
import { JobStore } from '../../src/jobs/store/store.js';
import { silentLogger } from '../../src/logger.js';
import { scratch } from '../support/scratch.js';
import { reply } from '../support/site.js';
import { eventually, startMaster, startNews, startServe, TITLES } from './harness.js';

test('a run crawls and extracts, and keeps its summary, log, records and results', async () => {
  const [master, news] = await Promise.all([startMaster(), startNews(3)]);
  expect(await master.add('news', { ...news.task(), extract: TITLES })).toMatchObject({ state: 'READY' });
  expect(await master.control('news', 'run')).toMatchObject({ state: 'WAITING_EXECUTED' });
  const run = await master.reaches('news', 'FINISHED');
  expect(run).toMatchObject({
    totals: { pages: 4, stored: 3, rows: 3, failed: 0 },
    workers: [{ state: 'FINISHED' }],
    summary: { crawl: { statuses: { 200: 4 } }, extract: { rows: 3 } },
  });
  expect(master.stored('news')).toEqual(news.articles);
  const { records } = await master.call<{ records: { values: object }[] }>('GET', '/runs/1/records');
  expect(records.map(({ values }) => values)).toContainEqual({ title: '新闻 1', comments: '/comments/1' });
  const download = await master.request('GET', '/runs/1/results');
  expect(download.headers.get('content-disposition')).toBe("attachment; filename*=UTF-8''run-1.jsonl");
  expect((await download.text()).trim().split('\n')).toHaveLength(3);
  expect(JSON.stringify(await master.call('GET', '/runs/1/log'))).toContain('EXECUTING -> FINISHED');
  await expect(master.control('news', 'suspend')).rejects.toThrow(
    '409 impossible-transition: cannot suspend job news: it is FINISHED',
  );
});

test('suspend, stop and a queue of one lose no page and store none twice', async () => {
  const [master, news, other] = await Promise.all([startMaster({ maxRuns: 1 }), startNews(60, 3), startNews(1)]);
  await master.add('news', news.task());
  await master.add('other', other.task());
  await master.control('news', 'run');
  await news.isHolding();
  await master.control('other', 'run');
  await expect(master.control('news', 'run')).rejects.toThrow('it is EXECUTING');
  await expect(master.call('DELETE', '/jobs/news')).rejects.toThrow('cannot remove');
  await eventually(async () => expect((await master.lastRun('news')).workers).toMatchObject([{ state: 'STARTED' }]));
  await master.control('news', 'suspend');
  expect((await master.job('other')).state).toBe('WAITING_EXECUTED');
  expect((await news.trickle(master.reaches('news', 'SUSPEND'))).workers).toMatchObject([{ state: 'SUSPEND' }]);
  await master.reaches('other', 'FINISHED');

  await master.control('news', 'resume');
  await master.reaches('news', 'EXECUTING');
  await master.control('news', 'stop');
  expect((await news.trickle(master.reaches('news', 'STOP'))).workers[1].state).toBe('STOPED');

  news.release();
  await master.control('news', 'run');
  expect(await master.reaches('news', 'FINISHED')).toMatchObject({ id: 1, sitting: 3, totals: { stored: 60 } });
  expect(master.stored('news')).toEqual(news.articles);
});

test('a run fails with its reason, and failed URLs are retried or cleared', async () => {
  const [master, news] = await Promise.all([startMaster(), startNews(3)]);
  const healthy = { ...news.routes };
  Object.assign(news.routes, { '/': reply(500), '/a/01': reply(500), '/a/02': reply(500) });
  await master.add('news', { ...news.task(), extract: { ...TITLES, sinks: ['news.jsonl'] } });
  await master.control('news', 'run');
  expect((await master.reaches('news', 'FAILED')).reason).toContain(`no seed could be fetched: ${news.origin}/`);

  news.routes['/'] = healthy['/'];
  await master.control('news', 'resume');
  await master.reaches('news', 'FINISHED');
  expect(await master.call('GET', '/jobs/news/failed?limit=1')).toMatchObject({
    total: 2,
    failed: [{ reason: 'http-500' }],
  });

  news.routes['/a/01'] = healthy['/a/01'];
  await master.control('news', 'retry');
  expect((await master.reaches('news', 'FINISHED')).trigger).toEqual({ type: 'retry' });
  expect(master.stored('news')).toEqual(['/a/00', '/a/01']);
  expect(readFileSync(join(master.dataDir, 'jobs/news/news.jsonl'), 'utf8')).toMatch(/新闻 0.*\n.*新闻 1/);
  expect(await master.call('DELETE', '/jobs/news/failed')).toEqual({ cleared: 1 });
  await expect(master.control('news', 'retry')).rejects.toThrow('it has no failed URLs');
});

test('a run completes though its worker is killed, and then its master', async () => {
  const dataDir = scratch();
  const [first, news] = await Promise.all([startServe(dataDir), startNews(10, 5)]);
  const workerPid = (sitting: number) =>
    eventually(async () => {
      const worker = (await first.lastRun('news')).workers[sitting - 1];
      expect(worker.state).toBe('STARTED');
      return worker.pid as number;
    });
  await first.add('news', { ...news.task(), extract: TITLES });
  await first.control('news', 'run');
  await news.isHolding();
  process.kill(await workerPid(1), 'SIGKILL');
  const orphan = await workerPid(2);
  await first.kill();
  await eventually(() => expect(isRunning(orphan)).toBe(false));

  news.release();
  const second = await startServe(dataDir);
  const run = await second.reaches('news', 'FINISHED');
  expect(run.workers.map(({ state }) => state)).toEqual(['DESTROY', 'DESTROY', 'FINISHED']);
  expect(run).toMatchObject({ id: 1, totals: { stored: 10, rows: 10 } });
  expect(second.stored('news')).toEqual(news.articles);
  expect(readFileSync(run.results[0].path, 'utf8').trim().split('\n')).toHaveLength(10);
});

test('a run that finished unheard is not crawled again', async () => {
  const [master, news] = await Promise.all([startMaster(), startNews(2)]);
  await master.add('news', news.task());
  await master.control('news', 'run');
  await master.reaches('news', 'FINISHED');
  // The note and the store as they are when the worker is killed just after its journal is closed.
  const note = join(master.dataDir, 'private/state/news/job-run.json');
  writeFileSync(note, JSON.stringify({ ...JSON.parse(readFileSync(note, 'utf8')), outcome: undefined }));
  const store = await JobStore.open(
    { type: 'sqlite', path: join(master.dataDir, 'private/jobs.sqlite') },
    silentLogger,
  );
  await store.step(async ({ sql }) => writeRun(sql, { ...(await requireRun(sql, 1)), state: 'WAITING_EXECUTED' }));
  await store.close();
  expect(await master.reaches('news', 'FINISHED')).toMatchObject({ id: 1, sitting: 2 });
  expect(news.paths()).toHaveLength(3);
});

/** An orphan that has exited stays a zombie where no init process collects it. */
function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  } catch {
    return false;
  }
}
