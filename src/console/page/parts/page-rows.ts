// The rows that a task makes of a few pages, and the pages that give none.
import type { PageRows } from '../../../authoring/sample-pages.js';
import { sum } from '../../../collections.js';
import { type Child, h } from '../dom.js';
import { t } from '../words.js';
import { note, troubleItem, urlText } from './layout.js';
import { rowTables } from './rows.js';

const ROWS_PER_PAGE = 5;

export function rowCount(pages: PageRows[]): string {
  const rows = t('{count} {row|rows}', { count: sum(pages.map(({ count }) => count)) });
  return t('{rows} from {count} {page|pages}', { rows, count: pages.length });
}

export function pageRows(pages: PageRows[]): Child {
  const rows = pages.flatMap(({ url, table = '', rows }) =>
    rows.slice(0, ROWS_PER_PAGE).map((values) => ({ table, url, values })),
  );
  const remarks = pages.flatMap(({ url, stored, count, failure }) => {
    if (stored && count > 0) return [];
    const text = t(stored ? 'This page gives no rows.' : 'The crawl does not store this page, so it gives no rows.');
    return troubleItem('warn', [text, note(urlText(url)), failure && note(failure)]);
  });
  return [rowTables(rows), remarks.length > 0 && h('ul', { class: 'rows' }, remarks)];
}
