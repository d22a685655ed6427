import type { Block } from './blocks.js';
import { FORUM_ADDRESS } from './kind.js';
import { ABSENT, KINDS, ROW, share, signed, size } from './row.js';
import { isCandidate, type Signals } from './signals.js';
import { HINTS_AT } from './surroundings.js';
import type { PageSurvey } from './survey.js';

const TYPES = [/product/i, /article|blogposting/i, /collection|itemlist/i, /discussion|qapage/i];
const ADDRESSES = [
  /\/(?:products?|p|dp|item)\//,
  /collection|categor|\/c\/|\/tags?\/|shop/,
  FORUM_ADDRESS,
  /docs?[./]|blog|news|article|\/20\d\d/,
];

/** The row by which the kind of a page is told. */
export function pageSignalsOf(survey: PageSurvey, { rows, phrases }: Signals): Uint8ClampedArray {
  const { outline, metadata, headline, story, posts, list, roles, sums } = survey;
  const { blocks, weights, linkWeights, tree } = outline;
  const weightOf = (test: (block: Block) => boolean): number =>
    blocks.reduce((sum, block) => sum + (test(block) ? block.weight : 0), 0);
  const inStory = ({ index }: Block): boolean => roles.story[index] > 1;
  const storyWeight = weightOf(inStory);
  const storyProse = weightOf((block) => block.isProse && inStory(block));
  const afterHeadline = (index: number | undefined): number =>
    index === undefined ? 0 : signed(sums.prose[index] - sums.prose[headline?.index ?? 0]);
  const under = weightsUnder(survey, rows);
  const path = URL.parse(metadata.address ?? '')?.pathname;
  const row = new Uint8ClampedArray(ROW);
  row.set([
    size(weights[0] / 8),
    share(linkWeights[0], weights[0]),
    size(story.score),
    size(storyWeight / story.blocks.length),
    share(storyWeight, weights[0]),
    share(storyProse, sums.prose[blocks.length]),
    share(storyProse, storyWeight),
    size(posts.filter((post) => !post.isComment).length),
    size(posts.filter((post) => post.isComment).length),
    share(
      weightOf(({ index }) => roles.post[index] > 1),
      weights[0],
    ),
    share(
      weightOf((block) => roles.post[block.index] > 1 && inStory(block)),
      storyWeight,
    ),
    afterHeadline(posts[0]?.text[0].index),
    afterHeadline(story.blocks[0]?.index),
    signed((story.blocks[0]?.index ?? 0) - (headline?.index ?? 0)),
    Number(survey.isDated),
    size(list.score),
    size(list.entries.length),
    share(
      weightOf(({ index }) => roles.entry[index] > 0),
      weights[0],
    ),
    share(
      weightOf((block) => roles.entry[block.index] > 0 && inStory(block)),
      storyWeight,
    ),
    afterHeadline(list.entries[0]?.first),
    size(sums.prices[blocks.length]),
    size(headline?.weight ?? 0),
    size(tree.elementsNamed('code').length),
    size(survey.marks.stamps.filter(Boolean).length),
    size(survey.marks.posters.filter(Boolean).length),
    Number(metadata.dates.length > 0),
    Number(metadata.authors.length > 0),
    Number(path === '/'),
    ...TYPES.map((type) => Number(type.test(metadata.types))),
    ...ADDRESSES.map((words) => Number(words.test(metadata.address ?? ''))),
    ...phrases.map(size),
    ...under.map((sum) => 63 * Math.sqrt(sum / weights[0])),
  ]);
  return row;
}

/** How much of the text lies under each word of a class, and each tag. */
function weightsUnder(survey: PageSurvey, rows: Uint8ClampedArray): Float32Array {
  const under = new Float32Array(HINTS_AT);
  for (const block of survey.outline.blocks) {
    if (!isCandidate(survey, block)) continue;
    const start = block.index * ROW + KINDS.length;
    for (let at = 0; at < HINTS_AT; at++) if (rows[start + at] !== ABSENT) under[at] += block.weight;
  }
  return under;
}
