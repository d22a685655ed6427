// What each vendor's driver supplies to the database layer.
import type { Dialect, Queryable, SqlValue } from './dialect.js';

export interface RunResult {
  /** Rows that the statement matched, whether or not their values changed. */
  changes: number;
  /** What the database says of values that it stored, but not quite as they came. */
  remarks?: string[];
}

/** Runs statements, with `?` for each parameter. */
export interface Session extends Queryable {
  readonly dialect: Dialect;
  run(sql: string, params?: SqlValue[]): Promise<RunResult>;
  /** Adds rows faster than INSERT does, all or none. Where it fails with `data`, an INSERT may still work. */
  copy?(table: string, columns: string[], rows: SqlValue[][]): Promise<void>;
  /** Streams the first column of a query of any size. */
  scan(sql: string, onValue: (value: unknown) => void): Promise<void>;
}

export interface SqlConnection extends Session {
  /** False once it is lost. */
  readonly alive: boolean;
  /** The size of the largest statement, parameters included. */
  readonly maxStatementBytes: number;
  close(): Promise<void>;
}

/** Fills in the parameters, and leaves alone a `?` inside a quoted name or string. */
export function bind(template: string, params: SqlValue[] | undefined, literal: (value: SqlValue) => string): string {
  if (!params?.length) return template;
  let [sql, copied, next] = ['', 0, 0];
  for (let at = 0; at < template.length; at++) {
    const mark = template[at];
    if (mark === '`' || mark === '"' || mark === "'") at = Math.max(at, template.indexOf(mark, at + 1));
    if (mark !== '?') continue;
    sql += template.slice(copied, at) + literal(params[next++]);
    copied = at + 1;
  }
  return sql + template.slice(copied);
}
