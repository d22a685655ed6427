// One table of a SQL sink: creates it, adds the columns that it lacks, and fits rows to it.

import { DateFormat } from '../java/date-format.js';
import type { Logger } from '../logger.js';
import { isFault, type ServerError } from '../outage.js';
import type { Database } from '../sql/database.js';
import type { Column, TableShape } from '../sql/dialect.js';
import type { TableRow, TargetTable } from '../sql/write-rows.js';
import { digestOf } from '../state/state-dir.js';
import type { WaitingRow } from './cells.js';
import { findKeys, keyRefusal } from './keys.js';
import { isBlank } from './reconcile.js';
import type { ColumnType } from './sink.js';
import { type ColumnTypes, columnNames, comparable, fitName, toSqlValue } from './sql-columns.js';
import type { Refuse } from './table-batch.js';

/** In a table of our own: a digest of the row's page, and its provenance as JSON. */
export const PAGE_COLUMN = '_ce_page';
export const SOURCE_COLUMN = '_ce_source';

interface TableSettings {
  keyColumns: string[];
  batchSize: number;
  logger: Logger;
  timeZone?: string;
}

export interface FittedRow extends TableRow {
  source: WaitingRow;
}

export class SqlTable {
  /** The columns that identify a row. Empty when there are none. */
  keys: Column[] = [];
  private readonly wallClock: DateFormat;
  /** Why a column could not be added, by its name in lower case. */
  private readonly unaddable = new Map<string, string>();
  private readonly layouts = new Map<string, Column[] | string>();
  private readonly remarks = new Set<string>();
  private lastLayout?: { names: string[]; layout: Column[] | string };

  static async open(database: Database, name: string, fields: ColumnTypes, settings: TableSettings): Promise<SqlTable> {
    const keyNames = settings.keyColumns.map((key) => fitName(key).toLowerCase());
    const shape = await database.ensureTable(fitName(name), await definitionsOf(database, fields, keyNames));
    const table = new SqlTable(database, shape, settings);
    await table.adopt();
    await table.addMissing(fields);
    await table.useKeys(keyNames);
    return table;
  }

  private constructor(
    readonly database: Database,
    public shape: TableShape,
    private readonly settings: TableSettings,
  ) {
    this.wallClock = new DateFormat('yyyy-MM-dd HH:mm:ss.SSS', settings.timeZone);
  }

  /** Whether a sink created it. */
  get isOwn(): boolean {
    return ownColumns(this.database).every(([name]) => this.column(name));
  }

  /** Earlier releases made their tables without our columns. */
  private async adopt(): Promise<void> {
    const { name, plain } = this.shape;
    for (const [column, definition] of plain ? ownColumns(this.database) : []) {
      if (this.column(column)) continue;
      const failure = await this.alter(`ALTER TABLE ${this.database.dialect.quote(name)} ADD COLUMN ${definition}`);
      if (failure)
        return this.warn(
          `The table ${name} cannot note its rows' pages, so rows may be added twice: ${failure.reason}`,
        );
    }
    if (this.isOwn) await this.index([this.column(PAGE_COLUMN) as Column]);
  }

  async addMissing(fields: ColumnTypes): Promise<void> {
    const { quote, types } = this.database.dialect;
    const table = this.shape.name;
    for (const [name, type] of fields) {
      if (this.column(name) || this.unaddable.has(name.toLowerCase())) continue;
      const failure = await this.alter(`ALTER TABLE ${quote(table)} ADD COLUMN ${quote(name)} ${types[type]}`);
      if (this.column(name)) this.warn(`Added the column ${name} to the table ${table}.`);
      else this.unaddable.set(name.toLowerCase(), failure?.reason ?? 'it was dropped again');
    }
  }

  column(name: string): Column | undefined {
    const lower = (this.database.dialect.storedName?.(name) ?? name).toLowerCase();
    return this.shape.columns.find((column) => column.name.toLowerCase() === lower);
  }

  /** One page's rows in the table's terms, less those that cannot go there. */
  fit(rows: WaitingRow[], refuse: Refuse): FittedRow[] {
    const fitted: FittedRow[] = [];
    const keysSeen = this.keys.length > 0 && rows.length > 1 ? new Set<string>() : undefined;
    for (const source of rows) {
      const row = this.fitRow(source, keysSeen);
      if (typeof row === 'string') refuse(source, row);
      else fitted.push(row);
    }
    return fitted;
  }

  target(refuse: Refuse): TargetTable<FittedRow> {
    const { database, shape, keys } = this;
    const onRefused = (row: FittedRow, error: ServerError): void => refuse(row.source, this.explain(error, row));
    const onRemark = (remark: string): void =>
      this.warn(`A value was rounded or lost trailing blanks in ${shape.name}: ${remark}`);
    return { database, shape, keys, rowsPerStatement: this.settings.batchSize, isBlank, onRefused, onRemark };
  }

