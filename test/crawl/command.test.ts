import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { runCommand, startCommand } from '../support/command.js';
import { scratch } from '../support/scratch.js';
import { html, links, reply, startSite } from '../support/site.js';
import { numbered, pagesIn } from './support.js';

const taskFor = (origin: string, more = '') =>
  `crawl:\n  seeds: ${origin}/\n  rules: {followStore: .*}\n  savers: {pages: out}\n${more}`;

test.each(['runcrawl', 'runextract', 'createbloomfilter', 'crawlerengine'])(
  '%s has --help with examples, and --version',
  async (name) => {
    expect(await runCommand(name, ['--help'])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('Examples:'),
    });
    expect((await runCommand(name, ['--version'])).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
    expect((await runCommand(name, ['--nonsense'])).status).toBe(2);
  },
);

test('several tasks run in turn, and one bad file stops them all before any request', async () => {
  const site = await startSite({ '/': 'page' });
  const cwd = scratch({
    'a.yaml': taskFor(site.origin),
    'b.yaml': taskFor(site.origin),
    'bad.yaml': taskFor(site.origin, '  maxDept: 2'),
  });
  const refused = await runCommand('runcrawl', ['a.yaml', 'bad.yaml'], { cwd });
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringMatching(/^bad\.yaml:5: .*maxDepth/) });
  expect(site.requests).toEqual([]);
  expect(existsSync(join(cwd, 'out'))).toBe(false);

  expect(await runCommand('runcrawl', ['a.yaml', 'b.yaml'], { cwd })).toMatchObject({ status: 0, stdout: '' });
  expect(readdirSync(join(cwd, 'out')).join(' ')).toMatch(/^a_[\d-]{19}\.pages b_[\d-]{19}\.pages$/);
});

test('a failed page is logged as JSON and counted, and no reachable seed is exit 1', async () => {
  const site = await startSite({ '/': links('/gone') });
  const cwd = scratch({ 'task.yaml': taskFor(site.origin) });
  const { status, stderr } = await runCommand('runcrawl', ['task.yaml', '--log-file', 'log'], { cwd });
  expect(status).toBe(0);
  expect(stderr).toMatch(/^Stored 1 page .*\n {2}in .*\.pages\nFailed: 1\n {2}1 http-404 .*\/gone\n.*--retry-failed/);
  expect(JSON.parse(readFileSync(join(cwd, 'log'), 'utf8'))).toMatchObject({
    level: 40,
    url: `${site.origin}/gone`,
    reason: 'http-404',
  });

  site.routes['/'] = reply(403);
  expect(await runCommand('runcrawl', ['task.yaml'], { cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no seed could be fetched'),
  });
});

test('--retry-failed passes over a task that has no failed URLs', async () => {
  const [sound, faulty] = [await startSite({ '/': 'page' }), await startSite({ '/': links('/gone') })];
  const cwd = scratch({ 'a.yaml': taskFor(sound.origin), 'b.yaml': taskFor(faulty.origin) });
  await runCommand('runcrawl', ['a.yaml', 'b.yaml'], { cwd });
  faulty.routes['/gone'] = 'page';
  expect(await runCommand('runcrawl', ['a.yaml', 'b.yaml', '--retry-failed'], { cwd })).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/a\.yaml left no failed URLs.*Stored 1 page/s),
  });
});

test('a plugin loads from the task, with its properties', async () => {
  const site = await startSite({ '/': 'page' });
  const cwd = scratch({
    'task.yaml': taskFor(site.origin, '  plugins: {plugin: ./sign.mjs, properties: {key: abc}}'),
    'sign.mjs': "export default ({ key }) => ({ onRequest(request) { request.headers['x-key'] = key; } });",
  });
  expect((await runCommand('runcrawl', ['task.yaml'], { cwd })).status).toBe(0);
  expect(site.requests.at(-1)?.headers['x-key']).toBe('abc');
});

describe.skipIf(process.platform === 'win32')('while a request hangs', () => {
  async function hangingCrawl() {
    const held = [];
    const site = await startSite({
      '/': links(...numbered(4)),
      '/p1': (...exchange) => held.push(exchange),
      '*': 'page',
    });
    const cwd = scratch({ 'task.yaml': taskFor(site.origin, '  maxThreads: 1') });
    const run = startCommand('runcrawl', ['task.yaml'], { cwd });
    await vi.waitUntil(() => held.length > 0, 30_000);
    site.routes['/p1'] = 'page';
    const interrupt = async () => {
      run.child.kill('SIGINT');
      await vi.waitUntil(() => run.output.stderr.includes('Ctrl-C again'), 30_000);
    };
    const again = (...flags) => runCommand('runcrawl', ['task.yaml', ...flags], { cwd });
    const stored = async () => (await pagesIn(join(cwd, 'out'))).map(({ path }) => path);
    return { ...run, site, interrupt, again, stored, answer: () => html('page')(...held[0]) };
  }

  test('a second run is refused, and the first Ctrl-C finishes the request and says how to go on', async () => {
    const { site, ended, interrupt, again, stored, answer } = await hangingCrawl();
    expect(await again()).toMatchObject({ status: 1, stderr: expect.stringContaining('already running') });
    await interrupt();
    answer();
    expect(await ended).toMatchObject({
      status: 130,
      stderr: expect.stringContaining('2 URLs queued. Run the same command'),
    });
    expect((await again()).status).toBe(0);
    expect(await stored()).toEqual(['/', ...numbered(4)]);
    expect(site.paths()).toHaveLength(5);
  });

  test('the second Ctrl-C leaves at once, and --fresh starts over', async () => {
    const { site, child, ended, interrupt, again } = await hangingCrawl();
    await interrupt();
    child.kill('SIGINT');
    expect((await ended).status).toBe(130);
    site.requests.length = 0;
    expect((await again('--fresh')).stderr).toMatch(/^Stored 5 pages of 5 fetched \(.*\) in /);
    expect(site.paths()).toHaveLength(5);
  });
});
