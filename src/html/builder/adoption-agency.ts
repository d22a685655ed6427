import type { Builder } from './builder.js';
import type { FormattingEntry } from './formatting-list.js';
import { FOSTERS, SCOPE, SPECIAL } from './traits.js';

const MAX_ROUNDS = 8;
const MAX_COPIES_A_ROUND = 3;

/** An end tag without a rule of its own closes its element, unless a special one is open within that. */
export function closeOrdinary({ open, draft }: Builder, tag: number): void {
  if (!open.mayHold(tag)) return;
  let place = open.top;
  while (open.tags[place] !== tag && (open.traits[place] & SPECIAL) === 0) place--;
  // The draft has the name in SVG's own case, which an end tag does not match here.
  open.popThrough(open.searched(place, draft.nameId(open.nodes[place]) === tag ? place : 0));
}

/** The standard's adoption agency algorithm: ends a formatting element, and untangles the blocks opened within it. */
export function closeFormatting(builder: Builder, tag: number): void {
  const { open, formatting } = builder;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const entry = formatting.named(tag);
    if (entry === undefined) {
      closeOrdinary(builder, tag);
      return;
    }
    const place = builder.placeOf(entry);
    if (place > 0 && open.find(tag, SCOPE) === 0) return;
    const block = place > 0 ? firstBlockAbove(builder, place) : 0;
    if (block === 0) {
      open.popThrough(place);
      formatting.remove(entry);
      return;
    }
    moveBlockOut(builder, entry, place, block);
  }
}

/** The place of the outermost special element within the one at `place`, or 0. */
function firstBlockAbove({ open }: Builder, place: number): number {
  for (let above = place + 1; above <= open.top; above++) if (open.traits[above] & SPECIAL) return above;
  return 0;
}

/** Makes `<b>1<i><p>2` into `<b>1<i></i></b><i><p><b>2`. */
function moveBlockOut(builder: Builder, entry: FormattingEntry, place: number, blockPlace: number): void {
  const { open, formatting, draft } = builder;
  const block = open.nodes[blockPlace];
  let bookmark = entry;
  let outermost = block;
  let removed = 0;
  draft.detach(block);
  for (let between = blockPlace - 1; between > place; between--) {
    const index = formatting.indexOf(open.nodes[between]);
    const inner = formatting.entries[index];
    if (index === 0 || blockPlace - between > MAX_COPIES_A_ROUND) {
      if (index > 0) formatting.remove(inner);
      open.removeAt(between);
      removed++;
      continue;
    }
    inner.node = open.nodes[between] = draft.copy(inner.node);
    if (outermost === block) bookmark = inner;
    draft.append(inner.node, outermost);
    outermost = inner.node;
  }
  if (open.traits[place - 1] & FOSTERS) builder.foster(outermost);
  else draft.append(open.nodes[place - 1], outermost);

  const copy = draft.copy(entry.node);
  for (let child = draft.firstChild(block); child !== 0; child = draft.firstChild(block)) {
    draft.detach(child);
    draft.append(copy, child);
  }
  draft.append(block, copy);
  formatting.insertAfter(bookmark, {
    tag: entry.tag,
    node: copy,
    place: blockPlace - removed,
    likeness: entry.likeness,
  });
  formatting.remove(entry);
  open.moveUp(place, blockPlace - removed, copy);
}
