// Hands a page to everything that keeps it: the savers, the extraction and the topic's report.
import { rm } from 'node:fs/promises';
import type { FetchedPage, Original, Saver } from '../../archive/page.js';
import { andThen } from '../../awaitable.js';
import type { Extraction } from '../../extract/extraction.js';
import type { PageResult } from '../../extract/page-result.js';
import type { HttpResponse } from '../../http/exchange.js';
import type { Mark, Output } from '../../state/output.js';
import type { Download } from './download.js';
import { pageToExtract } from './page-to-extract.js';
import type { Topic } from './topic.js';

export interface PageStoreParts {
  savers: Saver[];
  extraction?: Extraction;
  topic?: Topic;
  onStored?(page: Download, result: PageResult | undefined): void;
}

/** As an output, it removes the temporary files of large bodies once the savers are done with them. */
export class PageStore implements Output {
  private spooled: string[] = [];
  private saved: string[] = [];

  constructor(private readonly parts: PageStoreParts) {}

  /** Runs the extraction's plugins unless `rows` are their result, and gives the function that writes the page everywhere in one stretch. */
  prepare(page: Download, rows?: PageResult): (() => void) | Promise<() => void> {
    const { savers, extraction, topic, onStored } = this.parts;
    const write = (result?: PageResult): void => {
      for (const saver of savers) saver.save(page);
      if (result) extraction?.write(result);
      // With no archive to extract again, only a new fetch can give its rows once the task is repaired.
      if (result && !rows && savers.length === 0 && isBarren(result)) page.doubtful = true;
      onStored?.(page, result);
      topic?.noteMatch(page.request.url, page.parsed?.remarks.onTopic || '');
    };
    const readable = extraction && pageToExtract(page, extraction.readsPdfs);
    if (!extraction || !readable) return write;
    const result = rows ?? extraction.prepare(readable, page.parsed?.rows);
    return andThen(result, (made) => () => write(made));
  }

  noteUnchanged(page: FetchedPage, original: Original): void {
    for (const saver of this.parts.savers) saver.unchanged?.(page, original);
  }

  discard({ file }: HttpResponse): void {
    if (file) this.spooled.push(file.path);
  }

  async checkpoint(): Promise<Mark> {
    // Commits never overlap, so the savers have finished with the files of the one before.
    const unused = this.saved;
    this.saved = this.spooled;
    this.spooled = [];
    await Promise.all(unused.map((path) => rm(path, { force: true })));
    return {};
  }

  async sync(): Promise<void> {}

  async close(): Promise<void> {}
}

function isBarren({ rows, failure, skipped }: PageResult): boolean {
  const isMissed = skipped.some(({ reason }) => reason === 'required-field' || reason === 'no-rows');
  return failure !== undefined || (rows.length === 0 && isMissed);
}
