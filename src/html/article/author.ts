import { type Block, isHeading, squeezeBlanks } from './blocks.js';
import { MAX_LINE_WEIGHT } from './byline.js';
import { WORD } from './class-names.js';
import type { Metadata } from './metadata.js';
import { COMMENTS } from './name-hints.js';
import type { Outline } from './outline.js';
import { elementsOf, isStamp, looksLikeDate } from './stamps.js';
import { keyOf } from './title.js';

const MAX_NAME_LENGTH = 150;
const NO_NAME =
  /^(?:unknown|no author|admin(?:istrator)?|(?:\w+ )?(?:by|von|por|par)|auth?or(?:in|s)?|auteur|follow|share|[pf]h?otos?|未知|佚名|匿名|不详|本站|网络)$|^https?:|^www\.|\S@|^\w*\d{4}\w*$|[{}]|^\w+\.\w+\.\w+\.|facebook|linkedin|twitter|^(?:about|über|view|more|all|see) /i;

const CHINESE_LABEL =
  '(?:作者|来源|來源|编辑|責任編輯|责任编辑|发布\\S{0,2}|时间|日期|浏览\\S{0,2}|点击\\S{0,2}|阅读|字号|摄影?)';
const CHINESE_NAME = `(?!${CHINESE_LABEL})([\\p{L}][\\p{L}\\p{N}·、.]{1,24}?)(?=${CHINESE_LABEL}[:：]|\\d{4}[-/.年]|[^\\p{L}\\p{N}·、.]|$)`;
/** Words that follow a name in a byline, and have a capital too. */
const AFTER_NAME =
  '(?:Published|Updated|Posted|Last|On|In|Reviewed|Edited|Share|Foto|Photo)\\b|\\p{L}+\\.? \\d|\\p{L}+:';
const WORD_OF_NAME = `(?!${AFTER_NAME})\\p{Lu}(?:\\.(?:\\p{Lu}\\.)*|(?:r|rof)\\.|[\\p{L}'’-]*)(?!\\p{L})`;
const NEXT_WORD = ` (?:(?:van|von|de|del|der|den|da|di|la|zu) ){0,2}${WORD_OF_NAME}`;
const FULL_NAME = `${WORD_OF_NAME}(?:${NEXT_WORD}){1,3}`;
const AND = ' (?:and|und|&|y|et|e) ';
/** After a comma may come a post or a place, so a list must end with an "and". */
const NAMES = `(${WORD_OF_NAME}(?:${NEXT_WORD}){0,4}(?:(?:, ${FULL_NAME}){0,6},?${AND}${FULL_NAME})?)`;

const BY = '[Bb]y|BY|[Vv]on|VON|[Pp]or|POR|[Pp]ar|[Dd]oor|[Dd]i';
const ROLE =
  '(?:Auth?or(?:in|en|a|s|\\(s\\))?|Auteur|AUTH?OR|Text|Texte|Texto|Words|Verfasser(?:in)?|Redakteur(?:in)?|Escribe)';
const WRITTEN =
  '(?:[Ww]ritten|[Pp]osted|[Pp]ublished|[Ww]ords|[Ss]tory|[Gg]eschrieben|[Vv]erfasst|[Vv]eröffentlicht|[Ee]rstellt|Artikel|Beitrag|Kommentar|[Ee]scrito|[Éé]crit|[Pp]ublié)';
