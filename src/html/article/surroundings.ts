import { WORD_COUNT } from './class-names.js';
import { HIDDEN } from './name-hints.js';
import { ABSENT, numbered, share, size } from './row.js';
import type { PageSurvey } from './survey.js';

const OUTER_TAGS = numbered('main article nav aside header footer form li table figure blockquote details section a');
const OUTER_TAG_COUNT = 14;
const MAX_CLIMB = 40;
/** How many ever larger elements around a block are described. */
const LEVELS = 4;

const TAGS_AT = WORD_COUNT;
export const HINTS_AT = TAGS_AT + OUTER_TAG_COUNT;
const MEETING_AT = HINTS_AT + HIDDEN + 1;
const LEVELS_AT = MEETING_AT + 4;
const PER_LEVEL = 6;
const SURROUNDINGS = LEVELS_AT + LEVELS * PER_LEVEL;

/** Describes the elements around a block. */
export class Surroundings {
  /** By the id of the tag's name. */
  private readonly tags: number[] = [];

  private last = { owner: -1, start: 0 };

  /** A block is told how far up it meets each of these. */
  private readonly marked: number[];

  constructor(private readonly survey: PageSurvey) {
    this.marked = [survey.headline?.owner ?? -1, survey.story.containers[0], survey.summarised[0]?.owner ?? -1];
  }

  /** Plain lines side by side, such as paragraphs, have the same around them. */
  private isTwin(one: number, other: number): boolean {
    const { tree, names, hints, firstBlocks, endBlocks } = this.survey.outline;
    const isAlike = other > 0 && tree.parent(one) === tree.parent(other) && tree.nameId(one) === tree.nameId(other);
    return (
      isAlike &&
      endBlocks[one] - firstBlocks[one] === 1 &&
      endBlocks[other] - firstBlocks[other] === 1 &&
      hints[one] === hints[other] &&
      names.wordsOf(one) === names.wordsOf(other)
    );
  }

  /** For each word, tag and hint, how much of the page the nearest element that has it takes up. Gives the next column. */
  describe(owner: number, rows: Uint8ClampedArray, start: number): number {
    const { outline } = this.survey;
    const { tree, names, hints, weights, linkWeights, firstBlocks, endBlocks } = outline;
    const { prose, prices, images } = this.survey.sums;
    const { marked } = this;
    const last = this.last;
    this.last = { owner, start };
    if (last.owner === owner || this.isTwin(owner, last.owner)) {
      rows.copyWithin(start, last.start, last.start + SURROUNDINGS);
      return start + SURROUNDINGS;
    }
    rows.fill(ABSENT, start, start + LEVELS_AT);
    let seen = 0;
    let level = 0;
    let lines = 1;
    let depth = 0;
    for (let node = owner; node > 0 && depth < MAX_CLIMB; node = tree.parent(node), depth++) {
      const extent = 63 * Math.sqrt(weights[node] / weights[0]);
      const words = names.wordsOf(node);
      for (let fresh = words & ~seen; fresh !== 0; fresh &= fresh - 1) {
        rows[start + 31 - Math.clz32(fresh & -fresh)] = extent;
      }
      seen |= words;
      this.tags[tree.nameId(node)] ??= OUTER_TAGS.get(tree.name(node)) ?? -1;
      const tag = this.tags[tree.nameId(node)];
      if (tag >= 0 && rows[start + TAGS_AT + tag] === ABSENT) rows[start + TAGS_AT + tag] = extent;
      if (rows[start + HINTS_AT + hints[node]] === ABSENT) rows[start + HINTS_AT + hints[node]] = extent;
      const end = tree.end(node);
      for (let at = 0; at < marked.length; at++) {
        const column = start + MEETING_AT + at;
        if (depth > 0 && node <= marked[at] && marked[at] < end && rows[column] === ABSENT) rows[column] = extent;
      }
      const from = firstBlocks[node];
      const to = endBlocks[node];
      if (level === LEVELS || to - from < 2 * lines) continue;
      lines = to - from;
      const at = start + LEVELS_AT + PER_LEVEL * level++;
      rows[at] = size(weights[node]);
      rows[at + 1] = size(lines);
      rows[at + 2] = share(linkWeights[node], weights[node]);
      rows[at + 3] = share(prose[to] - prose[from], weights[node]);
      rows[at + 4] = share(prices[to] - prices[from], lines);
      rows[at + 5] = share(images[to] - images[from], lines);
    }
    rows[start + MEETING_AT + 3] = depth;
    return start + SURROUNDINGS;
  }
}
