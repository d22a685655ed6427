import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { startNewsSite } from '../../real-world-tasks/demo/site.mjs';
import { ROOT, runCommand } from '../support/command.js';
import { available } from '../support/installed.js';
import { scratch } from '../support/scratch.js';
import { html, reply, startSite } from '../support/site.js';

const PYTHON_DOCS = '/usr/share/doc/python3.11/html';
const taskPath = (name: string) => join(ROOT, 'real-world-tasks', name);

test('the demo shows rows from both charsets', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, [taskPath('demo/run.mjs')], { cwd: ROOT });
  expect(stdout).toMatch(/镕铁博物馆下月开放.*2026-01-24T14:48:00/);
  expect(stdout).toContain('The harbour tram extends its hours');
});

test('the daily task extracts only the new articles', async () => {
  const site = await startNewsSite({ stories: 4 });
  onTestFinished(site.close);
  const cwd = scratch();
  const run = async () =>
    (
      await runCommand(
        'runcrawl',
        [taskPath('daily-news.yaml'), '--extract', '-D', `SITE=${site.origin}`, '-D', 'DELAY_MS=0'],
        { cwd },
      )
    ).stderr;
  expect(await run()).toContain('Extracted 4 rows');
  site.stories = 5;
  expect(await run()).toContain('Extracted 1 row');
});

test.skipIf(!available('python3.11-doc', existsSync(PYTHON_DOCS)))(
  "the Python task reads Debian's copy of the manual",
  async () => {
    const serve = async (request, response) =>
      (await readFile(PYTHON_DOCS + request.url).then(html, () => reply(404)))(request, response);
    const { origin } = await startSite({ '*': serve });
    const [cwd, task] = [scratch(), taskPath('python-docs.spring.xml')];
    await runCommand('runcrawl', [task, '-D', `SITE=${origin}`], { cwd });
    const { stdout } = await runCommand('runextract', [task, 'crawled-pages'], { cwd });
    const rows = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(rows.length).toBeGreaterThan(230);
    expect(rows.find(({ module }) => module === 'json')).toEqual({
      url: `${origin}/library/json.html`,
      module: 'json',
      title: 'json — JSON encoder and decoder',
      source: 'Lib/json/__init__.py',
      functions: ['json.dump', 'json.dumps', 'json.load', 'json.loads'],
    });
  },
);
