import type { TreeColumns } from './tree.js';

/** A page that needs more has memory of its own, so that one huge page does not weigh on the rest of a run. */
const MAX_KEPT_ENTRIES = 1 << 19;

/** Memory that trees take turns with, which spares the garbage collector. A tree is good until the next is made. */
export class TreeMemory {
  private columns?: TreeColumns;

  columnsFor(nodeCount: number, attributeCount: number): TreeColumns {
    const entries = Math.max(nodeCount, attributeCount);
    if (entries > MAX_KEPT_ENTRIES) return newColumns(nodeCount, attributeCount);
    if (this.columns === undefined || this.columns.types.length < entries) {
      this.columns = newColumns(2 * entries, 2 * entries);
    }
    return this.columns;
  }
}

/** All the columns share one allocation. */
export function newColumns(nodeCount: number, attributeCount: number): TreeColumns {
  const memory = new Int32Array(7 * nodeCount + 1 + 4 * attributeCount);
  let used = 0;
  const column = (length: number): Int32Array => {
    used += length;
    return memory.subarray(used - length, used);
  };
  return {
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
