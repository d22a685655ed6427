import { idsOf, NameSet } from '../names.js';
import { BLOCK_LEVEL } from '../shown-text.js';
import { ELEMENT, TEXT, type Tree } from '../tree.js';
import type { Hints } from './hints.js';
import { HIDDEN, TRIMMING } from './name-hints.js';

/** A run of text that a browser would set on a line or in a paragraph of its own. */
export interface Block {
  /** Its place among the page's blocks. */
  index: number;
  /** The nearest block-level element around it. */
  owner: number;
  /** It is made of the nodes from `from` up to `to`. */
  from: number;
  to: number;
  /** Blanks are squeezed, unless it is preformatted. Empty if it holds only images. */
  text: string;
  /** How much it says, in Latin letters: a Chinese character counts as several. */
  weight: number;
  /** The part of `weight` that is inside links. */
  linkWeight: number;
  /** How many links have a part in `linkWeight`. */
  links: number;
  digits: number;
  capitals: number;
  /** Commas, stops and their like. */
  marks: number;
  preformatted: boolean;
  /** It has a sentence, and is not mostly links. */
  isProse: boolean;
}

const UNREAD = new NameSet(`annotation applet audio canvas datalist embed head iframe label map noembed noframes object
  rp rt script select style svg template textarea title video`);
const HEADINGS = new NameSet('h1 h2 h3 h4 h5 h6');
const [A, BR, BUTTON, DIV, IMG, PRE, SPAN, TIME, HREF] = idsOf('a br button div img pre span time href');

/** As in `&para;`. */
const MAX_SIGN_BYTES = 6;
const IDEOGRAPH_WEIGHT = 2.5;
const FIRST_IDEOGRAPH = 0x2e80;
/** Soft hyphens and zero-width spaces, which only say where a word may be broken. */
const UNSEEN = /[\u00ad\u200b]/g;
const BLANKS = /\s{2,}|[^\S ]/g;

export const SENTENCE_MARK = /[.,!?;](?:\s|$|["”’)»])|[。，！？；、।؟،]/;

const LEAST_PROSE_WEIGHT = 40;

// The sorts of character. From `CONTROL` on they weigh nothing.
const LETTER = 0;
const IDEOGRAPH = 1;
const CAPITAL = 2;
const DIGIT = 3;
const MARK = 4;
const WIDE_MARK = 5;
const CONTROL = 6;
const BLANK = 7;
const BREAK_POINT = 8;

const SPACE = 0x20;
const LINE_FEED = 0x0a;

/** By code unit. */
const SORTS = new Uint8Array(0x10000).fill(CONTROL, 0, SPACE).fill(IDEOGRAPH, FIRST_IDEOGRAPH);
SORTS.fill(CAPITAL, 0x41, 0x5b).fill(DIGIT, 0x30, 0x3a).fill(BLANK, 0x2000, 0x200b);
for (const [sort, characters] of [
  [MARK, '.,;!?'],
  [WIDE_MARK, '，。、！？'],
  [BLANK, ' \t\n\v\f\r\u00a0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff'],
  [BREAK_POINT, '\u00ad\u200b'],
] as const) {
  for (const character of characters) SORTS[character.charCodeAt(0)] = sort;
}

/** Where each page's text is gathered. A longer text has memory of its own. */
const SHARED_UNITS = new Uint16Array(1 << 18);

export function squeezeBlanks(text: string): string {
  return text.replace(UNSEEN, '').replace(BLANKS, ' ').trim();
}

export function weightOf(text: string): number {
  let weight = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= FIRST_IDEOGRAPH) weight += code === 0x3000 ? 0 : IDEOGRAPH_WEIGHT;
    else if (code > 0x20 && code !== 0xa0) weight++;
  }
  return weight;
}

export function isHeading(tree: Tree, element: number): boolean {
  return HEADINGS.has(tree.nameId(element));
}

/** The heading of a folded section, such as a question that is often asked, may be a button. */
function opensSection(tree: Tree, button: number): boolean {
  if (tree.findAttribute(button, tree.idOfName('aria-expanded')) < 0) return false;
  const parent = tree.parent(button);
  return isHeading(tree, parent) || tree.name(parent) === 'dt' || /^.{20,}[?？]$/.test(tree.text(button).trim());
}

