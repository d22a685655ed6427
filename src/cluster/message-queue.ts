// Messages between the master and the nodes. Each recipient has a BullMQ queue, so a message waits for a reader that
// is away, and is read again if its reader dies over it. One may therefore arrive twice.
import type { Queue } from 'bullmq';
import { messageOf } from '../errors.js';
import { digestOf } from '../state/state-dir.js';
import { type RedisConnection, ROOT } from './connection.js';
import { openQueue, openWorker } from './lease-queue.js';

const PREFIX = `${ROOT}:mail`;
const RETRY_MS = 500;
const ATTEMPTS = 5;
/** Reading a message twice is harmless, while one that is stuck holds up its sender. */
const LEASE_MS = 3000;

export interface Consumer {
  close(): Promise<void>;
}

/** Messages are read one at a time, in order. One whose reading fails is tried again later. */
export function openConsumer<Message>(
  connection: RedisConnection,
  name: string,
  read: (message: Message) => Promise<void>,
): Consumer {
  const options = { prefix: PREFIX, name: digestOf(name), leaseMs: LEASE_MS, runRetryDelay: RETRY_MS };
  const worker = openWorker<Message>(connection, options, ({ data }) => read(data));
  worker.on('failed', (_, error) => connection.logger.error({}, `cannot deal with a message: ${messageOf(error)}`));
  return { close: () => connection.tryBriefly(worker.close(true)) };
}

export class Producer<Message extends object> {
  private readonly queues = new Map<string, Queue>();

  constructor(private readonly connection: RedisConnection) {}

  /** A message that still waits is not added again, so whoever misses an answer may simply send it again. */
  send(to: string, id: string, message: Message): void {
    const queue = this.queues.get(to) ?? openQueue(this.connection, PREFIX, digestOf(to));
    this.queues.set(to, queue);
    const options = { jobId: `letter-${digestOf(id)}`, attempts: ATTEMPTS, backoff: RETRY_MS };
    queue.add('letter', message, options).catch((error) => {
      this.connection.logger.warn({ to }, this.connection.fault(error).message);
    });
  }

  async close(): Promise<void> {
    await this.connection.tryBriefly(Promise.all([...this.queues.values()].map((queue) => queue.close())));
  }
}
