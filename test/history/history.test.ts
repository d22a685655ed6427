import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { readBloomFile } from '../../src/history/bloom-file.js';
import type { DataSource, HistorySpec } from '../../src/task/common-specs.js';
import { query } from '../sinks/sitting.js';
import { runCommand } from '../support/command.js';
import { MARIADB, type Mariadb, startMariadb } from '../support/mariadb.js';
import { POSTGRES, type Postgres, startPostgres } from '../support/postgres.js';
import { scratch } from '../support/scratch.js';
import { openSitting, pages, runWith } from './sitting.js';

const historyIn = (dataSource: DataSource, tableName = 'seen urls'): HistorySpec => ({
  dataSource,
  tableName,
  bufferSize: 10,
});
const urlsIn = async ({ dataSource, tableName }: HistorySpec) =>
  (await query(dataSource, `SELECT url FROM \`${tableName}\` ORDER BY id`)).map(({ url }) => url);
const insert = ({ dataSource }: HistorySpec, urls: string[]) =>
  query(dataSource, `INSERT INTO \`seen urls\` (url) VALUES ${urls.map((url) => `('${url}')`)}`, 'SELECT 1');

function behavesAsAHistory(newSource: () => Promise<DataSource>): void {
  test('remembers each URL once, and topic matches in their own table', async () => {
    const history = historyIn(await newSource());
    const topic = { words: ['a'], history: historyIn(history.dataSource, 'matches') };
    for (const urls of [pages(0, 25), pages(20, 30)]) {
      const { stored, finish } = await openSitting({ history, topic });
      stored.rememberTopicMatch(pages(21, 22)[0]);
      await finish(urls);
    }
    expect(await urlsIn(history)).toEqual(pages(0, 30));
    expect(await urlsIn(topic.history)).toEqual(pages(21, 22));
    expect(pages(0, 60).filter((await runWith({ history })).has)).toEqual(pages(0, 30));
  });

  test.each([false, true])("knows the Java program's spellings (Bloom file: %s)", async (bloom) => {
    const history = historyIn(await newSource());
    await runWith({ history });
    const rows = ['/新闻/1?k=洪', '/a?y=2&x=1&utm_id=3', '/b#top', '/c/../d e', '/%7euser'];
    await insert(history, [...rows.map((path) => `http://example.org${path}`), 'http://EXAMPLE.org:80', 'no url']);
    const { has } = await runWith({
      history,
      ignoreParams: ['utm_*'],
      bloomPath: bloom ? join(scratch(), 'a.bf') : undefined,
    });
    const known = [
      '/%E6%96%B0%E9%97%BB/1?k=%E6%B4%AA',
      '/%E6%96%B0%E9%97%BB/1?k=%BA%E9',
      '/a?x=1&y=2',
      '/b',
      '/d%20e',
      '/~user',
      '/',
    ];
    expect([...known, '/B', '/a?x=1'].filter((path) => has(`http://example.org${path}`))).toEqual(known);
  });

  test('a URL too long for the column is remembered, and not confused with its neighbour', async () => {
    const history = historyIn(await newSource());
    const long = `http://example.org/${'x'.repeat(1500)}`;
    await runWith({ history }, [`${long}1`]);
    const { has } = await runWith({ history }, [`${long}1`]);
    expect([has(`${long}1`), has(`${long}2`), has(long.slice(0, 1024))]).toEqual([true, false, false]);
    expect(await urlsIn(history)).toHaveLength(1);
  });

  test('requests that differ only in their body are different pages', async () => {
    const settings = { history: historyIn(await newSource()), ignoreParams: ['t'] };
    const urls = ['#0123456789abcdef', '#fedcba9876543210', ''].map((digest) => `http://example.org/api?t=1${digest}`);
    await runWith(settings, [urls[0]]);
    expect(urls.map((await runWith(settings)).has)).toEqual([true, false, false]);
  });

  test('a Bloom file takes in the rows that it lacks, and reads no others', async () => {
    const history = historyIn(await newSource());
    const bloomPath = join(scratch(), 'a.bf');
    await runWith({ history }, pages(0, 5));
    await runWith({ history, bloomPath }, pages(5, 8));
    await insert(history, pages(8, 9));
    await query(history.dataSource, `UPDATE \`seen urls\` SET url = '${pages(15, 16)}' WHERE id = 1`, 'SELECT 1');
    expect(pages(0, 20).filter((await runWith({ history, bloomPath })).has)).toEqual(pages(0, 9));
  });

  test('nodes that both stored a page add one row', async () => {
    const history = historyIn(await newSource());
    const nodes = [
      await openSitting({ history }, { sharedRun: 'r' }),
      await openSitting({ history }, { sharedRun: 'r' }),
    ];
    await nodes[0].finish(pages(0, 6));
    await nodes[1].finish(pages(3, 9));
    expect(await urlsIn(history)).toEqual(pages(0, 9));
  });

  test('a table that is no history is refused', async () => {
    const source = await newSource();
    await query(source, 'CREATE TABLE t (link TEXT)', 'SELECT 1');
    await expect(runWith({ history: historyIn(source, 't') })).rejects.toThrow('the table t has no column url');
  });
}

describe('SQLite', () => behavesAsAHistory(async () => ({ type: 'sqlite', path: join(scratch(), 'history.sqlite') })));

describe.skipIf(!MARIADB)('MariaDB', () => {
  let server: Mariadb;
  beforeAll(async () => {
    server = await startMariadb(['--sql-mode=']);
  });
  afterAll(() => server.close());
  behavesAsAHistory(() => server.createDatabase());
});

test('createbloomfilter adds to a file, and replaces it with --fresh', async () => {
  const cwd = scratch({
    'none.yaml': 'crawl: {seeds: ["http://example.org/"]}',
    'task.xml': `<beans>
      <bean id="db" class="org.sqlite.SQLiteDataSource"><property name="url" value="jdbc:sqlite:h.sqlite"/></bean>
      <bean id="bloomFilterInit" class="bit.crawl.bloomfilter.BloomFilterInit">
        <property name="crawlHistory"><bean class="bit.crawl.crawler.CrawlHistory">
          <property name="dataSource" ref="db"/><property name="tableName" value="seen"/>
        </bean></property>
      </bean></beans>`,
  });
  const bloomPath = join(cwd, 'bloomFilter.bf');
  await runWith({ history: historyIn({ type: 'sqlite', path: join(cwd, 'h.sqlite') }, 'seen') }, pages(0, 5));
  await runWith({ bloomPath }, pages(5, 7));
  expect(await runCommand('createbloomfilter', ['task.xml'], { cwd })).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/Read 5 rows.*holds 7 URLs/),
  });
  await runCommand('createbloomfilter', ['task.xml', '--fresh'], { cwd });
  expect(pages(0, 9).filter(readBloomFile(bloomPath).has)).toEqual(pages(0, 5));
  expect(await runCommand('createbloomfilter', ['none.yaml'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no bloomFilterInit'),
  });
});

describe.skipIf(!POSTGRES)('PostgreSQL', () => {
  let server: Postgres;
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server.close());
  behavesAsAHistory(() => server.createDatabase());

  test('createbloomfilter reads its table', async () => {
    const history = historyIn(await server.createDatabase(), 'seen');
    await runWith({ history }, pages(0, 5));
    const cwd = scratch({ 'task.json': JSON.stringify({ bloomInit: { history, bloomPath: 'seen.bf' } }) });
    await runCommand('createbloomfilter', ['task.json'], { cwd });
    expect(pages(0, 9).filter(readBloomFile(join(cwd, 'seen.bf')).has)).toEqual(pages(0, 5));
  });
});
