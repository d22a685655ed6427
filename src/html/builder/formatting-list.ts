import { ATTRIBUTE_FIELDS, type Draft } from '../draft.js';

export interface FormattingEntry {
  tag: number;
  node: number;
  /** Where the node was last seen among the open elements. */
  place: number;
  /** Equal for elements with the same attributes; 0 until it is needed. */
  likeness: number;
}

/** Put in at a cell or the like. Formatting opened before it does not reach inside. */
export const MARKER: Readonly<FormattingEntry> = { tag: 0, node: 0, place: 0, likeness: 0 };

const MAX_ALIKE = 3;

/** The standard's list of active formatting elements, oldest first. */
export class FormattingList {
  /** The marker at the bottom stays, and ends every search. */
  readonly entries: FormattingEntry[] = [MARKER];
  private readonly likenesses = new Map<string, number>();

  constructor(private readonly draft: Draft) {}

  get newest(): FormattingEntry {
    return this.entries[this.entries.length - 1];
  }

  add(tag: number, node: number, place: number): void {
    const entry = { tag, node, place, likeness: 0 };
    if (this.entries.length > MAX_ALIKE) this.makeRoomFor(entry);
    this.entries.push(entry);
  }

  addMarker(): void {
    this.entries.push(MARKER);
  }

  clearToMarker(): void {
    const { entries } = this;
    while (entries.length > 1 && entries.pop() !== MARKER);
  }

  /** The newest entry of this name since the last marker. */
  named(tag: number): FormattingEntry | undefined {
    const { entries } = this;
    let index = entries.length - 1;
    while (entries[index].tag !== tag && entries[index] !== MARKER) index--;
    this.charge(index);
    return entries[index] === MARKER ? undefined : entries[index];
  }

  /** The index of the node's entry, or 0. */
  indexOf(node: number): number {
    let index = this.entries.length - 1;
    while (index > 0 && this.entries[index].node !== node) index--;
    this.charge(index);
    return index;
  }

  remove(entry: FormattingEntry): void {
    const index = this.indexOf(entry.node);
    if (index === 0) return;
    if (index === this.entries.length - 1) this.entries.pop();
    else this.entries.splice(index, 1);
  }

  insertAfter(bookmark: FormattingEntry, entry: FormattingEntry): void {
    this.entries.splice(this.indexOf(bookmark.node) + 1, 0, entry);
  }

  /** The standard's "Noah's Ark" clause: of entries with one name and the same attributes, the oldest goes. */
  private makeRoomFor(entry: FormattingEntry): void {
    const { entries } = this;
    let alike = 0;
    let index = entries.length - 1;
    for (; entries[index] !== MARKER; index--) {
      if (entries[index].tag !== entry.tag || this.likeness(entries[index]) !== this.likeness(entry)) continue;
      if (++alike === MAX_ALIKE) break;
    }
    this.charge(index);
    if (alike === MAX_ALIKE) entries.splice(index, 1);
  }

  private likeness(entry: FormattingEntry): number {
    if (entry.likeness === 0) {
      const key = this.describeAttributes(entry.node);
      entry.likeness = this.likenesses.get(key) ?? this.likenesses.size + 1;
      this.likenesses.set(key, entry.likeness);
    }
    return entry.likeness;
  }

  private describeAttributes(element: number): string {
    const { draft } = this;
    const { attributes } = draft;
    const values = new Map<number, string>();
    // Backwards, so that the first of two with one name is left standing.
    for (let at = draft.to(element) - ATTRIBUTE_FIELDS; at >= draft.from(element); at -= ATTRIBUTE_FIELDS) {
      values.set(attributes[at], draft.value(attributes[at + 1], attributes[at + 2], draft.attributeSyntax));
    }
    return JSON.stringify([...values].sort(([one], [other]) => one - other));
  }

  private charge(reached: number): void {
    this.draft.budget.spendSteps(2 * (this.entries.length - reached));
  }
}
