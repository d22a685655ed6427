// A page's containers and the text in each, read from its tokens. A tree would cost a short crawl too much.
import { idsOf, KNOWN_NAMES } from '../html/names.js';
import { CHARACTERS, END_OF_PAGE, END_TAG, isSpace, START_TAG, Tokenizer } from '../html/tokenizer.js';

const MAX_BYTES = 256 << 10;
const MAX_CONTAINERS = 1000;
const MAX_NAME_LENGTH = 40;
const MAX_CLASSES = 3;

const CONTAINERS = new Set(idsOf('article aside div dl footer form h1 header main nav ol section table td ul'));
const RAW_TEXT = new Set(idsOf('script style textarea title'));
const [ID, CLASS] = idsOf('id class');

export interface Outline {
  url: string;
  /** In document order. The first stands for the body. */
  containers: Container[];
}

interface Container {
  tag: string;
  /** Such as `div#story` and `div.wide`. */
  names: string[];
  parent: number;
  /** Bytes of text, less blanks and what inner containers hold. */
  text: number;
}

export function outlineOf(url: string, html: Buffer): Outline {
  const tokenizer = new Tokenizer(html.subarray(0, MAX_BYTES));
  const containers: Container[] = [{ tag: 'body', names: [], parent: -1, text: 0 }];
  let open = 0;
  while (containers.length < MAX_CONTAINERS) {
    const token = tokenizer.next(false);
    if (token === END_OF_PAGE) break;
    if (token === CHARACTERS) containers[open].text += textLength(tokenizer);
    else if (token === START_TAG && RAW_TEXT.has(tokenizer.tag)) tokenizer.readRawText(tokenizer.tag);
    else if (token === START_TAG && CONTAINERS.has(tokenizer.tag)) {
      const tag = KNOWN_NAMES[tokenizer.tag];
      // A cell needs no end tag.
      const parent = tag === 'td' && containers[open].tag === 'td' ? containers[open].parent : open;
      open = containers.push({ tag, names: namesOf(tag, tokenizer), parent, text: 0 }) - 1;
    } else if (token === END_TAG && CONTAINERS.has(tokenizer.tag)) {
      open = closing(KNOWN_NAMES[tokenizer.tag], open, containers);
    }
  }
  return { url, containers };
}

function textLength({ bytes, start, stop }: Tokenizer): number {
  let length = 0;
  for (let at = start; at < stop; at++) if (!isSpace(bytes[at])) length++;
  return length;
}

/** The container that is open after an end tag. A stray one closes nothing. */
function closing(tag: string, open: number, containers: Container[]): number {
  for (let index = open; index > 0; index = containers[index].parent) {
    if (containers[index].tag === tag) return containers[index].parent;
  }
  return open;
}

/** Numbers and hashes are blanked, since they tell posts and builds apart, and not templates. */
function namesOf(tag: string, tokenizer: Tokenizer): string[] {
  const id = tokenizer.attribute(ID)?.trim();
  const classes = tokenizer.attribute(CLASS)?.match(/\S+/g)?.slice(0, MAX_CLASSES) ?? [];
  return [...(id ? [`#${id}`] : []), ...classes.map((name) => `.${name}`)].map(
    (name) => tag + name.slice(0, MAX_NAME_LENGTH).replace(/[a-z]*\d+[a-z][a-z\d]*|\d+/gi, '*'),
  );
}
