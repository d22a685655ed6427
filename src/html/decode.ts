import { createRequire } from 'node:module';
import { HTML_TEXT, VERBATIM, XML_TEXT } from './wasm-interface.js';

type Entities = typeof import('entities/decode');
let entities: Entities | undefined;

/** Turns a stretch of a page into the text that it means. The result is a copy, and does not keep the page alive. */
export function decode(utf8: Buffer, start: number, end: number, syntax: number): string {
  let text = utf8.toString(undefined, start, end);
  if (text.includes('\r')) text = text.replace(/\r\n?/g, '\n');
  return syntax === VERBATIM ? text : decodeReferences(text, syntax);
}

/** The table of names is loaded only when a text has an ampersand. */
export function decodeReferences(text: string, syntax: number = HTML_TEXT): string {
  if (!text.includes('&')) return text;
  entities ??= createRequire(import.meta.url)('entities/decode') as Entities;
  if (syntax === HTML_TEXT) return entities.decodeHTML(text);
  // XML wants the semicolon, so an unescaped `?a=1&copy=2` in a sloppy feed stays as it is.
  return syntax === XML_TEXT ? entities.decodeHTMLStrict(text) : entities.decodeHTMLAttribute(text);
}
