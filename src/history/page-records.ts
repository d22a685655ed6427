// A task's page records. They are asked for page by page, and never loaded whole.
import { existsSync } from 'node:fs';
import { type Database, openDatabase } from '../sql/database.js';
import type { Session } from '../sql/driver.js';
import { applyEvent, type PageEvent, type PageRecord, type Sighting } from './page-record.js';
import { guarded, openRecordFile, refusal, removeSqlite, versionOf } from './record-file.js';
import { recordsPath, recrawlPath } from './state-files.js';
import { type Change, type RowRecord, writeRowUpdate } from './watched-rows.js';

const RECRAWL_VERSION = 1;
const ROWS_PER_QUERY = 500;
const ROWS_PER_WRITE = 50;

/** A page's key is its URL as the frontier compares it. */
export type KeyedRecord = [page: string, record: PageRecord];
export type KeyedEvent = [page: string, event: PageEvent];

export interface RecordedRun {
  number: number;
  startedAt: number;
  /** How many pages it was the last to store. */
  pages: number;
}

/** By default, the changes of the latest run. */
export interface ChangeSelection {
  /** Those of all runs, from then on. */
  since?: Date;
  /** Those of the run with this number, as a job or `forget --list-runs` shows it. */
  run?: number;
}

export class PageRecords {
  /** Creates the file if it is missing, and takes over a `recrawl.sqlite` beside it. */
  static async open(stateDir: string): Promise<PageRecords> {
    const database = await openRecordFile(recordsPath(stateDir));
    const records = new PageRecords(database, recordsPath(stateDir));
    try {
      await records.takeOverRecrawl(recrawlPath(stateDir));
      return records;
    } catch (error) {
      await database.close();
      throw error;
    }
  }

  private constructor(
    readonly database: Database,
    private readonly path: string,
  ) {}

  get(page: string): Promise<PageRecord | undefined> {
    return this.guarded(read(this.database, page));
  }

  getMany(pages: string[]): Promise<Map<string, PageRecord>> {
    return this.lookUp('SELECT page AS id, record FROM pages WHERE page', pages);
  }

  rowsWith(ids: string[]): Promise<Map<string, RowRecord>> {
    return this.lookUp('SELECT id, record FROM rows WHERE id', ids);
  }

  /** The rows that this page was the last to show. */
  async rowsOf(page: string): Promise<RowRecord[]> {
    return [...(await this.lookUp<RowRecord>('SELECT id, record FROM rows WHERE page', [page])).values()];
  }

  /** In the order in which they were found. */
  async *changes({ since, run }: ChangeSelection): AsyncGenerator<Change> {
    const ofRun = since && run === undefined ? [] : [run ?? (await this.guarded(latestRun(this.database)))];
    const first = 'SELECT COALESCE(MIN(+at), 1e18) AS at FROM changes WHERE run = ?';
    const [{ at }] = ofRun.length > 0 ? await this.query<{ at: number }>(first, ofRun) : [{ at: 0 }];
    // The plus keeps SQLite to the index by time. By any other, each query would read the whole run.
    const where = ofRun.length > 0 ? '+run = ?' : '1';
    const from = Math.max(at, since?.getTime() ?? 0);
    for await (const [, change] of this.ordered<Change>('changes', 'at', where, ofRun, from)) yield change;
  }

  /** The watched pages that are due by `now`, the longest due first. Those that are `pending` are left out. */
  due(now: number): AsyncGenerator<KeyedRecord> {
    return this.ordered('pages', 'due_at', 'due_at <= ? AND pending IS NULL', [now]);
  }

  /** All of them or none. `run` is the number of the run that they happened in. */
  apply(events: KeyedEvent[], run = 0): Promise<void> {
    return this.change(async (session) => {
      const stored: KeyedRecord[] = [];
      for (const [page, event] of events) {
        // Most events replace the record whole, and are written many at a time.
        if (event.type === 'stored') {
          stored.push([page, applyEvent({}, event, run) as PageRecord]);
          continue;
        }
        await write(session, stored.splice(0));
        if (event.type === 'watched' && event.update) await writeRowUpdate(session, event.update, run);
        const record = applyEvent((await read(session, page)) ?? {}, event, run);
        // Another node's copy may have the record that is dropped, and hears only of what is deleted here.
        if (record || event.type === 'dropped') await write(session, [[page, record ?? {}]]);
        if (!record) await session.run('DELETE FROM pages WHERE page = ?', [page]);
      }
      await write(session, stored);
    });
  }

