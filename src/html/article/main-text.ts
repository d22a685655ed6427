import { type Block, isHeading } from './blocks.js';
import { findContainer, isProse, listWorth, proseWorth } from './container.js';
import { TRIMMING } from './hints.js';
import { contains, type Outline } from './outline.js';

export interface MainText {
  container: number;
  blocks: Block[];
}

/** A page whose best prose scores less than this may be a list of links. */
const LEAST_ARTICLE_SCORE = 60;
const LIST_ADVANTAGE = 6;

/** Lines that point elsewhere or give credit, in the languages that we meet most. */
const POINTER =
  /^\W{0,3}(?:(?:read (?:more|next|also)|also read|related(?: \w+)?|see (?:also|more)|more|watch|tags?|(?:photo|image)(?: credit)?s?|lesen sie auch|mehr zum thema|lire aussi|lee también|leia (?:também|mais)|相关(?:阅读|新闻|文章|报道|链接)|[上下]一[篇条页]|(?:延伸|推荐)阅读|责任?编辑?|分享到?)\s*[:：|]|(?:advertisement|anzeige|publicidad|广告|share(?: this(?: \w+)?)?)\W*$)/i;

export function findMainText(outline: Outline, headline: Block | undefined): MainText {
  const article = findContainer(outline, headline, proseWorth);
  if (article.score < LEAST_ARTICLE_SCORE) {
    const list = findContainer(outline, headline, listWorth);
    if (list.score > article.score * LIST_ADVANTAGE) {
      return { container: list.element, blocks: blocksWithin(outline, list.element, headline) };
    }
  }
  const blocks = blocksWithin(outline, article.element, headline);
  const kept = trimEnds(outline, withoutPointers(outline, blocks), headline);
  return { container: article.element, blocks: kept.some((block) => block.weight > 0) ? kept : blocks };
}

/** The container's blocks, less the headline and whatever is hinted to be something else. */
function blocksWithin(outline: Outline, container: number, headline: Block | undefined): Block[] {
  const { tree, holders, hints, weights } = outline;
  const dropped = new Uint8Array(tree.size);
  for (const element of holders) {
    if (element === container || !contains(tree, container, element)) continue;
    const isHinted = hints[element] >= TRIMMING && weights[element] < weights[container];
    dropped[element] = isHinted ? 1 : dropped[tree.parent(element)];
  }
  return outline.blocks.filter(
    (block) => contains(tree, container, block.owner) && dropped[block.owner] === 0 && block !== headline,
  );
}

function withoutPointers({ tree }: Outline, blocks: Block[]): Block[] {
  return blocks.filter((block) => {
    if (block.preformatted || /^t[dh]$/.test(tree.name(block.owner))) return true;
    if (block.weight < 200 && POINTER.test(block.text)) return false;
    return block.linkWeight <= 0.8 * block.weight;
  });
}

/** Takes off the labels, dates and lone headings before the first sentence and after the last. */
function trimEnds({ tree }: Outline, blocks: Block[], headline: Block | undefined): Block[] {
  const first = blocks.findIndex(isProse);
  const last = blocks.findLastIndex(isProse);
  if (first < 0) return blocks;
  const end = blocks.findLastIndex((block) => block.weight > 0 && !isHeading(tree, block.owner));
  return blocks.filter((block, at) => {
    if (at > end && at > last) return block.weight === 0;
    return at >= first || headline === undefined || block.from > headline.from;
  });
}
