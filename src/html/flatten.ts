import { ATTRIBUTE_FIELDS, type Draft, ROOT } from './draft.js';
import { checkDepth } from './limits.js';
import { idsOf } from './names.js';
import { DETAIL_SHIFT, ELEMENT, HTML_NAMESPACE, KIND_MASK, TEXT, Tree, type TreeParts } from './tree.js';

const [SCRIPT, STYLE, TEMPLATE] = idsOf('script style template');

/**
 * Numbers a draft's nodes in document order. Texts that touch become one node, repeated attributes go, and so does
 * the content of templates, which a browser too keeps outside the document.
 */
export function flatten(draft: Draft, stripScripts = false): Tree {
  draft.settleAttributes();
  const parts = allocate(draft);
  const { types, nameIds, parents, ends, valueStarts, valueEnds, firstAttributes } = parts;
  const lastOwners = new Int32Array(draft.names.count);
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
      joinText(draft, node, parts, size - 1);
    } else if (!stripScripts || (nameId !== SCRIPT && nameId !== STYLE)) {
      const flat = size++;
      types[flat] = type;
      nameIds[flat] = nameId;
      parents[flat] = parent;
      ends[flat] = size;
      if (kind === ELEMENT) {
        firstAttributes[size] = copyAttributes(draft, node, parts, flat, lastOwners);
        if (nameId !== TEMPLATE || draft.namespace(node) !== HTML_NAMESPACE) {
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
  parts.size = size;
  return new Tree(parts);
}

/** All the columns share one allocation. */
function allocate({ source, strings, names, attributeSyntax, nodeCount, attributeCount }: Draft): TreeParts {
  const memory = new Int32Array(7 * nodeCount + 1 + 4 * attributeCount);
  let used = 0;
  const column = (length: number): Int32Array => {
    used += length;
    return memory.subarray(used - length, used);
  };
  return {
    source,
    strings,
    names,
    attributeSyntax,
    size: 0,
    types: column(nodeCount),
    nameIds: column(nodeCount),
    parents: column(nodeCount),
    ends: column(nodeCount),
    valueStarts: column(nodeCount),
    valueEnds: column(nodeCount),
    firstAttributes: column(nodeCount + 1),
    attributeNameIds: column(attributeCount),
    attributeOwners: column(attributeCount),
    attributeStarts: column(attributeCount),
    attributeEnds: column(attributeCount),
  };
}

/** Gives the index after the last attribute. `lastOwners` tells, for each name, which element had it last. */
function copyAttributes(draft: Draft, element: number, parts: TreeParts, flat: number, lastOwners: Int32Array): number {
  const { attributes } = draft;
  let index = parts.firstAttributes[flat];
  for (let at = draft.from(element), end = draft.to(element); at < end; at += ATTRIBUTE_FIELDS) {
    const nameId = attributes[at];
    if (lastOwners[nameId] === flat) continue;
    lastOwners[nameId] = flat;
    parts.attributeNameIds[index] = nameId;
    parts.attributeOwners[index] = flat;
    parts.attributeStarts[index] = attributes[at + 1];
    parts.attributeEnds[index++] = attributes[at + 2];
  }
  return index;
}

function joinText(draft: Draft, text: number, { types, valueStarts, valueEnds }: TreeParts, flat: number): void {
  if (valueStarts[flat] >= 0) {
    valueStarts[flat] = draft.keep(draft.value(valueStarts[flat], valueEnds[flat], types[flat] >> DETAIL_SHIFT));
  }
  draft.strings[~valueStarts[flat]] += draft.value(draft.from(text), draft.to(text), draft.type(text) >> DETAIL_SHIFT);
}
