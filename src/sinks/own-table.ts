// A table that the sink created. Each row notes its page and that page's version, so a page's rows can be replaced.
import type { Column, SqlValue } from '../sql/dialect.js';
import type { Session } from '../sql/driver.js';
import { findRows, type TableRow, writeRows } from '../sql/write-rows.js';
import type { WaitingRow } from './cells.js';
import { EmptiedFields } from './emptied-fields.js';
import {
  type HeldRow,
  heldRow,
  type IncomingRow,
  mostTelling,
  provenanceOf,
  reconcile,
  type TablePage,
} from './reconcile.js';
import { columnNames, comparable } from './sql-columns.js';
import { type FittedRow, PAGE_COLUMN, SOURCE_COLUMN, type SqlTable } from './sql-table.js';
import { type BatchOutcome, type Refuse, rowsOf } from './table-batch.js';

const DELETES_PER_STATEMENT = 500;

type Held = HeldRow<FittedRow>;
type FittedPage = TablePage<FittedRow>;
type StoredRow = Record<string, SqlValue>;

export class OwnTable {
  private readonly emptied = new EmptiedFields();
  /** Whether it has rows of no known page, as earlier releases wrote them. */
  private hasOrphans?: boolean;
  /** The column by which those are looked up. */
  private probe?: string;

  constructor(
    private readonly table: SqlTable,
    private readonly task?: string,
  ) {}

  /** Call it outside the transaction, since it may add an index. */
  async prepare(rows: WaitingRow[]): Promise<void> {
    const { database, shape, keys } = this.table;
    if (keys.length > 0 || rows.length === 0 || this.probe) return;
    const orphans = `SELECT 1 FROM ${this.name} WHERE ${PAGE_COLUMN} IS NULL LIMIT 1`;
    this.hasOrphans ??= (await database.all(orphans)).length > 0;
    if (!this.hasOrphans) return;
    const [{ url, fields, cells }] = rows;
    const names = columnNames(fields).flatMap((name) => this.table.column(name)?.name ?? []);
    // A column that has only just been added tells nothing.
    const counts = names
      .map((name) => `COUNT(${database.dialect.quote(name)})`)
      .map((count, at) => `${count} AS n${at}`);
    const [filled] = await database.all(`SELECT ${[...counts, '1']} FROM ${this.name} WHERE ${PAGE_COLUMN} IS NULL`);
    const usable = names.filter((_, at) => Number(filled[`n${at}`]) > 0);
    const sample = this.table.fit(rows.slice(0, 100), () => {}).map(toIncoming);
    this.probe =
      usable.find((name) => cells[names.indexOf(name)] === url) ??
      usable.find((name) => shape.indexes.some(({ columns }) => columns[0] === name)) ??
      mostTelling(sample, usable);
    if (this.probe) await this.table.index([this.column(this.probe)]);
    else this.hasOrphans = false;
  }

  async write(session: Session, pages: FittedPage[], outcome: BatchOutcome): Promise<void> {
    const keys = this.table.keys.map(({ name }) => name);
    const held = await this.read(session, pages);
    if (held.length === 0 && keys.length === 0 && new Set(pages.map(({ page }) => page)).size === pages.length)
      return this.insertNew(session, pages, outcome.refuse);
    const incoming = pages.map((page) => ({ ...page, rows: page.rows.map(toIncoming) }));
    outcome.add(reconcile(held, incoming, { keys, task: this.task, probe: this.probe, listener: this.emptied }));
    // Columns that the user has added are not ours to write.
    const layouts = new Set(rowsOf(pages).map(({ columns }) => columns));
    await this.store(session, held, new Set([...layouts].flat().map(({ name }) => name)), outcome.refuse);
  }

  /** How many values `finish` would empty. */
  get lostValues(): number {
    return this.emptied.reallyLost().length;
  }

  /** Empties the values that pages have really lost, unless their rows have been written since. */
  async finish(session: Session): Promise<void> {
    const { quote, rowId } = session.dialect;
    for (const { row, field, blank } of this.emptied.reallyLost()) {
      await session.run(
        `UPDATE ${this.name} SET ${quote(field)} = ?, ${SOURCE_COLUMN} = ? WHERE ${rowId.name} = ? AND ${SOURCE_COLUMN} = ?`,
        [blank, provenanceOf({ ...row, kept: undefined }), row.id ?? null, provenanceOf(row)],
      );
    }
  }

  private get name(): string {
    return this.table.database.dialect.quote(this.table.shape.name);
  }

  private column(name: string): Column {
    return this.table.column(name) as Column;
  }

