import { idsOf } from '../names.js';
import type { Block } from './blocks.js';
import type { MainText } from './main-text.js';
import type { Metadata } from './metadata.js';
import { FURNITURE, HIDDEN } from './name-hints.js';
import { contains, type Outline } from './outline.js';

const GENERATORS = /javadoc|sphinx|docutils|mkdocs|docusaurus|rustdoc|antora|vitepress|starlight|docfx|docbook/i;
const [MAIN, NAV, ROLE] = idsOf('main nav role');

/**
 * A manual's signatures, tables and indexes are as much its text as the sentences are. So where a documentation tool has
 * made the page and marked its main part, all of that is read but the menus.
 */
export function findManual(
  outline: Outline,
  { generator }: Metadata,
  headline: Block | undefined,
): MainText | undefined {
  if (!GENERATORS.test(generator)) return undefined;
  const main = /docbook/i.test(generator) ? largestPart(outline) : markedMain(outline);
  if (main === undefined) return undefined;
  const container = articleIn(outline, main) ?? main;
  return { containers: [container], blocks: blocksIn(outline, container, menusOf(outline, container), headline) };
}

/** DocBook marks no main part, and has only a bar of links on each side of it. */
function largestPart({ tree, holders, weights }: Outline): number | undefined {
  return holders.find(
    (element) => tree.name(tree.parent(element || 1)) === 'body' && weights[element] > weights[0] / 2,
  );
}

function markedMain({ tree, holders }: Outline): number | undefined {
  for (const element of holders) {
    const role = tree.findAttribute(element, ROLE);
    if (tree.nameId(element) === MAIN || (role >= 0 && tree.attributeEquals(role, 'main'))) return element;
  }
  return undefined;
}

function articleIn({ tree, weights }: Outline, main: number): number | undefined {
  return tree.elementsNamed('article').find((each) => contains(tree, main, each) && weights[each] > weights[main] / 2);
}

/** Marks the blocks of menus and of hidden parts. */
function menusOf(outline: Outline, container: number): Uint8Array {
  const { tree, holders, hints, weights, linkWeights, blocks, firstBlocks, endBlocks } = outline;
  const marks = new Uint8Array(blocks.length);
  for (const element of holders) {
    if (hints[element] < FURNITURE || contains(tree, element, container)) continue;
    // A class such as `comment` or `search` may name what is documented.
    const isMenu = linkWeights[element] > weights[element] / 2 || tree.nameId(element) === NAV;
    if (isMenu || hints[element] === HIDDEN) marks.fill(1, firstBlocks[element], endBlocks[element]);
  }
  return marks;
}

function blocksIn(outline: Outline, container: number, leftOut: Uint8Array, headline: Block | undefined): Block[] {
  const { blocks, firstBlocks, endBlocks } = outline;
  const kept: Block[] = [];
  for (let at = firstBlocks[container]; at < endBlocks[container]; at++) {
    if (leftOut[at] === 0 && blocks[at] !== headline) kept.push(blocks[at]);
  }
  return kept;
}
