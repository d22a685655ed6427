import type { Tree } from '../tree.js';
import type { Block } from './blocks.js';

export interface DataTable {
  table: number;
  /** Rows of cells, each with its blocks. An empty cell keeps its place. */
  rows: Block[][][];
}

/** A cell that says more than this is part of the page's layout. */
const MAX_CELL_WEIGHT = 400;
const MAX_CELL_BLOCKS = 4;
const MAX_COLSPAN = 20;
/** How far below its cell a block is looked for. */
const MAX_CELL_DEPTH = 4;

/** The blocks in order, with those that make up a table of data gathered into it. */
export function groupTables(tree: Tree, blocks: Block[]): (Block | DataTable)[] {
  if (tree.elementsNamed('table').length === 0) return blocks;
  const parts: (Block | DataTable)[] = [];
  for (let at = 0; at < blocks.length; ) {
    const table = tableOf(tree, cellAround(tree, blocks[at].owner));
    if (table < 0) {
      parts.push(blocks[at++]);
      continue;
    }
    const cells = new Map<number, Block[]>();
    for (; at < blocks.length; at++) {
      const cell = cellAround(tree, blocks[at].owner);
      if (tableOf(tree, cell) !== table) break;
      if (!cells.get(cell)?.push(blocks[at])) cells.set(cell, [blocks[at]]);
    }
    const contents = [...cells.values()];
    const rows = contents.every(isDataCell) ? rowsOf(tree, cells) : [];
    if (rows.length > 1 && cells.size > rows.length) parts.push({ table, rows });
    else for (const cell of contents) for (const block of cell) parts.push(block);
  }
  return parts;
}

function tableOf(tree: Tree, cell: number): number {
  return cell < 0 ? -1 : tree.parent(tree.parent(tree.parent(cell)));
}

function isCell(tree: Tree, node: number): boolean {
  return tree.name(node) === 'td' || tree.name(node) === 'th';
}

function cellAround(tree: Tree, element: number): number {
  for (let node = element, depth = 0; node > 0 && depth < MAX_CELL_DEPTH; node = tree.parent(node), depth++) {
    if (isCell(tree, node)) return node;
  }
  return -1;
}

function isDataCell(blocks: Block[]): boolean {
  return (
    blocks.length <= MAX_CELL_BLOCKS && blocks.every((each) => each.weight <= MAX_CELL_WEIGHT && !each.preformatted)
  );
}

function rowsOf(tree: Tree, cells: Map<number, Block[]>): DataTable['rows'] {
  return [...new Set([...cells.keys()].map((cell) => tree.parent(cell)))].map((row) => {
    const contents: Block[][] = [];
    for (let cell = tree.firstChild(row); cell >= 0; cell = tree.nextSibling(cell)) {
      if (!isCell(tree, cell)) continue;
      contents.push(cells.get(cell) ?? []);
      const span = Math.min(Number(tree.attribute(cell, 'colspan')), MAX_COLSPAN);
      for (let extra = 1; extra < span; extra++) contents.push([]);
    }
    return contents;
  });
}
