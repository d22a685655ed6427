import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { runCommand } from '../support/command.js';
import { MARIADB, startMariadb } from '../support/mariadb.js';
import { scratch } from '../support/scratch.js';
import { links, startSite } from '../support/site.js';

test.skipIf(!MARIADB)('crawl, createbloomfilter, crawl only what is new, extract into an existing table', async () => {
  const server = await startMariadb();
  onTestFinished(() => server.close());
  const dataSource = await server.createDatabase();
  await server.query(dataSource, 'CREATE TABLE `news items` (id SERIAL, title VARCHAR(99)) CHARSET=utf8mb4');
  const site = await startSite({ '/': links('/1', '/2'), '/1': '<h1>一</h1>', '/2': '<h1>二😎</h1>' });
  const history = { dataSource, tableName: 'history' };
  const task = {
    crawl: { seeds: [`${site.origin}/`], rules: [{ store: '.*/\\d' }], savers: [{ pages: 'archives' }], history },
    bloomInit: { history },
    extract: { rules: [{ table: 'news items', fields: { title: 'text://h1' } }], sinks: [{ type: 'sql', dataSource }] },
  };
  const cwd = scratch({ 'task.json': JSON.stringify(task) });
  const run = async (command: string, ...args: string[]): Promise<void> => {
    const { status, stderr } = await runCommand(command, ['task.json', ...args], { cwd });
    expect(status, stderr).toBe(0);
    expect(stderr).not.toContain(dataSource.password);
  };

  await run('runcrawl');
  await run('createbloomfilter');
  Object.assign(site.routes, { '/': links('/1', '/2', '/3'), '/3': '<h1>三</h1>' });
  site.requests.length = 0;
  await run('runcrawl');
  expect(site.paths()).toEqual(['/', '/3']);
  expect(readdirSync(cwd)).toContain('bloomFilter.bf');
  expect(await server.query(dataSource, 'SELECT url FROM history')).toHaveLength(3);

  await run('runextract', 'archives');
  const rows = await server.query(dataSource, 'SELECT title FROM `news items`');
  expect(rows.map(({ title }) => title).sort()).toEqual(['一', '三', '二😎']);
});
