// Gradient-boosted decision trees, as bench/article/train.mjs makes them.

export const DEPTH = 6;
export const LEAVES = 1 << DEPTH;
/** A leaf holds log-odds times this. */
export const LEAF_SCALE = 128;
/** A whole binary tree: from index 1 the column of each split, then each split's threshold, then the leaves. */
export const TREE_BYTES = 3 * LEAVES;
const TREE_NODES = 2 * LEAVES;
/** Most lines are plainly menus, or plainly text, after a few trees. */
const CERTAIN = 4 * LEAF_SCALE;

export const chanceOf = (odds: number): number => 1 / (1 + Math.exp(-odds));

export class Forest {
  /** For each tree, from index 1: each split's threshold times 256 plus its column, then the leaves. */
  private readonly nodes: Int32Array;

  constructor(bytes: Uint8Array) {
    this.nodes = Int32Array.from({ length: (bytes.length / TREE_BYTES) * TREE_NODES }, (_, index) => {
      const node = index % TREE_NODES;
      const at = ((index - node) / TREE_NODES) * TREE_BYTES + node;
      return node < LEAVES ? (bytes[at + LEAVES] << 8) | bytes[at] : (bytes[at + LEAVES] << 24) >> 24;
    });
  }

  /** The log-odds for the row that begins at `start`. */
  oddsOf(rows: Uint8ClampedArray, start: number): number {
    const { nodes } = this;
    let sum = 0;
    // Two trees at a time, so that the processor can work on one while it waits for the other.
    for (let one = 0; one < nodes.length && Math.abs(sum) < CERTAIN; one += 2 * TREE_NODES) {
      const other = one + TREE_NODES;
      let a = 1;
      let b = 1;
      for (let level = 0; level < DEPTH; level++) {
        const splitA = nodes[one + a];
        const splitB = nodes[other + b];
        a = 2 * a + (((splitA >> 8) - rows[start + (splitA & 0xff)]) >>> 31);
        b = 2 * b + (((splitB >> 8) - rows[start + (splitB & 0xff)]) >>> 31);
      }
      sum += nodes[one + a] + nodes[other + b];
    }
    return sum / LEAF_SCALE;
  }
}
