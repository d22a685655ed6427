// A job's rows, and its feed of changes.
import type { JobDetail } from '../../../jobs/queries.js';
import type { ChangeListing, Listing, RowListing } from '../../data-routes.js';
import { get, path } from '../api.js';
import { DataBrowser } from '../data/browser.js';
import { feed, feedFilters } from '../data/feed.js';
import { fieldChooser, type Grid, gridOf, pager, rowsTable, sortChooser } from '../data/grid.js';
import { RowDialog, type ShownRow } from '../data/row-dialog.js';
import { DataTools } from '../data/tools.js';
import { type Child, h, typedIn } from '../dom.js';
import { count, moment } from '../format.js';
import type { View } from '../live.js';
import { editButton } from '../parts/controls.js';
import { type SelectOption, select } from '../parts/inputs.js';
import { button, empty, joined, waiting } from '../parts/layout.js';
import { type Phrase, t } from '../words.js';
import { jobTop } from './job-top.js';

/** By what the server says of a task that gives none. */
const LACKS: [RegExp, Phrase, Phrase][] = [
  [
    /extracts nothing/,
    'This job gives no rows',
    'Its task only archives pages. Edit it, and point at the fields that you want.',
  ],
  [
    /is not watched/,
    'This job is not watched',
    'Put “watch: true” at the top of its task, and each run will tell what is new, changed and gone.',
  ],
];

interface Parts {
  tools: Child;
  /** Absent if nothing is selected. */
  list?: Child;
  grid: Grid;
  tally: string;
}

type Draw<Answer> = (
  listing: Answer,
  tools: DataTools,
  open: (rows: ShownRow[], at: number) => void,
  job: JobDetail,
) => Parts;

export function jobRowsView(name: string, query?: string): View {
  const browser = new DataBrowser<RowListing>(name, 'rows', query);
  return dataView(browser, ({ rows, tables, table, columns }, tools, open) => {
    const grid = gridOf(browser, rows);
    const tally = tools.tally('{count} {row|rows}', '{part} of {count} {row|rows}');
    const shown = grid.getVisibleLeafColumns().length;
    const fields =
      shown < columns.length ? t('{part} of {count} fields', { part: shown, count: columns.length }) : t('all fields');
    const onchange = (event: Event): Promise<void> =>
      browser.select({ table: typedIn(event), sort: '', order: '', where: [], field: [] });
    const options = tables.map((one): SelectOption => [one.name, `${one.name} (${count(one.rows)})`]);
    const titled = rows.map((row, at) => ({ ...row, title: t('Row {count}', { count: browser.offset + at + 1 }) }));
    const holds = t('The file will hold {rows}, with {fields}.', { rows: tally, fields });
    const chooser =
      tables.length > 1 && select({ 'aria-label': t('Table'), 'data-key': 'table', onchange }, options, table);
    const bar = tools.bar(
      [chooser, tools.searchBox(), sortChooser(grid)],
      [
        ['Filter', 'filter', () => tools.filterForm()],
        ['Columns', 'columns', () => fieldChooser(grid)],
        ['Download', 'download', () => tools.downloads(holds)],
      ],
    );
    return {
      ...{ grid, tally },
      tools: [bar, tools.filterChips()],
      list: rows.length > 0 ? rowsTable(grid, browser, (at) => open(titled, at)) : undefined,
    };
  });
}

export function jobChangesView(name: string, query?: string): View {
  const browser = new DataBrowser<ChangeListing>(name, 'changes', query);
  return dataView(browser, ({ changes }, tools, open, { lastRun }) => {
    const tally = tools.tally('{count} {change|changes}', '{part} of {count} {change|changes}');
    const rows = changes.map(({ before, after, at, page }) => ({
      title: t(after ? 'The row as of {time}' : 'The row that was gone on {time}', { time: moment(Date.parse(at)) }),
      values: after ?? before ?? {},
      page,
      until: Date.parse(at),
    }));
    const holds = t('The file will hold {changes}, each with the row before and after.', { changes: tally });
    return {
      ...{ grid: gridOf(browser), tally },
      tools: tools.bar(
        [tools.searchBox(), feedFilters(browser, lastRun)],
        [['Download', 'download', () => tools.downloads(holds)]],
      ),
      list: changes.length > 0 ? feed(changes, browser.query.get('search'), (at) => open(rows, at)) : undefined,
    };
  });
}

function dataView<Answer extends Listing>(browser: DataBrowser<Answer>, draw: Draw<Answer>): View {
  const tools = new DataTools(browser);
  const isRows = browser.kind === 'rows';
  let seen: string | undefined;
  let dialog: RowDialog | undefined;
  const open = (rows: ShownRow[], at: number): void => {
    dialog?.close();
    dialog = new RowDialog(browser.job, rows, at);
  };
  const readAgain = (): Promise<void> => browser.fetch({ wait: 0, refresh: true });

  function content(job: JobDetail): Child {
    const { listing, failure } = browser;
    const lack = LACKS.find(([cause]) => cause.test(failure ?? ''));
    if (lack) return empty(t(lack[1]), t(lack[2]), editButton(job.name));
    const soFar = listing?.reading && t('Reading the rows: {count} so far', { count: listing.reading.rows });
    if (listing?.asOf === undefined) {
      if (!failure) return h('div', { class: 'empty' }, waiting(soFar ?? t('Reading the rows…')));
      // A link may name a table or a field that is no longer there.
      const reset = (): Promise<void> =>
        browser.select(Object.fromEntries([...browser.query.keys()].map((name) => [name, ''])));
      return empty(
        t('The rows cannot be read'),
        failure,
        button(t('Try again'), browser.query.size > 0 ? reset : readAgain),
      );
    }
    const { tools: bar, list, grid, tally } = draw(listing, tools, open, job);
    const nothing = browser.isNarrowed
      ? empty(t('Nothing matches'), t('Try fewer words, or remove a filter.'))
      : empty(
          t(isRows ? 'No rows' : 'No changes'),
          t(job.lastRun ? 'They appear here as runs store them.' : 'Run it now, or give it a schedule.'),
        );
    const age =
      soFar ?? (listing.live ? t('A run is adding to them') : t('As of {time}', { time: moment(listing.asOf) }));
    return [
      bar,
      failure &&
        h('div', { class: 'padded', 'data-key': 'failure' }, h('p', { class: 'banner bad', role: 'alert' }, failure)),
      h('div', { class: 'listed', 'data-key': 'list', 'aria-busy': browser.busy && 'true' }, list ?? nothing),
      h(
        'footer',
        { class: 'line' },
        h(
          'span',
          { class: 'grow' },
          joined([h('b', { role: 'status' }, tally), age]),
          button(t('Read again'), readAgain, 'quiet'),
        ),
        pager(grid),
      ),
    ];
  }

  return {
    title: browser.job,
    async load() {
      const job = await get<JobDetail>(path`/jobs/${browser.job}`);
      const { id, state, live, totals } = job.lastRun ?? {};
      const now = JSON.stringify([job.updatedAt, id, state, live, totals?.rows]);
      if (now !== seen && !browser.isAsking) {
        seen = now;
        void browser.fetch({ wait: browser.listing ? 0 : 1 });
      }
      const label = t(isRows ? 'Rows' : 'Changes');
      return () => [jobTop(job, browser.kind), h('section', { class: 'card data', 'aria-label': label }, content(job))];
    },
    leave() {
      browser.leave();
      tools.leave();
      dialog?.close();
    },
  };
}
