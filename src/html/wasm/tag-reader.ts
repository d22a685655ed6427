// A page's tags one at a time, for a reader that needs no tree.
import { CHARACTERS, END_OF_PAGE, END_TAG, START_TAG } from '../wasm-interface.js';
import { idOf } from './name-trie.js';
import { byteAt, countCharacters, isSpace } from './page.js';
import * as tokenizer from './tokenizer.js';

const A = idOf('a');
const SCRIPT = idOf('script');
const STYLE = idOf('style');

let textBytes: i32 = 0;

export function startReadingTags(): void {
  tokenizer.reset(false);
}

/** START_TAG, END_TAG or END_OF_PAGE. */
export function nextTag(): i32 {
  textBytes = 0;
  let token = tokenizer.next(false);
  for (; token !== START_TAG && token !== END_TAG && token !== END_OF_PAGE; token = tokenizer.next(false)) {
    if (token !== CHARACTERS) continue;
    for (let at = tokenizer.start; at < tokenizer.stop; at++) textBytes += i32(!isSpace(byteAt(at)));
  }
  return token;
}

/** How much text lies between this tag and the one before, less blanks. */
export function textBeforeTag(): i32 {
  return textBytes;
}

/** Whether the page has this many characters outside its scripts, styles and links, blanks aside. */
export function hasText(characters: i32): bool {
  let left = characters;
  let isLinked = false;
  tokenizer.reset(false);
  for (let token = tokenizer.next(false); token !== END_OF_PAGE && left > 0; token = tokenizer.next(false)) {
    if (token === CHARACTERS && !isLinked) left -= countCharacters(tokenizer.start, tokenizer.stop);
    const tag = token === START_TAG ? tokenizer.tag : 0;
    isLinked = tag === A;
    if (tag === SCRIPT || tag === STYLE) tokenizer.readRawText();
  }
  return left <= 0;
}

export function tagId(): i32 {
  return tokenizer.tag;
}

/** The address of the range of a value of this tag, or 0. */
export function tagAttribute(nameId: i32): usize {
  const attribute = tokenizer.attributeNamed(nameId);
  return attribute ? changetype<usize>(attribute) + offsetof<tokenizer.TokenAttribute>('valueStart') : 0;
}
