import { isAscii, isUtf8 } from 'node:buffer';
import { belies, guessCharset, isPlainlyIn } from './charset-guess.js';
import { charsetOf, headerCharset, metaCharset, xmlCharset } from './charset-label.js';
import { decode } from './legacy-charsets.js';
import { declaredType, isJson, isXml } from './media-type.js';

export interface DecodedText {
  /** Valid UTF-8 without a byte order mark: the same memory as the input, if that already was. */
  text: Buffer;
  /** The WHATWG name, in lower case. */
  charset: string;
}

/**
 * Decodes a body by its byte order mark, its header, its own label, `fallback` or detection, in that order. A label that
 * the bytes belie is passed over, since only the decoded text is archived.
 */
export function decodeText(bytes: Buffer, contentType: string | undefined, fallback?: string): DecodedText {
  const charset =
    markedCharset(bytes) ?? statedCharset(bytes, contentType) ?? charsetOfContent(bytes, contentType, fallback);
  return { text: toUtf8(bytes, charset), charset };
}

function statedCharset(bytes: Buffer, contentType: string | undefined): string | undefined {
  const stated = headerCharset(contentType ?? '');
  if (stated === undefined || belies(bytes, stated)) return undefined;
  if (stated !== 'windows-1252' || isAscii(bytes)) return stated;
  // Servers add ISO-8859-1 by default, and any bytes pass for it.
  const own = ownLabel(bytes, declaredType(contentType) ?? 'text/html');
  return own !== undefined && isPlainlyIn(bytes, own) ? own : stated;
}

function markedCharset(bytes: Buffer): string | undefined {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return 'utf-8';
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  return undefined;
}

function charsetOfContent(bytes: Buffer, contentType: string | undefined, fallback: string | undefined): string {
  const type = declaredType(contentType) ?? 'text/html';
  const labelled = ownLabel(bytes, type);
  if (labelled !== undefined && !belies(bytes, labelled)) return labelled;
  const preferred = fallback === undefined ? undefined : charsetOf(fallback);
  if (!isAscii(bytes)) return guessCharset(bytes, preferred);
  if (bytes.includes(0x1b) && bytes.includes('\x1b$B')) return 'iso-2022-jp';
  // For ASCII the charset only decides how the queries of links are encoded.
  if (isJson(type) || isXml(type)) return 'utf-8';
  if (preferred?.startsWith('utf-16') && !bytes.includes(0)) return 'utf-8';
  return preferred ?? 'windows-1252';
}

function ownLabel(bytes: Buffer, type: string): string | undefined {
  if (type === 'text/html') return metaCharset(bytes) ?? xmlCharset(bytes);
  if (type === 'application/xhtml+xml') return xmlCharset(bytes) ?? metaCharset(bytes);
  return xmlCharset(bytes);
}

function toUtf8(bytes: Buffer, charset: string): Buffer {
  if (charset === 'utf-8') {
    const text = markedCharset(bytes) ? bytes.subarray(3) : bytes;
    return isUtf8(text) ? text : Buffer.from(text.toString());
  }
  const extendsAscii = !charset.startsWith('utf-16') && charset !== 'iso-2022-jp';
  return extendsAscii && isAscii(bytes) ? bytes : Buffer.from(decode(bytes, charset));
}
