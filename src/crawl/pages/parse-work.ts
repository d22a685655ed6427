// Parsing a crawl's page, as work for the pool.
import { type PackedResult, packResult, unpackResult } from '../../extract/page-result.js';
import type { PageSigns } from '../../html/notices/signs.js';
import { asBuffer, movable, type Work } from '../../workers/work.js';
import { linkUnpacker, type PackedLinks, packLinks } from '../links/page-link.js';
import { openPageParser } from './page-parser.js';
import type { ParsedPage, ParseRequest, ParseSetup, Remarks } from './parsed-page.js';

/** Bytes that the main thread has already are sent as their offset in those that come before them. */
type PackedBytes = Uint8Array | number;

type PackedPage = [
  body: PackedBytes,
  mediaType: string,
  text: PackedBytes | undefined,
  charset: string | undefined,
  signs: PageSigns | undefined,
  links: PackedLinks,
  rows: PackedResult | undefined,
  remarks: Remarks,
];

export const PARSE: Work<ParseSetup, ParseRequest, ParsedPage, PackedPage> = {
  name: 'parse',
  handoverMs: 0.05,
  open: (setup) => openPageParser(setup),
  codec() {
    const unpackLinks = linkUnpacker();
    return {
      pack: ({ body, mediaType, text, charset, signs, links, rows, remarks }, bytes, moved) => [
        packBytes(body, bytes, moved),
        mediaType,
        text && packBytes(text, body, moved),
        charset,
        signs,
        packLinks(links),
        rows && packResult(rows),
        remarks,
      ],
      unpack([packedBody, mediaType, text, charset, signs, links, rows, remarks], bytes, { url }) {
        const body = unpackBytes(packedBody, bytes);
        return {
          body,
          mediaType,
          text: text === undefined ? undefined : unpackBytes(text, body),
          charset,
          signs,
          links: unpackLinks(links),
          rows: rows && unpackResult(rows, url),
          remarks,
        };
      },
    };
  },
};

function packBytes(bytes: Buffer, source: Buffer, moved: ArrayBuffer[]): PackedBytes {
  const offset = bytes.byteOffset - source.byteOffset;
  const isTail = bytes.buffer === source.buffer && offset >= 0 && offset + bytes.length === source.length;
  return isTail ? offset : movable(bytes, moved);
}

function unpackBytes(packed: PackedBytes, source: Buffer): Buffer {
  if (typeof packed !== 'number') return asBuffer(packed);
  return packed === 0 ? source : source.subarray(packed);
}
