import { ATTRIBUTE_FIELDS, type Draft, ROOT } from './draft.js';
import { checkDepth } from './limits.js';
import { idsOf } from './names.js';
import { DETAIL_SHIFT, ELEMENT, HTML_NAMESPACE, KIND_MASK, TEXT, Tree, type TreeColumns } from './tree.js';
import { newColumns, type TreeMemory } from './tree-memory.js';

const [SCRIPT, STYLE, TEMPLATE] = idsOf('script style template');
/** For `lastOwners`. Making a typed array costs as much as parsing a dozen tags. */
const FEW_OWNERS = new Int32Array(512);

/**
 * Numbers a draft's nodes in document order. Texts that touch become one node, repeated attributes go, and so does
 * the content of templates, which a browser too keeps outside the document.
 */
export function flatten(draft: Draft, stripScripts = false, memory?: TreeMemory): Tree {
  draft.settleAttributes();
  const { nodeCount, attributeCount } = draft;
  const columns = memory?.columnsFor(nodeCount, attributeCount) ?? newColumns(nodeCount, attributeCount);
  const { types, nameIds, parents, ends, valueStarts, valueEnds, firstAttributes } = columns;
  const lastOwners = draft.names.count <= FEW_OWNERS.length ? FEW_OWNERS.fill(0) : new Int32Array(draft.names.count);
  let size = 1;
  let parent = 0;
  let draftParent = ROOT;
  let depth = 0;
  let node = draft.firstChild(ROOT);
  parents[0] = -1;

  while (node !== 0 || parent !== 0) {
    if (node === 0) {
      ends[parent] = size;
      parent = parents[parent];
      node = draft.nextSibling(draftParent);
      draftParent = draft.parent(draftParent);
      depth--;
      continue;
    }
    const type = draft.type(node);
    const kind = type & KIND_MASK;
    const nameId = draft.nameId(node);
    if (kind === TEXT && (types[size - 1] & KIND_MASK) === TEXT && parents[size - 1] === parent) {
      joinText(draft, node, columns, size - 1);
    } else if (!stripScripts || (nameId !== SCRIPT && nameId !== STYLE)) {
      const flat = size++;
      types[flat] = type;
      nameIds[flat] = nameId;
      parents[flat] = parent;
      ends[flat] = size;
      if (kind === ELEMENT) {
        firstAttributes[size] = copyAttributes(draft, node, columns, flat, lastOwners);
        if (type >> DETAIL_SHIFT !== HTML_NAMESPACE || nameId !== TEMPLATE) {
          checkDepth(++depth);
          parent = flat;
          draftParent = node;
          node = draft.firstChild(node);
          continue;
        }
      } else {
        firstAttributes[size] = firstAttributes[flat];
        valueStarts[flat] = draft.from(node);
        valueEnds[flat] = draft.to(node);
      }
    }
    node = draft.nextSibling(node);
  }
  ends[0] = size;
  return new Tree(draft, columns, size);
}

/** Gives the index after the last attribute. `lastOwners` tells, for each name, which element had it last. */
function copyAttributes(
  draft: Draft,
  element: number,
  columns: TreeColumns,
  flat: number,
  lastOwners: Int32Array,
): number {
  const { attributes } = draft;
  let index = columns.firstAttributes[flat];
  for (let at = draft.from(element), end = draft.to(element); at < end; at += ATTRIBUTE_FIELDS) {
    const nameId = attributes[at];
    if (lastOwners[nameId] === flat) continue;
    lastOwners[nameId] = flat;
    columns.attributeNameIds[index] = nameId;
    columns.attributeOwners[index] = flat;
    columns.attributeStarts[index] = attributes[at + 1];
    columns.attributeEnds[index++] = attributes[at + 2];
  }
  return index;
}

function joinText(draft: Draft, text: number, { types, valueStarts, valueEnds }: TreeColumns, flat: number): void {
  if (valueStarts[flat] >= 0) {
    valueStarts[flat] = draft.keep(draft.value(valueStarts[flat], valueEnds[flat], types[flat] >> DETAIL_SHIFT));
  }
  draft.strings[~valueStarts[flat]] += draft.value(draft.from(text), draft.to(text), draft.type(text) >> DETAIL_SHIFT);
}
