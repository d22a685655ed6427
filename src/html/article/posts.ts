// The posts of a thread are elements of one make that each have a poster, a time and some text.
import { type Block, isHeading } from './blocks.js';
import { WORD } from './class-names.js';
import { type Marks, signatureOf } from './marks.js';
import { COMMENTS, FURNITURE, HIDDEN } from './name-hints.js';
import { contains, type Outline } from './outline.js';
import { bodiesOf } from './post-bodies.js';
import { elementsOf } from './stamps.js';

export interface Post {
  element: number;
  /** The element that holds its text. */
  container: number;
  text: Block[];
  author: string | undefined;
  /** The lines that may say when it was written, the likeliest first. */
  stamps: Block[];
  /** It stands under a heading or class that says comments. */
  isComment: boolean;
}

/** A question, its answers and their comments may each be of another make. */
const MAX_MAKES = 3;
const MAX_DEPTH = 20;
const LEAST_SCORE = 0.8;
/** Text past this weight makes an element no likelier to be a post. */
const FULL_WEIGHT = 60;
const LEAST_TITLE_WEIGHT = 12;

/** In the order of the page. */
export function findPosts(outline: Outline, marks: Marks, headline: Block | undefined): Post[] {
  if (!marks.stamps.includes(true) && !marks.posters.some(Boolean)) return [];
  const finder = new PostFinder(outline, marks, headline);
  for (let make = 0; make < MAX_MAKES && finder.addBestMake(); make++);
  return finder.posts.sort((one, other) => one.element - other.element);
}

/** What is counted in each element. */
const STAMPS = 0;
const POSTERS = 1;
const TEXT = 2;
const TITLES = 3;
const TAKEN = 4;
const COUNTS = 5;

class PostFinder {
  readonly posts: Post[] = [];
  private readonly taken: Uint8Array;
  /** Running totals over the blocks. */
  private readonly totals: Float64Array;

  constructor(
    private readonly outline: Outline,
    private readonly marks: Marks,
    private readonly headline: Block | undefined,
  ) {
    this.taken = new Uint8Array(outline.blocks.length);
    this.totals = new Float64Array((outline.blocks.length + 1) * COUNTS);
  }

  addBestMake(): boolean {
    this.addUp();
    let best: number[] = [];
    let most = LEAST_SCORE;
    for (const make of this.makes()) {
      const elements = this.alike(make);
      const score = this.scoreOf(elements) * (elements.length / make.length) ** 0.2;
      if (score > most) [best, most] = [elements, score];
    }
    if (best.length > 0) this.take(this.widened(best));
    return best.length > 0;
  }

  private addUp(): void {
    const { outline, marks, totals, taken } = this;
    for (const block of outline.blocks) {
      const at = block.index;
      const row = (at + 1) * COUNTS;
      for (let count = 0; count < COUNTS; count++) totals[row + count] = totals[row - COUNTS + count];
      if (taken[at] === 1) totals[row + TAKEN]++;
      else if (marks.stamps[at] || marks.posters[at]) {
        if (marks.stamps[at]) totals[row + STAMPS]++;
        if (marks.posters[at]) totals[row + POSTERS]++;
      } else if (this.isTitleLink(block)) totals[row + TITLES]++;
      else totals[row + TEXT] += (block.weight - block.linkWeight) * (block.isProse ? 1 : 0.5);
    }
  }

  /** A headline that leads to another page, as the entries of a list have and posts do not. */
  private isTitleLink(block: Block): boolean {
    const { tree, names } = this.outline;
    if (block.linkWeight < LEAST_TITLE_WEIGHT) return false;
    const elements = elementsOf(tree, block);
    if (!isHeading(tree, block.owner) && !elements.some((each) => names.wordsOf(each) & WORD.title)) return false;
    const link = elements.find((element) => tree.name(element) === 'a') ?? block.owner;
    return !/#|^javascript/.test(tree.attribute(link, 'href') ?? '') && !/^(?:re|aw):/i.test(block.text);
  }

