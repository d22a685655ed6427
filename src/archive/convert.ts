import { existsSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileError, UsageError } from '../errors.js';
import { mediaTypeOf } from '../http/media-type.js';
import { AppendFile } from '../state/append-file.js';
import { syncFolder } from '../state/durable.js';
import type { ArchivedPage } from './page.js';
import { formatHead } from './pages/head.js';
import { textRecord, warcinfoRecord } from './warc/records.js';
import { gzippedRecord, plainRecord } from './warc/write.js';

interface Encoder {
  opening(): Promise<Buffer | string>;
  record(page: ArchivedPage): Promise<Buffer>;
}

const RECORDS_AT_ONCE = 16;

/** Writes pages to a new archive, whose name gives its format. Returns how many there were. */
export async function writeArchive(batches: AsyncIterable<ArchivedPage[]>, output: string): Promise<number> {
  const encoder = encoderFor(output);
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
  }
}

async function writeAll(batches: AsyncIterable<ArchivedPage[]>, encoder: Encoder, file: AppendFile): Promise<number> {
  let count = 0;
  file.append(await encoder.opening());
  await file.flush();
  for await (const pages of batches) {
    for (let at = 0; at < pages.length; at += RECORDS_AT_ONCE) {
      const records = await Promise.all(pages.slice(at, at + RECORDS_AT_ONCE).map(encoder.record));
      for (const record of records) file.append(record);
    }
    count += pages.length;
    await file.flush();
  }
  return count;
}

function encoderFor(output: string): Encoder {
  if (/\.pages$/i.test(output)) {
    return {
      opening: async () => '',
      record: async (page) => Buffer.concat([Buffer.from(formatHead(page)), page.body]),
    };
  }
  if (!/\.warc(?:\.gz)?$/i.test(output)) {
    throw new UsageError(`cannot tell what format ${output} should have; end its name in .pages, .warc or .warc.gz`);
  }
  const encode = /\.gz$/i.test(output) ? gzippedRecord : plainRecord;
  return {
    opening: () => encode(warcinfoRecord(basename(output))),
    record: (page) => encode(textRecord(page, mediaTypeOf(page.headers['Content-Type'], page.body))),
  };
}
