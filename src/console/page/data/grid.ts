// The table of rows. The library works out sorting, paging and which columns show; the server has the rows.
import { createTable, functionalUpdate, getCoreRowModel, type Table } from '@tanstack/table-core';
import type { RowListing } from '../../data-routes.js';
import { type Child, h, typedIn } from '../dom.js';
import { count } from '../format.js';
import { icon } from '../parts/icons.js';
import { checkbox, iconButton, type SelectOption, select } from '../parts/inputs.js';
import { type TableColumn, table } from '../parts/layout.js';
import { t } from '../words.js';
import { type DataBrowser, PAGE_SIZE } from './browser.js';
import { foundValue, textOf } from './text.js';

/** Two such values fit beside each other on a phone. */
const SHORT = 16;

type Row = RowListing['rows'][number];
export type Grid = Table<Row>;

/** A model of what `browser` now shows. Changing it changes the selection. */
export function gridOf(browser: DataBrowser, rows: Row[] = []): Grid {
  const { query, listing } = browser;
  const names = listing?.columns.map(({ name }) => name) ?? [];
  const [sort, shown] = [query.get('sort'), query.getAll('field')];
  const state = {
    sorting: sort ? [{ id: sort, desc: query.get('order') === 'desc' }] : [],
    pagination: { pageIndex: Math.floor(browser.offset / PAGE_SIZE), pageSize: PAGE_SIZE },
    columnVisibility: Object.fromEntries(names.map((name) => [name, shown.length === 0 || shown.includes(name)])),
  };
  const grid = createTable<Row>({
    data: rows,
    columns: (listing?.columns ?? []).map(({ name, type }) => ({
      id: name,
      accessorFn: ({ values }) => values[name],
      sortDescFirst: type === 'date',
    })),
    ...{ rowCount: listing?.total ?? 0, manualSorting: true, manualPagination: true, enableMultiSort: false },
    ...{ state, onStateChange() {}, renderFallbackValue: null, getCoreRowModel: getCoreRowModel() },
    onSortingChange(change) {
      const [first] = functionalUpdate(change, state.sorting);
      void browser.select({ sort: first?.id, order: first?.desc ? 'desc' : undefined });
    },
    onPaginationChange(change) {
      const { pageIndex } = functionalUpdate(change, state.pagination);
      void browser.select({ offset: pageIndex > 0 ? String(pageIndex * PAGE_SIZE) : undefined });
      const top = document.querySelector('.listed')?.getBoundingClientRect().top ?? 0;
      if (top < 0) scrollBy(0, top);
    },
    onColumnVisibilityChange(change) {
      const visible = functionalUpdate(change, state.columnVisibility);
      const field = names.filter((name) => visible[name]);
      void browser.select({
        field: field.length < names.length ? field : [],
        offset: query.get('offset') ?? undefined,
      });
    },
  });
  grid.setOptions((options) => ({ ...options, state: { ...grid.initialState, ...state } }));
  return grid;
}

export function rowsTable(grid: Grid, browser: DataBrowser, open: (at: number) => void): Child {
  const { query, offset, listing } = browser;
  const opener: TableColumn<[number, Row]> = {
    head: t('Row'),
    kind: 'controls',
    cell([at, { values }]) {
      const label = t('Open row {count}', { count: offset + at + 1 });
      return [
        h('button', { class: 'quiet', 'aria-label': label, onclick: () => open(at) }, count(offset + at + 1)),
        values._gone === 1 && h('small', { class: 'bad' }, t('Gone')),
      ];
    },
  };
  const fields = grid.getVisibleLeafColumns().map((column): TableColumn<[number, Row]> => {
    const sorted = column.getIsSorted();
    const type = listing?.columns.find(({ name }) => name === column.id)?.type;
    const isLong = grid.options.data.some(({ values }) => textOf(values[column.id]).length > SHORT);
    return {
      head: column.id,
      kind: type === 'integer' || type === 'decimal' ? 'number' : isLong ? 'wide' : undefined,
      sorted: sorted ? `${sorted}ending` : undefined,
      control: h(
        'button',
        { class: 'quiet', onclick: () => column.toggleSorting() },
        column.id,
        icon(sorted || 'unsorted'),
      ),
      cell: ([, { values }]) => foundValue(values[column.id], query.get('search')),
    };
  });
  // A click anywhere on a row opens it, unless it ends a selection of text.
  const onclick = ({ target }: Event): void => {
    const line = (target as Element).closest('tbody tr');
    if (!(target as Element).closest('button') && getSelection()?.isCollapsed) line?.querySelector('button')?.click();
  };
  const rows = [...grid.options.data.entries()];
  const key = `rows from ${offset}`;
  return h(
    'div',
    { class: 'records grid', 'data-key': key, onclick },
    table(rows, ([at]) => at, [opener, ...fields]),
  );
}

/** For a phone, where the table has no headings. */
export function sortChooser(grid: Grid): Child {
  const [now] = grid.getState().sorting;
  const choices = grid.getAllLeafColumns().flatMap(({ id }) => [false, true].map((desc) => ({ id, desc })));
  const onchange = (event: Event): void => grid.setSorting(choices.filter((_, at) => String(at) === typedIn(event)));
  const options = choices.map(({ id, desc }, at): SelectOption => [at, `${id} ${desc ? '↓' : '↑'}`]);
  const chosen = choices.findIndex(({ id, desc }) => now?.id === id && now.desc === desc);
  return select(
    { class: 'on-phone', 'aria-label': t('Sort by'), onchange },
    [['', t('As stored')], ...options],
    chosen,
  );
}

export function fieldChooser(grid: Grid): Child {
  const isLast = grid.getVisibleLeafColumns().length === 1;
  return grid.getAllLeafColumns().map((column) => {
    const checked = column.getIsVisible();
    return checkbox(column.id, checked, () => column.toggleVisibility(), checked && isLast);
  });
}

export function pager(grid: Grid): Child {
  const [back, on] = [grid.getCanPreviousPage(), grid.getCanNextPage()];
  if (!back && !on) return undefined;
  const part = count(grid.getState().pagination.pageIndex + 1);
  return h(
    'nav',
    { class: 'pager' },
    iconButton('First page', 'first', grid.firstPage, back),
    iconButton('Previous page', 'previous', grid.previousPage, back),
    h('span', {}, t('{part} of {count}', { part, count: grid.getPageCount() })),
    iconButton('Next page', 'next', grid.nextPage, on),
    iconButton('Last page', 'last', grid.lastPage, on),
  );
}
