// Decides when the journal commits: in groups, beside the work, and never leaving much to repeat.
import type { Journal } from './journal.js';

const LEAST_PAGES_PER_COMMIT = 32;
const COMMIT_AFTER_MS = 100;
const HARDEN_AFTER_MS = 1000;
/** A sync holds up writes to its file. This much is over before the run has to wait. */
const HARDEN_AFTER_BYTES = 16 << 20;
/** As many may wait behind a hardening. A run that is stopped has to deliver both lots first. */
const HARDEN_AFTER_PAGES = 8192;
/** Past these, the outputs are the bottleneck and the run waits for them. */
const MAX_UNCOMMITTED_BYTES = 24 << 20;
const MAX_UNCOMMITTED_PAGES = 4096;
const MAX_HARDENING_MS = 2000;

export class Committer {
  /** Why nothing more can be committed. The run should stop, and `finish` throws it. */
  failure?: unknown;
  private waitingPages = 0;
  private uncommittedPages = 0;
  private uncommittedBytes = 0;
  private committing?: Promise<void>;
  private hardening?: Promise<void>;
  private hardeningSince = 0;
  private unhardenedPages = 0;
  private unhardenedBytes = 0;
  private commitTimer?: NodeJS.Timeout;
  private hardenTimer?: NodeJS.Timeout;
  private stopped = false;

  /**
   * Records where the outputs begin, and lets them deliver what an interrupted run left behind.
   * `onChange` is called whenever `congested` or `failure` may have changed. A crash repeats the `inFlight` pages
   * anyway, so as many may wait for a commit.
   */
  static async start(journal: Journal, onChange: () => void = () => {}, inFlight = 0): Promise<Committer> {
    await journal.commit();
    await journal.harden();
    return new Committer(journal, onChange, Math.max(inFlight, LEAST_PAGES_PER_COMMIT));
  }

  private constructor(
    private readonly journal: Journal,
    private readonly onChange: () => void,
    private readonly pagesPerCommit: number,
  ) {}

  /**
   * Notes finished work. A commit can come at any later turn of the event loop, so write all that belongs to a
   * page, to every output, in one synchronous stretch.
   */
  wrote(pages: number, bytes: number): void {
    this.waitingPages += pages;
    this.uncommittedPages += pages;
    this.uncommittedBytes += bytes;
    this.scheduleCommit();
  }

  /** Whether to hold back new work. */
  get congested(): boolean {
    if (this.uncommittedBytes > MAX_UNCOMMITTED_BYTES || this.uncommittedPages > MAX_UNCOMMITTED_PAGES) return true;
    if (this.hardening === undefined) return false;
    return this.unhardenedPages >= HARDEN_AFTER_PAGES || performance.now() - this.hardeningSince > MAX_HARDENING_MS;
  }

  /** Resolves when there is room for more work, or throws the failure. It lets a due commit begin. */
  async ready(): Promise<void> {
    do await (this.congested ? (this.committing ?? this.hardening ?? nextTurn()) : nextTurn());
    while (this.congested && this.failure === undefined);
    if (this.failure !== undefined) throw this.failure;
  }

  /** Commits, hardens and delivers all that was written, and stops. */
  async finish(): Promise<void> {
    await this.stop();
    if (this.failure !== undefined) throw this.failure;
    await this.journal.commit();
    await this.journal.harden();
  }

  /** Stops without a last commit. */
  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.commitTimer);
    clearTimeout(this.hardenTimer);
    await this.committing;
    await this.hardening;
  }

  private scheduleCommit(): void {
    if (this.stopped || this.committing || this.waitingPages === 0) return;
    if (this.waitingPages >= this.pagesPerCommit || this.congested) this.commit();
    else this.commitTimer ??= setTimeout(() => this.commit(), COMMIT_AFTER_MS);
  }

  private commit(): void {
    clearTimeout(this.commitTimer);
    this.commitTimer = undefined;
    this.committing = this.attempt(async () => {
      // Pages that arrived in one turn of the event loop are committed together, in whichever order they end.
      await nextTurn();
      const { uncommittedPages, uncommittedBytes } = this;
      this.waitingPages = 0;
      await this.journal.commit();
      this.uncommittedPages -= uncommittedPages;
      this.uncommittedBytes -= uncommittedBytes;
      this.unhardenedPages += uncommittedPages;
      this.unhardenedBytes += uncommittedBytes;
      this.committing = undefined;
    });
  }

  private scheduleHardening(): void {
    if (this.stopped || this.hardening || this.unhardenedPages === 0) return;
    if (this.unhardenedPages >= HARDEN_AFTER_PAGES || this.unhardenedBytes >= HARDEN_AFTER_BYTES) this.harden();
    else this.hardenTimer ??= setTimeout(() => this.harden(), HARDEN_AFTER_MS);
  }

  private harden(): void {
    clearTimeout(this.hardenTimer);
    this.hardenTimer = undefined;
    this.unhardenedPages = 0;
    this.unhardenedBytes = 0;
    this.hardeningSince = performance.now();
    this.hardening = this.attempt(async () => {
      await this.journal.harden();
      this.hardening = undefined;
    });
  }

  private async attempt(step: () => Promise<void>): Promise<void> {
    try {
      await step();
      this.scheduleCommit();
      this.scheduleHardening();
    } catch (error) {
      this.failure ??= error;
      void this.stop();
    }
    this.onChange();
  }
}

function nextTurn(): Promise<void> {
  return new Promise(setImmediate);
}
