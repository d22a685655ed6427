import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { verifyArchive } from '../../src/archive/verify.js';
import { REFERENCE_DATA } from '../support/installed.js';
import { readAll } from './support.js';

const DIR = join(`${REFERENCE_DATA}`, 'public/warc');

/** Whole records, text pages, and the faults that verifying finds. */
const EXPECTED: Record<string, [number, number, number]> = {
  'cc.warc.gz': [1, 1, 0],
  'example-bad-non-chunked.warc.gz': [6, 1, 0],
  'example-digest.warc': [3, 0, 1],
  'example-iana.org-chunked.warc': [3, 1, 0],
  'example-resource.warc.gz': [3, 1, 0],
  'example-space-in-target-uri.warc.gz': [2, 0, 0],
  'example-trunc.warc': [3, 0, 1],
  'example-wget-bad-target-uri.warc.gz': [6, 1, 0],
  'example-wrong-chunks.warc.gz': [1, 1, 1],
  'example.warc': [6, 1, 0],
  'example.warc.gz': [6, 1, 0],
  'gzip_extra_sl.warc.gz': [1, 0, 0],
  'post-test.warc.gz': [6, 3, 0],
};

test.each(readdirSync(DIR).filter((name) => name.includes('.warc')))('%s', async (name) => {
  let faults = 0;
  const { records } = await verifyArchive(join(DIR, name), () => faults++);
  const { urls, texts } = await readAll([join(DIR, name)], { httpMimetype: 'text/html|application/json' });
  expect([records, urls.length, faults]).toEqual(EXPECTED[name]);
  for (const url of urls) expect(url).toMatch(/^http:\/\/[^<>]+$/);
  for (const text of texts) expect(text.trim()).toMatch(/^(?:<.*<\/html>|\{.*\})/s);
});