  private count(element: number, what: number): number {
    const { firstBlocks, endBlocks } = this.outline;
    return this.totals[endBlocks[element] * COUNTS + what] - this.totals[firstBlocks[element] * COUNTS + what];
  }

  /** The elements that could be posts, grouped by each class, by the stem of their id, and by their parent. */
  private makes(): Iterable<number[]> {
    const { tree, holders, names } = this.outline;
    const makes = new Map<string, number[]>();
    for (const element of holders) {
      if (this.count(element, STAMPS) + this.count(element, POSTERS) === 0 || this.count(element, TEXT) === 0) continue;
      if (element === 0 || (this.posts.length > 0 && !this.mayJoin(element))) continue;
      const id = /^\D*(?=\d)/.exec(tree.attribute(element, 'id') ?? '');
      const stems = names.classesOf(element).stems;
      for (const stem of [...stems, id && `#${id[0]}`, stems.length === 0 && `>${tree.parent(element)}`]) {
        if (!stem) continue;
        const key = `${tree.nameId(element)} ${stem}`;
        const make = makes.get(key);
        if (make === undefined) makes.set(key, [element]);
        else if (make.at(-1) !== element) make.push(element);
      }
    }
    return makes.values();
  }

  /** A further make must be named as posts are, and be no part of a post but for a comment on it. */
  private mayJoin(element: number): boolean {
    const { tree, names, hints } = this.outline;
    if (!(names.wordsOf(element) & WORD.post) || names.wordsOf(element) & (WORD.user | WORD.author)) return false;
    if (this.count(element, STAMPS) === 0 || this.count(element, POSTERS) === 0) return false;
    const around = this.posts.filter((post) => contains(tree, element, post.element));
    // What is around posts is one itself only if it has something to say before them.
    if (around.length > 0) return this.opensWithText(element, around[0].element);
    if (!this.posts.some((post) => contains(tree, post.element, element))) return true;
    return hints[element] === COMMENTS && this.count(element, TAKEN) === 0;
  }

  private opensWithText(element: number, inner: number): boolean {
    const { blocks, firstBlocks } = this.outline;
    const opening = blocks.slice(firstBlocks[element], firstBlocks[inner]);
    return this.count(element, STAMPS) <= 3 && opening.some((each) => each.isProse);
  }

  /** Those that have their first mark at the commonest depth. A class such as `row` is on other things too. */
  private alike(make: number[]): number[] {
    const dated = make.filter((element) => this.count(element, STAMPS) > 0);
    // The cell with the poster and the cell with the post may be of one class.
    const elements = 2 * dated.length === make.length ? dated : make;
    if (elements.length === 1) return elements;
    const { outline, marks, taken } = this;
    const { tree, blocks, firstBlocks, endBlocks } = outline;
    const shapes = elements.map((element) => {
      const what = this.count(element, STAMPS) > 0 ? marks.stamps : marks.posters;
      let line = firstBlocks[element];
      while (line < endBlocks[element] - 1 && (!what[line] || taken[line] === 1)) line++;
      let depth = 0;
      for (let node = blocks[line].owner; node > element && depth < MAX_DEPTH; node = tree.parent(node)) depth++;
      return what === marks.stamps ? depth : -1 - depth;
    });
    const counts = new Map<number, number>();
    for (const shape of shapes) counts.set(shape, (counts.get(shape) ?? 0) + 1);
    const [usual] = [...counts].reduce((one, other) => (other[1] >= one[1] ? other : one));
    const model = elements[shapes.indexOf(usual)];
    const id = (element: number): string => (tree.attribute(element, 'id') ?? '').replace(/\d+/g, '0');
    const isTwin = (element: number): boolean =>
      id(model) === '' ? tree.parent(element) === tree.parent(model) : id(element) === id(model);
    return elements.filter((element, at) => shapes[at] === usual || isTwin(element));
  }

