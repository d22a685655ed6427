// The entries of a list are links that stand in the same place of a template, each with what is around it.
import { NameSet } from '../names.js';
import type { Tree } from '../tree.js';
import { type Block, isHeading, squeezeBlanks, weightOf } from './blocks.js';
import { WORD } from './class-names.js';
import type { Marks } from './marks.js';
import { COMMENTS, FURNITURE, TRIMMING } from './name-hints.js';
import { contains, isMenuLine, type Outline } from './outline.js';

export interface Entry {
  /** The `a` element. */
  link: number;
  /** The indexes of its blocks are from `first` up to `end`. The title is in the one at `line`. */
  first: number;
  end: number;
  line: number;
}

export interface EntryList {
  entries: Entry[];
  score: number;
}

interface Scored extends Entry {
  worth: number;
  /** The element around its row. */
  parent: number;
  /** It is a word or two, as in a menu, with nothing beside it and no number in its address. */
  isBare: boolean;
}

interface Anchor {
  link: number;
  line: number;
  weight: number;
  href: string;
}

export const PRICE =
  /(?:\p{Sc}|\b(?:USD|EUR|GBP|CHF|RMB|CNY|Rs\.?)) ?\d[\d.,]*[万亿]?|\d[\d.,]* ?(?:\p{Sc}|[万亿]?元|円|(?:USD|EUR|CHF|kr|zł)(?!\p{L}))/u;

export function hasPrice(block: Block): boolean {
  return block.digits > 0 && block.weight < 80 && PRICE.test(block.text);
}

/** A title of this weight is as telling as any. The entries of a menu weigh far less. */
const FULL_WEIGHT = 45;
/** Beside the best list, another counts if it has this share of its score. */
const FELLOW_SHARE = 0.45;
const MENU_SHARE = 0.2;
const MAX_BARE_WEIGHT = 15;
const LEAST_SCORE = 0.5;
const MAX_CLIMB = 8;
const ROW = new NameSet('li tr dd dt article tbody a');
const WHOLE_ROW = new NameSet('li tr article');

/** The page's main list, or lists, in its order. */
export function findEntries(outline: Outline, marks: Marks, places = placesOf(outline)): EntryList {
  const lists = [...anchorsByPlace(outline, places).values()]
    .filter((anchors) => anchors.length > 1)
    .map((anchors) => listOf(outline, marks, anchors))
    .filter(({ entries }) => entries.length > 1)
    .sort((one, other) => other.score - one.score);
  const taken = new Uint8Array(outline.blocks.length);
  const entries: Entry[] = [];
  for (const list of lists) {
    if (list.score <= Math.max(LEAST_SCORE, FELLOW_SHARE * lists[0].score)) break;
    const free = list.entries.filter(({ first, end }) => !taken.subarray(first, end).includes(1));
    if (free.length < list.entries.length / 2) continue;
    for (const entry of free) {
      taken.fill(1, entry.first, entry.end);
      entries.push(entry);
    }
  }
  return { entries: entries.sort((one, other) => one.link - other.link), score: lists[0]?.score ?? 0 };
}

/** More than a list's introduction would weigh. */
const MAX_INTRODUCTION_WEIGHT = 300;

/**
 * The list of a page that has nothing else to say, however short its titles or few its entries, as on a last page. Unlike
 * a menu's, each entry has something beside its link, or a number in its address.
 */
export function findSlightEntries(outline: Outline, marks: Marks): Entry[] {
  const { tree, blocks, inherited } = outline;
  const isOwn = ({ owner }: Block): boolean => inherited[owner] < FURNITURE;
  const proseIn = (some: Block[]): number =>
    some.reduce((sum, block) => sum + (block.isProse && isOwn(block) ? block.weight : 0), 0);
  const isEntry = ({ link, line, first, end }: Entry): boolean =>
    isOwn(blocks[line]) &&
    /\p{L}/u.test(tree.text(link)) &&
    (blocks.slice(first, end).some(({ weight, linkWeight }) => weight > linkWeight + 1) ||
      /\d/.test(tree.attribute(link, 'href') ?? ''));
  const lists = new Map<string, Anchor[]>();
  for (const [place, anchors] of anchorsByPlace(outline, placesOf(outline))) {
    for (const anchor of anchors) {
      const key = `${place} ${listAround(tree, anchor.link)}`;
      if (!lists.get(key)?.push(anchor)) lists.set(key, [anchor]);
    }
  }
  const [best] = [...lists.values()]
    .filter((anchors) => anchors.length > 2 || listAround(tree, anchors[0].link) > 0)
    .map((anchors) => listOf(outline, marks, anchors))
    .filter(({ entries }) => entries.every(isEntry))
    .sort((one, other) => other.score - one.score);
  const listed = best?.entries.flatMap(({ first, end }) => blocks.slice(first, end)) ?? [];
  return best !== undefined && proseIn(blocks) - proseIn(listed) <= MAX_INTRODUCTION_WEIGHT ? best.entries : [];
}

