import { type Block, isHeading } from './blocks.js';
import { isDisclaimer } from './container.js';
import { isMenuLine } from './outline.js';
import { ABSENT, KINDS, numbered, ROW, share, signed, size } from './row.js';
import { Surroundings } from './surroundings.js';
import type { PageSurvey } from './survey.js';

const OWN_TAGS = numbered('span,a div,section,article li dt,dd td,th p pre,blockquote h5,h6 h4 h3 h2 h1');
const PHRASES = [
  /cookie|privacy|terms (?:of|and|&)|©|copyright|rights reserved|javascript|browser|affiliate|commission|版权|声明|转载|备案/i,
  /subscri|newsletter|sign (?:up|in)|log ?in|register|e-?mail|follow us|contact|download|登录|注册|关注|扫码|二维码|微信|下载/i,
  /\b(?:cart|bag|wishlist|checkout|shipping|delivery|returns|stock|sold out|quantity|compare|filters?|sort)\b|购物车/i,
  /^\W*(?:(?:read|learn|see|view|show|load|shop|click|get|go|back|skip|next|prev\w*|share|reply|quote|report|like)\b|点击|查看|更多|返回|分享|回复|举报|[上下]一)/i,
  /\b(?:reviews?|stars?|rat(?:ed|ings?)|verified|votes?|comments?|repl(?:y|ies)|views|posts|joined|likes)\b|评论|阅读|浏览|积分/i,
  /^\W*(?:by|photo|image|source|credit|posted|published|updated|written|tags?)\b|getty|来源|作者|编辑|责编|记者|原标题|摄/i,
];
const ANY_PHRASE = new RegExp(PHRASES.map(({ source }) => source).join('|'), 'i');
const MAX_PHRASE_WEIGHT = 200;
const MAX_READ_LENGTH = 240;
/** As customers and commenters write. */
const FIRST_PERSON = /\b(?:I|[Mm]y)\b|我[^们国]/;
const SMALL_PRINT =
  /cookies|[Pp]rivacy|[Tt]erms|consent|[Ss]hipping|[Rr]efund|business days|[Ww]arranty|subject to|may (?:vary|not)/;
/** What a heading says of the lines under it. */
const SECTIONS = [
  /related|also|similar|recommend|more (?:from|like|stories|in)|popular|trending|recent|latest|you m|next|相关|推荐|热门|排行|最新/i,
  /review|comment|repl(?:y|ies)|customers|testimonial|评论/i,
  /faq|question|descri|detail|specific|feature|overview|ingredient|about th(?:is|e (?!author))/i,
  /newsletter|subscri|sign up|contact|about (?:us|the author)|follow|share|join|get |ready|categor|tags|filter|cart/i,
];
interface Tally {
  count: number;
  weight: number;
  linkWeight: number;
  seen: number;
  phrases: number | undefined;
}

export interface Signals {
  /** A row for each block. */
  rows: Uint8ClampedArray;
  /** How many blocks have each group of stock phrases. */
  phrases: number[];
}

/** The model is asked only about these. */
export function isCandidate({ outline, roles }: PageSurvey, block: Block): boolean {
  const { index, weight } = block;
  return (
    weight > 0 &&
    (!isMenuLine(outline, block) || roles.story[index] > 1 || roles.entry[index] > 0 || roles.post[index] > 1)
  );
}

