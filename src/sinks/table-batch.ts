// What tables and collections of documents do alike with a batch of pages.
import { groupBy } from '../collections.js';
import { decodeRow, type WaitingPage, type WaitingRow } from './cells.js';
import type { Delivery } from './outbox-sink.js';
import type { Reconciled, TablePage } from './reconcile.js';
import type { RejectedRow } from './rejects.js';
import type { Tables } from './sink.js';
import { type ColumnTypes, fieldTypes } from './sql-columns.js';

export type Refuse = (row: WaitingRow, reason: string) => void;

export function rowsOf<Row>(pages: { rows: Row[] }[]): Row[] {
  // Several times faster than flatMap.
  const all: Row[] = [];
  for (const { rows } of pages) for (const row of rows) all.push(row);
  return all;
}

/** The tables and columns that the rules declare, or that the pages bring. */
export function tablesIn(pages: WaitingPage[], declared: Tables): [table: string, ColumnTypes, WaitingRow[]][] {
  const byTable = groupBy(rowsOf(pages), ({ table }) => table);
  return [...new Set([...declared.keys(), ...byTable.keys()])].map((table) => {
    const rows = byTable.get(table) ?? [];
    return [table, fieldTypes(declared.get(table), rows), rows];
  });
}

/** What has become of a batch's rows, in one attempt to write it. */
export class BatchOutcome {
  private readonly existing: WaitingRow[] = [];
  private kept = 0;
  private readonly refused = new Map<WaitingRow, string>();

  constructor(private readonly pages: WaitingPage[]) {
    for (const row of rowsOf(pages)) if (row.fields.length === 0) this.refuse(row, 'the row has no fields');
  }

  readonly refuse: Refuse = (row, reason) => void this.refused.set(row, reason);

  /** `digestOf` gives what the table knows a page by. `fit` puts a page's rows in its terms, less those that it refuses. */
  pagesFor<Row>(
    table: string,
    digestOf: (page: string) => string,
    fit: (rows: WaitingRow[]) => Row[],
  ): TablePage<Row>[] {
    const fitted: TablePage<Row>[] = [];
    for (const { page, version, single, singleIn, toldBy, exact, rows: all } of this.pages) {
      const given = all.filter((row) => row.table === table);
      const rows = fit(given.filter(({ fields }) => fields.length > 0));
      // A page whose rows are all refused has nothing better than what is stored.
      if (rows.length === 0 && given.length > 0) continue;
      fitted.push({
        page: digestOf(page),
        url: given[0]?.url ?? '',
        version,
        single: singleIn?.includes(table) ?? single,
        exact,
        toldBy: toldBy?.[table],
        rows,
      });
    }
    return fitted;
  }

  /** Takes what `reconcile` gave for a table. */
  add({ existing, kept }: Reconciled<{ source: WaitingRow }>): void {
    for (const { source } of existing) this.existing.push(source);
    this.kept += kept;
  }

  get rejected(): RejectedRow[] {
    return [...this.refused].map(([row, reason]) => ({ reason, ...decodeRow(row) }));
  }

  get delivery(): Delivery {
    return { existing: this.existing.filter((row) => !this.refused.has(row)).length, kept: this.kept };
  }
}
