import { LimitError } from '../errors.js';

/** How deep elements may nest. */
export const MAX_DEPTH = 100_000;

export function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw new LimitError(`the page nests elements more than ${MAX_DEPTH} deep`);
}

/** A tree takes some 70 bytes a node while it is built. A real page of 32 MiB has about two million. */
const MAX_NODES = 2 ** 23;

/** Call it when `count` nodes are not enough. */
export function checkRoomBeyond(count: number): void {
  if (count >= MAX_NODES) throw new LimitError(`the page has more than ${MAX_NODES} nodes`);
}

/**
 * The standard's repairs take quadratic time, and make quadratically many nodes, on markup written to that end.
 * A page may cost a fixed allowance and then so much a byte, far above what any real page does.
 */
export class Budget {
  private steps: number;
  private nodes: number;

  constructor(pageBytes: number) {
    this.steps = 250_000_000 + 16 * pageBytes;
    this.nodes = 1_000_000 + pageBytes;
  }

  /** A step is one look at an open element, or at an unclosed formatting element. */
  spendSteps(count: number): void {
    this.steps -= count;
    if (this.steps < 0) throw new LimitError('the page has too many unclosed or misnested tags to repair');
  }

  /** Attributes count as nodes. */
  spendNodes(count: number): void {
    this.nodes -= count;
    if (this.nodes < 0) throw new LimitError('the page reopens too many unclosed formatting tags');
  }
}
