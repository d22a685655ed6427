// The text of each post stands in the same place of the template.
import { WORD } from './class-names.js';
import type { Marks } from './marks.js';
import { HIDDEN } from './name-hints.js';
import { contains, type Outline } from './outline.js';
import { SENTENCE_END } from './stamps.js';

export interface Body {
  container: number;
  /** Indexes of blocks. */
  lines: number[];
}

/** What a line of the template costs an element that claims to hold only the text. */
const TEMPLATE_COST = 25;
const NAMED_BONUS = 1.3;
const MAX_TEMPLATE_WEIGHT = 60;
const PROFILE_LINE =
  /^(?:joined|registered|posts|messages|location|last edit\w*|注册时间|最后登录)(?:$|\s*[:：]| \d| by )|^#\d+$/i;
/** The forum adds it to the text itself. */
const EDIT_NOTE = /^(?:(?:Last e|E)dited (?=.*\d)(?=.*\bby\b)|本帖最后由 ).{0,80}$/;
const MAX_DEPTH = 30;

/** `parts` has, for each of the `posts`, the indexes of its blocks. */
export function bodiesOf(outline: Outline, marks: Marks, posts: number[], parts: number[][]): Body[] {
  const { tree, blocks, names } = outline;
  const isTemplate = templateTest(outline, marks, parts);
  const totals = new Map<string, number>();
  const choices = posts.map((post, at) => {
    const values = new Map<number, number>();
    for (const line of parts[at]) {
      const block = blocks[line];
      if (block.weight === 0) continue;
      const isOut = isTemplate(line) || isApart(outline, post, block.owner);
      const value = isOut ? -TEMPLATE_COST : (block.weight - 0.7 * block.linkWeight) * (block.isProse ? 1 : 0.6);
      for (let node = block.owner, up = 0; node >= post && up < MAX_DEPTH; node = tree.parent(node), up++) {
        values.set(node, (values.get(node) ?? 0) + value);
      }
    }
    const choice = new Map<string, [element: number, value: number]>();
    for (const [element, value] of values) {
      const stem = names.classesOf(element).stems[0];
      if (stem === undefined && /^(?:p|li|h\d|pre)$/.test(tree.name(element)) && element !== post) continue;
      const place =
        element === post ? '' : `${tree.name(element)} ${stem ?? names.classesOf(tree.parent(element)).stems[0]}`;
      if (value > (choice.get(place)?.[1] ?? Number.NEGATIVE_INFINITY)) choice.set(place, [element, value]);
    }
    for (const [place, [element, value]] of choice) {
      const bonus = element !== post && names.wordsOf(element) & WORD.body ? NAMED_BONUS : 1;
      // The root keeps one long post from deciding for all.
      totals.set(place, (totals.get(place) ?? 0) + Math.sqrt(Math.max(0, value)) * bonus);
    }
    return choice;
  });
  const [best] = [...totals].reduce((one, other) => (other[1] > one[1] ? other : one), ['', 0]);
  return posts.map((post, at) => {
    const container = choices[at].get(best)?.[0] ?? post;
    const inside = parts[at].filter(
      (line) =>
        contains(tree, container, blocks[line].owner) &&
        !EDIT_NOTE.test(blocks[line].text) &&
        !isApart(outline, container, blocks[line].owner),
    );
    // Where the text has an element of its own, a date or a name in it is part of what the post says.
    const isMixed = container === post || !parts[at].some((line) => marks.stamps[line] && !inside.includes(line));
    return { container, lines: isMixed ? inside.filter((line) => !isTemplate(line)) : inside };
  });
}

/** Names, times, and the labels and counts that most posts have. */
function templateTest({ blocks }: Outline, marks: Marks, parts: number[][]): (line: number) => boolean {
  const keys: string[] = new Array(blocks.length);
  const keyOf = (line: number): string => (keys[line] ??= blocks[line].text.replace(/[\d,.]+/g, '0'));
  const counts = new Map<string, number>();
  for (const lines of parts) {
    const short = lines.filter((line) => blocks[line].weight > 0 && blocks[line].weight <= MAX_TEMPLATE_WEIGHT);
    for (const key of new Set(short.map(keyOf))) counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  const least = Math.max(2, parts.length * 0.6);
  return (line) => {
    const { isProse, weight, text } = blocks[line];
    if ((marks.stamps[line] || marks.posters[line] !== undefined) && !(isProse && SENTENCE_END.test(text))) return true;
    return weight <= MAX_TEMPLATE_WEIGHT && (PROFILE_LINE.test(text) || (counts.get(keyOf(line)) ?? 0) >= least);
  };
}

/** A signature, a row of buttons or something hidden, below `top`. */
function isApart({ tree, names, hints, weights }: Outline, top: number, element: number): boolean {
  for (let node = element, up = 0; node > top && up < MAX_DEPTH; node = tree.parent(node), up++) {
    const words = names.wordsOf(node);
    if (hints[node] === HIDDEN || words & WORD.signature) return true;
    if (words & WORD.control && !(words & WORD.body) && weights[node] <= MAX_TEMPLATE_WEIGHT) return true;
  }
  return false;
}
