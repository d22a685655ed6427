// Where a page shows its values. A redesign moves a value to another place in the markup, and a removal leaves it nowhere.
import { unlessOverLimit } from '../../errors.js';
import { parseHtml } from '../../html/parse.js';
import { ELEMENT, TEXT, type Tree } from '../../html/tree.js';
import type { Cell } from '../../sinks/cells.js';
import { fingerprint, newFingerprint } from '../../state/fingerprint.js';

/** What is struck out no longer holds. */
const NOT_SHOWN = new Set(['script', 'style', 'template', 'del', 's', 'strike']);
const MARGINS = new Set(['head', 'nav', 'aside', 'footer']);
const VALUE_ATTRIBUTES = ['href', 'src', 'content', 'datetime'];
const WORD = /\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}])+/gu;
/** In characters. This much of a long value is enough to know it by. */
const PASSAGE = 24;

/** A place is a digest of the tags and classes on the way to a text or an attribute. */
export interface Places {
  all: Set<number>;
  /** Those that show the value, each with whether it is in the page's margins. */
  showing: Map<number, boolean>;
}

const print = newFingerprint();

export function placesOf(html: Buffer, value?: Cell): Places {
  const places: Places = { all: new Set(), showing: new Map() };
  const shows = value === undefined ? undefined : testFor(value);
  const note = (place: number, text: string, inMargin: boolean): void => {
    places.all.add(place);
    if (shows?.(text)) places.showing.set(place, inMargin);
  };
  const tree = unlessOverLimit(() => parseHtml(html));
  if (tree === undefined) return places;
  const paths = new Int32Array(tree.size);
  let marginEnd = 0;
  for (let node = 1; node < tree.size; node++) {
    const outer = paths[tree.parent(node)];
    if (tree.kind(node) === TEXT && !tree.isBlank(node)) note(outer, tree.text(node), node < marginEnd);
    if (tree.kind(node) !== ELEMENT) continue;
    const name = tree.name(node);
    if (NOT_SHOWN.has(name)) {
      node = tree.end(node) - 1;
      continue;
    }
    if (MARGINS.has(name)) marginEnd = Math.max(marginEnd, tree.end(node));
    paths[node] = fingerprint(`${outer} ${name} ${labelOf(tree, node)}`, print)[0];
    for (const attribute of VALUE_ATTRIBUTES) {
      const text = tree.attribute(node, attribute);
      if (text) note(fingerprint(`${paths[node]}@${attribute}`, print)[0], text, node < marginEnd);
    }
  }
  return places;
}

/** Numbers, and the classes of a body or an article, tell posts apart and not templates. */
function labelOf(tree: Tree, node: number): string {
  if (['html', 'body', 'article'].includes(tree.name(node))) return '';
  return ['id', 'class', 'itemprop', 'property', 'name']
    .map((name) => tree.attribute(node, name) ?? '')
    .join(' ')
    .replace(/\d+/g, '');
}

/** A redesign may write a value in another way, so a date is known by its year and a list by its first item. */
function testFor(value: Cell): (text: string) => boolean {
  if (typeof value === 'number')
    return (text) => (text.match(/\d[\d,]*(?:\.\d+)?/g) ?? []).some((each) => +each.replaceAll(',', '') === value);
  if (typeof value === 'object' && value !== null) {
    if ('date' in value) return testFor(String(new Date(value.date).getUTCFullYear()));
    let first = JSON.parse(value.json);
    while (typeof first === 'object' && first !== null) [first] = Object.values(first);
    return testFor(first ?? '');
  }
  const wanted = wordsOf(String(value).replace(/<[^<>]*>|^https?:\/\/[^/]+(?=\/.)/g, ' '));
  return (text) => {
    const words = wordsOf(text);
    return wanted.length > 2 && (words.includes(wanted) || (words.length > PASSAGE && wanted.includes(words)));
  };
}

function wordsOf(text: string): string {
  return ` ${text.toLowerCase().match(WORD)?.join(' ') ?? ''} `;
}
