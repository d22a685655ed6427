// Writes a batch of pages' rows to the tables of a SQL sink.
import { groupBy } from '../collections.js';
import { DateFormat } from '../java/date-format.js';
import type { Database } from '../sql/database.js';
import type { TableShape } from '../sql/dialect.js';
import type { Session } from '../sql/driver.js';
import { type TableRow, writeRows } from '../sql/write-rows.js';
import { digestOf } from '../state/state-dir.js';
import type { SinkSpec } from '../task/extract-task.js';
import type { Refusal } from './rejects.js';
import type { ColumnType, SinkContext } from './sink.js';
import { type Cell, explainRefusal, fromCell, silentLoss, toSqlValue, typeOf, WALL_CLOCK } from './sql-cells.js';
import { columnNames, type Fields, SqlTable } from './sql-table.js';

export type SqlSpec = Extract<SinkSpec, { type: 'sql' }>;

/** A row as it waits in the outbox. */
export interface WaitingRow {
  table: string;
  url: string;
  fields: string[];
  cells: Cell[];
}

interface FittedRow extends TableRow {
  source: WaitingRow;
}

export class SqlWriter {
  readonly #database: Database;
  readonly #spec: SqlSpec;
  readonly #context: SinkContext;
  readonly #suffix: string;
  readonly #wallClock?: DateFormat;
  readonly #tables = new Map<string, SqlTable>();
  readonly #remarks = new Set<string>();
  #lastNames = { fields: [] as string[], names: [] as string[] };

  constructor(database: Database, spec: SqlSpec, context: SinkContext) {
    this.#database = database;
    this.#spec = spec;
    this.#context = context;
    this.#suffix = spec.tablePerRun ? `_${runLabel(context)}` : '';
    if (database.dialect.name === 'mysql') this.#wallClock = new DateFormat(WALL_CLOCK, context.timeZone);
  }

  /** Makes sure of the tables and columns that the rules declare, or that `rows` bring. */
  async prepare(rows: WaitingRow[] = []): Promise<TableShape[]> {
    const byTable = groupBy(rows, ({ table }) => table);
    for (const name of new Set([...this.#context.tables.keys(), ...byTable.keys()])) {
      const fields = this.#fieldsOf(name, byTable.get(name) ?? []);
      const table = this.#tables.get(name);
      if (table) await table.addMissing(fields);
      else if (fields.size > 0) this.#tables.set(name, await this.#open(name, fields));
    }
    return [...this.#tables.values()].map(({ shape }) => shape);
  }

  /** Gives the rows that were refused. */
  async write(session: Session, rows: WaitingRow[], mayHold: (table: TableShape) => boolean): Promise<Refusal[]> {
    const refusals: Refusal[] = [];
    const refuse = ({ table, url, fields, cells }: WaitingRow, reason: string): void => {
      const values = Object.fromEntries(fields.map((field, at) => [field, fromCell(cells[at])]));
      refusals.push({ reason, table, url, values });
    };
    for (const [name, waiting] of groupBy(rows, ({ table }) => table)) {
      const table = this.#tables.get(name);
      const fitted: FittedRow[] = [];
      for (const source of waiting) {
        const row = table && source.fields.length > 0 ? this.#fit(table, source) : 'the row has no fields';
        if (typeof row === 'string') refuse(source, row);
        else fitted.push(row);
      }
      if (table === undefined) continue;
      await writeRows(
        session,
        {
          database: this.#database,
          shape: table.shape,
          keys: table.keys,
          rowsPerStatement: this.#spec.batchSize,
          onRefused: ({ source, columns, values }, error) => refuse(source, explainRefusal(error, columns, values)),
          onRemark: (message) => this.#remark(`${table.shape.name}: ${message}`),
        },
        fitted,
        mayHold(table.shape),
      );
    }
    return refusals;
  }

  #open(name: string, fields: Fields): Promise<SqlTable> {
    return SqlTable.open(this.#database, name + this.#suffix, fields, this.#spec.keyColumns, this.#context.logger);
  }

  #fieldsOf(table: string, rows: WaitingRow[]): Fields {
    const declared = this.#context.tables.get(table) ?? new Map<string, ColumnType>();
    const types = [...declared.values()];
    const known: Fields = new Map(columnNames(declared.keys()).map((name, at) => [name, types[at]]));
    const found = new Map<string, ColumnType | undefined>();
    for (const { fields, cells } of rows) {
      for (const [at, name] of this.#namesOf(fields).entries()) {
        if (known.has(name)) continue;
        const [before, type] = [found.get(name), typeOf(cells[at])];
        found.set(name, before && type && before !== type ? 'text' : (before ?? type));
      }
    }
    const taken = new Set([...known.keys()].map((name) => name.toLowerCase()));
    for (const [name, type] of found) {
      if (!taken.has(name.toLowerCase())) known.set(name, type ?? 'text');
      taken.add(name.toLowerCase());
    }
    return known;
  }

  /** Rows mostly have the fields of the row before. */
  #namesOf(fields: string[]): string[] {
    const last = this.#lastNames.fields;
    if (last.length !== fields.length || fields.some((field, at) => field !== last[at])) {
      this.#lastNames = { fields, names: columnNames(fields) };
    }
    return this.#lastNames.names;
  }

  /** The row in the table's terms, or the reason why it cannot go there. */
  #fit(table: SqlTable, source: WaitingRow): FittedRow | string {
    const { fields, cells } = source;
    const columns = table.layoutOf(this.#namesOf(fields));
    if (typeof columns === 'string') return columns;
    const values = cells.map((cell, at) => toSqlValue(cell, columns[at], this.#wallClock));
    // Rows without a key would all overwrite one another.
    const keyValues = table.keys.map((key) => values[columns.indexOf(key)] ?? null);
    if (keyValues.includes(null) || (keyValues.length > 0 && keyValues.every((value) => value === ''))) {
      const { name } = table.keys[Math.max(keyValues.indexOf(null), 0)];
      return `the key column '${name}' has no value; mend its rule, or choose other keyColumns`;
    }
    if (this.#database.dialect.name === 'sqlite') return { columns, values, source };
    return values.map((value, at) => silentLoss(value, columns[at])).find(Boolean) ?? { columns, values, source };
  }

  #remark(message: string): void {
    if (!this.#remarks.has(message))
      this.#context.logger.warn({}, `A value was rounded or lost trailing blanks in ${message}`);
    this.#remarks.add(message);
  }
}

/** The nodes of a shared run start at different times, and must agree on the table. */
function runLabel({ sharedRun, journal, timeZone }: SinkContext): string {
  if (sharedRun !== undefined) return digestOf(sharedRun).slice(0, 12);
  return new DateFormat('yyyyMMdd_HHmmss', timeZone).format(new Date(journal.startedAt));
}
