// One table of a SQL sink: creates it, adds the columns that it lacks, and matches fields to columns.
import type { Logger } from '../logger.js';
import type { Database } from '../sql/database.js';
import { type Column, lengthOf, type TableShape } from '../sql/dialect.js';
import { isFault, type SqlError } from '../sql/driver.js';
import { digestOf } from '../state/state-dir.js';
import type { ColumnType } from './sink.js';

const MAX_NAME_LENGTH = 64;
/** What InnoDB can index in utf8mb4, less room for a few numbers and dates. */
const MAX_KEY_CHARACTERS = 760;
const INDEX_PREFIX = 100;

export type Fields = Map<string, ColumnType>;

export class SqlTable {
  /** The columns that identify a row. Empty when rows are only added. */
  keys: Column[] = [];
  shape: TableShape;
  readonly #database: Database;
  readonly #logger: Logger;
  /** Why a column could not be added, by its name in lower case. */
  readonly #unaddable = new Map<string, string>();
  readonly #layouts = new Map<string, Column[] | string>();
  #lastLayout?: { names: string[]; layout: Column[] | string };

  static async open(
    database: Database,
    name: string,
    fields: Fields,
    keyColumns: string[],
    logger: Logger,
  ): Promise<SqlTable> {
    const keyNames = keyColumns.map((key) => fitName(key).toLowerCase());
    const shape = await database.ensureTable(fitName(name), definitionsOf(database, fields, keyNames));
    const table = new SqlTable(database, shape, logger);
    await table.addMissing(fields);
    await table.#findKeys(keyNames);
    return table;
  }

  private constructor(database: Database, shape: TableShape, logger: Logger) {
    this.#database = database;
    this.shape = shape;
    this.#logger = logger;
  }

  async addMissing(fields: Fields): Promise<void> {
    const { quote, types, describe } = this.#database.dialect;
    const table = this.shape.name;
    for (const [name, type] of fields) {
      if (this.#column(name) || this.#unaddable.has(name.toLowerCase())) continue;
      const charset = this.#isMysql && types[type] === types.text ? ' CHARACTER SET utf8mb4' : '';
      const failure = await this.#alter(
        `ALTER TABLE ${quote(table)} ADD COLUMN ${quote(name)} ${types[type]}${charset}`,
      );
      this.shape = (await describe(this.#database, table)) ?? this.shape;
      if (this.#column(name)) this.#logger.warn({}, `Added the column ${name} to the table ${table}.`);
      else this.#unaddable.set(name.toLowerCase(), failure?.reason ?? 'it was dropped again');
    }
    this.#layouts.clear();
    this.#lastLayout = undefined;
    this.keys = this.keys.map((key) => this.#column(key.name) ?? key);
  }

  /** The columns called `names`, as one array for all rows that have them, or the reason why they cannot be had. */
  layoutOf(names: string[]): Column[] | string {
    if (this.#lastLayout?.names === names) return this.#lastLayout.layout;
    const signature = names.join('\0');
    const layout = this.#layouts.get(signature) ?? this.#findLayout(names);
    this.#layouts.set(signature, layout);
    this.#lastLayout = { names, layout };
    return layout;
  }

  get #isMysql(): boolean {
    return this.#database.dialect.name === 'mysql';
  }

  #findLayout(names: string[]): Column[] | string {
    const missing = names.find((name) => !this.#column(name));
    if (missing === undefined) return names.map((name) => this.#column(name) as Column);
    const reason = this.#unaddable.get(missing.toLowerCase());
    return `there is no column '${missing}', and it could not be added (${reason}); add it, or rename the field`;
  }

  #column(name: string): Column | undefined {
    const lower = name.toLowerCase();
    return this.shape.columns.find((column) => column.name.toLowerCase() === lower);
  }

  async #findKeys(keyNames: string[]): Promise<void> {
    const { name, indexes } = this.shape;
    const missing = keyNames.find((key) => !this.#column(key));
    if (missing !== undefined) {
      this.#logger.warn(
        {},
        `The table ${name} has no column ${missing} of keyColumns, so its rows are added, never updated.`,
      );
      return;
    }
    this.keys = keyNames.map((key) => this.#column(key) as Column);
    const indexed = indexes.some(({ columns }) => keyNames.includes(columns[0].toLowerCase()));
    if (this.keys.length > 0 && !indexed) await this.#indexKeys();
  }

  /** Without an index, each row would cost a pass over the table. It is not unique, as the table may hold repeats. */
  async #indexKeys(): Promise<void> {
    const { quote } = this.#database.dialect;
    const { name } = this.shape;
    const parts = this.keys.map((key) => {
      const isLong = /text|blob/.test(key.type) || (lengthOf(key) ?? 0) > INDEX_PREFIX;
      return this.#isMysql && isLong ? `${quote(key.name)}(${INDEX_PREFIX})` : quote(key.name);
    });
    const index = `crawlerengine_key_${digestOf([name, parts]).slice(0, 8)}`;
    const failure = await this.#alter(`CREATE INDEX ${index} ON ${quote(name)} (${parts})`);
    if (!failure) this.#logger.info({}, `Added the index ${index} on the keyColumns of the table ${name}.`);
    else this.#logger.warn({}, `The table ${name} has no index on keyColumns, so updating is slow: ${failure.reason}`);
  }

  async #alter(sql: string): Promise<SqlError | undefined> {
    try {
      await this.#database.run(sql);
    } catch (error) {
      if (isFault(error, 'denied', 'data', 'other')) return error;
      // Another node got there first.
      if (!isFault(error, 'exists')) throw error;
    }
    return undefined;
  }
}

/** A column name for each field. Both databases ignore letter case, so `url` beside `URL` becomes `url_2`. */
export function columnNames(fields: Iterable<string>): string[] {
  const taken = new Set<string>();
  return Array.from(fields, (field) => {
    let name = fitName(field);
    for (let number = 2; taken.has(name.toLowerCase()); number++) name = fitName(`${field}_${number}`);
    taken.add(name.toLowerCase());
    return name;
  });
}

/** MySQL takes no name that is empty, ends in a blank, holds an emoji or is too long. */
function fitName(name: string): string {
  const plain = name.replace(/[\0\ud800-\udfff]/g, '_').trimEnd() || '_';
  return plain.length <= MAX_NAME_LENGTH
    ? plain
    : `${plain.slice(0, MAX_NAME_LENGTH - 9)}_${digestOf(name).slice(0, 8)}`;
}

function definitionsOf({ dialect }: Database, fields: Fields, keyNames: string[]): string[] {
  const { quote, types } = dialect;
  const found = [...fields.keys()].filter((name) => keyNames.includes(name.toLowerCase()));
  const keys = found.length === keyNames.length ? found : [];
  const textKeys = keys.filter((name) => types[fields.get(name) as ColumnType] === types.text);
  const keyType = dialect.keyType(Math.floor(MAX_KEY_CHARACTERS / textKeys.length));
  const columns = [...fields].map(
    ([name, type]) => `${quote(name)} ${textKeys.includes(name) ? keyType : types[type]}`,
  );
  return keys.length > 0 ? [...columns, `UNIQUE (${keys.map(quote)})`] : columns;
}
