import { readdirSync, readFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { findToken } from '../../src/console/access.js';
import { type ServeOptions, serve } from '../../src/console/serve.js';
import { dataFolderAt } from '../../src/jobs/data-folder.js';
import type { JobDetail, RunDetail, RunView } from '../../src/jobs/queries.js';
import type { JobState } from '../../src/jobs/states.js';
import { silentLogger } from '../../src/logger.js';
import { startCommand } from '../support/command.js';
import { scratch } from '../support/scratch.js';
import { html, links, startSite } from '../support/site.js';

// These tests start many processes, which is slow on a busy machine.
vi.setConfig({ testTimeout: 180_000 });

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 45_000, interval: 50 });

function clientOf(url: string, dataDir: string) {
  const token = findToken(dataFolderAt(dataDir)) as string;
  const request = (method: string, path: string, body?: object) =>
    fetch(`${url}/api${path}`, {
      method,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    });
  async function call<Answer>(method: string, path: string, body?: object): Promise<Answer> {
    const response = await request(method, path, body);
    const answer = await response.json();
    if (!response.ok) throw new Error(`${response.status} ${answer.error.code}: ${answer.error.message}`);
    return answer;
  }
  const job = (name: string) => call<JobDetail>('GET', `/jobs/${name}`);
  const lastRun = async (name: string) => call<RunDetail>('GET', `/runs/${(await job(name)).lastRun?.id}`);
  return {
    ...{ url, dataDir, token, request, call, job, lastRun },
    add: (name: string, task: string | object, more = {}) =>
      call<JobDetail>('POST', '/jobs', { name, task: typeof task === 'string' ? task : JSON.stringify(task), ...more }),
    control: (name: string, control: string) => call<RunView>('POST', `/jobs/${name}/${control}`),
    runs: async (name: string) => (await call<{ runs: RunView[] }>('GET', `/runs?job=${name}`)).runs,
    /** Waits until the job is in `state` and, unless that is EXECUTING, has no workers. */
    reaches: (name: string, state: JobState) =>
      eventually(async () => {
        const run = await lastRun(name);
        expect(run, run.reason).toMatchObject({ state, live: state === 'EXECUTING' });
        return run;
      }),
    /** The paths of the pages in the job's archives, sorted, repeats included. */
    stored(name: string): string[] {
      const dir = join(dataDir, 'jobs', name, 'pages');
      const text = readdirSync(dir).map((file) => readFileSync(join(dir, file), 'utf8'));
      return [...text.join('').matchAll(/URL:http:\/\/[^/]+(.*)/g)].map(([, path]) => path).sort();
    },
  };
}

/** A master in this process. Its workers are real processes. */
export async function startMaster(options: Partial<ServeOptions> = {}) {
  const dataDir = options.dataDir ?? scratch();
  const serving = await serve({
    ...{ dataDir, host: '127.0.0.1', port: 0, maxRuns: 4, allowedHosts: [], logger: silentLogger },
    allowed: { code: false, env: [], paths: [] },
    ...options,
  });
  onTestFinished(serving.close);
  return { ...clientOf(serving.url, dataDir), close: serving.close };
}

/** A master in a process of its own. */
export async function startServe(dataDir: string, ...args: string[]) {
  const command = startCommand('crawlerengine', ['serve', '--port', '0', '--data-dir', dataDir, ...args]);
  const kill = async (signal: NodeJS.Signals = 'SIGKILL') => {
    command.child.kill(signal);
    return command.ended;
  };
  onTestFinished(async () => void (await kill()));
  await eventually(() => expect(command.output.stderr).toContain('Serving'));
  const url = command.output.stderr.match(/ at (http:\S+)/)?.[1] as string;
  return { ...clientOf(url, dataDir), output: command.output, kill };
}

/** A list page and its articles. Those from `heldFrom` on get no answer until `release` is called. */
export async function startNews(count: number, heldFrom = count) {
  const articles = Array.from({ length: count }, (_, n) => `/a/${String(n).padStart(2, '0')}`);
  const held: (() => void)[] = [];
  let holding = true;
  const site = await startSite({ '/': links(...articles) });
  for (const [n, path] of articles.entries()) {
    const page = html(`<h1>新闻 ${n}</h1><a href="/comments/${n}">comments</a>`);
    site.routes[path] = (request, response: ServerResponse) => {
      if (holding && n >= heldFrom) held.push(() => page(request, response));
      else page(request, response);
    };
    site.routes[`/comments/${n}`] = `<p>comments ${n}`;
  }
  return {
    ...site,
    articles,
    task: (crawl = {}) => ({
      crawl: {
        seeds: [`${site.origin}/`],
        rules: [{ store: '.*/a/.*' }],
        savers: [{ pages: 'pages' }],
        maxThreads: 2,
        retries: 0,
        timeoutMs: 180_000,
        ...crawl,
      },
    }),
    isHolding: () => eventually(() => expect(held.length).toBeGreaterThan(0)),
    /** Answers slowly until `halted` settles, so that a worker can wind down but not reach the end. */
    trickle<T>(halted: Promise<T>): Promise<T> {
      const timer = setInterval(() => held.shift()?.(), 500);
      return halted.finally(() => clearInterval(timer));
    },
    release(): void {
      holding = false;
      for (const answer of held.splice(0)) answer();
    },
  };
}

export const TITLES = { rules: [{ table: 'news', fields: { title: 'text://h1', comments: 'text://a/@href' } }] };

/** A crawl that has no seeds but those that it is handed. */
export const FED = { crawl: { rules: [{ store: '.*' }], savers: [{ pages: 'pages' }] } };