  private scoreOf(elements: number[]): number {
    const { tree, names } = this.outline;
    const own = elements.map((element) => [STAMPS, POSTERS, TEXT, TITLES].map((what) => this.count(element, what)));
    // A reply within a post is not part of it.
    const open: number[] = [];
    elements.forEach((element, at) => {
      while (open.length > 0 && !contains(tree, elements[open[open.length - 1]], element)) open.pop();
      if (open.length > 0) for (let what = 0; what < TAKEN; what++) own[open[open.length - 1]][what] -= own[at][what];
      open.push(at);
    });
    return elements.reduce((sum, element, at) => {
      const [stamps, posters, text, titles] = own[at];
      const isNamed = (names.wordsOf(element) & WORD.post) !== 0;
      const hint = this.outline.inherited[element];
      const holdsHeadline = this.headline !== undefined && contains(tree, element, this.headline.owner);
      let score = stamps > 0 && posters > 0 ? 1 : stamps + posters > 0 ? 0.4 : 0;
      score *= text > 0 ? 0.4 + 0.6 * Math.min(1, text / FULL_WEIGHT) : 0;
      score *= isNamed ? 2 : 1;
      if (titles > 0) score *= text > 10 * FULL_WEIGHT ? 0.6 : 0.1;
      if (hint === FURNITURE || hint === HIDDEN) score *= 0.15;
      if (names.wordsOf(element) & (WORD.user | WORD.author) && !isNamed) score *= 0.3;
      // An element around several posts is none itself.
      if (stamps > 3 && posters > 3) score *= 0.5;
      if (elements.length === 1 && (!isNamed || holdsHeadline)) score *= isNamed ? 0.45 : 0;
      // Of the wrappers of one post, the one with most of its text wins, and then the tightest.
      return sum + score * (1 + Math.log1p(Math.max(0, text)) / 100 + element / tree.size / 1e4);
    }, 0);
  }

  private take(elements: number[]): void {
    const { outline, marks, taken } = this;
    const { blocks, firstBlocks, endBlocks } = outline;
    const owners = new Int32Array(blocks.length).fill(-1);
    elements.forEach((element, at) => void owners.fill(at, firstBlocks[element], endBlocks[element]));
    const parts = elements.map((): number[] => []);
    owners.forEach((owner, at) => void (owner >= 0 && taken[at] === 0 && parts[owner].push(at)));
    bodiesOf(outline, marks, elements, parts).forEach(({ container, lines }, at) => {
      const inText = new Set(lines);
      const rest = parts[at].filter((line) => !inText.has(line));
      // A box of the latest comments on other pages has links, and no words of its own.
      if (
        lines.length === 0 ||
        (!rest.some((line) => marks.stamps[line]) &&
          lines.every((line) => blocks[line].linkWeight > blocks[line].weight / 2))
      )
        return;
      const { author, stamps, used } = signatureOf(
        outline,
        marks,
        rest,
        lines[0],
        (line) => owners[line] < 0 && taken[line] === 0,
      );
      for (const line of [...lines, ...used]) taken[line] = 1;
      const isComment = this.outline.inherited[elements[at]] === COMMENTS;
      this.posts.push({
        element: elements[at],
        container,
        text: lines.map((line) => blocks[line]),
        author,
        stamps,
        isComment,
      });
    });
  }

  /** What was found may be only the heading of each post, whose text stands beside it. */
  private widened(elements: number[]): number[] {
    const { tree } = this.outline;
    const parents = elements.map((element) => tree.parent(element));
    const isOwn = (parent: number, at: number): boolean =>
      !contains(tree, parent, elements[at - 1] ?? -1) &&
      !contains(tree, parent, elements[at + 1] ?? -1) &&
      this.count(parent, TAKEN) === 0 &&
      tree.nameId(parent) === tree.nameId(parents[0]);
    const mostlyOutside = parents.filter(
      (parent, at) => this.count(parent, TEXT) > 1.5 * this.count(elements[at], TEXT),
    );
    const isWider = elements.length > 1 && parents.every(isOwn) && mostlyOutside.length > elements.length / 2;
    return isWider ? parents : elements;
  }
}
