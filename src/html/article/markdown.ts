import { NameSet } from '../names.js';
import type { Tree } from '../tree.js';
import { type Block, isHeading } from './blocks.js';
import type { MainText } from './main-text.js';
import { fenceFor, inlineMarkdown } from './markdown-inline.js';
import { type DataTable, groupTables } from './tables.js';

/** Lists and quotes further up than this many elements are not shown. */
const MAX_CLIMB = 40;
const NESTING = new NameSet('li blockquote');

/** CommonMark, with GitHub's tables. */
export function toMarkdown(tree: Tree, { containers, blocks }: MainText, url: string | undefined): string {
  const base = baseOf(tree, url);
  const nesting = new Nesting(tree, new Set(containers));
  let markdown = '';
  for (const part of groupTables(tree, blocks)) {
    const body = 'rows' in part ? table(tree, part, base) : paragraph(tree, part, base);
    if (body !== '') markdown += nesting.place(body, 'rows' in part ? part.table : part.owner);
  }
  return markdown;
}

export function baseOf(tree: Tree, url: string | undefined): string | undefined {
  const [stated] = tree.elementsNamed('base').flatMap((element) => tree.attribute(element, 'href') ?? []);
  return (URL.parse(stated ?? '', url) ?? URL.parse(url ?? ''))?.href;
}

function paragraph(tree: Tree, block: Block, base: string | undefined): string {
  if (block.preformatted) return codeBlock(tree, block);
  const text = inlineMarkdown(tree, block, base);
  if (text === '' || !isHeading(tree, block.owner)) return text;
  return `${'#'.repeat(Number(tree.name(block.owner)[1]))} ${text.replace(/ #(?=#*$)/, ' \\#')}`;
}

function codeBlock(tree: Tree, { owner, text }: Block): string {
  if (text === '') return '';
  const classes = `${tree.attribute(owner, 'class')} ${tree.attribute(Math.max(owner, tree.firstChild(owner)), 'class')}`;
  const fence = fenceFor(text, 3);
  return `${fence}${/\blang(?:uage)?-([\w+#-]+)/.exec(classes)?.[1] ?? ''}\n${text}\n${fence}`;
}

function table(tree: Tree, { rows }: DataTable, base: string | undefined): string {
  const cell = (blocks: Block[]): string =>
    blocks.map((block) => inlineMarkdown(tree, block, base).replace(/^\\\||\|/g, '\\|')).join(' ');
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
  const [head, ...body] = rows.map((row) => row.map(cell));
  const lines = [Array.from({ length: width }, (_, at) => head[at] ?? ''), Array(width).fill('---'), ...body];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** Puts each paragraph inside the lists and quotes that it has around it in the page. */
class Nesting {
  /** The marker of each list item that has begun. */
  private readonly markers = new Map<number, string>();
  private readonly itemCounts = new Map<number, number>();
  private previous: number[] | undefined;

  constructor(
    private readonly tree: Tree,
    private readonly containers: Set<number>,
  ) {}

  /** `body` with its prefixes, after whatever must part it from the paragraph before. */
  place(body: string, element: number): string {
    const around = this.around(element);
    const gap = this.gapBefore(around);
    this.previous = around;
    if (around.length === 0) return gap + body;
    const first = around.map((each) => this.begin(each) ?? this.indent(each)).join('');
    const rest = around.map((each) => this.indent(each)).join('');
    return gap + first + body.replaceAll('\n', `\n${rest}`);
  }

  /** Outermost first. */
  private around(element: number): number[] {
    const { tree } = this;
    const around: number[] = [];
    for (let node = element, climbed = 0; node > 0 && !this.containers.has(node) && climbed < MAX_CLIMB; climbed++) {
      if (NESTING.has(tree.nameId(node))) around.push(node);
      node = tree.parent(node);
    }
    return around.reverse();
  }

  private gapBefore(around: number[]): string {
    const { previous, tree } = this;
    if (previous === undefined) return '';
    if (around.length === 0) return '\n\n';
    const shared = around.filter((each) => previous.includes(each));
    const next = around[shared.length];
    const isNextItem = next !== undefined && tree.name(next) === 'li' && this.itemCounts.has(tree.parent(next));
    if (isNextItem && previous.length > shared.length) return '\n';
    const indent = shared.map((each) => this.indent(each)).join('');
    return `\n${indent.trimEnd()}\n`;
  }

  /** The marker, if `element` is a list item that begins here. */
  private begin(element: number): string | undefined {
    const { tree } = this;
    if (tree.name(element) !== 'li' || this.markers.has(element)) return undefined;
    const list = tree.parent(element);
    const before = this.itemCounts.get(list) ?? 0;
    const start = Number(/^\d{1,6}$/.exec(tree.attribute(list, 'start') ?? '')?.[0] ?? 1);
    const marker = tree.name(list) === 'ol' ? `${start + before}. ` : '- ';
    this.itemCounts.set(list, before + 1);
    this.markers.set(element, marker);
    return marker;
  }

  private indent(element: number): string {
    const marker = this.markers.get(element);
    return marker === undefined ? '> ' : ' '.repeat(marker.length);
  }
}