const CHINESE_WRITER = new RegExp(
  `(?:作者|撰文|撰稿人?|记者|記者|发布人|楼主|(?<!\\p{L})文)\\s*[:：/／|｜丨]\\s*${CHINESE_NAME}`,
  'u',
);
const WRITER = new RegExp(
  `(?:(?:^|[|·•,\\d/–—-] |Uhr |${WRITTEN} )(?:${BY}):?|(?:^|[|·•(] ?)${ROLE} ?:|^Auth?or(?:in)?) ${NAMES}`,
  'u',
);
/** Away from the headline, "by" is too common a word. */
const STATED_WRITER = new RegExp(`^(?:${WRITTEN} (?:${BY}):?|${ROLE} ?:) ${NAMES}`, 'u');
const LONE_LABEL = new RegExp(`^(?:(?:${WRITTEN} )?(?:${BY})|${ROLE}|作者) ?[:：]?$`, 'u');
const LABEL = new RegExp(`^(?:(?:${WRITTEN} )?(?:${BY})[\\s:]|By(?=\\p{Lu})|${ROLE}[\\s:]|作者)[\\s:：]*`, 'u');
const SOURCE = new RegExp(`(?:来源|來源|供稿)于?\\s*[:：]\\s*${CHINESE_NAME}|^(?:Quelle|Herausgeber): ${NAMES}$`, 'u');
const ONLY_NAMES = new RegExp(`^${FULL_NAME}(?:(?:,|,?${AND.trimEnd()}) ${FULL_NAME}){0,7}$`, 'u');
const HAS_AND = new RegExp(AND);
const FIRM = /\b(?:e\. ?V\.|GmbH|AG|Inc|Ltd|LLC|S\.A\.)(?!\p{L})/u;
const PARTING = / [|·•–—/-] | ?[|·•] ?| in | on | am /;
const AUTHOR_PAGE = /\/(?:auth?or(?:s|en|es|in)?|auteurs?|writers?|contributors?|journalists?)\/[^/]/i;

/** The writer, or failing that the agency or paper that the page gives as its source. */
export function findAuthor(outline: Outline, metadata: Metadata, headline?: Block, bylines?: Block[]): string | null {
  if (bylines === undefined && metadata.authors.length === 0) return null;
  const stated = metadata.authors.map(cleaned).filter(isName);
  const isSite = (name: string): boolean =>
    [...metadata.siteNames, ...metadata.titles].some((each) => keyOf(each).includes(keyOf(name)));
  const person = stated.find((name) => !isSite(name) && !FIRM.test(name));
  if (bylines === undefined) return person ?? stated[0] ?? null;
  const shown = labelled(outline, bylines, [CHINESE_WRITER, WRITER]) ?? markedUp(outline, bylines)[0];
  // The byline may spell out what the metadata has as a login, or name all the writers where that has the first.
  if (person !== undefined) return shown !== undefined && isFuller(shown, person) ? shown : person;
  if (shown !== undefined && stated[0]?.startsWith(shown)) return stated[0];
  return (
    shown ??
    besidePortrait(outline, bylines, isSite) ??
    furtherOff(outline) ??
    bareName(outline, headline, bylines, isSite) ??
    labelled(outline, bylines, [SOURCE]) ??
    stated[0] ??
    null
  );
}

function isFuller(shown: string, stated: string): boolean {
  if (!stated.includes(' '))
    return keyOf(shown) === keyOf(stated) || (/^[a-z\d._-]+$/.test(stated) && ONLY_NAMES.test(shown));
  return shown.startsWith(stated) && ONLY_NAMES.test(shown) && HAS_AND.test(shown);
}

function labelled({ blocks }: Outline, lines: Block[], patterns: RegExp[]): string | undefined {
  for (const { text, index } of lines) {
    const next = LONE_LABEL.test(text)
      ? blocks.slice(index + 1, index + 3).find((block) => block.weight > 0)
      : undefined;
    const whole = next === undefined || next.isProse ? text : `${text.replace(/ ?[:：]$/, '')}: ${next.text}`;
    const match = patterns.map((pattern) => pattern.exec(whole)).find(Boolean);
    const name = match?.[1] ?? match?.[2];
    // In the middle of a line, "von" or "di" and one word are more often a phrase than a credit.
    const isPhrase = match?.index !== 0 && /^\P{L}*(?:von|por|par|di|door) \S+$/iu.test(match?.[0] ?? '');
    if (name !== undefined && isName(name) && !isPhrase) return name;
  }
  return undefined;
}

/** The names that a class, a property or a link to a writer's page marks as an author's. */
function markedUp({ tree, names, weights }: Outline, lines: Block[]): string[] {
  const isMarked = (element: number): boolean =>
    (names.wordsOf(element) & WORD.author) !== 0 ||
    (tree.name(element) === 'a' &&
      (tree.attribute(element, 'rel') === 'author' || AUTHOR_PAGE.test(tree.attribute(element, 'href') ?? '')));
  const isInBox = (element: number, levels: number): boolean =>
    element > 0 &&
    weights[element] <= MAX_LINE_WEIGHT &&
    (isMarked(element) || (levels > 0 && isInBox(tree.parent(element), levels - 1)));
  return lines.flatMap((line) => {
    const marked = elementsOf(tree, line).filter(isMarked);
    if (marked.length === 0 && !isInBox(line.owner, 2)) return [];
    const whole = cleaned(line.text);
    if (ONLY_NAMES.test(whole) && isName(whole)) return whole;
    const texts = marked
      .reverse()
      .map((element) => (element === line.owner ? line.text : squeezeBlanks(tree.text(element))));
    return (
      texts.map(cleaned).find((name) => isName(name) && !/\d{2}|[:：]/.test(name) && name.split(' ').length <= 5) ?? []
    );
  });
}