  private fitRow(source: WaitingRow, keysSeen?: Set<string>): FittedRow | string {
    const { dialect } = this.database;
    const columns = this.layoutOf(columnNames(source.fields));
    if (typeof columns === 'string') return columns;
    const values = source.cells.map((cell, at) => toSqlValue(cell, columns[at], dialect, this.wallClock));
    for (let at = 0; at < values.length; at++) {
      const loss = dialect.silentLoss?.(values[at], columns[at]);
      if (loss) return loss;
    }
    const row = { columns, values, source };
    if (this.keys.length === 0) return row;
    const keyValues = this.keys.map((key) => comparable(values[columns.indexOf(key)] ?? null, key));
    const keyNames = this.keys.map(({ name }) => name);
    return keyRefusal(keyNames, keyValues, keysSeen) ?? row;
  }

  private explain({ reason, fault }: ServerError, { columns, values }: TableRow): string {
    if (fault === 'duplicate' && this.keys.length > 0)
      return `${reason}: a row with another key is in the way; let that unique index cover just the keyColumns, whole and exactly`;
    if (fault === 'duplicate') return `${reason}; set keyColumns to update such rows instead`;
    if (/cannot be null|NOT NULL|not-null|default value/.test(reason))
      return `${reason}; extract that field, or let the column be NULL`;
    return this.database.dialect.explainRefusal?.(reason, columns, values) ?? reason;
  }

  /** The columns called `names`, as one array for all rows that have them, or the reason why they cannot be had. */
  private layoutOf(names: string[]): Column[] | string {
    if (this.lastLayout?.names === names) return this.lastLayout.layout;
    const signature = names.join('\0');
    const layout = this.layouts.get(signature) ?? this.findLayout(names);
    this.layouts.set(signature, layout);
    this.lastLayout = { names, layout };
    return layout;
  }

  private findLayout(names: string[]): Column[] | string {
    const missing = names.find((name) => !this.column(name));
    if (missing === undefined) return names.map((name) => this.column(name) as Column);
    const reason = this.unaddable.get(missing.toLowerCase());
    return `there is no column '${missing}', and it could not be added (${reason}); add it, or rename the field`;
  }

  private async useKeys(keyNames: string[]): Promise<void> {
    const fields = keyNames.filter((key) => this.column(key));
    const keys = findKeys(this.shape.name, keyNames, fields, this.settings.logger);
    this.keys = keys.map((key) => this.column(key) as Column);
    if (this.keys.length > 0) await this.index(this.keys);
  }

  /** Without an index, each look-up would cost a pass over the table. It is not unique, as the table may hold repeats. */
  async index(columns: Column[]): Promise<void> {
    const { quote, indexPart } = this.database.dialect;
    const { name, indexes } = this.shape;
    if (indexes.some((index) => columns.some((column) => column.name === index.columns[0]))) return;
    const parts = columns.map(indexPart);
    const index = `crawlerengine_key_${digestOf([name, parts]).slice(0, 8)}`;
    const failure = await this.alter(`CREATE INDEX ${index} ON ${quote(name)} (${parts})`);
    if (failure) this.warn(`The table ${name} has no index on ${parts}, so updating is slow: ${failure.reason}`);
  }

  private async alter(sql: string): Promise<ServerError | undefined> {
    try {
      await this.database.run(sql);
    } catch (error) {
      if (isFault(error, 'denied', 'data', 'other')) return error;
      // Another node got there first.
      if (!isFault(error, 'exists')) throw error;
    }
    this.shape = (await this.database.dialect.describe(this.database, this.shape.name)) ?? this.shape;
    this.layouts.clear();
    this.lastLayout = undefined;
    this.keys = this.keys.map((key) => this.column(key.name) ?? key);
    return undefined;
  }

  private warn(message: string): void {
    if (!this.remarks.has(message)) this.settings.logger.warn({}, message);
    this.remarks.add(message);
  }
}

/** The row's number comes last: a table with a primary key is not plain, and would be left half adopted. */
function ownColumns({ dialect: { quote, types, hidden, rowId } }: Database): [name: string, definition: string][] {
  const columns = [
    [PAGE_COLUMN, types.key],
    [SOURCE_COLUMN, types.text],
    ...(rowId.type ? [[rowId.name, rowId.type]] : []),
  ];
  return columns.map(([name, type]) => [name, `${quote(name)} ${type} ${hidden}`.trimEnd()]);
}

async function definitionsOf(database: Database, fields: ColumnTypes, keyNames: string[]): Promise<string[]> {
  const { quote, types } = database.dialect;
  const found = [...fields.keys()].filter((name) => keyNames.includes(name.toLowerCase()));
  const keys = found.length === keyNames.length ? found : [];
  const textKeys = keys.filter((name) => types[fields.get(name) as ColumnType] === types.text);
  const keyType = textKeys.length > 0 ? await database.dialect.keyType(database, textKeys.length) : '';
  const columns = [...fields].map(
    ([name, type]) => `${quote(name)} ${textKeys.includes(name) ? keyType : types[type]}`,
  );
  columns.push(...ownColumns(database).map(([, definition]) => definition));
  return keys.length > 0 ? [...columns, `UNIQUE (${keys.map(quote)})`] : columns;
}
