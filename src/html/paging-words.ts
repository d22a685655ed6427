// The words on the links and buttons that lead through the pages of a list, an article or a thread.

/** Kept apart from the words: a pattern that has such classes and ignores case takes milliseconds to compile. */
const ORNAMENTS = /^[\s\p{P}\p{S}]+|[\s\p{P}\p{S}]+$/gu;
const NOUN = String.raw`(?:\s*(?:page|posts|entries|articles|stories|results|items|\d+))?`;
const whole = (words: string): RegExp => new RegExp(`^(?:${words})$`);

const NUMBER = whole(String.raw`(?:(?:page|p\.|第)\s*)?(\d{1,6})(?:\s*[页頁])?`);
const NEXT = whole(
  `(?:next|older)${NOUN}|[下后後]一?[页頁]|次(?:のページ)?へ|다음|weiter|nächste(?: seite)?|(?:page )?suivante?|siguiente|próxima|далее|[>›»→]+`,
);
const BACK = whole(
  `(?:prev|previous|newer)${NOUN}|[上前]一?[页頁]|前へ|이전|zurück|précédente?|anterior|назад|[<‹«←]+`,
);
const END = whole(String.raw`(?:first|last)(?: page)?|[末尾]\s*[页頁]|最[后後]一?[页頁]`);
const LOAD_MORE = whole(
  `(?:load|show) more${NOUN}|(?:点击)?(?:加[载載]|显示)更多[a-z\u3400-\u9fff]{0,2}|mehr laden|もっと見る|더 ?보기`,
);
const MORE = whole(`more${NOUN}`);
const NAMES_PAGE = /[页頁]|page|seite|ページ/i;
/** No pager's link says more. */
const MAX_LENGTH = 40;

/** An arrow that stands alone is a word. */
function wordsIn(text: string): string {
  return text.length > MAX_LENGTH ? '' : text.replace(ORNAMENTS, '').toLowerCase() || text;
}

export const isNextText = (text: string): boolean => NEXT.test(wordsIn(text));
export const isBackText = (text: string): boolean => BACK.test(wordsIn(text));
export const isEndText = (text: string): boolean => END.test(wordsIn(text));
export const isLoadMoreText = (text: string): boolean => LOAD_MORE.test(wordsIn(text));

export function pageNumberIn(text: string): number | undefined {
  const digits = NUMBER.exec(wordsIn(text))?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function isPagingText(text: string): boolean {
  const words = wordsIn(text);
  return [NUMBER, NEXT, BACK, END, LOAD_MORE, MORE].some((kind) => kind.test(words));
}

/** A bare "next" may lead to the next story. These lead to another page of this one. */
export function isPageNumberText(text: string): boolean {
  return pageNumberIn(text) !== undefined || (NAMES_PAGE.test(text) && isPagingText(text));
}
