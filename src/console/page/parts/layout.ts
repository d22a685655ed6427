// The pieces that views are made of.
import { path } from '../api.js';
import { type Child, h } from '../dom.js';
import { exactMoment, relative } from '../format.js';
import { t } from '../words.js';
import { icon } from './icons.js';

export const NONE = '–';

export function heading(title: Child, detail?: Child, ...actions: Child[]): Child {
  return h(
    'div',
    { class: 'heading' },
    h('div', {}, h('h1', {}, title), detail && h('p', { class: 'muted' }, detail)),
    h('div', { class: 'actions' }, actions),
  );
}

export function card(title: string, content: Child, ...actions: Child[]): Child {
  return h(
    'section',
    { class: 'card', 'data-key': title, 'aria-label': title },
    h('header', {}, h('h2', {}, title), h('div', { class: 'actions' }, actions)),
    content,
  );
}

export const columns = (...cards: Child[]): Child => h('div', { class: 'columns' }, cards);

export function empty(title: string, hint?: string, action?: Child): Child {
  return h('div', { class: 'empty', 'data-key': 'empty' }, h('strong', {}, title), hint && h('p', {}, hint), action);
}

export function listCard(title: string, items: Child[], none: Child): Child {
  return card(title, items.length > 0 ? h('ul', { class: 'rows' }, items) : none);
}

/** The items after the first `shown` are folded away. */
export function foldedList(kind: string, items: Child[], shown: number): Child {
  const rest = items.slice(shown);
  const summary = h('summary', {}, t('{count} more', { count: rest.length }));
  return [
    h('ul', { class: kind }, items.slice(0, shown)),
    rest.length > 0 && h('details', { class: 'more' }, summary, h('ul', { class: kind }, rest)),
  ];
}

/** An item of a list, with the sign of its trouble. */
export function troubleItem(tone: 'bad' | 'warn', content: Child, actions?: Child, key?: string): Child {
  return h(
    'li',
    { class: 'attention', 'data-key': key },
    h('span', { class: tone }, icon(tone)),
    h('div', { class: 'grow' }, content),
    h('div', { class: 'actions' }, actions),
  );
}

export function button(label: string, onclick: () => void, kind?: 'primary' | 'quiet' | 'danger'): Child {
  return h('button', { type: 'button', class: kind, 'data-key': label, onclick }, label);
}

export const linkButton = (label: Child, href: string, kind = ''): Child =>
  h('a', { class: `button ${kind}`, href, 'data-key': href }, label);

export function tabs(links: [href: string, label: Child, current: boolean][]): Child {
  const items = links.map(([href, label, current]) => h('a', { href, 'aria-current': current && 'page' }, label));
  return h('nav', { class: 'tabs' }, items);
}

export function figures(items: [label: string, value: Child, note?: Child][]): Child {
  const figure = ([label, value, note]: (typeof items)[number]): Child =>
    h('div', {}, h('dt', {}, label), h('dd', {}, value, note && h('small', {}, note)));
  return h('dl', { class: 'figures' }, items.map(figure));
}

export interface TableColumn<Row> {
  head: string;
  cell(row: Row): Child;
  /** A `number` is set to the right. A `wide` cell has a line to itself on a phone. */
  kind?: 'number' | 'wide' | 'controls';
  /** Stands in the heading, in place of `head`. */
  control?: Child;
  sorted?: 'ascending' | 'descending';
}

export function actionsColumn<Row>(buttons: (row: Row) => Child): TableColumn<Row> {
  return { head: t('Actions'), kind: 'controls', cell: (row) => h('div', { class: 'actions' }, buttons(row)) };
}

export function table<Row>(rows: Row[], keyOf: (row: Row) => string | number, fields: TableColumn<Row>[]): Child {
  const head = ({ head, kind, control = head, sorted }: TableColumn<Row>): Child =>
    h(
      'th',
      { scope: 'col', class: kind, 'aria-sort': sorted },
      kind === 'controls' ? h('span', { class: 'unseen' }, head) : control,
    );
  const line = (row: Row): Child =>
    h(
      'tr',
      { 'data-key': keyOf(row) },
      fields.map(({ head, cell, kind }) => h('td', { class: kind, 'data-label': head }, cell(row))),
    );
  return h(
    'div',
    { class: 'scroll' },
    h('table', {}, h('thead', {}, h('tr', {}, fields.map(head))), h('tbody', {}, rows.map(line))),
  );
}

export function when(time: number | undefined): Child {
  if (time === undefined) return NONE;
  return h('time', { datetime: new Date(time).toISOString(), title: exactMoment(time) }, relative(time));
}

export const jobLink = (name: string): Child => h('a', { class: 'name', href: path`#/jobs/${name}` }, name);

export const runLink = (id: number, label: Child = t('Run {id}', { id })): Child =>
  h('a', { href: `#/runs/${id}` }, label);

/** A crawled address. It is never a link: the page leads nowhere outside. */
export const urlText = (url: string): Child => h('code', { class: 'url' }, url);

export const note = (...text: Child[]): Child => h('small', { class: 'note' }, text);

export function joined(parts: Child[], separator = ' · '): Child {
  return parts.filter(Boolean).flatMap((part, index) => (index > 0 ? [separator, part] : [part]));
}

export function waiting(label: string, ...more: Child[]): Child {
  return h(
    'div',
    { class: 'padded waiting-for', 'data-key': 'waiting' },
    h('progress', { 'aria-label': label }),
    note(label),
    more,
  );
}
