import type { Outcome } from '../outcome.js';

const RECHECK_MS = 50;

/** Keeps each host to `limit` pages, counting those in flight so that none is fetched beyond it. */
export class HostBudget {
  private readonly reserved = new Map<string, number>();

  constructor(
    private readonly limit: number,
    /** Part of the run's record. */
    private readonly spent: Record<string, number>,
  ) {}

  /** Sets one page aside for a request, or says why not. */
  reserve(host: string, spentElsewhere = false): Outcome | undefined {
    const spent = this.spent[host] ?? 0;
    if (spentElsewhere || spent >= this.limit)
      return { kind: 'skip', reason: 'host-budget', detail: `maxPagesPerHost is ${this.limit}` };
    const reserved = this.reserved.get(host) ?? 0;
    if (spent + reserved >= this.limit) return { kind: 'again', afterMs: RECHECK_MS };
    this.reserved.set(host, reserved + 1);
    return undefined;
  }

  giveBack(host: string): void {
    this.reserved.set(host, (this.reserved.get(host) as number) - 1);
  }

  spend(host: string): void {
    this.giveBack(host);
    this.spent[host] = (this.spent[host] ?? 0) + 1;
  }
}
