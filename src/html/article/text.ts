import type { Tree } from '../tree.js';
import type { Block } from './blocks.js';
import { type DataTable, groupTables } from './tables.js';

/** A line for each paragraph or table row. */
export function toText(tree: Tree, blocks: Block[]): string {
  return linesOf(groupTables(tree, blocks)).join('\n');
}

function linesOf(parts: (Block | DataTable)[]): string[] {
  const lines: string[] = [];
  for (const part of parts) {
    if ('rows' in part) addRows(lines, part);
    else if (part.text !== '') lines.push(part.text);
  }
  return lines;
}

function addRows(lines: string[], { rows }: DataTable): void {
  for (const row of rows) {
    const line = row.map(cellText).join('\t').trimEnd();
    if (line !== '') lines.push(line);
  }
}

function cellText(cell: Block[]): string {
  return cell.map((block) => block.text).join(' ');
}
