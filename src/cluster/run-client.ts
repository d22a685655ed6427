// A node's client of its run in Redis. Reports pile up while one exchange is under way, and go in the next.

import type { Budget } from '../crawl/sharing.js';
import type { RunError } from '../errors.js';
import { type RedisConnection, settlesWithin } from './connection.js';
import type { BatchTerms, HostBackoff, Ticket } from './held-batches.js';
import type { LeaseQueue } from './lease-queue.js';
import { EXCHANGE, OPEN } from './lua/batches.js';
import type { Membership } from './runs.js';
import { RedisAway } from './settings.js';

const POLL_MS = 200;
const ENTRIES_PER_EXCHANGE = 2000;
const OUTAGE_PATIENCE_MINUTES = 10;
/** Redis syncs its append-only file every second, or every two when its disk is busy. */
const MAY_BE_FORGOTTEN_MS = 10_000;

export type Ending = 'drained' | Budget | 'given-up' | 'lost';

export interface News {
  ending?: Ending;
  /** The URLs that wait, or are in a batch that some node is fetching. */
  unfinished?: number;
  /** Redis has lost this node's exchanges after that one. */
  forgotAfter?: number;
}

/** What a host allows, as far as the node knows. */
export interface HostLimits {
  slots: number;
  delayMs?: number;
}

interface Reports {
  backoffs: (HostBackoff & { host: string })[];
  releases: (HostBackoff &
    HostLimits & { host: string; ticket: string; token: string; fetched: number; unfinished: number[] })[];
  acknowledgements: { ticket: string; token: string; failures: string[] }[];
  /** Tickets whose jobs have been added. */
  queued: string[];
}

export interface RunClientEvents {
  onNews(news: News): void;
  onAcknowledged(token: string): void;
  onFailure(error: RunError): void;
}

const noReports = (): Reports => ({ backoffs: [], releases: [], acknowledgements: [], queued: [] });

export class RunClient {
  seeded = false;
  private entries: string[] = [];
  private reports = noReports();
  /** Lost links are found again when their pages are fetched again. Lost seeds have to be sent again. */
  private recentSeeds: { entries: string[]; sentAt?: number }[] = [];
  private sequence = 0;
  private exchanging?: Promise<void>;
  private wanted = false;
  private closed = false;
  private readonly poll = setInterval(() => void this.flush(), POLL_MS);

  constructor(
    private readonly connection: RedisConnection,
    private readonly membership: Membership,
    private readonly tickets: LeaseQueue<Ticket['data']>,
    private readonly events: RunClientEvents,
  ) {}

  /** Whether so much is unsent that its source should wait. */
  get backedUp(): boolean {
    return this.entries.length > ENTRIES_PER_EXCHANGE * 10;
  }

  /** Entries that are not `urgent` go with the next exchange, whatever starts it. */
  send(entries: string[], urgent: boolean): void {
    for (const entry of entries) this.entries.push(entry);
    if (this.entries.length >= (urgent ? 1 : ENTRIES_PER_EXCHANGE)) void this.flush();
  }

  sendSeeds(entries: string[]): void {
    this.recentSeeds.push({ entries });
    this.send(entries, true);
  }

  /** It reaches Redis after all the entries that were sent before it. */
  report<Kind extends keyof Reports>(kind: Kind, report: Reports[Kind][number]): void {
    (this.reports[kind] as Reports[Kind][number][]).push(report);
    void this.flush();
  }

  /** No entries mean that there is nothing to do for the ticket. */
  async open({ id, token }: Ticket, limits: HostLimits): Promise<{ terms: BatchTerms; entries: string[] }> {
    const [reply, ...entries] = await this.call(OPEN, { ticket: id, token, ...limits }, []);
    const terms = JSON.parse(reply);
    this.queue(terms.tickets);
    return { terms, entries };
  }

  /** Adds the jobs of tickets that a script has issued. Lua writes an empty list as an object. */
  queue(issued: string[] | Record<string, never> = []): void {
    const tickets = Object.values(issued);
    if (tickets.length === 0 || this.closed) return;
    const jobs = tickets.map((ticket) => ticket.split(' ')).map(([id, host]) => ({ id, data: { host } }));
    this.tickets.add(jobs).then(
      () => this.reports.queued.push(...tickets),
      (error) => this.fail(error),
    );
  }

  /** Resolves when Redis has all that was told so far, or the connection has failed. */
  flush(): Promise<void> {
    this.wanted = true;
    this.exchanging ??= this.keepExchanging();
    return this.exchanging;
  }

  close(): void {
    this.closed = true;
    clearInterval(this.poll);
  }

  private async keepExchanging(): Promise<void> {
    // The caller's synchronous stretch may have more to tell.
    await Promise.resolve();
    while (this.wanted && !this.closed) await this.exchange().catch((error) => this.fail(error));
    this.exchanging = undefined;
  }

  private async exchange(): Promise<void> {
    const entries = this.entries.splice(0, ENTRIES_PER_EXCHANGE);
    const last = this.entries.length === 0;
    const reports = last ? this.reports : noReports();
    const seeds = last ? this.recentSeeds.filter(({ sentAt }) => sentAt === undefined) : [];
    if (last) this.reports = noReports();
    this.wanted = !last;
    const request = { ...reports, sequence: ++this.sequence, seeded: last && this.seeded };
    const news = JSON.parse((await this.call(EXCHANGE, request, entries))[0]);
    if (news.forgotAfter === undefined) {
      const now = performance.now();
      for (const sent of seeds) sent.sentAt = now;
      this.recentSeeds = this.recentSeeds.filter(({ sentAt = now }) => now - sentAt < MAY_BE_FORGOTTEN_MS);
      for (const { token } of reports.acknowledgements) this.events.onAcknowledged(token);
    } else this.startAgainAfter(news.forgotAfter);
    this.queue(news.tickets);
    this.events.onNews(news);
  }

  private startAgainAfter(sequence: number): void {
    this.sequence = sequence;
    this.reports = noReports();
    for (const { entries } of this.recentSeeds.splice(0)) this.sendSeeds(entries);
  }

  private async call(script: string, request: object, entries: string[]): Promise<string[]> {
    const reply = this.connection.run<string[]>(script, { ...this.membership.terms, ...request }, entries);
    if (await settlesWithin(reply, OUTAGE_PATIENCE_MINUTES * 60_000)) return reply;
    throw new RedisAway(
      `${this.connection.name} has not answered for ${OUTAGE_PATIENCE_MINUTES} minutes. Run the same command again when it is back.`,
    );
  }

  private fail(error: unknown): void {
    if (this.closed) return;
    this.close();
    this.events.onFailure(this.connection.fault(error));
  }
}
