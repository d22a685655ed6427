// Takes the blocks that are a page's content, by the model's odds and the kind of page.
import type { Block } from './blocks.js';
import { MAX_LINE_WEIGHT } from './byline.js';
import { chanceOf, Forest } from './forest.js';
import { type Chances, isPlainList, type Kind, kindOf } from './kind.js';
import { type MainText, withoutDisclaimers } from './main-text.js';
import { MODEL } from './model.js';
import { COMMENTS, HIDDEN, TRIMMING } from './name-hints.js';
import { MAX_MENU_WEIGHT } from './outline.js';
import { pageSignalsOf } from './page-signals.js';
import { withoutRequotes } from './quotations.js';
import { KINDS, ROW } from './row.js';
import { isCandidate, signalsOf } from './signals.js';
import type { PageSurvey } from './survey.js';

/** A forest for each kind of page, and one for blocks. */
export type Model = Record<keyof Chances | 'block', Forest>;

export interface Content extends MainText {
  kind: Kind;
}

/** The model has met few pages with fewer blocks, and so little is on them that the plain reading is right. */
const LEAST_BLOCKS = 40;
/** So is it where the story's sentences are this much of the page. */
const PLAIN_SHARE = 0.9;
/** In log-odds. */
const LEANING = { story: 1.5, notStory: -2.2, entry: 1, menu: -2, post: 3, beforePosts: -1, notPost: -3 };
/** How far a block's odds move toward those of its fellows. */
const PLACE_SHARE = 0.3;
const NEIGHBOUR_SHARE = 0.25;
const NEVER = -20;
const LEAST_REPEAT_WEIGHT = 40;

const TRAINED = Object.fromEntries(
  Object.entries(MODEL).map(([name, trees]) => [name, new Forest(Buffer.from(trees, 'base64'))]),
) as Model;

export function chancesOf(pageRow: Uint8ClampedArray, model: Omit<Model, 'block'>): Chances {
  return Object.fromEntries(KINDS.map((kind) => [kind, chanceOf(model[kind].oddsOf(pageRow, 0))])) as Chances;
}

/** Coarsely, so that the forest cannot know a page by them. */
export function writeChances(chances: Chances, rows: Uint8ClampedArray): void {
  const values = KINDS.map((kind) => Math.round(7 * chances[kind]));
  for (let start = 0; start < rows.length; start += ROW) {
    for (let at = 0; at < values.length; at++) rows[start + at] = values[at];
  }
}

export function findContent(survey: PageSurvey, model = TRAINED): Content {
  const { outline, story, posts } = survey;
  const prose = story.blocks.reduce((sum, block) => sum + (block.isProse ? block.weight : 0), 0);
  const isPlain = outline.blocks.length < LEAST_BLOCKS || prose > PLAIN_SHARE * outline.weights[0];
  if (isPlain && posts.length < 2 && survey.sums.prices[outline.blocks.length] === 0)
    return { ...story, kind: 'story', blocks: withoutJunk(survey, 'story', story.blocks) };
  if (isPlainList(survey)) {
    return {
      kind: 'list',
      containers: [],
      blocks: outline.blocks.filter(({ index }) => survey.roles.entry[index] > 0),
    };
  }
  const signals = signalsOf(survey);
  const chances = chancesOf(pageSignalsOf(survey, signals), model);
  writeChances(chances, signals.rows);
  const written = outline.blocks.filter((block) => isCandidate(survey, block));
  const odds = new Float32Array(outline.blocks.length);
  for (const { index } of written) odds[index] = model.block.oddsOf(signals.rows, index * ROW);
  const kind = kindOf(survey, chances, odds);
  if (kind !== 'story' && kind !== 'thread') smooth(survey, written, odds);
  const lean = leaningOf(survey, kind);
  for (const block of written) odds[block.index] += lean(block);
  const likely = likeliest(written, odds);
  const blocks = withImages(
    survey,
    kind,
    withoutJunk(survey, kind, kind === 'story' || kind === 'mixed' ? withoutHoles(survey, kind, likely) : likely),
  );
  const containers = kind === 'thread' ? posts.map((post) => post.container) : kind === 'story' ? story.containers : [];
  return blocks.length === 0 ? { ...story, kind } : { kind, containers, blocks };
}

/** Lines in the same place of a template, and lines side by side, are mostly taken or left together. */
function smooth({ places }: PageSurvey, blocks: Block[], odds: Float32Array): void {
  const own = Float32Array.from(blocks, ({ index }) => odds[index]);
  const byPlace = new Map<number, { sum: number; count: number }>();
  const groups = blocks.map(({ owner }, at) => {
    const group = byPlace.get(places[owner]) ?? { sum: 0, count: 0 };
    byPlace.set(places[owner], group);
    group.sum += own[at];
    group.count++;
    return group;
  });
  blocks.forEach(({ index }, at) => {
    const beside = ((own[at - 1] ?? own[at]) + (own[at + 1] ?? own[at])) / 2;
    odds[index] += PLACE_SHARE * (groups[at].sum / groups[at].count - own[at]) + NEIGHBOUR_SHARE * (beside - own[at]);
  });
}