  /** For a page whose key has changed with the task's `ignoreParams`. */
  async rename(page: string, to: string): Promise<void> {
    await this.change((session) => session.run('UPDATE OR REPLACE pages SET page = ? WHERE page = ?', [to, page]));
  }

  /** The pages that failed or were forgotten, in the order in which that was recorded. */
  pending(): AsyncGenerator<KeyedRecord> {
    return this.select('pending = 1');
  }

  storedBy(run: number): AsyncGenerator<KeyedRecord> {
    return this.select('run = ?', [run]);
  }

  /** The page with this key, and the requests to it that have a method, body or headers of their own. */
  at(page: string): AsyncGenerator<KeyedRecord> {
    return this.select('rowid IN (SELECT rowid FROM pages WHERE page = ? OR page BETWEEN ? AND ?)', [
      page,
      `${page}#`,
      `${page}#g`,
    ]);
  }

  /** The pages that a redirect from `url` led to. It reads every record. */
  async *redirectedFrom(url: string): AsyncGenerator<KeyedRecord> {
    for await (const found of this.select(`instr(record, '"via"') AND instr(record, ?)`, [JSON.stringify(url)]))
      if (found[1].request?.visit.via?.includes(url)) yield found;
  }

  all(): AsyncGenerator<KeyedRecord> {
    return this.select('1');
  }

  /** Gives the run's number, the same in each of its sittings. A job brings its own `number`. */
  async beginRun(id: string, startedAt: number, number?: number): Promise<number> {
    return this.change(async (session) => {
      const [known] = await session.all<{ number: number }>('SELECT number FROM runs WHERE id = ?', [id]);
      if (known) return known.number;
      const last = await latestRun(session);
      const own = Math.max(number ?? 0, last + 1);
      await session.run('DELETE FROM runs WHERE number = ? AND NOT EXISTS (SELECT 1 FROM pages WHERE run = ?)', [
        last,
        last,
      ]);
      await session.run('INSERT INTO runs VALUES (?, ?, ?)', [own, id, startedAt]);
      return own;
    });
  }

  /** Newest first: the latest run, and the earlier ones that stored pages. */
  runs(): Promise<RecordedRun[]> {
    const pages = '(SELECT COUNT(*) FROM pages WHERE run = number) AS pages';
    return this.query(`SELECT number, started_at AS startedAt, ${pages} FROM runs ORDER BY 1 DESC`);
  }

  /** A remembered page that matches one of these is new, until it has a record that says it was seen. */
  async forgottenPatterns(): Promise<string[]> {
    const rows = await this.query<{ pattern: string }>('SELECT pattern FROM forgotten_patterns');
    return rows.map(({ pattern }) => pattern);
  }

  async addForgottenPattern(pattern: string): Promise<void> {
    await this.change((session) => session.run('REPLACE INTO forgotten_patterns VALUES (?)', [pattern]));
  }

  /** With `removeIfEmpty`, a file that holds no page is removed, so that later runs need not open it. */
  async close({ removeIfEmpty = false } = {}): Promise<void> {
    const anything = 'SELECT 1 FROM pages UNION ALL SELECT 1 FROM forgotten_patterns LIMIT 1';
    const empty = removeIfEmpty && (await this.database.all(anything).catch(() => [1])).length === 0;
    // The file then holds everything by itself, for whoever copies it.
    await this.database.all('PRAGMA wal_checkpoint(TRUNCATE)').catch(() => {});
    await this.database.close();
    if (empty) removeSqlite(this.path);
  }

  /** The old file goes last, so that a crash half way only repeats the work. */
  private async takeOverRecrawl(path: string): Promise<void> {
    if (!existsSync(path)) return;
    const old = await openDatabase({ type: 'sqlite', path });
    try {
      const version = await versionOf(old);
      if (version > RECRAWL_VERSION) throw refusal(path, `its format, number ${version}, is unknown`);
      const next = `SELECT page, sighting FROM sightings WHERE page > ? ORDER BY page LIMIT ${ROWS_PER_QUERY}`;
      await this.change(async (session) => {
        for (let after = ''; version > 0; ) {
          const rows = await old.all<{ page: string; sighting: string }>(next, [after]);
          if (rows.length === 0) return;
          await write(session, rows.map(fromRecrawl));
          after = rows[rows.length - 1].page;
        }
      });
    } finally {
      await old.close();
    }
    removeSqlite(path);
  }

