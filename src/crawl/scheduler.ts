// Shares the crawl's request slots among hosts. A free slot goes to the ready host with the fewest requests in
// flight, so one that is slow to answer cannot gather them all.

import type { Frontier, Lease, Visit } from '../frontier/frontier.js';
import { hostOf } from '../http/url.js';
import type { CrawlTask } from '../task/crawl-task.js';
import { LONGEST_TIMER_MS } from '../time.js';
import { HostPace } from './fetch/host-pace.js';
import type { HostHealth } from './summary.js';

/** A host with this many visits awaiting a retry gets no new ones, which keeps memory bounded. */
const MAX_DEFERRED_PER_HOST = 1000;
const MAX_HOSTS_REPORTED = 50;

/** A lease while the crawl works on it. */
export interface Job {
  lease: Lease;
  /** The lease's own visit, or a later hop of its redirect. */
  visit: Visit;
  host: Host;
  /** Requests that failed and were tried again. */
  attempts: number;
  /** Times that a plugin put it off. */
  reschedules: number;
  /** The hop is another lease's page: it is fetched only to see whether it redirects back. */
  borrowed: boolean;
  /** It holds one of the slots that hosts which stopped answering may have. */
  probing: boolean;
  /** When its host's turn came to it, until it sends a request. */
  unusedTurnAt?: number;
}

export class Host {
  inFlight = 0;
  /** Whether the frontier may have visits for it. */
  hasWork = false;
  deferred = 0;
  /** Deferred jobs whose time has come. */
  readonly due: Job[] = [];
  /** The set of ready or resting hosts that it is in. */
  place?: Set<Host>;
  timer?: NodeJS.Timeout;

  constructor(
    readonly name: string,
    readonly pace: HostPace,
  ) {}
}

export class Scheduler {
  inFlight = 0;
  /** Jobs that wait to be tried again. */
  deferred = 0;
  private readonly hosts = new Map<string, Host>();
  /** Hosts that could start a request now, by how many they have in flight. */
  private readonly ready: Set<Host>[] = [];
  private readonly ailing = new Set<Host>();
  /** Hosts with work and nothing in flight, that wait out a delay. */
  private readonly resting = new Set<Host>();
  private readonly retryTimers = new Set<NodeJS.Timeout>();
  private probes = 0;

  /** `onReady` is called when time alone has made a job available. */
  constructor(
    private readonly task: CrawlTask,
    private readonly frontier: Frontier,
    private readonly onReady: () => void,
  ) {}

  noteWork(hostName: string): void {
    const host = this.hostNamed(hostName);
    host.hasWork = true;
    this.reconsider(host);
  }

  /** Takes a slot, for the job that should start now. */
  next(): Job | undefined {
    for (let host = this.nextHost(); host; host = this.nextHost()) {
      const job = this.jobFor(host);
      if (job) {
        job.probing = host.place === this.ailing;
        if (job.probing) this.probes++;
        this.inFlight++;
        host.inFlight++;
        job.unusedTurnAt = performance.now();
        host.pace.takeTurn(job.unusedTurnAt);
      }
      this.reconsider(host);
      if (job) return job;
    }
    return undefined;
  }

  release(job: Job): void {
    if (job.probing) this.probes--;
    if (job.unusedTurnAt !== undefined) job.host.pace.forgo(job.unusedTurnAt);
    this.inFlight--;
    job.host.inFlight--;
    this.reconsider(job.host);
  }

  /** Offers a released job again, no sooner than `afterMs` from now. */
  defer(job: Job, afterMs: number): void {
    const host = this.hostNamed(hostOf(job.visit.url));
    job.host = host;
    host.deferred++;
    this.deferred++;
    const makeDue = (): void => {
      host.due.push(job);
      this.reconsider(host);
    };
    if (afterMs <= 0) {
      makeDue();
      return;
    }
    const timer = setTimeout(
      () => {
        this.retryTimers.delete(timer);
        makeDue();
        this.onReady();
      },
      Math.min(afterMs, LONGEST_TIMER_MS),
    );
    this.retryTimers.add(timer);
  }

