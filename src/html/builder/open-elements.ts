import { type Budget, checkDepth } from '../limits.js';
import { KNOWN_NAMES } from '../names.js';
import { FOREIGN } from './traits.js';

const NONE_OPEN = KNOWN_NAMES.map(() => 0);

/** The standard's stack of open elements. Place 0 is the document, so a search gives 0 for none. */
export class OpenElements {
  readonly nodes: number[] = [0];
  /** Name ids, in lower case even for SVG. */
  readonly tags: number[] = [0];
  readonly traits: number[] = [0];
  /** The place of the current node. The arrays hold leftovers above it. */
  top = 0;
  /** How many elements of each known name are open: most searches are for one that is not, and need no walk. */
  private readonly counts: number[] = NONE_OPEN.slice();

  constructor(private readonly budget: Budget) {}

  get current(): number {
    return this.nodes[this.top];
  }

  get currentTag(): number {
    return this.tags[this.top];
  }

  get currentTraits(): number {
    return this.traits[this.top];
  }

  /** False only if no element of this name is open. */
  mayHold(tag: number): boolean {
    return tag >= this.counts.length || this.counts[tag] > 0;
  }

  push(node: number, tag: number, traits: number): void {
    const top = ++this.top;
    if (top === this.nodes.length) checkDepth(top);
    this.nodes[top] = node;
    this.tags[top] = tag;
    this.traits[top] = traits;
    this.count(tag, 1);
  }

  pop(): void {
    this.count(this.tags[this.top--], -1);
  }

  /** Pops the element at `place`, and those above it. Does nothing for 0, and tells whether it did anything. */
  popThrough(place: number): boolean {
    if (place === 0) return false;
    while (this.top >= place) this.pop();
    return true;
  }

  /** Pops until the current node has the trait. */
  popUntil(trait: number): void {
    while ((this.currentTraits & trait) === 0) this.pop();
  }

  /** The place of the innermost HTML element of this name, unless an element with the trait `scope` is within it. */
  find(tag: number, scope: number): number {
    if (!this.mayHold(tag)) return 0;
    const { tags, traits } = this;
    for (let place = this.top; place > 0; place--) {
      if (tags[place] === tag && (traits[place] & FOREIGN) === 0) return this.searched(place, place);
      if (traits[place] & scope) return this.searched(place, 0);
    }
    return this.searched(0, 0);
  }

  /** As `find`, for any element with a trait. */
  findTrait(trait: number, scope: number): number {
    let place = this.top;
    while (place > 0 && (this.traits[place] & (trait | scope)) === 0) place--;
    return this.searched(place, this.traits[place] & trait ? place : 0);
  }

  placeOf(node: number): number {
    let place = this.top;
    while (place > 0 && this.nodes[place] !== node) place--;
    return this.searched(place, place);
  }

  /** Charges for a walk that went down to `reached`, and gives `result` back. */
  searched(reached: number, result: number): number {
    if (reached < this.top) this.budget.spendSteps(this.top - reached);
    return result;
  }

  /** Does nothing for place 0. */
  removeAt(place: number): void {
    if (place === 0) return;
    this.count(this.tags[place], -1);
    for (let to = place; to < this.top; to++) this.move(to + 1, to);
    this.budget.spendSteps(2 * (this.top-- - place));
  }

  /** Takes out the element at `from`, and puts `node`, a copy of it, just above the element that was at `to`. */
  moveUp(from: number, to: number, node: number): void {
    const tag = this.tags[from];
    const traits = this.traits[from];
    for (let place = from; place < to; place++) this.move(place + 1, place);
    this.nodes[to] = node;
    this.tags[to] = tag;
    this.traits[to] = traits;
  }

  private move(from: number, to: number): void {
    this.nodes[to] = this.nodes[from];
    this.tags[to] = this.tags[from];
    this.traits[to] = this.traits[from];
  }

  private count(tag: number, change: number): void {
    if (tag < this.counts.length) this.counts[tag] += change;
  }
}