  /** Rows may be changed meanwhile: one that is replaced is not met again. */
  private async *select(where: string, params: (string | number)[] = []): AsyncGenerator<KeyedRecord> {
    const [{ end }] = await this.query<{ end: number }>('SELECT MAX(rowid) AS end FROM pages');
    const next = `SELECT rowid AS id, page, record FROM pages WHERE ${where} AND rowid > ? AND rowid <= ? ORDER BY rowid LIMIT ${ROWS_PER_QUERY}`;
    for (let after = 0; ; ) {
      const rows = await this.query<{ id: number; page: string; record: string }>(next, [...params, after, end]);
      for (const { page, record } of rows) yield [page, this.parse(record)];
      if (rows.length < ROWS_PER_QUERY) return;
      after = rows[rows.length - 1].id;
    }
  }

  /** Reads by the index on `column`, so the time taken depends only on how much is found. */
  private async *ordered<Item>(
    table: 'pages' | 'changes',
    column: string,
    where: string,
    params: number[],
    from = -1,
  ): AsyncGenerator<[string, Item]> {
    const what = `rowid AS id, ${column} AS at, ${table === 'pages' ? 'page' : 'id'} AS name, record`;
    const next = `SELECT ${what} FROM ${table} WHERE ${where} AND (${column}, rowid) > (?, ?) ORDER BY 2, 1 LIMIT ${ROWS_PER_QUERY}`;
    for (let after = [from, 0]; ; ) {
      const rows = await this.query<{ id: number; at: number; name: string; record: string }>(next, [
        ...params,
        ...after,
      ]);
      for (const { name, record } of rows) yield [name, this.parse(record)];
      if (rows.length < ROWS_PER_QUERY) return;
      after = [rows[rows.length - 1].at, rows[rows.length - 1].id];
    }
  }

  private async lookUp<Item>(query: string, keys: string[]): Promise<Map<string, Item>> {
    if (keys.length === 0) return new Map();
    const sql = `${query} IN (SELECT value FROM json_each(?))`;
    const rows = await this.query<{ id: string; record: string }>(sql, [JSON.stringify(keys)]);
    return new Map(rows.map(({ id, record }) => [id, this.parse<Item>(record)]));
  }

  private parse<Item = PageRecord>(record: string): Item {
    try {
      return JSON.parse(record);
    } catch {
      throw refusal(this.path, 'it is damaged');
    }
  }

  private query<Row>(sql: string, params?: (string | number)[]): Promise<Row[]> {
    return this.guarded(this.database.all<Row>(sql, params));
  }

  private guarded<Result>(work: Promise<Result>): Promise<Result> {
    return guarded(this.path, work);
  }

  private change<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    return this.guarded(this.database.transaction(work));
  }
}

async function latestRun(session: Session): Promise<number> {
  return (await session.all<{ last: number }>('SELECT COALESCE(MAX(number), 0) AS last FROM runs'))[0].last;
}

async function read(session: Session, page: string): Promise<PageRecord | undefined> {
  const [row] = await session.all<{ record: string }>('SELECT record FROM pages WHERE page = ?', [page]);
  return row && JSON.parse(row.record);
}

/** Two sizes of statement, so that both stay prepared. */
async function write(session: Session, records: KeyedRecord[]): Promise<void> {
  for (let at = 0; at < records.length; ) {
    const rows = records.slice(at, at + (records.length - at >= ROWS_PER_WRITE ? ROWS_PER_WRITE : 1));
    at += rows.length;
    await session.run(
      `REPLACE INTO pages VALUES ${rows.map(() => '(?, ?, ?, ?, ?)').join()}`,
      rows.flatMap(([page, record]) => {
        const { run = null, dueAt = null, forgotten, failure } = record;
        return [page, JSON.stringify(record), run, dueAt, forgotten || failure ? 1 : null];
      }),
    );
  }
}

function fromRecrawl({ page, sighting: text }: { page: string; sighting: string }): KeyedRecord {
  const sighting: Sighting = JSON.parse(text);
  return [
    page,
    { request: page.includes('#') ? undefined : { visit: { url: page } }, seenAt: sighting.storedAt, sighting },
  ];
}
