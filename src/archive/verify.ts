import type { ReportFault } from './input.js';
import { readRecords } from './records.js';
import { pageHeadersOf, pageReader } from './warc/page.js';
import { wrongDigestOf } from './warc/verify.js';

/** Reads every record of a file, checks the digests of WARC records, and counts what is whole. */
export async function verifyArchive(path: string, report: ReportFault): Promise<{ records: number; pages: number }> {
  const counts = { records: 0, pages: 0 };
  const pageOf = pageReader({}, report);
  for await (const { record } of readRecords(path, report)) {
    if (!('page' in record)) {
      const wrong = await wrongDigestOf(record);
      if (wrong) {
        const subject = pageHeadersOf(record).URL || 'this file';
        const message = `the ${record.fields['warc-type']} record of ${subject} fails its ${wrong} digest`;
        report({ offset: record.position.offset, truncated: false, message });
        continue;
      }
    }
    counts.records++;
    if ('page' in record || (await pageOf(record))) counts.pages++;
  }
  return counts;
}
