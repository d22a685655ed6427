import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import { fileError, messageOf } from '../errors.js';
import { type Fault, ServerError } from '../outage.js';
import type { SqlValue } from './dialect.js';
import type { RunResult, SqlConnection } from './driver.js';
import { SQLITE } from './sqlite-dialect.js';

const BUSY_PATIENCE_MS = 10_000;
const BUSY_POLL_MS = 10;
const MAX_CACHED_STATEMENTS = 100;
const ROWS_PER_TURN = 20_000;

export async function connectSqlite(path: string, location: string): Promise<SqlConnection> {
  try {
    mkdirSync(dirname(path), { recursive: true });
  } catch (error) {
    throw fileError('create', path, error);
  }
  const isNew = !existsSync(path);
  const connection = new SqliteConnection(path, location);
  try {
    // With a write-ahead log, people can read while we write. A file that is not ours keeps its mode.
    if (isNew) await connection.all('PRAGMA journal_mode = WAL');
    await connection.run('PRAGMA synchronous = FULL');
    await connection.all('SELECT count(*) FROM sqlite_master');
    return connection;
  } catch (error) {
    await connection.close();
    throw error;
  }
}

class SqliteConnection implements SqlConnection {
  readonly dialect = SQLITE;
  readonly alive = true;
  readonly maxStatementBytes = 500_000_000;
  private readonly file: DatabaseSyncInstance;
  private readonly location: string;
  private readonly statements = new Map<string, StatementSyncInstance>();
  /** The binding's iterator does not keep its statement alive, and crashes the process once that is collected. */
  private scanning?: StatementSyncInstance;

  constructor(path: string, location: string) {
    this.location = location;
    try {
      this.file = new DatabaseSync(path);
    } catch (error) {
      throw this.explain(error);
    }
  }

  all<Result>(sql: string, params: SqlValue[] = []): Promise<Result[]> {
    return this.whenFree(() => this.prepared(sql).all(...params.map(toBound)));
  }

  async run(sql: string, params: SqlValue[] = []): Promise<RunResult> {
    const { changes } = await this.whenFree(() => this.prepared(sql).run(...params.map(toBound)));
    return { changes };
  }

  scan(sql: string, onValue: (value: unknown) => void): Promise<void> {
    return this.whenFree(async () => {
      const statement = this.file.prepare(sql);
      statement.setReturnArrays(true);
      let count = 0;
      this.scanning = statement;
      for (const row of this.scanning.iterate()) {
        onValue(row[0]);
        if (++count % ROWS_PER_TURN === 0) await nextTurn();
      }
    });
  }

  async close(): Promise<void> {
    if (this.file.isOpen) this.file.close();
  }

  private prepared(sql: string): StatementSyncInstance {
    if (this.statements.size >= MAX_CACHED_STATEMENTS) this.statements.clear();
    const statement = this.statements.get(sql) ?? this.file.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  /** SQLite's own wait would block this thread, and the holder of the lock may be another connection on it. */
  private async whenFree<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    for (let waited = 0; ; waited += BUSY_POLL_MS) {
      try {
        return await work();
      } catch (cause) {
        const error = this.explain(cause);
        if (error.fault !== 'transient' || waited >= BUSY_PATIENCE_MS) throw error;
        await sleep(BUSY_POLL_MS);
      }
    }
  }

  private explain(error: unknown): ServerError {
    const { errcode = 0 } = error as { errcode?: number };
    const reason = messageOf(error);
    return new ServerError(this.location, faultOf(errcode & 0xff, reason), reason);
  }
}

function faultOf(code: number, reason: string): Fault {
  const [TOO_BIG, CONSTRAINT, MISMATCH] = [18, 19, 20];
  // By its words, since the binding gives no code for a statement that fails while its rows are read.
  if (/^database (?:table |schema )?is locked/.test(reason)) return 'transient';
  if (reason.startsWith('UNIQUE constraint')) return 'duplicate';
  if (code === TOO_BIG || code === CONSTRAINT || code === MISMATCH) return 'data';
  if (reason.startsWith('no such table')) return 'no-table';
  return /already exists$|^duplicate column name/.test(reason) ? 'exists' : 'other';
}

function toBound(value: SqlValue): string | number | bigint | null {
  if (value instanceof Date) return value.toISOString();
  // The binding would end the text at its first NUL.
  if (typeof value === 'string') return value.replaceAll('\0', '\ufffd');
  // A number is bound as a float, and a text column would keep 5 as "5.0".
  return Number.isSafeInteger(value) ? BigInt(value as number) : value;
}
