import { execFile } from 'node:child_process';
import { cpSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { ROOT } from '../support/command.js';
import { scratch } from '../support/scratch.js';
import { html, links, startSite } from '../support/site.js';
import { numbered, slowly } from './support.js';

test('a run long enough to tune V8 says nothing of it, and leaves compiled code that the next run takes', async () => {
  const paths = numbered(80);
  const site = await startSite({
    ...Object.fromEntries(paths.map((path) => [path, 'text'])),
    '/': links(...paths, '/last'),
    '/last': slowly(800, html('text')),
  });
  const task = { crawl: { seeds: [`${site.origin}/`], rules: [{ followStore: '.*' }], savers: [{ pages: 'out' }] } };
  const cwd = scratch({ 'task.json': JSON.stringify(task) });
  for (const name of ['bin', 'dist', 'package.json']) {
    cpSync(join(ROOT, name), join(cwd, name), { recursive: true, filter: (path) => !path.endsWith('.cache') });
  }
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  const cache = join(cwd, 'dist/cli/.cache');
  const writtenAt = [];
  for (let run = 0; run < 2; run++) {
    const { stderr } = await promisify(execFile)(process.execPath, ['bin/runcrawl', 'task.json'], { cwd });
    expect(stderr).toMatch(/^Stored 82 pages/);
    writtenAt.push(statSync(join(cache, readdirSync(cache)[0])).mtimeMs);
  }
  expect(writtenAt[1]).toBe(writtenAt[0]);
});