/** Scripts, controls, players and the `¶` that links to a heading, which hold no text for a reader. */
export function isUnread(tree: Tree, element: number): boolean {
  const tag = tree.nameId(element);
  if (tag === BUTTON) return !opensSection(tree, element);
  if (tag !== A) return UNREAD.has(tag);
  return (
    tree.end(element) === element + 2 &&
    tree.kind(element + 1) === TEXT &&
    tree.byteLength(element + 1) <= MAX_SIGN_BYTES &&
    /^[¶#§]$/.test(tree.text(element)) &&
    tree.attribute(element, 'href')?.[0] === '#'
  );
}

/** The page's text in reading order. */
export function readBlocks(tree: Tree, hints: Hints): Block[] {
  const reader = new BlockReader(tree, hints);
  reader.read();
  return reader.finish();
}

/** A caption or byline in a `span` is a block of its own, unless it stands in a sentence. */
function standsApart(tree: Tree, element: number, hints: Hints): boolean {
  if (tree.firstChild(element) < 0 || tree.nameId(element) === A) return false;
  const hint = hints.of(element);
  if (hint < TRIMMING || hint === HIDDEN) return hint === HIDDEN;
  const isAfterWords = tree.parent(element - 1) === tree.parent(element) && isWords(tree, element - 1);
  return !isAfterWords && !isWords(tree, tree.nextSibling(element));
}

function isWords(tree: Tree, node: number): boolean {
  return node > 0 && tree.kind(node) === TEXT && !tree.isBlank(node) && weightOf(tree.text(node)) > 3;
}

/** A headline is one block however many lines it is set on, but an element after the break is a subtitle or date. */
function isWithinHeadline(tree: Tree, lineBreak: number): boolean {
  const next = tree.nextSibling(lineBreak);
  return tree.name(tree.parent(lineBreak)) === 'h1' && next > 0 && tree.kind(next) === TEXT;
}

/** Style sheets set labels and values apart with no space in the markup, but editors also cut a word into spans. */
function isNewWord(before: number, after: number): boolean {
  return /^(?:[\p{Ll}\d)%][\p{Lu}\p{Sc}]|\p{Ll}\d)/u.test(String.fromCharCode(before, after));
}

function cutTexts(blocks: Block[], starts: number[], all: string): void {
  for (let at = 0; at < blocks.length; at++) {
    const block = blocks[at];
    const text = all.slice(starts[at], starts[at + 1]);
    block.text = block.preformatted ? text.replace(/^\n+/, '').trimEnd() : text;
    block.isProse =
      block.weight >= LEAST_PROSE_WEIGHT && block.linkWeight < block.weight / 2 && SENTENCE_MARK.test(block.text);
  }
}

/** The blocks' texts are gathered as code units, and cut from one string: to make a string of each node costs far more. */
class BlockReader {
  private readonly blocks: Block[] = [];
  private units = SHARED_UNITS;
  private length = 0;
  /** Where each block's text starts in `units`. */
  private readonly starts: number[] = [];
  private readonly owners: number[] = [];
  private owner = 0;
  private ownerEnd: number;
  private open: Block | undefined;
  /** Where the next block starts. */
  private from = 1;
  private linkEnd = 0;
  private countedLinkEnd = 0;
  private preEnd = 0;
  /** Blanks have been passed over since the last character. */
  private isSpaced = false;
  /** A box has begun right where another ended, with no text between them. */
  private isAbutting = false;
  private lastText = 0;
  private lastUnit = 0;

  constructor(
    private readonly tree: Tree,
    private readonly hints: Hints,
  ) {
    this.ownerEnd = tree.size;
  }

  read(): void {
    const { tree } = this;
    for (let node = 1; node < tree.size; node++) {
      while (this.ownerEnd <= node) {
        this.flush(node);
        this.enter(this.owners.pop() ?? 0);
      }
      const kind = tree.kind(node);
      if (kind === TEXT) this.text(node);
      else if (kind === ELEMENT && this.isSkipped(node)) node = tree.end(node) - 1;
      else if (kind === ELEMENT) this.element(node);
    }
  }

  private isSkipped(element: number): boolean {
    return this.tree.nameId(element) === DIV ? this.hints.asksConsent(element) : isUnread(this.tree, element);
  }

