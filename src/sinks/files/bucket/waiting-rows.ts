// A whole file cannot be sent every second. So rows that must be safe at once go to the bucket in small objects, and
// whichever run next writes the file takes them in. They outlive a node, and a run that is given up.
import { appendFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { groupBy } from '../../../collections.js';
import { RunError } from '../../../errors.js';
import type { Bucket } from '../../../http/s3/bucket.js';
import { ENTRY_BYTES, EntryBuffer } from '../page-entry.js';
import type { RowFileOptions } from '../row-file.js';
import { StagedRows } from '../staged-rows.js';

const VERSION = 1;
const OBJECT_BYTES = 8 << 20;
const DIGITS = 12;

/** An object's first line. The pages' entries follow it, and then their rows. */
interface Head {
  version: number;
  options: RowFileOptions;
  columns?: string[];
}

/** The objects of one run, in order. Each has the staged pages `from` up to `to`. */
export type WaitingRun = { key: string; from: number; to: number }[];

export class WaitingRows {
  private readonly prefix: string;

  constructor(
    private readonly bucket: Bucket,
    indexKey: string,
  ) {
    this.prefix = `${indexKey}waiting/`;
  }

  /** Sends the synced pages after the first `sent`. */
  async send(staged: StagedRows, sent: number, options: RowFileOptions): Promise<void> {
    const head: Head = { version: VERSION, options, columns: staged.columns && [...staged.columns] };
    const entries = new EntryBuffer();
    let [from, to, bytes] = [sent, sent, 0];
    for (const entry of staged.pages(sent)) {
      entries.push(entry);
      bytes += entry.bytes;
      if (++to < staged.synced && bytes < OBJECT_BYTES) continue;
      const body = [
        Buffer.from(`${JSON.stringify(head)}\n`),
        entries.take(),
        staged.read(staged.offsetOf(from), bytes),
      ];
      const range = [from, to].map((page) => String(page).padStart(DIGITS, '0')).join('-');
      await this.bucket.put(`${this.prefix}${options.runId}/${range}`, Buffer.concat(body));
      [from, bytes] = [to, 0];
    }
  }

  /** By the runs' ids. */
  async list(): Promise<Map<string, WaitingRun>> {
    const objects = (await this.bucket.list(this.prefix)).flatMap(({ key }) => {
      const [, run, from, to] = /^([^/]+)\/(\d+)-(\d+)$/.exec(key.slice(this.prefix.length)) ?? [];
      return run === undefined ? [] : { run, key, from: Number(from), to: Number(to) };
    });
    return groupBy(objects, ({ run }) => run);
  }

  /** Stages a run's objects at `stem` as that run had them. Empty pages stand for those that are in the file already. */
  async stage(
    run: WaitingRun,
    stem: string,
    use: (staged: StagedRows, options: RowFileOptions) => Promise<void>,
  ): Promise<void> {
    const [entryPath, rowPath] = [`${stem}.entries`, `${stem}.jsonl`];
    let [pages, head]: [number, Head?] = [0];
    for (const path of [entryPath, rowPath]) writeFileSync(path, '');
    for (const { key, from, to } of run) {
      const body = to > pages ? (await this.bucket.get(key))?.body : undefined;
      if (!body) continue;
      const start = body.indexOf('\n') + 1;
      head = JSON.parse(body.toString('utf8', 0, start)) as Head;
      if (head.version > VERSION)
        throw new RunError(`${this.bucket.urlOf(key)} was written by a newer CrawlerEngine. Upgrade.`);
      truncateSync(entryPath, from * ENTRY_BYTES);
      const end = start + (to - from) * ENTRY_BYTES;
      appendFileSync(entryPath, body.subarray(start, end));
      appendFileSync(rowPath, body.subarray(end));
      pages = to;
    }
    const staged = new StagedRows(stem, true, false, head?.columns && new Set(head.columns));
    try {
      staged.synced = pages;
      if (head) await use(staged, head.options);
    } finally {
      await staged.close();
      for (const path of [entryPath, rowPath]) rmSync(path);
    }
  }
}
