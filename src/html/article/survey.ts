import type { Block } from './blocks.js';
import { type EntryList, findEntries, hasPrice, placesOf, teasersOf } from './entries.js';
import { findStory, type Story } from './main-text.js';
import { type Marks, marksOf } from './marks.js';
import type { Metadata } from './metadata.js';
import type { Outline } from './outline.js';
import { findPosts, type Post } from './posts.js';
import { SENTENCE_END } from './stamps.js';

/** A page read in each way that it could be meant: as a story, as a thread and as a list. */
export interface PageSurvey {
  outline: Outline;
  metadata: Metadata;
  headline: Block | undefined;
  /** The blocks that the page's description quotes. */
  summarised: Block[];
  /** Its story opens close under the headline and a date, as on a news page. */
  isDated: boolean;
  marks: Marks;
  places: Int32Array;
  story: Story;
  posts: Post[];
  list: EntryList;
  /** By the block's index: 0 outside what that reading found, 1 within it, and more if it is the text or a title. */
  roles: Record<'story' | 'post' | 'entry', Uint8Array>;
  /** Each has, for a block's index, the sum over the blocks before it. */
  sums: Record<'prose' | 'prices' | 'images', Float32Array>;
}

export function surveyOf(outline: Outline, metadata: Metadata, headline: Block | undefined): PageSurvey {
  const marks = marksOf(outline);
  const places = placesOf(outline);
  const list = findEntries(outline, marks, places);
  const summarised = summarisedIn(outline.blocks, metadata);
  const opening = datedOpening(outline.blocks, headline, marks, list);
  const story = findStory(outline, headline, { opening: summarised[0] ?? opening, teasers: teasersOf(outline, list) });
  const readings = { outline, story, posts: findPosts(outline, marks, headline), list };
  return {
    ...readings,
    summarised,
    isDated: opening !== undefined && story.blocks.includes(opening),
    metadata,
    headline,
    marks,
    places,
    roles: rolesOf(readings),
    sums: runningSums(outline.blocks),
  };
}

const MAX_BYLINE_BLOCKS = 12;

/** The first sentence after the headline, if a date stands between them and no list does. */
function datedOpening(blocks: Block[], headline: Block | undefined, marks: Marks, list: EntryList): Block | undefined {
  if (headline === undefined) return undefined;
  const byline = marks.stamps.indexOf(true, headline.index + 1);
  const entry = list.entries.find(({ end }) => end > headline.index)?.first ?? blocks.length;
  const under = blocks.slice(byline + 1, byline < 0 ? 0 : Math.min(entry, headline.index + 1 + MAX_BYLINE_BLOCKS));
  return under.find(
    ({ index, isProse, linkWeight, text }) =>
      !marks.stamps[index] && (isProse || (linkWeight === 0 && SENTENCE_END.test(text))),
  );
}

const MAX_QUOTED = 20;
const QUOTED_LENGTH = 24;
const MAX_DESCRIPTION_LENGTH = 1500;

function summarisedIn(blocks: Block[], { descriptions, titles }: Metadata): Block[] {
  const summary = descriptions.map((text) => text.slice(0, MAX_DESCRIPTION_LENGTH)).join(' ');
  if (summary === '') return [];
  return blocks
    .filter(({ weight, linkWeight, text }) => {
      if (weight - linkWeight < 40) return false;
      const start = text.slice(0, QUOTED_LENGTH);
      return summary.includes(start) && !titles.some((title) => title.includes(start));
    })
    .slice(0, MAX_QUOTED);
}

function rolesOf({
  outline,
  story,
  posts,
  list,
}: Pick<PageSurvey, 'outline' | 'story' | 'posts' | 'list'>): PageSurvey['roles'] {
  const { blocks, firstBlocks, endBlocks } = outline;
  const [inStory, post, entry] = [0, 1, 2].map(() => new Uint8Array(blocks.length));
  for (const container of story.containers) inStory.fill(1, firstBlocks[container], endBlocks[container]);
  for (const { index } of story.blocks) inStory[index] = 2;
  for (const { element } of posts) post.fill(1, firstBlocks[element], endBlocks[element]);
  for (const { text, isComment } of posts) for (const { index } of text) post[index] = isComment ? 2 : 3;
  for (const { first, end, line } of list.entries) entry.fill(1, first, end)[line] = 2;
  return { story: inStory, post, entry };
}

function runningSums(blocks: Block[]): PageSurvey['sums'] {
  const [prose, prices, images] = [0, 1, 2].map(() => new Float32Array(blocks.length + 1));
  blocks.forEach((block, at) => {
    prose[at + 1] = prose[at] + (block.isProse ? block.weight : 0);
    prices[at + 1] = prices[at] + Number(hasPrice(block));
    images[at + 1] = images[at] + Number(block.weight === 0);
  });
  return { prose, prices, images };
}
