// The marks by which a post or an entry of a list says who wrote it and when.
import { MONTH_STARTS } from '../../dates/languages.js';
import { ELEMENT, type Tree } from '../tree.js';
import { type Block, squeezeBlanks } from './blocks.js';
import { WORD } from './class-names.js';
import type { Outline } from './outline.js';

const MAX_STAMP_WEIGHT = 130;
/** A line with no digit may say "an hour ago", and little more. */
const MAX_WORDED_WEIGHT = 30;
const MAX_NAME_LENGTH = 40;

const MONTH = `(?:${MONTH_STARTS}|mär|mai|okt|dez)[a-z]{0,6}\\.?`;
const STAMP = new RegExp(
  [
    '\\d[-/.年] ?\\d\\d?[-/.月] ?\\d|\\d ?月 ?\\d\\d? ?日|\\d:[0-5]\\d(?!\\d)|^\\W?[01]\\d-[0-3]\\d\\W?$',
    `\\b${MONTH},? '?\\d|\\d(?:st|nd|rd|th|\\.)? ${MONTH}(?![a-z])|\\d de \\S+ de \\d`,
    '\\bago\\b|\\byesterday\\b|[秒钟鐘时時天周月年]之?前|[昨前]天|刚刚|\\b(?:vor|hace|il y a|há) \\d|^\\d\\d? ?(?:[hdwy]|mo)$',
  ].join('|'),
  'i',
);
/** The date in a sentence is what it is about, unless it tells of the posting. The stop in `p.m.` ends none. */
export const SENTENCE_END = /(?:[。！？!?]|[\p{L}\d]{3}\.)["”]?$/u;
const DEED = /posted|publish|updated|edited|modified|written|veröffentlicht|发[布表]/i;
/** These dates are about the poster, or about a later change. */
const OTHER_DATE =
  /join|founded|regist|since|seen|active|edit|modifi|updated|dabei|inscri|注册|註冊|登录|编辑|編輯|加入/i;
const PROFILE =
  /(?:^|[/?&=._-])(?:u|users?|members?|memberlist|profiles?|people|author|uid|space|showuser|userid)(?:[/=.?-]|$)|\/@/i;

export function looksLikeDate(text: string): boolean {
  return STAMP.test(text);
}

/** A post's heading may repeat the thread's title, as a link. */
function isShort({ weight, linkWeight, links }: Block): boolean {
  return weight > 0 && (links > 1 ? weight - linkWeight / 2 : weight) <= MAX_STAMP_WEIGHT;
}

/** A short line with a date or a time in it. */
export function isStamp(tree: Tree, block: Block): boolean {
  if (!isShort(block) || block.preformatted) return false;
  if ((block.digits > 0 || block.weight < MAX_WORDED_WEIGHT) && looksLikeDate(block.text))
    return block.linkWeight > 0 || !SENTENCE_END.test(block.text) || DEED.test(block.text);
  for (let node = block.from; node < block.to; node++) if (isClock(tree, node)) return true;
  return tree.name(block.owner) === 'time';
}

/** A script often writes the time into an element whose title has it. */
function isClock(tree: Tree, node: number): boolean {
  if (tree.kind(node) !== ELEMENT) return false;
  const name = tree.name(node);
  return (
    name === 'time' ||
    name === 'relative-time' ||
    (tree.end(node) === node + 1 && name !== 'img' && /^\d{4}-\d\d-\d\d/.test(tree.attribute(node, 'title') ?? ''))
  );
}

export function hasCode(tree: Tree, line: Block): boolean {
  return (
    line.preformatted || elementsOf(tree, line).some((element) => /^(?:code|tt|samp|kbd)$/.test(tree.name(element)))
  );
}

export function isOtherDate(text: string): boolean {
  return OTHER_DATE.test(text);
}

/** The elements that a line is made of, from the one around it. */
export function elementsOf(tree: Tree, { owner, from, to }: Block): number[] {
  const elements = [owner];
  for (let node = from; node < to; node++) if (node !== owner && tree.kind(node) === ELEMENT) elements.push(node);
  return elements;
}

/** The ways in which a line gives its date, the most exact first. */
export function datesIn(tree: Tree, line: Block): string[] {
  const elements = elementsOf(tree, line);
  const attributes = (name: string): string[] => elements.flatMap((element) => tree.attribute(element, name) ?? []);
  const published = elements.filter((element) => tree.attribute(element, 'itemprop') === 'datePublished');
  return [
    ...attributes('datetime'),
    ...published.flatMap((element) => tree.attribute(element, 'content') ?? []),
    ...attributes('title').filter((title) => title.length < 60 && /\d{4}/.test(title)),
    line.text,
  ];
}

export interface Poster {
  name: string;
  /** How many signs agree that it is one. */
  certainty: number;
}

/** The name in a line, if it is marked as an author's or leads to a profile. */
export function posterIn({ tree, names, weights }: Outline, line: Block): Poster | undefined {
  if (!isShort(line)) return undefined;
  const parent = tree.parent(line.owner || 1);
  const around = names.wordsOf(line.owner) | (weights[parent] <= MAX_STAMP_WEIGHT ? names.wordsOf(parent) : 0);
  if (line.links === 0 && line.to - line.from === 1 && !(around & (WORD.user | WORD.author))) return undefined;
  let best: Poster | undefined;
  for (const element of elementsOf(tree, line)) {
    const own = names.wordsOf(element) | (element > line.owner ? names.wordsOf(tree.parent(element)) : 0);
    const tag = tree.name(element);
    const isProfile = tag === 'a' && PROFILE.test(tree.attribute(element, 'href') ?? '');
    const isNamed =
      (own & WORD.author) !== 0 ||
      (tag === 'a' && (own & WORD.user) !== 0 && names.classesOf(element).written === 'user') ||
      (((own | around) & (WORD.user | WORD.author)) !== 0 && (own & WORD.title) !== 0) ||
      ((around & WORD.author) !== 0 && /^(?:a|b|strong|cite)$/.test(tag));
    const certainty = (isNamed ? 2 : 0) + (isProfile ? 2 : 0) + (element === line.owner ? -1 : 0);
    if (certainty <= 0 || certainty < (best?.certainty ?? 0)) continue;
    // Within a link to a profile, the first part is the name and the others are badges.
    const first = isProfile && tree.kind(element + 1) === ELEMENT ? tree.text(element + 1).trim() : '';
    if (first.length === 1) continue;
    if (isRank(names.classesOf(element).written) || (!isProfile && isRank(names.classesOf(line.owner).written)))
      continue;
    const name = squeezeBlanks(
      element === line.owner ? line.text : first.length > 2 ? first : tree.text(element),
    ).replace(AROUND_NAME, '');
    // Of two that are as certain, the inner one is the name alone.
    if (!isName(name)) continue;
    // Initials stand in for an avatar.
    if (/^\p{Lu}{2}$/u.test(name)) best ??= { name, certainty: 0.5 };
    else if (certainty > (best?.certainty ?? 0) || best?.name.startsWith(name)) best = { name, certainty };
  }
  return best;
}

const isRank = (classes: string): boolean =>
  /(?:user|author|member|poster)[-_]*(?:title|rank|role|group|level|status|banner)|badge|(?:^| )rank|reputation/i.test(
    classes,
  ) && !/name/i.test(classes);

const AROUND_NAME =
  /^(?:(?:posted |started )?by |thread starter\s*|作者[:：] ?|@)|\s*(?:\bsays|\bsaid|\bwrote|说道?)?[:：]$/gi;
const NO_NAME =
  /^(?:reply(?: \d+)?|member|guest|quote|profile|author|op|follow|pm|回复|楼主|只看该作者|发消息|关注|\d+ ?(?:#|楼))$|[:：]|^#|^[a-z]$|^view |^\S o(?:n|ff)line$|›|^\d+ \p{L}+$/iu;

export function isName(text: string): boolean {
  return text.length <= MAX_NAME_LENGTH && /[\p{L}\p{N}]/u.test(text) && !NO_NAME.test(text) && !looksLikeDate(text);
}
