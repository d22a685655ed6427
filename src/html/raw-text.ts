import { NAME_END, TAG_SYMBOLS } from './name-trie.js';

const SLASH = 0x2f;
const BANG = 0x21;
const LOWER_CASE_BIT = 0x20;

/** Whether the tag name at `at` is `name`, which is made of lower-case letters. */
function isNameAt(page: string, at: number, name: string): boolean {
  if (at + name.length >= page.length) return false;
  for (let index = 0; index < name.length; index++) {
    if ((page.charCodeAt(at + index) | LOWER_CASE_BIT) !== name.charCodeAt(index)) return false;
  }
  return TAG_SYMBOLS[page.charCodeAt(at + name.length)] === NAME_END;
}

/** Where the content of a `style`, `title` or the like ends: at its end tag, or with the page. */
export function rawTextEnd(page: string, start: number, name: string): number {
  for (let at = page.indexOf('</', start); at >= 0; at = page.indexOf('</', at + 2)) {
    if (isNameAt(page, at + 2, name)) return at;
  }
  return page.length;
}

/** Where a script ends. Between `<!--` and `-->` a `<script>` opens an inner one, which takes the next end tag. */
export function scriptEnd(page: string, start: number): number {
  let escapeEnd = 0;
  let innerEnd = 0;
  for (let at = page.indexOf('<', start); at >= 0 && at + 1 < page.length; at = page.indexOf('<', at + 1)) {
    const next = page.charCodeAt(at + 1);
    if (next === SLASH) {
      if (!isNameAt(page, at + 2, 'script')) continue;
      if (at >= innerEnd) return at;
      innerEnd = 0;
    } else if (at < escapeEnd) {
      if (isNameAt(page, at + 1, 'script')) innerEnd = escapeEnd;
    } else if (next === BANG && page.startsWith('<!--', at)) {
      escapeEnd = page.indexOf('-->', at + 2);
      if (escapeEnd < 0) escapeEnd = page.length;
    }
  }
  return page.length;
}