  private async read(session: Session, pages: FittedPage[]): Promise<Held[]> {
    const { quote, rowId } = session.dialect;
    const target = this.table.target(() => {});
    const fields = target.shape.columns.filter(({ name }) => ![PAGE_COLUMN, SOURCE_COLUMN, rowId.name].includes(name));
    // A driver may refuse to read an integer that no number holds exactly.
    const aliases = fields.map((_, at) => `c${at}`);
    const cells = fields.map(
      ({ name, type }, at) => `${quote(name)}${/^(big)?int/.test(type) ? ' * 1e0' : ''} AS ${aliases[at]}`,
    );
    const what = `${rowId.name} AS id, ${PAGE_COLUMN} AS page, ${SOURCE_COLUMN} AS source, ${cells}`;
    const found = new Map<number, Held>();
    async function find(columns: Column[], tuples: SqlValue[][], condition?: string): Promise<void> {
      const wanted = tuples.map((values) => ({ columns, values }));
      for (const row of await findRows<StoredRow>(session, target, what, wanted, condition)) {
        const values = new Map(fields.map((column, at) => [column.name, comparable(row[aliases[at]], column)]));
        const held: Held = heldRow(row.page, row.source, values);
        held.id = Number(row.id);
        found.set(held.id, held);
      }
    }
    await find(
      [this.column(PAGE_COLUMN)],
      pages.map(({ page }) => [page]),
    );
    const by = this.probe ? [this.column(this.probe)] : target.keys;
    if (by.length > 0) {
      const tuples = rowsOf(pages).map(({ columns, values }) =>
        by.map((column) => comparable(values[columns.indexOf(column)] ?? null, column)),
      );
      await find(by, tuples, this.probe && `${PAGE_COLUMN} IS NULL`);
    }
    return [...found].sort(([a], [b]) => a - b).map(([, row]) => row);
  }

  /** For pages that no stored row and no other page has a part in, as on a first run. It spares comparing them. */
  private insertNew(session: Session, pages: FittedPage[], refuse: Refuse): Promise<void> {
    const noted = [this.column(PAGE_COLUMN), this.column(SOURCE_COLUMN)];
    const layouts = new Map<Column[], Column[]>();
    for (const { page, version, rows } of pages) {
      this.emptied.sawVersion(version);
      const provenance = provenanceOf({ version, task: this.task });
      for (const row of rows) {
        if (!layouts.has(row.columns)) layouts.set(row.columns, [...row.columns, ...noted]);
        row.columns = layouts.get(row.columns) as Column[];
        row.values.push(page, provenance);
      }
    }
    return writeRows(session, { ...this.table.target(refuse), expect: 'absent' }, rowsOf(pages));
  }

  private async store(session: Session, held: Held[], given: Set<string>, refuse: Refuse): Promise<void> {
    const id = { name: session.dialect.rowId.name, type: 'bigint' };
    const removed = held.flatMap((row) => (row.change === 'removed' && row.id !== undefined ? row.id : []));
    for (let at = 0; at < removed.length; at += DELETES_PER_STATEMENT) {
      const ids = removed.slice(at, at + DELETES_PER_STATEMENT);
      await session.run(`DELETE FROM ${this.name} WHERE ${id.name} IN (${ids})`);
    }

    const noted = [this.column(PAGE_COLUMN), this.column(SOURCE_COLUMN)];
    const layouts = new Map<string | Column[], Column[]>();
    const [updates, inserts]: FittedRow[][] = [[], []];
    for (const row of held) {
      if (!row.source || row.change === 'removed' || (row.id !== undefined && !row.change)) continue;
      const { source, columns: own } = row.source;
      const isStored = row.id !== undefined;
      const isAsGiven = !isStored && !row.change;
      const names =
        isAsGiven || (isStored && row.change === 'provenance')
          ? []
          : [...row.values.keys()].filter((name) => given.has(name));
      const layout = isAsGiven ? own : `${isStored} ${names.join('\0')}`;
      const columns = layouts.get(layout) ?? [
        ...(isAsGiven ? own : names.map((name) => this.column(name))),
        ...noted,
        ...(isStored ? [id] : []),
      ];
      layouts.set(layout, columns);
      const cells = isAsGiven ? row.source.values : names.map((name) => row.values.get(name) ?? null);
      const values = [...cells, row.page, provenanceOf(row), ...(row.id === undefined ? [] : [row.id])];
      (isStored ? updates : inserts).push({ source, columns, values });
    }
    const target = this.table.target(refuse);
    const byLayout = (a: TableRow, b: TableRow): number => a.columns.length - b.columns.length;
    await writeRows(session, { ...target, keys: [id], expect: 'present' }, updates.sort(byLayout));
    await writeRows(session, { ...target, expect: 'absent' }, inserts);
  }
}

function toIncoming(source: FittedRow): IncomingRow<FittedRow> {
  const values = new Map<string, string | number | null>();
  for (const [at, column] of source.columns.entries()) values.set(column.name, comparable(source.values[at], column));
  return { source, values };
}
