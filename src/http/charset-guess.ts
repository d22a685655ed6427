// Choosing a charset for bytes that declare none, or a wrong one, and are not plain ASCII.
import { isAscii, isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import { charsetOf } from './charset-label.js';
import { decode } from './legacy-charsets.js';

const require = createRequire(import.meta.url);

const SAMPLE_BYTES = 4096;
/** The share of characters beyond ASCII that may be broken, as by a summary cut in mid-character. */
const TOLERATED_FAULTS = 0.05;
/** With fewer bytes beyond ASCII, text may fit a wrong charset by chance. */
const TELLING_BYTES = 16;
/** On chardet's scale of 0 to 100. */
const SURE = 80;
const UNSURE = 50;

const MULTI_BYTE = /^(?:gb|big5|shift_jis|euc-)/;
/** What real text hardly holds: malformed bytes, C1 controls and private-use characters. */
const FAULT = /[\ufffd\x80-\x9f\ue000-\uf8ff]/g;
const CJK_PUNCTUATION = /[，。、]/;

interface Guess {
  charset: string;
  confidence: number;
}

/** `fallback` is taken unless the bytes plainly are not in it. */
export function guessCharset(bytes: Buffer, fallback: string | undefined): string {
  const utf8 = isUtf8(bytes);
  if (utf8 && !(fallback && MULTI_BYTE.test(fallback))) return 'utf-8';
  if (utf8 && bytes.some((byte) => byte >= 0xe0)) return 'utf-8';

  const sample = sampleOf(bytes);
  const byChance =
    fallback !== undefined && fits(sample, fallback) && count(sample.toString('latin1'), /[^\0-\x7f]/g) < 8;
  // Up to three Chinese characters can pass for two-byte UTF-8.
  if (utf8) return byChance ? fallback : 'utf-8';
  if (fits(sample, 'utf-8')) return 'utf-8';
  if (fallback === undefined || !fits(sample, fallback)) return detect(sample).charset;

  // Many charsets decode any bytes without a fault, so a sure finding of another still overrules the fallback.
  if (MULTI_BYTE.test(fallback) && CJK_PUNCTUATION.test(decode(sample, fallback))) return fallback;
  const { charset, confidence } = detect(sample);
  return confidence >= SURE && MULTI_BYTE.test(charset) ? charset : fallback;
}

/** Whether the bytes are UTF-8 under another label, or mostly are not under that one. */
export function belies(bytes: Buffer, label: string): boolean {
  if (label !== 'utf-8') return !label.startsWith('utf-16') && !isAscii(bytes) && isUtf8(bytes) && isTelling(bytes);
  if (isUtf8(bytes) || !isTelling(bytes)) return false;
  // All of it counts: a page in UTF-8 may start with a comment or a script that was pasted from elsewhere.
  const text = bytes.toString();
  return 2 * count(text, /\ufffd/g) > count(text, /[^\0-\x7f]/g);
}

/** Whether the bytes are text in `charset`, if that is one of those that not all bytes fit. */
export function isPlainlyIn(bytes: Buffer, charset: string): boolean {
  return MULTI_BYTE.test(charset) && isTelling(bytes) && fits(sampleOf(bytes), charset);
}

function isTelling(bytes: Buffer): boolean {
  let found = 0;
  for (let at = 0; at < bytes.length && found < TELLING_BYTES; at++) found += bytes[at] >> 7;
  return found === TELLING_BYTES;
}

/** The runs of text that hold bytes beyond ASCII. Markup would only dilute the statistics and slow them. */
function sampleOf(bytes: Buffer): Buffer {
  let sample = '';
  for (const [run] of bytes.toString('latin1').matchAll(/[^<>"\n]+/g)) {
    const first = run.search(/[\x80-\xff]/);
    if (first >= 0) sample += `${run.slice(Math.max(0, first - 80))} `;
    if (sample.length >= SAMPLE_BYTES) break;
  }
  return Buffer.from(sample.slice(0, 2 * SAMPLE_BYTES), 'latin1');
}

function fits(sample: Buffer, charset: string): boolean {
  const text = decode(sample, charset);
  return count(text, FAULT) <= TOLERATED_FAULTS * count(text, /[^\0-\x7f]/g);
}

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

function detect(sample: Buffer): Guess {
  const chardet = require('chardet') as typeof import('chardet');
  const best = chardet
    .analyse(sample)
    .map(({ name, confidence }) => ({ charset: charsetOf(name) ?? '', confidence }))
    .find(({ charset }) => charset !== '' && !charset.startsWith('utf-') && fits(sample, charset));
  if (best && best.confidence >= UNSURE && MULTI_BYTE.test(best.charset)) return best;
  // A few characters give statistics nothing to go on, but other text seldom falls wholly into GB2312's pairs.
  const unpaired = sample.toString('latin1').replace(/[\xa1-\xa9\xb0-\xf7][\xa1-\xfe]/g, '');
  if (!/[\x80-\xff]/.test(unpaired)) return { charset: 'gbk', confidence: 0 };
  return best ?? { charset: 'windows-1252', confidence: 0 };
}
