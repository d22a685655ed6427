import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { readArchives } from '../../src/archive/read-archives.js';
import { clusterSettings } from '../../src/cluster/settings.js';
import { sharedCrawl } from '../../src/cluster/shared-crawl.js';
import { openDatabase } from '../../src/sql/database.js';
import { defineTask } from '../../src/task/load.js';
import { startCommand } from '../support/command.js';
import { scratch } from '../support/scratch.js';
import { html, links, startSite } from '../support/site.js';

vi.setConfig({ testTimeout: 180_000 });

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 90_000, interval: 25 });

/** For tests in which a lease must run out. Those in which none may, use `LONG_LEASE`. */
export const SHORT_LEASE = ['--lease', '2'];
export const LONG_LEASE = ['--lease', '60'];

/** A process that is killed when the test ends. */
export function startProcess(...args: Parameters<typeof startCommand>) {
  const command = startCommand(...args);
  const kill = (signal: NodeJS.Signals = 'SIGKILL') => {
    command.child.kill(signal);
    return command.ended;
  };
  onTestFinished(async () => void (await kill()));
  return { ...command, kill, says: (text: string) => eventually(() => expect(command.output.stderr).toContain(text)) };
}

/**
 * A binary tree of `count` pages with links back and across. Only `allow(n)` requests are answered, at first none, so
 * that a test can act in the middle of a crawl however slow the machine is.
 */
export async function startTree(count: number, delayMs = 5) {
  const paths = Array.from({ length: count }, (_, n) => `/p/${n}`);
  const held: (() => void)[] = [];
  const stats = { allowed: 0, answered: 0, inFlight: 0, mostInFlight: 0 };
  const pump = (): void => {
    for (; stats.answered < stats.allowed && held.length > 0; stats.answered++)
      setTimeout(held.shift() as () => void, delayMs);
  };
  const site = await startSite({});
  for (const [n, path] of paths.entries()) {
    const targets = [2 * n + 1, 2 * n + 2, n >> 1, (n * 7) % (n + 1)].filter((target) => target < count);
    const page = html(`<h1>第 ${n} 页</h1>${links(...targets.map((target) => paths[target]))}`);
    site.routes[path] = (request, response) => {
      stats.mostInFlight = Math.max(stats.mostInFlight, ++stats.inFlight);
      const answer = (): void => {
        stats.inFlight--;
        page(request, response);
      };
      held.push(answer);
      pump();
    };
  }
  return {
    ...site,
    stats,
    all: paths.toSorted(),
    crawl: {
      seeds: [`${site.origin}/p/0`],
      rules: [{ followStore: '.*' }],
      maxThreads: 2,
      maxPerHost: 8,
      timeoutMs: 170_000,
    },
    allow(total = Infinity): void {
      stats.allowed = total;
      pump();
    },
    /** Lets `least` requests be answered in all, and waits until `requests` more are being held. */
    async advance(least: number, requests: number): Promise<void> {
      stats.allowed = Math.max(stats.allowed, least);
      pump();
      await eventually(() => expect([stats.answered >= least, held.length >= requests]).toEqual([true, true]));
    },
  };
}

/** The paths of the pages in the archives under `dir`, sorted, repeats included. A killed node's last page may be cut off. */
export async function storedIn(...dirs: string[]): Promise<string[]> {
  const paths: string[] = [];
  const files = dirs.flatMap((dir) =>
    readdirSync(dir)
      .filter((name) => name.endsWith('.pages'))
      .map((name) => join(dir, name)),
  );
  for await (const { pages } of readArchives(files, { onDamage: ({ truncated }) => expect(truncated).toBe(true) }))
    paths.push(...pages.map(({ url }) => new URL(url).pathname));
  return paths.sort();
}

export const distinct = <T>(items: T[]) => [...new Set(items)];

export const ROWS = { rules: [{ table: 'pages', fields: { url: 'context:URL', title: 'text://h1' } }] };

/** The paths in a table, by default the one that `ROWS` fills, sorted, repeats included. */
export async function rowsIn(path: string, table = 'pages'): Promise<string[]> {
  const database = await openDatabase({ type: 'sqlite', path });
  const rows = await database.all<{ url: string }>(`SELECT url FROM ${table}`).finally(() => database.close());
  return rows.map(({ url }) => new URL(url).pathname).sort();
}

/** Nodes in this process, each with its own connections, state and archive. */
export function nodesOf(redisUrl: string, crawl: object, dir = scratch()) {
  const task = defineTask({ crawl: { savers: [{ pages: dir }], ...crawl } });
  const start = (name: string, options = {}, sharing = {}) =>
    sharedCrawl(task, options, {
      cluster: clusterSettings(redisUrl, 60),
      identity: 'test',
      folder: { stateDir: join(dir, name), label: name },
      ...sharing,
    });
  /** No node starts to crawl before all have joined, or a late one would begin a new run. */
  function runAll(count: number, options = {}) {
    let joined = 0;
    const plugins = [{ onStart: () => void joined++ }, { onStart: () => eventually(() => expect(joined).toBe(count)) }];
    return Promise.all(Array.from({ length: count }, (_, n) => start(`node-${n}`, { plugins, ...options })));
  }
  return { dir, start, runAll, stored: () => storedIn(dir) };
}