  private text(node: number): void {
    const { tree } = this;
    if (node >= this.preEnd && tree.isBlank(node)) {
      this.isSpaced = true;
      return;
    }
    // One place is left free, for a space.
    const start = this.length + 1;
    const units = this.roomFor(start + tree.byteLength(node));
    const end = tree.copyText(node, units, start);
    const mayBeSpacer = this.open === undefined && node >= this.preEnd && units[start] > 0x7f;
    if (mayBeSpacer && SORTS[units[start]] === BLANK && weightOf(tree.text(node)) === 0) return;
    const block = this.current(node);
    if (this.isAbutting && isNewWord(this.lastUnit, units[start])) this.isSpaced = true;
    this.isAbutting = false;
    this.lastText = node;
    this.lastUnit = units[end - 1];
    const weight = this.take(block, start, end);
    block.weight += weight;
    if (node >= this.linkEnd || weight === 0) return;
    if (block.links === 0 || this.countedLinkEnd !== this.linkEnd) block.links++;
    this.countedLinkEnd = this.linkEnd;
    block.linkWeight += weight;
  }

  /** Joins the units from `start` up to `end` to the block's text, counts them, and gives their weight. */
  private take(block: Block, start: number, end: number): number {
    const { units } = this;
    const first = this.starts[block.index];
    const squeezes = !block.preformatted;
    let { length } = this;
    let isSpaced = squeezes && this.isSpaced;
    let weightless = 0;
    let wide = 0;
    for (let at = start; at < end; at++) {
      const unit = units[at];
      const sort = SORTS[unit];
      if (sort === LETTER && !isSpaced) {
        units[length++] = unit;
        continue;
      }
      if (sort >= CONTROL) {
        weightless++;
        if (squeezes && sort !== CONTROL) {
          if (sort === BLANK) isSpaced = true;
          continue;
        }
      } else {
        if (sort === IDEOGRAPH || sort === WIDE_MARK) wide++;
        if (sort === CAPITAL) block.capitals++;
        else if (sort === DIGIT) block.digits++;
        else if (sort >= MARK) block.marks++;
      }
      if (isSpaced && length > first) units[length++] = SPACE;
      isSpaced = false;
      units[length++] = unit;
    }
    this.length = length;
    this.isSpaced = isSpaced;
    return end - start - weightless + wide * (IDEOGRAPH_WEIGHT - 1);
  }

  private element(node: number): void {
    const { tree } = this;
    const tag = tree.nameId(node);
    if (node < this.preEnd) {
      if (tag !== BR) return;
      this.current(node);
      this.roomFor(this.length + 1)[this.length++] = LINE_FEED;
      return;
    }
    if (tag === BR && isWithinHeadline(tree, node)) this.isSpaced = true;
    else if (tag === BR) this.flush(node);
    else if (tag === IMG) this.current(node);
    else if (tag === A && tree.findAttribute(node, HREF) >= 0) this.linkEnd = tree.end(node);
    if (this.open !== undefined && !this.isSpaced && (tag === SPAN || tag === A || tag === TIME))
      this.isAbutting ||= tree.end(tree.parent(this.lastText)) <= node;
    if (!BLOCK_LEVEL.has(tag) && !standsApart(tree, node, this.hints)) return;
    this.flush(node);
    this.owners.push(this.owner);
    this.enter(node);
    if (tag === PRE) this.preEnd = this.ownerEnd;
  }

  finish(): Block[] {
    const { blocks, starts, units, length } = this;
    this.flush(this.tree.size);
    starts.push(length);
    cutTexts(blocks, starts, Buffer.from(units.buffer, 0, 2 * length).toString('utf16le'));
    return blocks;
  }

  private enter(owner: number): void {
    this.owner = owner;
    this.ownerEnd = this.tree.end(owner);
  }

  private flush(to: number): void {
    this.from = to;
    if (this.open === undefined) return;
    this.open.to = to;
    this.open = undefined;
    this.isAbutting = false;
  }

  private roomFor(length: number): Uint16Array<ArrayBuffer> {
    if (length > this.units.length) {
      const larger = new Uint16Array(2 * length);
      larger.set(this.units);
      this.units = larger;
    }
    return this.units;
  }

  private current(node: number): Block {
    if (this.open !== undefined) return this.open;
    this.open = {
      index: this.blocks.length,
      owner: this.owner,
      from: this.from,
      to: node,
      text: '',
      weight: 0,
      linkWeight: 0,
      links: 0,
      digits: 0,
      capitals: 0,
      marks: 0,
      isProse: false,
      preformatted: node < this.preEnd,
    };
    this.blocks.push(this.open);
    this.starts.push(this.length);
    return this.open;
  }
}
