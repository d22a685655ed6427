import { NAME_END, TAG_SYMBOLS } from './name-trie.js';
import * as page from './page.js';
import { BANG, byteAt, find, LESS_THAN, SLASH } from './page.js';

function endsName(at: i32): bool {
  return at < page.length && TAG_SYMBOLS[byteAt(at)] === NAME_END;
}

function isScriptAt(at: i32): bool {
  return page.hasLetters('script', at) && endsName(at + 'script'.length);
}

/** Where the content of a `style`, `title` or the like ends: at its end tag, or with the page. */
export function rawTextEnd(start: i32, nameStart: i32, nameSize: i32): i32 {
  for (let at = find(LESS_THAN, start); at < page.length; at = find(LESS_THAN, at + 1)) {
    if (byteAt(at + 1) !== SLASH) continue;
    let same = 0;
    while (same < nameSize && (byteAt(at + 2 + same) | 0x20) === (byteAt(nameStart + same) | 0x20)) same++;
    if (same === nameSize && endsName(at + 2 + same)) return at;
  }
  return page.length;
}

/** Where a script ends. Between `<!--` and `-->` a `<script>` opens an inner one, which takes the next end tag. */
export function scriptEnd(start: i32): i32 {
  let escapeEnd = 0;
  let innerEnd = 0;
  for (let at = find(LESS_THAN, start); at < page.length; at = find(LESS_THAN, at + 1)) {
    const next = byteAt(at + 1);
    if (next === SLASH) {
      if (!isScriptAt(at + 2)) continue;
      if (at >= innerEnd) return at;
      innerEnd = 0;
    } else if (at < escapeEnd) {
      if (isScriptAt(at + 1)) innerEnd = escapeEnd;
    } else if (next === BANG && page.has('<!--', at)) {
      escapeEnd = page.findText('-->', at + 2);
    }
  }
  return page.length;
}
