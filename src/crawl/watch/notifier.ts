// Sends one channel what waits for it in the page records. It works beside the crawl, which never waits for it.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Channel, Undelivered } from '../../alerts/channel.js';
import { openChannel } from '../../alerts/open-channel.js';
import { openTimeZone } from '../../dates/time-zone.js';
import { type HeldMessage, type MessageKind, Notices } from '../../history/notices.js';
import type { Change } from '../../history/watched-rows.js';
import type { NotifySpec } from '../../task/watch-spec.js';
import { DAY_MS } from '../../time.js';
import type { RunRecords } from '../history/run-records.js';
import type { RunContext } from '../run-context.js';
import type { ChannelReport } from '../summary.js';
import { messageOfChanges } from './notice-message.js';
import { idOf } from './page-rows.js';

/** More than this at once go as a digest. */
const MAX_SINGLES = 10;
const MAX_PER_DIGEST = 200;
const MAX_PER_FIRST = 20;
/** A long run sends this often, and the end of a run waits no longer for a rate limit. */
const ROUND_MS = 60_000;
const RETRY_MS = 1000;

export class Notifier {
  private readonly channel: Channel;
  private readonly closing = new AbortController();
  private readonly report: ChannelReport;
  private readonly timer?: NodeJS.Timeout;
  private round?: Promise<void>;

  constructor(
    readonly spec: NotifySpec,
    private readonly records: RunRecords,
    private readonly context: RunContext,
  ) {
    this.channel = openChannel(spec);
    this.report = { name: spec.name, sent: 0, waiting: 0 };
    if (spec.digest !== true) this.timer = setInterval(() => this.sendMeanwhile(), ROUND_MS).unref();
  }

  /** A change has tags only in a task that has queries. */
  wants({ change, tags }: Change): boolean {
    const { changes, queries, unmatched } = this.spec;
    if (!changes.includes(change)) return false;
    if (!tags?.length) return unmatched || !tags;
    return queries.length === 0 || tags.some((tag) => queries.includes(tag));
  }

  /** Call it after the run's last commit. An interrupted run leaves what waits to its next sitting. */
  async finish(finished: boolean): Promise<ChannelReport> {
    clearInterval(this.timer);
    if (!finished) this.closing.abort();
    await this.round;
    if (finished) await this.sendRound(true);
    return { ...this.report, waiting: await (await this.notices()).count() };
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    this.closing.abort();
    await this.round;
  }

  /** A fault of the records is met again by the crawl, which reports it. */
  private sendMeanwhile(): void {
    this.round ??= this.sendRound(false)
      .catch(() => {})
      .finally(() => {
        this.round = undefined;
      });
  }

  private async notices(): Promise<Notices> {
    return new Notices((await this.records.open()).database, this.spec.name);
  }

  private async sendRound(isLast: boolean): Promise<void> {
    const { signal: stop = this.closing.signal, logger } = this.context;
    const notices = await this.notices();
    const ending = new AbortController();
    const timer = setTimeout(() => ending.abort(), ROUND_MS);
    const signal = AbortSignal.any([stop, this.closing.signal, ending.signal]);
    this.report.reason = undefined;
    try {
      for await (const message of this.messages(notices, isLast)) {
        if (signal.aborted) return;
        const fault = await this.send(message, notices, signal);
        const isGivenUp = fault?.refused && Date.now() - (message.refusedAt ?? Infinity) > DAY_MS;
        if (!fault || fault.partly) this.report.sent += message.count;
        if (!fault || fault.partly || isGivenUp) await notices.remove(message);
        else if (fault.refused) await notices.refuse(message, Date.now());
        if (!fault) continue;
        this.report.reason = fault.reason;
        const outcome = fault.partly ? '' : isGivenUp ? '. It is given up' : '. It is kept, and will be sent again';
        logger.warn({}, `cannot send a message to ${this.spec.name}: ${fault.reason}${outcome}`);
        if (!fault.refused) return;
      }
    } finally {
      clearTimeout(timer);
    }
  }

  /** The one that is in doubt comes first, and those that were refused come last, where they hold nothing up. */
  private async *messages(notices: Notices, isLast: boolean): AsyncGenerator<HeldMessage> {
    const { digest, name } = this.spec;
    const held = await notices.held();
    const bind = (kind: MessageKind, [oldest]: Change[], count: number): Promise<HeldMessage> =>
      notices.bind(idOf([name, oldest.id]), kind, count);
    yield* held.filter(({ refusedAt }) => refusedAt === null);
    const first = isLast ? await notices.unbound(true, 1) : [];
    if (first.length > 0) yield bind('first', first, -1);
    const now = Date.now();
    const isDue =
      typeof digest !== 'number' || this.periodOf(await notices.lastDigestAt(), digest) < this.periodOf(now, digest);
    let waiting = isDue ? await notices.unbound(false, MAX_PER_DIGEST) : [];
    if (!digest && waiting.length <= MAX_SINGLES) {
      for (const change of waiting) yield bind('change', [change], 1);
    } else if (waiting.length > 0) {
      while (waiting.length > 0) {
        yield bind('digest', waiting, this.fitting('digest', waiting, 0).length);
        waiting = await notices.unbound(false, MAX_PER_DIGEST);
      }
      await notices.noteDigest(now);
    }
    if (isLast) yield* held.filter(({ refusedAt }) => refusedAt !== null);
  }

  /** Periods go by the task's clock, so that a daily digest does not creep round the day. */
  private periodOf(at: number, lengthMs: number): number {
    return Math.floor((at + openTimeZone(this.context.whole.timeZone).offsetAt(at)) / lengthMs);
  }

  /** As many as one message holds, and at least one. */
  private fitting(kind: MessageKind, changes: Change[], total: number): Change[] {
    const fits = (length: number): boolean => {
      const head = { id: '', kind, count: Math.max(total, length) };
      return this.channel.fits(messageOfChanges(this.context.whole.name, head, changes.slice(0, length)));
    };
    let length = changes.length;
    while (length > 1 && !fits(length)) length = Math.floor(length * 0.8);
    return changes.slice(0, length);
  }

  /** A failure that comes at once may be a hiccup, and the next run may be a day away. */
  private async send(held: HeldMessage, notices: Notices, signal: AbortSignal): Promise<Undelivered | undefined> {
    const changes =
      held.kind === 'first'
        ? this.fitting('first', await notices.changesOf(held, MAX_PER_FIRST), held.count)
        : await notices.changesOf(held, held.count);
    const message = messageOfChanges(this.context.whole.name, held, changes);
    const began = performance.now();
    const fault = await this.channel.send(message, signal);
    if (!fault || fault.refused || performance.now() - began > 2 * RETRY_MS) return fault;
    if (!(await sleep(RETRY_MS, true, { signal }).catch(() => false))) return fault;
    const again = await this.channel.send(message, AbortSignal.any([signal, AbortSignal.timeout(5 * RETRY_MS)]));
    return again && (again.refused ? again : fault);
  }
}
