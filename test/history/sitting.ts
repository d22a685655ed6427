import { join } from 'node:path';
import { openStoredUrls, type StoredUrls } from '../../src/history/stored-urls.js';
import { silentLogger } from '../../src/logger.js';
import { Journal } from '../../src/state/journal.js';
import type { CrawlTask } from '../../src/task/crawl-task.js';
import { scratch } from '../support/scratch.js';

export async function openSitting(
  settings: Partial<CrawlTask>,
  { dir = scratch(), sharedRun = undefined as string | undefined } = {},
) {
  const journal = await Journal.open(join(dir, 'state'));
  const task = { ignoreParams: [], falsePositive: 1e-7, ...settings } as CrawlTask;
  const stored = await openStoredUrls(task, { journal, logger: silentLogger, sharedRun }).catch(async (error) => {
    await journal.close(false);
    throw error;
  });
  async function finish(urls: string[] = []): Promise<StoredUrls> {
    for (const url of urls) stored.remember(url);
    await journal.commit();
    await journal.sync();
    await journal.close(true);
    return stored;
  }
  return { journal, stored, finish };
}

/** A whole run that stores `urls`. It gives what that run knew of earlier ones. */
export async function runWith(settings: Partial<CrawlTask>, urls: string[] = []): Promise<StoredUrls> {
  return (await openSitting(settings)).finish(urls);
}

export const pages = (from: number, to: number): string[] =>
  Array.from({ length: to - from }, (_, n) => `http://example.org/news/${from + n}.html`);
