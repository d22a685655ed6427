import fc from 'fast-check';
import { expect, test } from 'vitest';
import { packPages, packResult, unpackPages, unpackResult } from '../../src/extract/batch-messages.js';

const URL = 'http://example.org/1';

test('pages reach a worker as they were, from shared memory or not', () => {
  const windows = [new SharedArrayBuffer(64), new SharedArrayBuffer(64), new ArrayBuffer(64)];
  for (const [number, window] of windows.entries())
    new Uint8Array(window).set(Array.from({ length: 64 }, (_, at) => at + 64 * number));
  const body = fc.tuple(fc.constantFrom(...windows), fc.nat(32), fc.nat(32)).map((place) => Buffer.from(...place));
  const page = fc.record({ url: fc.string(), headers: fc.dictionary(fc.constantFrom('URL', '名'), fc.string()), body });
  const property = fc.property(fc.array(page), (pages) => {
    expect(unpackPages(structuredClone(packPages(pages)))).toEqual(pages);
  });
  fc.assert(property, { seed: 1 });
});

test('results come back as they were, with or without remarks', () => {
  const rarely = (value) => fc.oneof({ arbitrary: fc.constant([]), weight: 3 }, fc.constant([value]));
  const values = fc.record({ title: fc.string(), at: fc.date(), tags: fc.array(fc.string()) });
  const result = fc.record({
    url: fc.constant(URL),
    rule: fc.option(fc.nat(2), { nil: undefined }),
    rows: fc.array(fc.record({ table: fc.constant('news'), url: fc.constant(URL), values }), { maxLength: 3 }),
    skipped: rarely({ reason: 'required-field' }),
    passedOver: rarely({ rule: 0, message: 'it failed' }),
    hints: rarely({ rule: 0, field: 'title', message: 'it is blank' }),
    failure: rarely({ reason: 'limit', message: 'too deep' }).map(([failure]) => failure),
  });
  const property = fc.property(result, (sent) => {
    expect(unpackResult(structuredClone(packResult(sent)), URL)).toEqual(sent);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
