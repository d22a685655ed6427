import type { Logger } from '../logger.js';
import { totalOf } from '../tally.js';
import type { PageResult } from './page-result.js';
import type { ExtractTotals } from './summary.js';

const PROGRESS_MS = 200;

export interface ExtractProgress {
  pages: number;
  rows: number;
  failed: number;
  pagesPerSecond: number;
}

/** Counts on from `start`. It calls `onProgress` a few times a second, and logs a line every `logEvery` pages. */
export function progressReporter(
  start: ExtractTotals,
  { logger, onProgress }: { logger: Logger; onProgress?(progress: ExtractProgress): void },
  logEvery: number | undefined,
): (results: PageResult[]) => void {
  const counts = { pages: start.pages, rows: start.rows, failed: totalOf(start.failed) };
  const startedAt = performance.now();
  let shownAt = Number.NEGATIVE_INFINITY;
  return (results) => {
    for (const { rows, failure } of results) {
      counts.pages++;
      counts.rows += rows.length;
      if (failure) counts.failed++;
      if (logEvery && counts.pages % logEvery === 0) logger.info({ ...counts }, 'progress');
    }
    const now = performance.now();
    if (now - shownAt < PROGRESS_MS) return;
    shownAt = now;
    onProgress?.({ ...counts, pagesPerSecond: Math.round(((counts.pages - start.pages) * 1000) / (now - startedAt)) });
  };
}
