// Turns a planned record into bytes.
import { createHash } from 'node:crypto';
import { pipeline } from 'node:stream/promises';
import { createGzip, gzipSync } from 'node:zlib';
import type { Awaitable } from '../../awaitable.js';
import type { AppendFile } from '../../state/append-file.js';
import type { WorkerPool } from '../../workers/pool.js';
import { asBuffer, movable, type Work } from '../../workers/work.js';
import { base32, readPayload } from './digest.js';
import { formatHead } from './fields.js';
import type { RecordPlan } from './records.js';

const RECORD_END = Buffer.from('\r\n\r\n');
const NOTHING = Buffer.alloc(0);
/** Faster than zlib's default, and nearly as small on HTML. */
const LEVEL = 4;

/** For a request record, zlib's usual tables cost more than the packing. */
const TINY_BYTES = 1024;
const TINY_OPTIONS = { level: 1, windowBits: 10, memLevel: 4, chunkSize: 2 * TINY_BYTES };

type RecordHead = Omit<RecordPlan, 'payload'>;

/** For a record whose payload is in memory. */
export type PackRecord = (plan: RecordPlan) => Awaitable<Buffer>;

export const GZIP: Work<undefined, RecordHead, Buffer, Uint8Array> = {
  name: 'gzip',
  handoverMs: 0.05,
  open: async () => gzipped,
  codec: () => ({ pack: (member, _, moved) => movable(member, moved), unpack: asBuffer }),
};

export const plainRecord: PackRecord = (plan) => framed(plan.payload as Buffer, plan);

/** Gives the function that makes one gzip member of a record. */
export function gzipInPool(pool: WorkerPool): PackRecord {
  const step = pool.use(GZIP, undefined, gzipped);
  return ({ payload, ...head }) => step(payload as Buffer, head);
}

/** Appends the record as one gzip member, without holding its payload in memory. */
export async function streamRecord(plan: RecordPlan, file: AppendFile): Promise<void> {
  // The payload is read twice, since its digests come before it.
  async function* parts(): AsyncGenerator<Buffer> {
    const digests = new Digests(plan);
    for await (const part of readPayload(plan.payload)) digests.add(part);
    yield digests.head();
    if (digests.storesPayload) yield* readPayload(plan.payload);
    yield RECORD_END;
  }
  await pipeline(parts(), createGzip({ level: 1, chunkSize: 256 << 10 }), async (packed) => {
    for await (const part of packed) {
      file.append(part);
      await file.flush();
    }
  });
}

function gzipped(payload: Buffer, head: RecordHead): Buffer {
  const bytes = framed(payload, head);
  return gzipSync(bytes, bytes.length <= TINY_BYTES ? TINY_OPTIONS : { level: LEVEL });
}

function framed(payload: Buffer, head: RecordHead): Buffer {
  const digests = new Digests(head);
  digests.add(payload);
  return Buffer.concat([digests.head(), digests.storesPayload ? payload : NOTHING, RECORD_END]);
}

class Digests {
  readonly storesPayload: boolean;
  private readonly block = createHash('sha1');
  private readonly payload = createHash('sha1');
  private length = 0;

  constructor(private readonly plan: RecordHead) {
    this.storesPayload = plan.type !== 'revisit';
    this.block.update(plan.httpHead ?? NOTHING);
  }

  add(part: Buffer): void {
    this.payload.update(part);
    if (this.storesPayload) this.block.update(part);
    this.length += part.length;
  }

  /** All that comes before the payload. */
  head(): Buffer {
    const { type, id, fields, originalDigest } = this.plan;
    const hasPayload = type === 'response' || type === 'resource' || (type !== 'warcinfo' && this.length > 0);
    const digest = hasPayload ? `sha1:${base32(this.payload.digest())}` : undefined;
    // The same text, compressed anew: these headers do not describe the original's bytes, so a reader must take its own.
    const isRepacked = digest !== undefined && digest !== (originalDigest ?? digest);
    const httpHead = (!isRepacked && this.plan.httpHead) || NOTHING;
    const head = formatHead('WARC/1.1', [
      ['WARC-Type', type],
      ['WARC-Record-ID', id],
      ...fields,
      ['WARC-Payload-Digest', originalDigest ?? digest],
      ['WARC-Block-Digest', `sha1:${base32((isRepacked ? createHash('sha1') : this.block).digest())}`],
      ['Content-Length', String(httpHead.length + (this.storesPayload ? this.length : 0))],
    ]);
    return Buffer.concat([Buffer.from(head), httpHead]);
  }
}
