// The words for months and for "3 hours ago" in many languages. Intl knows them, and is asked when they are first needed.

const LANGUAGES =
  'en de fr es pt it nl sv da nb fi pl cs sk sl hr sr sr-Latn bg ru uk el tr ro hu ca lt lv et id ms fil vi th hi bn ar ar-SY he fa ur'.split(
    ' ',
  );

export const ENGLISH_MONTHS =
  'January February March April May June July August September October November December'.split(' ');

/** For a regex: the first three letters of each, in lower case. */
export const MONTH_STARTS = ENGLISH_MONTHS.map((name) => name.slice(0, 3).toLowerCase()).join('|');

/** Without case, accents and points, which sites drop as they please. */
function keyOf(word: string): string {
  return word
    .normalize('NFD')
    .replace(/[\u0300-\u036f.]/g, '')
    .toLowerCase();
}

let months: Map<string, Map<string, number>> | undefined;

function monthsByLanguage(): NonNullable<typeof months> {
  const names: NonNullable<typeof months> = new Map();
  const add = (name: string, language: string, month: number): void => {
    names.set(keyOf(name), (names.get(keyOf(name)) ?? new Map()).set(language, month));
  };
  for (const language of [...LANGUAGES, 'de-AT']) {
    // Beside a day, many languages put the month in another case.
    for (const options of [{ month: 'long' }, { month: 'long', day: 'numeric' }, { month: 'short' }] as const) {
      const format = new Intl.DateTimeFormat(language, { ...options, calendar: 'gregory', timeZone: 'UTC' });
      for (let month = 1; month <= 12; month++) {
        const name = format.formatToParts(Date.UTC(2020, month - 1)).find(({ type }) => type === 'month')?.value ?? '';
        add(name.replace(/^d(?:e |’)/, ''), language, month);
      }
    }
  }
  for (const [name, month] of Object.entries({
    fev: 2,
    mrz: 3,
    maerz: 3,
    setiembre: 9,
    февр: 2,
    фев: 2,
    сен: 9,
    ноя: 11,
  }))
    add(name, '', month);
  return names;
}

/** The months, from 1, that a word can name. `listopad` is October in Croatian and November in Polish. */
export function monthsNamed(word: string, language = ''): number[] {
  const key = keyOf(word);
  const english = ENGLISH_MONTHS.findIndex((name) =>
    [name, name.slice(0, 3)].some((form) => form.toLowerCase() === key),
  );
  if (english >= 0 || key === 'sept') return [english + 1 || 9];
  months ??= monthsByLanguage();
  // Hebrew joins "in" to the name.
  const meanings = months.get(key) ?? months.get(key.replace(/^ב/, ''));
  const own = meanings?.get(language.split('-')[0]);
  return own ? [own] : [...new Set(meanings?.values())];
}

/** Whether a language writes 5/3 for 5 March. Not known for plain or American English, which templates declare for any site. */
export function isDayFirst(language = ''): boolean {
  const [base, region] = language.split('-');
  if (base === 'en') return /^(?:gb|au|nz|ie|in|sg|hk)$/.test(region);
  return LANGUAGES.includes(base) && !['hu', 'lt', 'fil', 'fa'].includes(base) && region !== 'us';
}

export const UNITS = ['second', 'minute', 'hour', 'day', 'week', 'month', 'year'] as const;
export type Unit = (typeof UNITS)[number];

/** Phrases in lower case, such as `il y a # heures` and `gestern`. Where there is a `#`, `count` is only its sign. */
export function relativePhrases(): Map<string, { unit: Unit; count: number }> {
  const phrases: ReturnType<typeof relativePhrases> = new Map();
  for (const language of LANGUAGES.slice(1)) {
    for (const options of [{}, { style: 'short' }, { numeric: 'auto' }] as const) {
      const format = new Intl.RelativeTimeFormat(`${language}-u-nu-latn`, options);
      const isWord = 'numeric' in options;
      for (const unit of isWord ? (['day'] as const) : UNITS) {
        for (const count of isWord ? [-2, -1, 0] : [-1, -2, -3, -5, -21]) {
          const phrase = format.format(count, unit).toLowerCase().replace(/\d+/, '#').replace(/\s/g, ' ');
          phrases.set(phrase.replace(/\.$/, '').replaceAll('’', "'"), {
            unit,
            count: phrase.includes('#') ? -1 : count,
          });
        }
      }
    }
  }
  return phrases;
}
