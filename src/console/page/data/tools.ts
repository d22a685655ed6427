// The search box, the filters and the downloads above a list of rows or changes.
import type { Operator } from '../../data/filters.js';
import { failureOf, saveFile } from '../api.js';
import { type Child, h, typedIn } from '../dom.js';
import { count } from '../format.js';
import { redraw, toast } from '../live.js';
import { type IconName, icon } from '../parts/icons.js';
import { select } from '../parts/inputs.js';
import { type Phrase, t } from '../words.js';
import type { DataBrowser } from './browser.js';

const TYPING_MS = 250;
const FORMATS = { xlsx: 'Excel', csv: 'CSV', jsonl: 'JSON Lines' };

type Test = [label: Phrase, operator: Operator, takesValue?: false];

const EMPTINESS: Test[] = [
  ['is empty', '=', false],
  ['is not empty', '!=', false],
];
const SAMENESS: Test[] = [
  ['is', '='],
  ['is not', '!='],
];
const SIZE: Test[] = [
  ['is at least', '>='],
  ['is at most', '<='],
];
const TESTS: Record<'text' | 'number' | 'date', Test[]> = {
  text: [['contains', '~'], ['does not contain', '!~'], ...SAMENESS, ...SIZE, ...EMPTINESS],
  number: [...SIZE, ...SAMENESS, ...EMPTINESS],
  date: [['is on or after', '>='], ['is on or before', '<='], ['is on', '='], ...EMPTINESS],
};

export class DataTools {
  private opened?: Phrase;
  private typing?: number;
  private draft = { field: '', test: 0 };
  private saving?: string;

  constructor(private readonly browser: DataBrowser) {}

  leave(): void {
    clearTimeout(this.typing);
  }

  searchBox(): Child {
    const { browser } = this;
    const oninput = (event: Event): void => {
      const search = typedIn(event).trim();
      clearTimeout(this.typing);
      this.typing = window.setTimeout(() => browser.select({ search }), TYPING_MS);
    };
    const label = t('Search');
    const box = h('input', {
      type: 'search',
      placeholder: label,
      'aria-label': label,
      value: browser.query.get('search') ?? '',
      oninput,
    });
    return h('div', { class: 'search' }, icon('search'), box);
  }

  /** A line of controls, then a button for each panel, and under them the panel that is open. */
  bar(controls: Child, panels: [label: Phrase, shape: IconName, draw: () => Child][]): Child {
    const toggle = (label: Phrase) => (): void => {
      this.opened = this.opened === label ? undefined : label;
      redraw();
    };
    const buttons = panels.map(([label, shape]) =>
      h(
        'button',
        { 'aria-expanded': String(this.opened === label), 'data-key': label, onclick: toggle(label) },
        icon(shape),
        t(label),
      ),
    );
    const [label, , draw] = panels.find(([name]) => name === this.opened) ?? [];
    return [
      h('div', { class: 'data-bar line', 'data-key': 'bar' }, controls, h('div', { class: 'actions' }, buttons)),
      label &&
        h('div', { class: 'data-panel line', role: 'group', 'aria-label': t(label), 'data-key': label }, draw?.()),
    ];
  }

  filterForm(): Child {
    const { browser, draft } = this;
    const columns = browser.listing?.columns ?? [];
    const field = (columns.find(({ name }) => name === draft.field) ?? columns[0])?.name;
    const kind = this.kindOf(field);
    const [, operator, takesValue = true] = TESTS[kind][draft.test] ?? TESTS[kind][0];
    const choose = (label: Phrase, options: string[], chosen: number, take: (at: number) => void): Child => {
      const onchange = (event: Event): void => {
        take(Number(typedIn(event)));
        redraw();
      };
      return select({ 'aria-label': t(label), 'data-key': options.join(), onchange }, [...options.entries()], chosen);
    };
    const onsubmit = (event: Event): void => {
      const box = (event.target as Element).querySelector('input');
      const filter = `${field}${operator} ${box?.value.trim() ?? ''}`.trimEnd();
      if (box) box.value = '';
      void browser.select({ where: [...new Set([...browser.query.getAll('where'), filter])] });
    };
    const names = columns.map(({ name }) => name);
    return h(
      'form',
      { class: 'line', onsubmit },
      choose('Field', names, names.indexOf(field), (at) => {
        this.draft = { field: names[at], test: this.kindOf(names[at]) === kind ? draft.test : 0 };
      }),
      choose(
        'Condition',
        TESTS[kind].map(([label]) => t(label)),
        draft.test,
        (test) => Object.assign(draft, { test }),
      ),
      takesValue &&
        h('input', {
          type: kind,
          step: 'any',
          required: true,
          pattern: '.*\\S.*',
          'aria-label': t('Value'),
          placeholder: t('Value'),
          'data-key': kind,
        }),
      h('button', { class: 'primary' }, t('Add the filter')),
    );
  }

  filterChips(): Child {
    const { browser } = this;
    const filters = browser.query.getAll('where');
    const chip = (filter: string): Child => {
      const onclick = (): Promise<void> => browser.select({ where: filters.filter((other) => other !== filter) });
      return h(
        'button',
        { class: 'chip', title: t('Remove the filter'), 'data-key': filter, onclick },
        this.inWords(filter),
        icon('close'),
      );
    };
    return filters.length > 0 && h('div', { class: 'padded line', 'data-key': 'filters' }, filters.map(chip));
  }

  /** `holds` says what the file will have in it. */
  downloads(holds: string): Child {
    const { browser } = this;
    const save = async (format: string): Promise<void> => {
      if (this.saving) return;
      this.saving = format;
      redraw();
      const said = await saveFile(browser.route('/download', { format })).then(
        ({ name, headers }) => t('Saved {count} {row|rows} as {name}', { count: Number(headers.get('x-rows')), name }),
        (error) => failureOf(error).failure,
      );
      this.saving = undefined;
      toast(said);
      redraw();
    };
    const isEmpty = !browser.listing?.total;
    return [
      h('span', { class: 'grow', role: 'status' }, this.saving ? t('Writing the file…') : holds),
      Object.entries(FORMATS).map(([format, label]) =>
        h(
          'button',
          { disabled: isEmpty, 'aria-disabled': String(this.saving !== undefined), onclick: () => save(format) },
          label,
        ),
      ),
    ];
  }

  /** Such as "12 of 9,000 rows". */
  tally(all: Phrase, some: Phrase): string {
    const { total = 0, tables = [], table } = this.browser.listing ?? {};
    const rows = tables.find(({ name }) => name === table)?.rows ?? 0;
    return t(total < rows ? some : all, { part: count(total), count: rows });
  }

  private kindOf(field: string): keyof typeof TESTS {
    const type = this.browser.listing?.columns.find(({ name }) => name === field)?.type;
    return type === 'date' ? type : type === 'integer' || type === 'decimal' ? 'number' : 'text';
  }

  private inWords(filter: string): Child {
    const [, field, operator, value] = /^(.+?)(!=|!~|>=|<=|[=~]) *(.*)$/s.exec(filter) ?? [];
    const test = TESTS[this.kindOf(field)].find(
      ([, sign, takesValue = true]) => sign === operator && takesValue === (value !== ''),
    );
    return h('span', {}, test ? [h('b', {}, field), ` ${t(test[0])} `, h('b', {}, value)] : filter);
  }
}
