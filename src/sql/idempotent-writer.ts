// Takes an outbox's batches to a database, each exactly once, through outages and crashes.

import { messageOf } from '../errors.js';
import type { Logger } from '../logger.js';
import { isFault, retryThroughOutage } from '../outage.js';
import type { Batch } from '../state/outbox.js';
import { digestOf } from '../state/state-dir.js';
import type { Database } from './database.js';
import type { TableShape } from './dialect.js';
import type { Session } from './driver.js';
import { claimBatch, claimPages, clearReceipts, prepareReceipts, RECEIPTS } from './receipts.js';

/** A larger batch saves few statements, and lives long enough to cost the garbage collector more. */
const ITEMS_PER_BATCH = 2000;
/** Without receipts, each row of a batch in doubt costs a search of the table. */
const ITEMS_PER_UNGUARDED_BATCH = 200;

export interface WriterContext {
  journal: { runId: string };
  /** The outbox's name, which is the same on every node. */
  key: string;
  logger: Logger;
  signal?: AbortSignal;
  sharedRun?: string;
}

export interface BatchWork<Item> {
  /** Creates the tables and columns, before the transaction, which MySQL would end at a CREATE or ALTER. */
  prepare(): Promise<TableShape[]>;
  /** May be called again after a failure. `mayHold` tells whether a table may already have some of the items. */
  write(session: Session, items: Item[], mayHold: (table: TableShape) => boolean): Promise<void>;
}

export class IdempotentWriter {
  private readonly owner: string;
  private readonly unguarded = new Set<string>();
  private hasReceipts?: boolean;

  constructor(
    private readonly database: Database,
    private readonly context: WriterContext,
  ) {
    this.owner = `${context.journal.runId} ${digestOf(context.key)}`;
  }

  get batchSize(): number {
    return this.unguarded.size > 0 ? ITEMS_PER_UNGUARDED_BATCH : ITEMS_PER_BATCH;
  }

  /** Gets ready to deliver to `tables`, and warns once of each that receipts cannot guard. */
  async prepare(tables: TableShape[]): Promise<void> {
    this.hasReceipts ??= await prepareReceipts(this.database);
    for (const table of tables) {
      if (this.guards(table) || this.unguarded.has(table.name)) continue;
      this.unguarded.add(table.name);
      const cause = this.hasReceipts
        ? `The table ${table.name} has no transactions (ALTER TABLE ... ENGINE=InnoDB gives it some)`
        : `This account may not create or use the table ${RECEIPTS}`;
      this.context.logger.warn(
        { table: table.name },
        `${cause}, so after a crash the last rows are looked for by value before they are written again.`,
      );
    }
  }

  async deliver<Item extends { page: string }>(batch: Batch<Item>, work: BatchWork<Item>): Promise<void> {
    let { inDoubt } = batch;
    await this.persist(async () => {
      await this.prepare(await work.prepare());
      await this.database.transaction(async (session) => {
        const items = await this.claim(session, batch);
        if (items === undefined) return;
        const wasInDoubt = inDoubt;
        inDoubt = true;
        await work.write(session, items, (table) => wasInDoubt && !this.guards(table));
      });
    });
  }

  /** Closes the database. A finished run needs its receipts no longer. */
  async close(finished: boolean): Promise<void> {
    if (finished && this.hasReceipts) {
      await clearReceipts(this.database, this.owner).catch((error) => {
        this.context.logger.debug({ reason: messageOf(error) }, `${RECEIPTS} was not tidied`);
      });
    }
    await this.database.close();
  }

  private guards(table: TableShape): boolean {
    return this.hasReceipts === true && table.transactional;
  }

  private async claim<Item extends { page: string }>(
    session: Session,
    batch: Batch<Item>,
  ): Promise<Item[] | undefined> {
    const { sharedRun, key } = this.context;
    if (!this.hasReceipts) return batch.items;
    if (!(await claimBatch(session, this.owner, batch.id))) return undefined;
    return sharedRun === undefined ? batch.items : claimPages(session, digestOf([sharedRun, key]), batch.items);
  }

  private async persist(attempt: () => Promise<void>): Promise<void> {
    const watched = (): Promise<void> =>
      attempt().catch((error) => {
        if (isFault(error, 'no-table')) this.hasReceipts = undefined;
        throw error;
      });
    // Another run may have dropped the empty receipts, and another node may have won a page.
    await retryThroughOutage(watched, this.context, ['transient', 'no-table', 'duplicate']);
  }
}
