// The standard's stack of open elements. Place 0 is the document, so a search gives 0 for none.
import { List } from '../arena.js';
import { checkDepth, spendSteps } from '../budget.js';
import * as draft from '../draft.js';
import { Node } from '../draft.js';
import { MAX_KNOWN } from '../name-trie.js';
import { FOREIGN } from './traits.js';

@unmanaged
export class OpenElement {
  node!: Node;
  /** Its name id, in lower case even for SVG. */
  tag!: i32;
  traits!: i32;
}

const stack = new List<OpenElement>();
/** How many elements of each name are open: most searches are for one that is not, and need no walk. */
const COUNTS = changetype<StaticArray<i32>>(memory.data(MAX_KNOWN * 4, 4));

export function reset(): void {
  memory.fill(changetype<usize>(COUNTS), 0, MAX_KNOWN * 4);
  stack.reset();
  push(draft.document, 0, 0);
}

/** The place of the current node. */
export function top(): i32 {
  return stack.length - 1;
}

export function at(place: i32): OpenElement {
  return stack.at(place);
}

export function current(): OpenElement {
  return at(top());
}

/** False only if no element of this name is open. */
export function mayHold(tag: i32): bool {
  return COUNTS[tag & (MAX_KNOWN - 1)] > 0;
}

export function push(node: Node, tag: i32, traits: i32): void {
  checkDepth(stack.length);
  const element = stack.add();
  element.node = node;
  element.tag = tag;
  element.traits = traits;
  count(tag, 1);
}

export function pop(): void {
  count(at(--stack.length).tag, -1);
}

/** Pops the element at `place`, and those above it. Does nothing for 0, and tells whether it did anything. */
export function popThrough(place: i32): bool {
  if (place === 0) return false;
  while (top() >= place) pop();
  return true;
}

/** Pops until the current node has the trait. */
export function popUntil(trait: i32): void {
  while ((current().traits & trait) === 0) pop();
}

/** The place of the innermost HTML element of this name, unless an element with the trait `scope` is within it. */
export function find(tag: i32, scope: i32): i32 {
  if (!mayHold(tag)) return 0;
  for (let place = top(); place > 0; place--) {
    const element = at(place);
    if (element.tag === tag && (element.traits & FOREIGN) === 0) return searched(place, place);
    if (element.traits & scope) return searched(place, 0);
  }
  return searched(0, 0);
}

/** As `find`, for any element with a trait. */
export function findTrait(trait: i32, scope: i32): i32 {
  let place = top();
  while (place > 0 && (at(place).traits & (trait | scope)) === 0) place--;
  return searched(place, at(place).traits & trait ? place : 0);
}

export function placeOf(node: Node | null): i32 {
  let place = top();
  while (place > 0 && at(place).node !== node) place--;
  return searched(place, place);
}

/** Charges for a walk that went down to `reached`, and gives `result` back. */
export function searched(reached: i32, result: i32): i32 {
  spendSteps(top() - reached);
  return result;
}

/** Does nothing for place 0. */
export function removeAt(place: i32): void {
  if (place === 0) return;
  count(at(place).tag, -1);
  spendSteps(2 * (top() - place));
  moveDown(place, top());
  stack.length--;
}

/** Takes out the element at `from`, and puts `node`, a copy of it, just above the element that was at `to`. */
export function moveUp(from: i32, to: i32, node: Node): void {
  const tag = at(from).tag;
  const traits = at(from).traits;
  moveDown(from, to);
  const element = at(to);
  element.node = node;
  element.tag = tag;
  element.traits = traits;
}

/** Moves the elements above `gap`, as far as `last`, down by one place. */
function moveDown(gap: i32, last: i32): void {
  memory.copy(changetype<usize>(at(gap)), changetype<usize>(at(gap + 1)), (last - gap) * offsetof<OpenElement>());
}

/** A name past the table's end shares another's count, which only makes `mayHold` less often false. */
function count(tag: i32, change: i32): void {
  COUNTS[tag & (MAX_KNOWN - 1)] += change;
}