/** What is added to a block's log-odds once the kind is known: the reading for that kind has the benefit of the doubt. */
function leaningOf({ outline, headline, roles, posts, marks }: PageSurvey, kind: Kind): (block: Block) => number {
  if (kind === 'story') {
    const { inherited } = outline;
    return ({ index, owner, isProse, weight }) => {
      if (roles.story[index] > 1) return LEANING.story;
      const isAside =
        roles.story[index] === 1 && (!isProse || (weight < MAX_LINE_WEIGHT && inherited[owner] >= TRIMMING));
      return isAside || marks.stamps[index] || inherited[owner] === COMMENTS ? NEVER : LEANING.notStory;
    };
  }
  if (kind !== 'thread') {
    return ({ index, weight, linkWeight }) => {
      if (roles.entry[index] > 0) return kind === 'list' ? LEANING.entry : 0;
      return linkWeight === weight && weight < MAX_MENU_WEIGHT ? LEANING.menu : 0;
    };
  }
  // The opening post is often of another make than the replies.
  const first = posts[0].text[0].index;
  return ({ index }) =>
    roles.post[index] > 1
      ? LEANING.post
      : index < first && index > (headline?.index ?? -1)
        ? LEANING.beforePosts
        : LEANING.notPost;
}

/** Takes blocks from the likeliest down, for as long as that raises the F1 to be expected. */
function likeliest(blocks: Block[], odds: Float32Array): Block[] {
  const expected = ({ index, weight }: Block): number => chanceOf(odds[index]) * weight;
  const total = blocks.reduce((sum, block) => sum + expected(block), 0);
  let [right, taken, best, least] = [0, 0, 0, Number.POSITIVE_INFINITY];
  for (const block of blocks.toSorted((one, other) => odds[other.index] - odds[one.index])) {
    right += expected(block);
    taken += block.weight;
    if (right / (taken + total) < best) break;
    best = right / (taken + total);
    least = odds[block.index];
  }
  return blocks.filter(({ index }) => odds[index] >= least);
}

/** The model may move where a story begins and ends, but takes nothing from the middle. */
function withoutHoles({ outline, roles }: PageSurvey, kind: Kind, likely: Block[]): Block[] {
  const isLikely = new Set(likely);
  const own = likely.filter(({ index }) => roles.story[index] > 1);
  const isWithin = ({ index }: Block): boolean => index > own[0]?.index && index < own[own.length - 1].index;
  const isOwn = ({ index, isProse }: Block): boolean => isProse || (roles.story[index] > 1 && roles.entry[index] === 0);
  const end = kind === 'story' ? (likely.findLast(isOwn)?.index ?? -1) : outline.blocks.length;
  return outline.blocks.filter(
    (block) => block.index <= end && (isLikely.has(block) || (roles.story[block.index] > 1 && isWithin(block))),
  );
}

/** Leaves out the headline, hidden text, a closing disclaimer, and the copies that pages keep for other screens. */
function withoutJunk({ outline, headline, roles, places }: PageSurvey, kind: Kind, blocks: Block[]): Block[] {
  const { tree, inherited } = outline;
  const isWritten = kind === 'story' || kind === 'thread';
  const seen = new Map<string, number>();
  return withoutDisclaimers(kind === 'thread' ? withoutRequotes(outline, blocks) : blocks).filter((block) => {
    const { index, owner, text } = block;
    if (block === headline) return false;
    // A shop folds its details away in tabs, but what a story or a line of text hides is not meant to be read.
    const isHidden = inherited[owner] === HIDDEN && roles.story[index] < 2 && roles.post[index] < 2;
    if (isHidden && (isWritten || /^(?:span|font|[biu]|em)$/.test(tree.name(owner)))) return false;
    if (block.weight < LEAST_REPEAT_WEIGHT || block.preformatted || tree.name(owner) === 'td') return true;
    if (!seen.has(text)) return seen.set(text, owner);
    // A refrain stands in the same place as its first copy.
    const first = seen.get(text) ?? owner;
    return (
      tree.parent(first) === tree.parent(owner) ||
      (isWritten && (places[first] === places[owner] || roles.post[index] > 1))
    );
  });
}

/** The model judges only text. An image belongs to the story or post that has it, or else to the text on both sides. */
function withImages({ outline, roles }: PageSurvey, kind: Kind, text: Block[]): Block[] {
  const isKept = new Uint8Array(outline.blocks.length);
  for (const { index } of text) isKept[index] = 1;
  const role = kind === 'story' ? roles.story : kind === 'thread' ? roles.post : undefined;
  const isBetween = (index: number): boolean => isKept[index - 1] === 1 && isKept[index + 1] === 1;
  return outline.blocks.filter(({ index, weight }) =>
    weight > 0 ? isKept[index] === 1 : role === undefined ? isBetween(index) : role[index] > 1,
  );
}
