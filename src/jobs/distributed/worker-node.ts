// A node of a cluster: starts a worker process for each order from the master, and passes its messages on.
import { hostname } from 'node:os';
import { RedisConnection } from '../../cluster/connection.js';
import { ClusterMembership, type Profile } from '../../cluster/membership.js';
import { type Consumer, openConsumer, Producer } from '../../cluster/message-queue.js';
import { openLoadMeter, statusOf } from '../../cluster/node-status.js';
import type { ClusterSettings } from '../../cluster/settings.js';
import { messageOf, RunError } from '../../errors.js';
import type { Logger } from '../../logger.js';
import type { Reply, WorkerMessage } from '../runner.js';
import { commonAllowances, type SandboxPolicy } from '../sandbox.js';
import { startWorker, type WorkerProcess } from '../worker-process.js';
import { MASTER_QUEUE, queueOf, type ToMaster, type ToNode } from './messages.js';

const RESEND_MS = 3000;
/** A node that is leaving stops waiting for a master that has been silent for this long. */
const LEAVING_PATIENCE_MS = 10_000;

export interface NodeOptions {
  cluster: ClusterSettings;
  /** By default the machine's, with a number if that is taken. */
  name?: string;
  sandbox: SandboxPolicy;
  logger: Logger;
}

type StartRequest = Extract<ToNode, { type: 'start' }>;

interface NodeWorker {
  job: string;
  process?: WorkerProcess;
  halted: boolean;
  ended: Promise<void>;
}

export class ClusterNode {
  /** Rejects when the node cannot go on. */
  readonly failed: Promise<never>;
  private fail!: (error: Error) => void;
  private readonly workers = new Map<string, NodeWorker>();
  private readonly awaited = new Map<number, (reply: Reply) => void>();
  private readonly meter = openLoadMeter();
  private readonly producer: Producer<ToMaster>;
  private membership!: ClusterMembership;
  private consumer?: Consumer;
  private lastId = 0;
  private leaving = false;
  private heardAt = performance.now();

  static async start(options: NodeOptions): Promise<ClusterNode> {
    const connection = await RedisConnection.open(options.cluster, options.logger);
    const node = new ClusterNode(connection, options);
    try {
      node.membership = await ClusterMembership.join(connection, {
        name: options.name ?? hostname(),
        exact: options.name !== undefined,
        describe: (name) => node.profile(name),
        onReplaced: () =>
          node.fail(new RunError(`Another node has taken the name ${node.name} while this one was silent.`)),
      });
    } catch (error) {
      connection.close();
      throw error;
    }
    node.consumer = openConsumer<ToNode>(connection, queueOf(node.name), async (message) => node.read(message));
    return node;
  }

  private constructor(
    private readonly connection: RedisConnection,
    private readonly options: NodeOptions,
  ) {
    this.producer = new Producer(connection);
    this.failed = new Promise((_, reject) => {
      this.fail = reject;
    });
  }

  get name(): string {
    return this.membership.name;
  }

  /** Lets the workers finish what is in flight. Other nodes continue their runs. */
  async close(): Promise<void> {
    this.leaving = true;
    await this.connection.tryBriefly(this.membership.beat());
    while (this.workers.size > 0) await Promise.all([...this.workers.values()].map((running) => this.halt(running)));
    await this.consumer?.close();
    await Promise.all([this.producer.close(), this.membership.close()]);
    this.meter.close();
    this.connection.close();
  }

  private profile(name: string): Profile {
    const workers = [...this.workers.values()];
    const loads = [this.meter.read(), ...workers.flatMap(({ process }) => process?.load ?? [])];
    const status = statusOf({ name, role: 'worker', jobs: [...new Set(workers.map(({ job }) => job))] }, loads);
    return { status, home: `${hostname()} ${this.options.sandbox.folder.root}`, leaving: this.leaving };
  }

  private read(message: ToNode): void {
    if (message.to !== this.membership.id) return;
    this.heardAt = performance.now();
    if (message.type === 'reply') this.awaited.get(message.id)?.(message.reply);
    else if (message.type === 'halt') void this.halt(this.workers.get(message.worker));
    else if (!this.workers.has(message.worker)) this.begin(message);
  }

  private begin(request: StartRequest): void {
    const { worker, order } = request;
    // A worker of an earlier sitting has the state folder that this one needs.
    const earlier = [...this.workers.values()]
      .filter(({ job }) => job === order.job)
      .map((running) => this.halt(running));
    const running: NodeWorker = {
      job: order.job,
      halted: this.leaving,
      ended: Promise.all(earlier)
        .then(() => this.work(worker, running, request))
        .catch((error) => this.ask(worker, { type: 'ended', outcome: { ending: 'failed', reason: messageOf(error) } }))
        .then(() => void this.workers.delete(worker)),
    };
    this.workers.set(worker, running);
  }

  private async work(worker: string, running: NodeWorker, { order, allowed: byMaster }: StartRequest): Promise<void> {
    const { cluster, sandbox, logger } = this.options;
    if (running.halted) return void (await this.ask(worker, { type: 'ended', outcome: { ending: 'interrupted' } }));
    const facts = { job: order.job, run: order.run };
    logger.info(facts, `working on run ${order.run} of ${order.job}`);
    const allowed = commonAllowances(sandbox.allowed, byMaster);
    const tell = (message: WorkerMessage): Promise<Reply> => this.relay(worker, running, message);
    running.process = startWorker(order, { folder: sandbox.folder, allowed }, tell, { cluster, name: this.name });
    await running.process.ended;
    logger.info(facts, `done with run ${order.run} of ${order.job}`);
  }

  private async halt(running: NodeWorker | undefined): Promise<void> {
    if (running) running.halted = true;
    running?.process?.halt();
    await running?.ended;
  }

  /**
   * A worker whose sitting is over may wind down in order, since what it acknowledges to Redis still counts.
   * Only if its seeds are refused must it leave at once.
   */
  private async relay(worker: string, running: NodeWorker, message: WorkerMessage): Promise<Reply> {
    const reply = await this.ask(worker, message);
    if (reply.type !== 'stale' || message.type === 'carry') return reply;
    void this.halt(running);
    return message.type === 'want-seeds'
      ? { type: 'seeds', urls: [], through: message.after, more: true }
      : { type: 'ok' };
  }

  /** Waits for a master for as long as it takes, unless the node is leaving. */
  private ask(worker: string, message: WorkerMessage): Promise<Reply> {
    const id = ++this.lastId;
    const from = { name: this.name, id: this.membership.id };
    const send = (): void => this.producer.send(MASTER_QUEUE, `${from.id} ${id}`, { from, worker, id, message });
    send();
    return new Promise((resolve) => {
      const settle = (reply: Reply): void => {
        clearInterval(timer);
        this.awaited.delete(id);
        resolve(reply);
      };
      const timer = setInterval(() => {
        if (this.leaving && performance.now() - this.heardAt > LEAVING_PATIENCE_MS) settle({ type: 'stale' });
        else if (this.connection.up) send();
      }, RESEND_MS);
      this.awaited.set(id, settle);
    });
  }
}