  /** Looks at the host anew, after its pace or its work has changed. */
  reconsider(host: Host): void {
    const place = this.placeFor(host);
    if (place === host.place) return;
    host.place?.delete(host);
    host.place = place?.add(host);
  }

  hostNamed(name: string): Host {
    let host = this.hosts.get(name);
    if (host === undefined) {
      const { siteConfigs, maxPerHost, delayMs, autoThrottle, obeyRobots } = this.task;
      const configFor = (wanted: string) => siteConfigs.find((config) => config.host.toLowerCase() === wanted);
      const site = configFor(name) ?? configFor(name.replace(/:\d+$/, ''));
      const pace = new HostPace({
        maxInFlight: site?.maxPerHost ?? maxPerHost,
        delayMs: site?.fetchDelay ?? delayMs,
        autoThrottle,
      });
      pace.cautious = obeyRobots;
      host = new Host(name, pace);
      this.hosts.set(name, host);
    }
    return host;
  }

  health(): HostHealth[] {
    const busiest = [...this.hosts.values()]
      .filter(({ pace }) => pace.requests > 0)
      .sort((a, b) => b.pace.requests - a.pace.requests);
    return busiest.slice(0, MAX_HOSTS_REPORTED).map(({ name, pace: { requests, errors, totalLatencyMs } }) => {
      return { host: name, requests, errors, meanLatencyMs: Math.round(totalLatencyMs / requests) };
    });
  }

  close(): void {
    for (const timer of this.retryTimers) clearTimeout(timer);
    for (const host of this.hosts.values()) clearTimeout(host.timer);
  }

  private nextHost(): Host | undefined {
    const { maxThreads } = this.task;
    const free = maxThreads - this.inFlight;
    if (free <= 0) return undefined;
    if (this.ailing.size > 0 && this.probes < maxThreads / 2) return first(this.ailing);
    // A few slots stay free for resting hosts, which would else find them all taken when they wake.
    const spare = free > Math.min(this.resting.size, Math.ceil(maxThreads / 4));
    for (let load = 0; load < this.ready.length && (load === 0 || spare); load++) {
      if (this.ready[load].size > 0) return first(this.ready[load]);
    }
    return undefined;
  }

  private jobFor(host: Host): Job | undefined {
    // Its pace may have changed since it was placed.
    if (host.inFlight >= host.pace.maxInFlight || this.restOf(host) > 0) return undefined;
    if (host.due.length > 0) {
      host.deferred--;
      this.deferred--;
      return host.due.shift();
    }
    const lease = this.frontier.take(host.name);
    host.hasWork = lease !== undefined;
    return (
      lease && {
        lease,
        visit: lease.visit,
        host,
        attempts: 0,
        reschedules: 0,
        borrowed: false,
        probing: false,
        unusedTurnAt: undefined,
      }
    );
  }

  private placeFor(host: Host): Set<Host> | undefined {
    const hasJob = host.due.length > 0 || (host.hasWork && host.deferred < MAX_DEFERRED_PER_HOST);
    if (!hasJob || host.inFlight >= host.pace.maxInFlight) return undefined;
    const restMs = this.restOf(host);
    if (restMs > 0) {
      host.timer ??= setTimeout(() => this.wake(host), Math.min(Math.ceil(restMs), LONGEST_TIMER_MS));
      return host.inFlight === 0 ? this.resting : undefined;
    }
    if (host.pace.ailing) return this.ailing;
    while (this.ready.length <= host.inFlight) this.ready.push(new Set());
    return this.ready[host.inFlight];
  }

  /** A host that was given up gets no requests, so its URLs need not wait their turn to fail. */
  private restOf({ pace }: Host): number {
    if (pace.readyAt === 0) return 0;
    const now = performance.now();
    return now < pace.givenUpUntil ? 0 : pace.readyAt - now;
  }

  private wake(host: Host): void {
    host.timer = undefined;
    this.reconsider(host);
    this.onReady();
  }
}

function first(hosts: Set<Host>): Host {
  return hosts.values().next().value as Host;
}
