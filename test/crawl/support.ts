import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readArchives } from '../../src/archive/read-archives.js';
import { crawl } from '../../src/crawl/crawl.js';
import { defineTask } from '../../src/task/load.js';
import { scratch } from '../support/scratch.js';

/** Every page in the archives under `dir`, which must be whole. */
export async function pagesIn(dir: string, extension = '') {
  const files = readdirSync(dir).filter((name) => /\.(pages|warc\.gz)$/.test(name) && name.endsWith(extension));
  const pages: { url: string; path: string; text: string; headers: Record<string, string> }[] = [];
  const onDamage = ({ message }) => {
    throw new Error(message);
  };
  for await (const batch of readArchives(
    files.sort().map((name) => join(dir, name)),
    { onDamage },
  )) {
    for (const { url, headers, body } of batch.pages)
      pages.push({ url, path: url.replace(/^\w+:\/\/[^/]+/, ''), text: body.toString(), headers });
  }
  return pages;
}

/** Crawls into a `.pages` file. By default it stores and follows everything. Give `dir` to run again in one place. */
export async function crawlSite(origin: string, settings = {}, { dir = scratch(), ...options } = {}) {
  const task = defineTask({
    crawl: {
      seeds: [`${origin}/`],
      rules: [{ followStore: '.*' }],
      savers: [{ pages: dir }],
      stateDir: join(dir, 'state'),
      ...settings,
    },
  });
  const summary = await crawl(task, options);
  const pages = await pagesIn(dir);
  return { summary, pages, stored: pages.map(({ path }) => path).sort(), dir };
}

/** Answers after `ms`. */
export const slowly = (ms: number, handler) => (request, response) => setTimeout(handler, ms, request, response);

/** The nth request gets the nth handler, and the last one repeats. */
export function inTurn(...handlers) {
  let count = 0;
  return (request, response) => handlers[Math.min(count++, handlers.length - 1)](request, response);
}

export const numbered = (count: number, prefix = '/p') =>
  Array.from({ length: count }, (_, index) => `${prefix}${index}`);
