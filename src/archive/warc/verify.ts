import { createHash, getHashes } from 'node:crypto';
import { MAX_PAGE_BYTES } from '../input.js';
import { base32 } from './digest.js';
import { endOfHead, parseFields } from './fields.js';
import { blockOf, isChunked, withoutChunks } from './message.js';
import type { WarcRecord } from './read.js';

/** Names the digest that is wrong, if one is. */
export async function wrongDigestOf(record: WarcRecord): Promise<'block' | 'payload' | undefined> {
  const { fields, start } = record;
  // Writers disagree on whether a revisit's block digest is its own or the original's.
  if (fields['warc-type'] === 'revisit') return undefined;
  const isHttp = /^application\/http/i.test(fields['content-type'] ?? '');
  const payloadStart = isHttp ? Math.max(endOfHead(start), 0) : 0;
  // These state the digest of a payload that they do not hold whole.
  const isPartial = 'warc-truncated' in fields || 'warc-segment-number' in fields;
  const block = checker(fields['warc-block-digest']);
  const payload = checker(isPartial ? undefined : fields['warc-payload-digest']);
  let passed = 0;
  await record.stream((part) => {
    block?.update(part);
    payload?.update(part.subarray(Math.max(payloadStart - passed, 0)));
    passed += part.length;
  });
  if (block && !block.isRight()) return 'block';
  if (!payload || payload.isRight()) return undefined;

  // The standard leaves chunk framing out of the digest, though many writers take it in.
  if (!isChunked(parseFields(start.toString('latin1', 0, payloadStart)))) return 'payload';
  if (record.length > MAX_PAGE_BYTES) return undefined;
  const unchunked = checker(fields['warc-payload-digest']);
  unchunked?.update(withoutChunks((await blockOf(record)).subarray(payloadStart)));
  return unchunked?.isRight() ? undefined : 'payload';
}

/** Absent when no digest is stated, or its algorithm is unknown. */
function checker(stated = ''): { update(part: Buffer): void; isRight(): boolean } | undefined {
  const [label, padded = ''] = stated.split(':');
  const algorithm = label.toLowerCase().replace('sha-', 'sha');
  if (!getHashes().includes(algorithm)) return undefined;
  const hash = createHash(algorithm);
  const value = padded.split('=', 1)[0];
  return {
    update: (part) => hash.update(part),
    isRight() {
      const digest = hash.digest();
      if (value.toUpperCase() === base32(digest) || value.toLowerCase() === digest.toString('hex')) return true;
      return Buffer.from(value, 'base64').equals(digest);
    },
  };
}