/** The list or table that has the link in one of its rows, or -1. */
function listAround(tree: Tree, link: number): number {
  for (let node = tree.parent(link), up = 0; node > 0 && up < 3; node = tree.parent(node), up++) {
    if (/^(?:li|tr|d[dt])$/.test(tree.name(node))) return tree.parent(node);
  }
  return -1;
}

const MAX_TEASER_WEIGHT = 450;
const LEAST_TEASERS = 3;

/** Marks the blocks of the entries that are a headline and a few lines, and so stand for other pages. */
export function teasersOf({ blocks }: Outline, { entries }: EntryList): Uint8Array {
  const teasers = new Uint8Array(blocks.length);
  const short = entries.filter(({ first, end, line }) => {
    const weight = blocks.slice(first, end).reduce((sum, block) => sum + block.weight, 0);
    return weight <= MAX_TEASER_WEIGHT && blocks[line].linkWeight > 0.8 * blocks[line].weight;
  });
  if (short.length >= Math.max(LEAST_TEASERS, 0.7 * entries.length))
    for (const { first, end } of short) teasers.fill(1, first, end);
  return teasers;
}

/** For each holder, a number that is the same for those with the same tags and classes all the way up. */
export function placesOf({ tree, holders, names }: Outline): Int32Array {
  const places = new Int32Array(tree.size);
  for (let at = 1; at < holders.length; at++) {
    const element = holders[at];
    const stem = ROW.has(tree.nameId(element)) ? 0 : names.stemOf(element);
    places[element] = (Math.imul(places[tree.parent(element)], 8191) + tree.nameId(element) + stem) & 0x3fffffff;
  }
  return places;
}

