import type { Tree } from '../tree.js';
import type { Block } from './blocks.js';
import { groupTables } from './tables.js';

const cellText = (cell: Block[]): string => cell.map((block) => block.text).join(' ');

/** A line for each paragraph or table row. */
export function toText(tree: Tree, blocks: Block[]): string {
  const lines: string[] = [];
  for (const part of groupTables(tree, blocks)) {
    if ('rows' in part) for (const row of part.rows) lines.push(row.map(cellText).join('\t').trimEnd());
    else lines.push(part.text);
  }
  return lines.filter((line) => line !== '').join('\n');
}