export function signalsOf(survey: PageSurvey): Signals {
  const phrases = PHRASES.map(() => 0);
  const { outline, headline, marks, places, story, roles, sums } = survey;
  const { tree, blocks, weights } = outline;
  const rows = new Uint8ClampedArray(blocks.length * ROW);
  const samePlace = tallies(blocks, (block) => places[block.owner]);
  const sameText = tallies(blocks, ({ text, weight }) =>
    weight < MAX_PHRASE_WEIGHT ? text : weight + text.length / 1024,
  );
  const top = headline?.index ?? -1;
  const [first, end] = [outline.firstBlocks[story.containers[0]], outline.endBlocks[story.containers.at(-1) ?? 0]];
  const quoted = survey.summarised[0]?.index ?? -1;
  const echo = echoOf(headline);
  const around = new Surroundings(survey);
  let [heading, section] = [-1, 0];
  for (let at = 0; at < blocks.length; at++) {
    const block = blocks[at];
    const { weight, text, owner } = block;
    const place = samePlace[at];
    const twins = sameText[at];
    place.seen++;
    if (!isCandidate(survey, block)) continue;
    if (isHeading(tree, owner)) [heading, section] = [at, 1 + SECTIONS.findIndex((words) => words.test(text))];
    let column = around.describe(owner, rows, at * ROW + KINDS.length);
    rows[column++] = size(weight);
    rows[column++] = share(block.linkWeight, weight);
    rows[column++] = size(block.links);
    rows[column++] = share(block.digits, weight);
    rows[column++] = share(block.capitals, weight);
    rows[column++] = size(block.marks);
    rows[column++] = share(weight, 3 * text.length);
    rows[column++] = endingOf(text);
    rows[column++] = block.isProse ? 1 : 0;
    rows[column++] = 1 + (OWN_TAGS.get(tree.name(owner)) ?? -1);
    rows[column++] = size(block.to - block.from);
    rows[column++] = sums.prices[at + 1] - sums.prices[at];
    rows[column++] = marks.stamps[at] ? 1 : 0;
    rows[column++] = marks.posters[at] !== undefined ? 1 : 0;
    rows[column++] = isDisclaimer(block) ? 1 : 0;
    const start = text.slice(0, MAX_READ_LENGTH);
    // Lines that say the same, as those of a list's entries do, are tested once.
    twins.phrases ??= weight < MAX_PHRASE_WEIGHT ? phrasesIn(text) : 0;
    for (let phrase = 0; phrase < PHRASES.length; phrase++) {
      const has = (twins.phrases >> phrase) & 1;
      phrases[phrase] += has;
      rows[column++] = has;
    }
    rows[column++] = echo?.test(start) ? 1 : 0;
    rows[column++] = block.isProse && FIRST_PERSON.test(start) ? 1 : 0;
    rows[column++] = block.isProse && SMALL_PRINT.test(start) ? 1 : 0;
    rows[column++] = survey.summarised.includes(block) ? 1 : 0;
    rows[column++] = quoted < 0 ? 0 : signed(at - quoted);
    rows[column++] = roles.story[at];
    rows[column++] = roles.post[at];
    rows[column++] = roles.entry[at];
    rows[column++] = size(twins.count);
    rows[column++] = size(twins.seen++);
    rows[column++] = size(place.count);
    rows[column++] = size(place.seen);
    rows[column++] = size(place.weight / place.count);
    rows[column++] = share(place.weight, weights[0]);
    rows[column++] = share(place.linkWeight, place.weight);
    rows[column++] = share(at, blocks.length);
    rows[column++] = share(sums.prose[at], sums.prose[blocks.length]);
    rows[column++] = top < 0 ? 0 : signed(at - top);
    rows[column++] = top < 0 ? 0 : signed(sums.prose[at] - sums.prose[top]);
    rows[column++] = signed(at - first);
    rows[column++] = signed(at - end);
    rows[column++] = heading < 0 ? ABSENT : size(at - heading);
    for (let kind = 1; kind <= SECTIONS.length; kind++) rows[column++] = section === kind ? 1 : 0;
    for (let step = -1; step <= 1; step += 2) {
      const other = blocks[at + step];
      rows[column++] = other === undefined ? 0 : 1 + size(other.weight);
      rows[column++] = other === undefined ? 0 : share(other.linkWeight, other.weight);
    }
  }
  return { rows, phrases };
}

/** Finds the longest words of the headline, which the lines about the page's subject tend to repeat. */
function echoOf(headline: Block | undefined): RegExp | undefined {
  const words = headline?.text.match(/\p{sc=Han}{3}|(?:(?!\p{sc=Han})\p{L}){4,}/gu);
  const longest = words?.sort((one, other) => other.length - one.length).slice(0, 5);
  return longest && new RegExp(longest.join('|'), 'i');
}

/** A bit for each group of stock phrases that it has. */
function phrasesIn(text: string): number {
  return ANY_PHRASE.test(text) ? PHRASES.reduce((bits, words, at) => bits | (Number(words.test(text)) << at), 0) : 0;
}

function endingOf(text: string): number {
  const last = text[text.length - 1];
  return '.。!！"”'.includes(last) ? 4 : '?？'.includes(last) ? 3 : ':：'.includes(last) ? 2 : last === '…' ? 1 : 0;
}

/** For each block, the tally of those that have its key. */
function tallies<Key>(blocks: Block[], keyOf: (block: Block) => Key): Tally[] {
  const byKey = new Map<Key, Tally>();
  return blocks.map((block) => {
    const key = keyOf(block);
    let tally = byKey.get(key);
    if (tally === undefined) {
      tally = { count: 0, weight: 0, linkWeight: 0, seen: 0, phrases: undefined };
      byKey.set(key, tally);
    }
    tally.count++;
    tally.weight += block.weight;
    tally.linkWeight += block.linkWeight;
    return tally;
  });
}