/** The longest link of each line. Of a link around several lines, the heading or else the longest. */
function anchorsByPlace(outline: Outline, places: Int32Array): Map<number, Anchor[]> {
  const { tree, blocks, names } = outline;
  const links = tree.elementsNamed('a');
  const byLink = new Map<number, Anchor & { rank: number }>();
  let next = 0;
  blocks.forEach((block, line) => {
    if (block.linkWeight === 0 || isMenuLine(outline, block)) return;
    while (next < links.length && tree.end(links[next]) <= block.from) next++;
    let [link, weight] = [-1, 0];
    for (let at = next; at < links.length && links[at] < block.to; at++) {
      const isAlone = !(links[at + 1] < block.to) && at === next;
      const own = isAlone ? block.linkWeight : weightOf(tree.text(links[at]));
      if (own > weight) [link, weight] = [links[at], own];
    }
    const href = link < 0 ? '' : (tree.attribute(link, 'href') ?? '');
    // A link in a sentence is no entry.
    if (/^(?:#(?![/!])|mailto:|tel:|$)/.test(href) || block.weight - block.linkWeight > Math.max(60, 4 * weight))
      return;
    const rank = weight + (isHeading(tree, block.owner) ? 2000 : names.wordsOf(block.owner) & WORD.title ? 1000 : 0);
    if (rank > (byLink.get(link)?.rank ?? 0)) byLink.set(link, { link, line, weight, href, rank });
  });
  const byPlace = new Map<number, Anchor[]>();
  for (const anchor of byLink.values()) {
    const place = places[blocks[anchor.line].owner];
    if (!byPlace.get(place)?.push(anchor)) byPlace.set(place, [anchor]);
  }
  return byPlace;
}

function listOf(outline: Outline, marks: Marks, anchors: Anchor[]): EntryList {
  const { inherited, tree, blocks, names, firstBlocks, endBlocks } = outline;
  const seen = new Set<string>();
  const distinct = anchors.filter(({ href }) => href.startsWith('javascript') || (!seen.has(href) && seen.add(href)));
  const all = distinct.map(({ link, line, weight, href }, at): Scored => {
    const { owner } = blocks[line];
    const row = rowAround(outline, owner, distinct[at - 1]?.link, distinct[at + 1]?.link);
    const [first, end] = row < 0 ? [line, line + 1] : [firstBlocks[row], endOfRow(outline, row, endBlocks[row])];
    const lines = blocks.slice(first, Math.min(end, first + 20));
    const isTitle = isHeading(tree, owner) || ((names.wordsOf(owner) | names.wordsOf(link)) & WORD.title) !== 0;
    let worth = Math.min(1, weight / FULL_WEIGHT) ** 1.5 + (isTitle ? 0.3 : 0);
    if (lines.some((block) => hasPrice(block))) worth = 2 * worth + 0.5;
    else if (marks.stamps.slice(first, end).includes(true)) worth = 2 * worth + 0.1;
    if (lines.some((block) => block.weight - block.linkWeight > 60)) worth *= 1.5;
    if (marks.stamps[line] && weight < 30 && weight === blocks[line].weight) worth *= 0.1;
    if (marks.posters[line] && !isHeading(tree, owner) && weight < 25) worth *= 0.3;
    const hint = inherited[row < 0 ? owner : row];
    worth *= hint === COMMENTS ? 0.05 : hint >= FURNITURE ? 0.12 : hint === TRIMMING ? 0.5 : 1;
    const isBare =
      weight < MAX_BARE_WEIGHT && !/\d/.test(href) && lines.every((each) => each.weight <= each.linkWeight + 1);
    return { link, first, end, line, worth, isBare, parent: tree.parent(row < 0 ? owner : row) };
  });
  const entries = withoutMenus(all);
  return { entries, score: entries.reduce((sum, { worth }) => sum + worth, 0) };
}

/** With no classes to tell them apart, a menu stands in the same place as the list. Its links are worth far less. */
function withoutMenus(entries: Scored[]): Scored[] {
  const groups = new Map<number, { worth: number; count: number }>();
  for (const { parent, worth } of entries) {
    const group = groups.get(parent) ?? { worth: 0, count: 0 };
    groups.set(parent, { worth: group.worth + worth, count: group.count + 1 });
  }
  const means = new Map(
    [...groups].filter(([, { count }]) => count > 2).map(([parent, { worth, count }]) => [parent, worth / count]),
  );
  const best = [...means.values()].reduce((most, mean) => Math.max(most, mean), 0);
  const lists = new Set(entries.filter(({ isBare }) => !isBare).map(({ parent }) => parent));
  const isMenu = (parent: number): boolean =>
    means.has(parent) && ((lists.size > 0 && !lists.has(parent)) || (means.get(parent) ?? 0) < MENU_SHARE * best);
  return entries.filter(({ parent }) => !isMenu(parent));
}

/** The widest element around `owner` that has neither neighbour in it, or -1 if the links share one. */
function rowAround({ tree }: Outline, owner: number, before = -1, after = -1): number {
  let row = -1;
  for (let node = owner, up = 0; node > 0 && up < MAX_CLIMB; node = tree.parent(node), up++) {
    if (contains(tree, node, before) || contains(tree, node, after)) break;
    row = node;
    if (WHOLE_ROW.has(tree.nameId(node)) && (up > 0 || (before < 0 && after < 0))) break;
  }
  return row;
}

/** A term's description is part of its entry. */
function endOfRow({ tree, blocks, endBlocks }: Outline, row: number, end: number): number {
  const next = blocks[end]?.owner ?? 0;
  return tree.name(row) === 'dt' && tree.name(next) === 'dd' ? endBlocks[next] : end;
}

/** Lists often cut a title short, and keep the whole of it in an attribute. */
export function titleOf(tree: Tree, { link }: Entry, line: Block): string {
  const shown = link < line.from || tree.end(link) > line.to ? line.text : squeezeBlanks(tree.text(link));
  const whole = squeezeBlanks(tree.attribute(link, 'title') ?? '');
  const start = shown.replace(/\s*(?:\.{2,}|…+)$/, '');
  const isWhole = whole.startsWith(start) || (whole !== '' && shown.includes(whole) && whole.length > shown.length / 2);
  return isWhole ? whole : shown;
}