/** A name alone, next to a picture that is of that person or is called an avatar. */
function besidePortrait(
  { tree, blocks }: Outline,
  lines: Block[],
  isSite: (name: string) => boolean,
): string | undefined {
  const isPortrait = (element: number, name: string): boolean => {
    if (tree.name(element) !== 'img') return false;
    const said = keyOf(tree.attributes(element).join().slice(0, 1000));
    return /avatar|author|headshot/.test(said) || said.includes(keyOf(name));
  };
  return lines.find(
    ({ text, index }) =>
      ONLY_NAMES.test(text) &&
      isName(text) &&
      !isSite(text) &&
      !looksLikeDate(text) &&
      blocks
        .slice(Math.max(0, index - 1), index + 1)
        .some((line) => elementsOf(tree, line).some((element) => isPortrait(element, text))),
  )?.text;
}

/** A credit or a writer's box elsewhere on the page. Several writers' names are those of other stories. */
function furtherOff(outline: Outline): string | undefined {
  const { inherited } = outline;
  const lines = outline.blocks.filter(
    ({ weight, owner, preformatted }) => weight > 1 && weight < 100 && inherited[owner] !== COMMENTS && !preformatted,
  );
  const credits = lines.filter(
    ({ text, capitals }) => capitals > 0 && (STATED_WRITER.test(text) || LONE_LABEL.test(text)),
  );
  const named = credits.flatMap((line) => labelled(outline, [line], [WRITER]) ?? []);
  if (new Set(named).size === 1) return named[0];
  const marked = markedUp(
    outline,
    lines.filter(({ capitals }) => capitals > 1),
  ).filter((name) => ONLY_NAMES.test(name));
  return new Set(marked).size === 1 ? marked[0] : undefined;
}

/** Capitalised words by the headline or its date are a name, unless the page also uses them as common words. */
function bareName(
  outline: Outline,
  headline: Block | undefined,
  bylines: Block[],
  isSite: (name: string) => boolean,
): string | undefined {
  const { tree, blocks } = outline;
  if (headline === undefined) return undefined;
  const near = bylines.filter(({ index }) => index >= headline.index - 3 && index <= headline.index + 8);
  const dated = near.filter((line) => isStamp(tree, line));
  const isSection = (line: Block): boolean =>
    isHeading(tree, line.owner) ||
    line.linkWeight > 0 ||
    elementsOf(tree, line).some((element) => /categor|tag|topic|rubri|them/i.test(tree.attributes(element).join()));
  const candidates = near
    .filter(
      (line) =>
        dated.some(({ index }) => Math.abs(index - line.index) <= 2) && (dated.includes(line) || !isSection(line)),
    )
    .flatMap((line) => line.text.split(PARTING))
    .filter(
      (part) => ONLY_NAMES.test(part) && !/\p{Lu}{2}|\p{L}{13}/u.test(part) && !looksLikeDate(part) && !isSite(part),
    );
  if (candidates.length === 0) return undefined;
  const text = blocks.map((block) => (block.isProse ? block.text : '')).join(' ');
  const isCommon = (word: string): boolean => /^\p{Lu}/u.test(word) && text.includes(` ${word.toLowerCase()}`);
  return candidates.find((name) => !name.split(/,? /).some((word) => word.length > 3 && isCommon(word)));
}

/** Without a label before it, or a handle, post or date after it. */
function cleaned(text: string): string {
  const name = text.replace(LABEL, '').replace(/ [|·•–—] .*| @\w+$|^[\s,]+|[\s,:|-]+$/g, '');
  return name.replace(/^(.+) \(\1\)$/i, '$1');
}

function isName(text: string): boolean {
  return text.length <= MAX_NAME_LENGTH && /\p{L}.|.\p{L}/u.test(text) && !NO_NAME.test(text);
}
