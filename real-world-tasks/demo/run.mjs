// `npm run demo`: serves the news site, crawls it, extracts it into SQLite and shows the rows.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import { startNewsSite } from './site.mjs';

const TASK = 'real-world-tasks/demo/news.spring.xml';
const OUT = 'crawled-pages/demo';
const DATABASE = `${OUT}/news.sqlite`;

async function run(command, ...args) {
  console.log(`\n$ bin/${command} ${args.join(' ')}`);
  const env = { ...process.env, NO_PROXY: '127.0.0.1', no_proxy: '127.0.0.1' };
  const [status] = await once(spawn(process.execPath, [`bin/${command}`, ...args], { stdio: 'inherit', env }), 'exit');
  if (status !== 0) process.exit(status ?? 1);
}

rmSync(OUT, { recursive: true, force: true });
const site = await startNewsSite();
console.log(`Serving a news site at ${site.origin}/ (half of its stories are in GBK).`);
await run('runcrawl', TASK, '-D', `SITE=${site.origin}`, '-D', `OUT=${OUT}`);
site.close();
await run('runextract', TASK, OUT, '--output', DATABASE, '--fresh');

const query = 'SELECT title, published, views FROM news ORDER BY published DESC LIMIT 10';
console.log(`\n${query};`);
console.table(new DatabaseSync(DATABASE).prepare(query).all());
