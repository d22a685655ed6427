// A page's containers and the text in each, read from its tokens. A tree would cost a short crawl too much.

import { idsOf, KNOWN_NAMES } from '../html/names.js';
import { type LoadedPage, withPage } from '../html/wasm-host.js';
import { END_OF_PAGE, HTML_ATTRIBUTE, START_TAG } from '../html/wasm-interface.js';

const MAX_BYTES = 256 << 10;
const MAX_CONTAINERS = 1000;
const MAX_NAME_LENGTH = 40;
const MAX_CLASSES = 3;
const NUMBER_OR_HASH = /[a-z]*\d+[a-z][a-z\d]*|\d+/gi;

const CONTAINERS = new Set(idsOf('article aside div dl footer form h1 header main nav ol section table td ul'));
const RAW_TEXT = new Set(idsOf('script style textarea title'));
const [ID, CLASS] = idsOf('id class');

export interface PageOutline {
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

export function outlineOf(url: string, html: Buffer): PageOutline {
  return { url, containers: withPage(html.subarray(0, MAX_BYTES), HTML_ATTRIBUTE, containersOf) };
}

function containersOf(page: LoadedPage): Container[] {
  const { wasm } = page;
  const containers: Container[] = [{ tag: 'body', names: [], parent: -1, text: 0 }];
  let open = 0;
  wasm.startReadingTags();
  while (containers.length < MAX_CONTAINERS) {
    const token = wasm.nextTag();
    containers[open].text += wasm.textBeforeTag();
    if (token === END_OF_PAGE) break;
    const id = wasm.tagId();
    if (token === START_TAG && RAW_TEXT.has(id)) wasm.readRawText();
    if (!CONTAINERS.has(id)) continue;
    const tag = KNOWN_NAMES[id];
    if (token === START_TAG) {
      // A cell needs no end tag.
      const parent = tag === 'td' && containers[open].tag === 'td' ? containers[open].parent : open;
      open = containers.push({ tag, names: namesOf(tag, page), parent, text: 0 }) - 1;
    } else {
      open = closing(tag, open, containers);
    }
  }
  return containers;
}

/** The container that is open after an end tag. A stray one closes nothing. */
function closing(tag: string, open: number, containers: Container[]): number {
  for (let index = open; index > 0; index = containers[index].parent) {
    if (containers[index].tag === tag) return containers[index].parent;
  }
  return open;
}

/** Numbers and hashes are blanked, since they tell posts and builds apart, and not templates. */
function namesOf(tag: string, page: LoadedPage): string[] {
  const id = page.tagAttribute(ID)?.trim();
  const blanked = (name: string): string => tag + name.slice(0, MAX_NAME_LENGTH).replace(NUMBER_OR_HASH, '*');
  const names = id ? [blanked(`#${id}`)] : [];
  for (const name of page.tagAttribute(CLASS)?.match(/\S+/g)?.slice(0, MAX_CLASSES) ?? [])
    names.push(blanked(`.${name}`));
  return names;
}
