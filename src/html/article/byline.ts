import { type Block, squeezeBlanks } from './blocks.js';
import { isProse } from './container.js';
import type { MainText } from './main-text.js';
import type { Metadata } from './metadata.js';
import type { Outline } from './outline.js';

const MAX_LINE_WEIGHT = 200;
const MAX_NAME_LENGTH = 100;
/** The dates and names in a sentence are what it is about. The stop in `p.m.` ends none. */
const SENTENCE_END = /(?:[。！？!?]|\p{L}{3}\.)["”]?$/u;
const NO_NAME = /^(?:unknown|no author|admin|by|von|未知|佚名|匿名|不详|本站|网络)$|^https?:|^www\.|\S@|^\w*\d{4}\w*$/i;

/** The short lines where a page says who wrote it and when, the likeliest first: under the headline, then nearby. */
export function bylinesOf({ blocks }: Outline, headline: Block | undefined, main: MainText): Block[] {
  const written = blocks.filter((block) => block.weight > 0);
  const body = main.blocks.filter((block) => block.weight > 0);
  const [start, end] = [written.indexOf(body[0]), written.indexOf(body[body.length - 1])];
  const top = headline === undefined ? start : written.indexOf(headline);
  const around = (at: number, before: number, after: number): Block[] =>
    at < 0 ? [] : written.slice(Math.max(0, at - before), at + after + 1);
  const lines = [
    ...around(top, 0, 10),
    ...around(start, 8, 2).reverse(),
    ...around(top, 4, 0).reverse(),
    ...around(end, 2, 6),
  ];
  const isByline = (block: Block): boolean =>
    block !== headline && block.weight <= MAX_LINE_WEIGHT && !(isProse(block) && SENTENCE_END.test(block.text));
  return [...new Set(lines)].filter(isByline);
}

/** The elements that a line is made of, from the one around it. */
export function elementsOf({ tree }: Outline, { owner, from, to }: Block): number[] {
  const inner = Array.from({ length: to - from }, (_, offset) => from + offset);
  return [owner, ...inner.filter((node) => tree.name(node) !== '')];
}

const CHINESE_LABEL =
  '(?:作者|来源|來源|编辑|責任編輯|责任编辑|发布\\S{0,2}|时间|日期|浏览\\S{0,2}|点击\\S{0,2}|阅读|字号|摄影?)';
const CHINESE_NAME = `(?!${CHINESE_LABEL})([\\p{L}][\\p{L}\\p{N}·、.]{1,24}?)(?=${CHINESE_LABEL}[:：]|\\d{4}[-/.年]|[^\\p{L}\\p{N}·、.]|$)`;
const LATIN_WORD = "\\p{Lu}(?:\\.(?:\\p{Lu}\\.)*|[\\p{L}'’-]*)";
const LATIN_NAME = `(${LATIN_WORD}(?: (?:(?:and|und|&|van|von|de|der|da|y) )?${LATIN_WORD}){0,5})`;

const WRITER = [
  new RegExp(`(?:作者|撰文|撰稿人?|记者|記者|发布人|楼主|(?<!\\p{L})文)\\s*[:：/／|｜丨]\\s*${CHINESE_NAME}`, 'u'),
  new RegExp(
    `(?:^|[|·•,\\d] |(?:ritten|osted|ublished) )(?:[Bb]y|BY|[Vv]on|[Pp]or|[Pp]ar|Auth?or(?:in)?:):? ${LATIN_NAME}`,
    'u',
  ),
];
const SOURCE = [new RegExp(`(?:来源|來源|供稿)于?\\s*[:：]\\s*${CHINESE_NAME}`, 'u')];

/** The writer, or failing that the agency or paper that a Chinese page gives as its source. */
export function findAuthor(outline: Outline, metadata: Metadata, bylines: Block[]): string | null {
  const stated = metadata.authors.map(withoutLabel).filter(isName);
  const isSite = (name: string): boolean =>
    [...metadata.siteNames, ...metadata.titles].some((each) => each.includes(name));
  return (
    stated.find((name) => !isSite(name)) ??
    labelled(bylines, WRITER) ??
    markedUp(outline, bylines) ??
    labelled(bylines, SOURCE) ??
    stated[0] ??
    null
  );
}

function labelled(lines: Block[], patterns: RegExp[]): string | undefined {
  return lines.flatMap(({ text }) => patterns.flatMap((pattern) => pattern.exec(text)?.[1] ?? [])).find(isName);
}

function markedUp(outline: Outline, lines: Block[]): string | undefined {
  const { tree } = outline;
  const namesAuthor = (element: number): boolean =>
    ['rel', 'itemprop', 'class'].some((name) => /author|byline/i.test(tree.attribute(element, name) ?? ''));
  return lines
    .flatMap((line) => elementsOf(outline, line).filter(namesAuthor).slice(-1))
    .filter((element) => outline.weights[element] <= MAX_LINE_WEIGHT)
    .map((element) => withoutLabel(squeezeBlanks(tree.text(element))))
    .find((name) => isName(name) && !/\d{2}|[:：]/.test(name));
}

function withoutLabel(text: string): string {
  return text.replace(/^(?:(?:written |posted )?by\b|(?:von|por|par) |author\b|作者)[\s:：]*/i, '');
}

function isName(text: string): boolean {
  return text.length <= MAX_NAME_LENGTH && /\p{L}/u.test(text) && !NO_NAME.test(text);
}
