// A task file as text that turns back into exactly the bytes that it came from.
import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';
import { createSinglebyteEncoder } from '@exodus/bytes/single-byte.js';
import { charsetOf } from '../../../http/charset.js';
import { decodeTask } from '../../../task/decode.js';

export interface FileText {
  /** With its own line ends, and its byte order mark if it has one. */
  text: string;
  /** Whether its encoding has every character. */
  isUnicode: boolean;
  encode(text: string): Buffer;
}

const UNICODE_ENCODERS: Record<string, FileText['encode']> = {
  'utf-8': (text) => Buffer.from(text),
  'utf-16le': (text) => Buffer.from(text, 'utf16le'),
  'utf-16be': (text) => Buffer.from(text, 'utf16le').swap16(),
  gb18030: (text) => Buffer.from(createMultibyteEncoder('gb18030')(text)),
};

/** Undefined when no encoding gives the bytes back. */
export function readFileText(bytes: Buffer, file: string): FileText | undefined {
  const meant = decodeTask(bytes, file);
  const label = /^\s*<\?xml[^>]*\sencoding\s*=\s*["']\s*([\w.:-]+)/i.exec(meant)?.[1];
  const declared = label && charsetOf(label)?.toLowerCase();
  for (const charset of [...(declared ? [declared] : []), ...Object.keys(UNICODE_ENCODERS), 'windows-1252']) {
    try {
      const text = new TextDecoder(charset, { ignoreBOM: true }).decode(bytes);
      const encode = encoderOf(charset);
      if (decodeTask(text, file) === meant && encode(text).equals(bytes)) {
        return { text, encode, isUnicode: charset === 'gbk' || Object.hasOwn(UNICODE_ENCODERS, charset) };
      }
    } catch {
      // The file is not in this encoding.
    }
  }
  return undefined;
}

function encoderOf(charset: string): FileText['encode'] {
  const known = UNICODE_ENCODERS[charset === 'gbk' ? 'gb18030' : charset];
  if (known) return known;
  const encode = /big5|jis|euc|2022/.test(charset) ? createMultibyteEncoder(charset) : createSinglebyteEncoder(charset);
  return (text) => Buffer.from(encode(text));
}
