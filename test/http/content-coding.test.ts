import { randomBytes } from 'node:crypto';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { undoCodings } from '../../src/http/content-coding.js';
import { bytes, hex } from './helpers.js';

const PAGE = bytes('<html>', Array.from({ length: 300 }, (_, i) => `<p>第 ${i * i} 段`).join(''));
const LIMIT = 8 << 20;
const CODINGS: [string, (body: Buffer) => Buffer][] = [
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['deflate', deflateRawSync],
  ['br', brotliCompressSync],
];

test.each(CODINGS)('%s: any body comes back, whatever follows it', async (label, compress) => {
  const property = fc.asyncProperty(
    fc.uint8Array({ minLength: 1 }),
    fc.constantFrom('', '\n<!-- cached -->', '\0\0'),
    async (body, junk) => (await undoCodings(bytes(compress(Buffer.from(body)), junk), label, LIMIT)).equals(body),
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test.each(CODINGS)('%s: a stream cut anywhere fails', async (label, compress) => {
  const whole = compress(PAGE);
  for (let length = whole.length - 1; length > 0; length -= length < 30 ? 1 : 7) {
    await expect(undoCodings(whole.subarray(0, length), label, LIMIT)).rejects.toMatchObject({ fault: 'bad-response' });
  }
});

test.each(CODINGS)('%s: the limit holds after decompression', async (label, compress) => {
  const payload = compress(Buffer.alloc(2 << 20, 'a'));
  expect((await undoCodings(payload, label, 2 << 20)).length).toBe(2 << 20);
  await expect(undoCodings(payload, label, (2 << 20) - 1)).rejects.toMatchObject({
    fault: 'too-large',
    retryable: false,
  });
});

test.each([
  ['stacked codings', 'deflate, GZIP', gzipSync(deflateSync(PAGE))],
  ['several members', 'x-gzip', bytes(gzipSync(PAGE.subarray(0, 99)), gzipSync(PAGE.subarray(99)))],
  ['a file name in the header', 'gzip', bytes(hex('1f8b0808000000000003'), 'name\0', gzipSync(PAGE).subarray(10))],
  ['a label given twice', 'gzip, gzip', gzipSync(PAGE)],
  ['gzip called deflate', 'deflate', gzipSync(PAGE)],
  ['deflate called gzip', 'gzip', deflateSync(PAGE)],
  ['plain text called gzip', 'gzip', PAGE],
  ['plain text called br', 'br', PAGE],
  ['an unknown label', 'utf-8', PAGE],
])('reads %s', async (_, label, payload) => {
  expect((await undoCodings(payload, label, LIMIT)).toString()).toBe(PAGE.toString());
});

test('a large stream is read too', async () => {
  const body = randomBytes(300_000);
  expect((await undoCodings(bytes(gzipSync(body), 'junk'), 'gzip', LIMIT)).equals(body)).toBe(true);
});

test('a wrong checksum fails', async () => {
  const payload = gzipSync(PAGE);
  payload[payload.length - 6] ^= 1;
  await expect(undoCodings(payload, 'gzip', LIMIT)).rejects.toThrow('wrong checksum');
});
