// The rows of a watched task, in the file of page records: the present state of each, and every change.
import type { Cell } from '../sinks/cells.js';
import type { Value } from '../sinks/sink.js';
import type { Session } from '../sql/driver.js';

export const ROW_SCHEMA = [
  'CREATE TABLE rows (id TEXT PRIMARY KEY, page TEXT NOT NULL, record TEXT NOT NULL)',
  'CREATE INDEX rows_by_page ON rows (page)',
  'CREATE TABLE changes (id TEXT PRIMARY KEY, run INTEGER NOT NULL, at INTEGER NOT NULL, record TEXT NOT NULL)',
  'CREATE INDEX changes_by_run ON changes (run)',
  'CREATE INDEX changes_by_time ON changes (at)',
];

/** The host's first run, or a page that it found and left unread. */
const FIRST_READING = `SELECT 1 FROM hosts WHERE host = ? AND (first_run = ? OR first_run >=
  (SELECT record ->> '$.foundIn' FROM pages WHERE page = ? AND record -> '$.watched' IS NULL))`;

/** What happened to one row. */
export interface Change {
  change: 'new' | 'changed' | 'gone';
  table: string;
  /** The page that gave the row. */
  url: string;
  /** Those that differ. Of a new or a gone row, all. */
  fields: string[];
  /** The whole row, with its dates in ISO 8601. */
  before: Record<string, Value> | null;
  after: Record<string, Value> | null;
  /** When it was noticed, in ISO 8601. */
  at: string;
  /** Unique among the task's changes, and the same in every sink. */
  id: string;
  /** The names of the queries that the row matches, if the task has any. */
  tags?: string[];
  /** The same for all reposts of one story, if the task groups them. Null for a row with little text. */
  group?: string | null;
}

/** Times are in milliseconds since 1970. */
export interface RowRecord {
  /** A digest of its table and key. */
  id: string;
  /** The key of the page that showed it last. */
  page: string;
  table: string;
  url: string;
  cells: Record<string, Cell>;
  /** For each field that is compared, a digest of the rule that gave it. */
  rules: Record<string, string>;
  /** The run that first saw it. */
  foundIn: number;
  firstSeen: number;
  changedAt: number;
  gone?: boolean;
  /** The sinks have these values. */
  sent?: boolean;
  /** Digests of the places on its page to which a redesign has moved a value that the rules miss. */
  movedTo?: number[];
}

/** What one page has to say of its rows. Writing it twice does no more than writing it once. */
export interface RowUpdate {
  host: string;
  rows: RowRecord[];
  /** Rows that other rules have given another key. */
  replaced: string[];
  changes: Change[];
  /** By a change's id, the names of the channels that are to hear of it. */
  notices?: Record<string, string[]>;
}

/** Some of the rows that the other pages of this page's site gave. */
export async function rowsBeside(database: Pick<Session, 'all'>, page: string): Promise<RowRecord[]> {
  const site = page.split('/', 3).join('/');
  // "0" is the character after "/".
  const sql = 'SELECT record FROM rows WHERE page >= ? AND page < ? AND page <> ? LIMIT 200';
  const found = await database.all<{ record: string }>(sql, [`${site}/`, `${site}0`, page]);
  return found.map(({ record }) => JSON.parse(record));
}

export async function writeRowUpdate(session: Session, update: RowUpdate, run: number): Promise<void> {
  for (const id of update.replaced) await session.run('DELETE FROM rows WHERE id = ?', [id]);
  for (const row of update.rows)
    await session.run('REPLACE INTO rows VALUES (?, ?, ?)', [row.id, row.page, JSON.stringify(row)]);
  if (update.rows.length === 0) return;
  const { host } = update;
  await session.run('INSERT OR IGNORE INTO hosts VALUES (?, ?)', [host, run]);
  for (const change of update.changes) {
    const values = [change.id, run, Date.parse(change.at), JSON.stringify(change)];
    const added = await session.run('INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?)', values);
    const channels = update.notices?.[change.id];
    if (added.changes === 0 || !channels) continue;
    const first = await session.all(FIRST_READING, [host, run, update.rows[0].page]);
    await addNotices(session, change, channels, first.length > 0);
  }
}

/** Call it once for a change. A channel that has heard of its story from another page is left out. */
async function addNotices(session: Session, change: Change, channels: string[], first: boolean): Promise<void> {
  const isNew = change.change === 'new';
  for (const channel of channels) {
    if (isNew && change.group) {
      const id = `${change.group} ${channel}`;
      await session.run('INSERT OR IGNORE INTO announced VALUES (?, ?)', [id, change.url]);
      if ((await session.all('SELECT 1 FROM announced WHERE id = ? AND url = ?', [id, change.url])).length === 0)
        continue;
    }
    const values = [channel, change.id, Number(isNew && first)];
    await session.run('INSERT INTO notices (channel, change, first) VALUES (?, ?, ?)', values);
  }
}
