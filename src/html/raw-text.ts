import type { ByteSearch } from './byte-search.js';
import { NAME_END, TAG_SYMBOLS } from './name-trie.js';

const BANG = 0x21;
const SLASH = 0x2f;
const LESS_THAN = 0x3c;

function hasTagName(page: ByteSearch, name: string, at: number): boolean {
  const { bytes } = page;
  const stop = at + name.length;
  return stop < bytes.length && page.hasLetters(name, at) && TAG_SYMBOLS[bytes[stop]] === NAME_END;
}

/** Where the content of a `style`, `title` or the like ends: at its end tag, or with the page. */
export function rawTextEnd(page: ByteSearch, start: number, name: string): number {
  for (let at = page.findText('</', start); at >= 0; at = page.findText('</', at + 2)) {
    if (hasTagName(page, name, at + 2)) return at;
  }
  return page.bytes.length;
}

/** Where a script ends. Between `<!--` and `-->` a `<script>` opens an inner one, which takes the next end tag. */
export function scriptEnd(page: ByteSearch, start: number): number {
  const { bytes } = page;
  let escapeEnd = 0;
  let innerEnd = 0;
  for (let at = page.find(LESS_THAN, start); at >= 0 && at + 1 < bytes.length; at = page.find(LESS_THAN, at + 1)) {
    const next = bytes[at + 1];
    if (next === SLASH) {
      if (!hasTagName(page, 'script', at + 2)) continue;
      if (at >= innerEnd) return at;
      innerEnd = 0;
    } else if (at < escapeEnd) {
      if (hasTagName(page, 'script', at + 1)) innerEnd = escapeEnd;
    } else if (next === BANG && page.has('<!--', at)) {
      escapeEnd = page.findText('-->', at + 2);
      if (escapeEnd < 0) escapeEnd = bytes.length;
    }
  }
  return bytes.length;
}
