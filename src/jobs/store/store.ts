import { randomUUID } from 'node:crypto';
import { messageOf } from '../../errors.js';
import type { Logger } from '../../logger.js';
import { type Database, openDatabase } from '../../sql/database.js';
import type { SqlValue } from '../../sql/dialect.js';
import type { Session } from '../../sql/driver.js';
import type { DataSource } from '../../task/common-specs.js';
import type { JobEvent } from '../events.js';
import { migrate } from './schema.js';

/** One change to the store. */
export interface StoreStep {
  sql: Session;
  now: number;
  /** Published if the step commits. */
  emit(event: JobEvent): void;
}

export class JobStore {
  private readonly listeners = new Set<(event: JobEvent) => void>();

  static async open(source: DataSource, logger: Logger): Promise<JobStore> {
    const database = await openDatabase(source);
    try {
      await migrate(database);
    } catch (error) {
      await database.close();
      throw error;
    }
    return new JobStore(database, logger);
  }

  private constructor(
    /** For reading, and never from inside a step. */
    readonly sql: Database,
    private readonly logger: Logger,
  ) {}

  /**
   * Runs `work` as one transaction, with every other master's steps shut out. What it reads stays true until it
   * commits, so a step that checks before it writes is a compare-and-set.
   */
  async step<Result>(work: (step: StoreStep) => Promise<Result>): Promise<Result> {
    const events: JobEvent[] = [];
    const result = await this.sql.transaction(async (sql) => {
      await sql.run('UPDATE ce_store SET revision = revision + 1');
      return work({ sql, now: Date.now(), emit: (event) => events.push(structuredClone(event)) });
    });
    for (const event of events) this.publish(event);
    return result;
  }

  /** The same for all who have opened this store, by whatever address. */
  async identity(): Promise<string> {
    await this.sql.run(`INSERT INTO ce_identity VALUES (1, ?) ${this.sql.dialect.onConflict(['id'], ['id'])}`, [
      randomUUID(),
    ]);
    return (await this.sql.all<{ token: string }>('SELECT token FROM ce_identity'))[0].token;
  }

  /** Returns the function that ends the subscription. */
  subscribe(listener: (event: JobEvent) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  close(): Promise<void> {
    return this.sql.close();
  }

  private publish(event: JobEvent): void {
    for (const listener of this.listeners) {
      try {
        listener(event);
      } catch (error) {
        this.logger.error({ event: event.type }, `a subscriber failed: ${messageOf(error)}`);
      }
    }
  }
}

/** The `body` column of each row that `query` finds, parsed. */
export async function bodies<Body>(sql: Session, query: string, params?: SqlValue[]): Promise<Body[]> {
  return (await sql.all<{ body: string }>(query, params)).map(({ body }) => JSON.parse(body));
}

/** Inserts `rows` into `target`, which is a table with its columns, a few statements at a time. */
export async function insertAll(sql: Session, target: string, rows: SqlValue[][]): Promise<void> {
  const ROWS_PER_STATEMENT = 100;
  for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT) {
    const part = rows.slice(start, start + ROWS_PER_STATEMENT);
    await sql.run(`INSERT INTO ${target} VALUES ${part.map((row) => `(${row.map(() => '?')})`)}`, part.flat());
  }
}

/** `source` is a table with its conditions. */
export async function selectIds(sql: Session, source: string, params: SqlValue[]): Promise<number[]> {
  return (await sql.all<{ id: number }>(`SELECT id FROM ${source}`, params)).map(({ id }) => id);
}

/** `target` is such as `ce_runs WHERE id`. */
export async function deleteIn(sql: Session, target: string, ids: number[]): Promise<void> {
  if (ids.length > 0) await sql.run(`DELETE FROM ${target} IN (${ids.map(() => '?')})`, ids);
}
