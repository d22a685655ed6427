import { existsSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Awaitable } from '../awaitable.js';
import { fileError, UsageError } from '../errors.js';
import { mediaTypeOf } from '../http/media-type.js';
import { AppendFile } from '../state/append-file.js';
import { syncFolder } from '../state/durable.js';
import { WorkerPool } from '../workers/pool.js';
import type { ArchivedPage } from './page.js';
import { formatHead } from './pages/head.js';
import { textRecord, warcinfoRecord } from './warc/records.js';
import { gzipInPool, plainRecord } from './warc/write.js';

interface Encoder {
  opening(): Awaitable<Buffer | string>;
  record(page: ArchivedPage): Awaitable<Buffer>;
}

/** Writes pages to a new archive, whose name gives its format. Returns how many there were. */
export async function writeArchive(batches: AsyncIterable<ArchivedPage[]>, output: string): Promise<number> {
  const pool = new WorkerPool();
  const encoder = encoderFor(output, pool);
  if (existsSync(output)) throw new UsageError(`${output} exists already; remove it, or choose another name`);
  // Under a hidden name, an unfinished conversion is never taken for an archive.
  const file = new AppendFile(join(dirname(output), `.${basename(output)}.part`), 'w');
  try {
    const count = await writeAll(batches, encoder, file).finally(() => file.close());
    renameSync(file.path, output);
    syncFolder(dirname(output));
    return count;
  } catch (error) {
    rmSync(file.path, { force: true });
    throw fileError('write', output, error);
  } finally {
    await pool.close();
  }
}

async function writeAll(batches: AsyncIterable<ArchivedPage[]>, encoder: Encoder, file: AppendFile): Promise<number> {
  let count = 0;
  file.append(await encoder.opening());
  await file.flush();
  for await (const pages of batches) {
    for (const record of await Promise.all(pages.map(encoder.record))) file.append(record);
    count += pages.length;
    await file.flush();
  }
  return count;
}

function encoderFor(output: string, pool: WorkerPool): Encoder {
  if (/\.pages$/i.test(output)) {
    return {
      opening: () => '',
      record: (page) => Buffer.concat([Buffer.from(formatHead(page)), page.body]),
    };
  }
  if (!/\.warc(?:\.gz)?$/i.test(output)) {
    throw new UsageError(`cannot tell what format ${output} should have; end its name in .pages, .warc or .warc.gz`);
  }
  const encode = /\.gz$/i.test(output) ? gzipInPool(pool) : plainRecord;
  return {
    opening: () => encode(warcinfoRecord(basename(output))),
    record: (page) => encode(textRecord(page, mediaTypeOf(page.headers['Content-Type'], page.body))),
  };
}
