// The fields that have been pointed at, each with its name, its kind and how it fares on the other pages.
import type { FieldPlaces } from '../../../authoring/learn/learn.js';
import type { FieldPick } from '../../../authoring/point/picks.js';
import type { PageRows } from '../../../authoring/sample-pages.js';
import { type Child, h, typedIn } from '../dom.js';
import { optionsOf, select } from '../parts/inputs.js';
import { button, note } from '../parts/layout.js';
import { badge } from '../parts/status.js';
import { type Phrase, t } from '../words.js';

const TONES = 6;
const TYPES: Record<NonNullable<FieldPick['type']> | '', Phrase> = {
  '': 'Automatic',
  text: 'Text',
  number: 'Number',
  date: 'Date',
  link: 'Link',
  image: 'Image',
  html: 'HTML',
};

export interface Picked extends FieldPick {
  key: number;
  /** The start of what was pointed at. */
  quote: string;
}

export interface FieldListParts {
  picks: Picked[];
  /** Undefined while the rules are being learned. */
  learned?: { places: FieldPlaces[]; pages: PageRows[] };
  change(pick: Picked, change: Partial<Picked>): void;
  /** Undefined when the pick cannot take in the element around it. */
  widener(pick: Picked): (() => void) | undefined;
  remove(pick: Picked): void;
  /** Enter was pressed on a name. */
  named(): void;
}

export function nameFault({ name, key }: Picked, picks: Picked[]): Phrase | undefined {
  if (name === '') return 'Give it a name.';
  if (!/^\p{L}[\p{L}\p{N}_]{0,63}$/u.test(name)) return 'Use letters, digits and underscores, starting with a letter.';
  const isTaken = picks.some((other) => other.key < key && other.name.toLowerCase() === name.toLowerCase());
  return isTaken ? 'Another field has this name.' : undefined;
}

export function fieldList(parts: FieldListParts): Child {
  return h(
    'ul',
    { class: 'picks' },
    parts.picks.map((pick, index) => fieldItem(pick, index, parts)),
  );
}

function fieldItem(
  pick: Picked,
  index: number,
  { picks, learned, change, widener, remove, named }: FieldListParts,
): Child {
  const fault = nameFault(pick, picks);
  const places = learned?.places.find(({ name }) => name === pick.name);
  const isList = pick.shape ? pick.shape === 'list' : places?.isList === true;
  const widen = widener(pick);
  const name = h('input', {
    value: pick.name,
    placeholder: t('Field name'),
    'aria-label': t('Field name'),
    autocomplete: 'off',
    autocapitalize: 'off',
    spellcheck: 'false',
    oninput: (event) => change(pick, { name: typedIn(event).trim() }),
  });
  const onchange = (event: Event): void => change(pick, { type: (typedIn(event) || undefined) as Picked['type'] });
  const type = select({ 'aria-label': t('Kind of value'), onchange }, optionsOf(TYPES));
  const onclick = (): void => change(pick, { shape: isList ? 'single' : 'list' });
  return h(
    'li',
    { class: `tone-${index % TONES}`, 'data-key': pick.key },
    h('form', { class: 'line', onsubmit: named }, name, type),
    pick.quote && h('q', {}, pick.quote),
    h(
      'div',
      { 'aria-live': 'polite' },
      fault
        ? note(t(fault))
        : learned
          ? outcome(pick.name, places, learned.pages)
          : note(t('Checking it on the other pages')),
    ),
    h(
      'div',
      { class: 'actions' },
      h('button', { type: 'button', class: 'quiet', 'aria-pressed': String(isList), onclick }, t('All like it')),
      widen && button(t('Wider'), widen, 'quiet'),
      button(t('Remove'), () => remove(pick), 'quiet'),
    ),
  );
}

function outcome(name: string, places: FieldPlaces | undefined, pages: PageRows[]): Child {
  if (!places) return [badge('bad', t('No such value here')), note(t('Try another kind of value, or another spot.'))];
  const holds = (value: unknown, isOwn = false): boolean => {
    if (typeof value !== 'object' || value === null) return isOwn && value !== null && value !== '';
    return Object.entries(value).some(([key, inner]) => holds(inner, isOwn || key === name));
  };
  const part = pages.filter(({ rows }) => holds(rows)).length;
  return [
    badge(part === pages.length ? 'ok' : 'warn', t('On {part} of {count} {page|pages}', { part, count: pages.length })),
    places.isList && note(t('A list: {count} on the page that you pointed at', { count: places.elements.length })),
    places.isFragile && note(t('It is found by its position, so check its values below.')),
  ];
}
