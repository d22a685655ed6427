// What the engine and a frontier owe each other when several nodes share a run.
import type { Frontier } from '../frontier/frontier.js';
import type { HostPace } from './fetch/host-pace.js';

export type Budget = 'page-budget' | 'time-budget';

/** The engine, as a shared frontier sees it. */
export interface SharingEngine {
  paceOf(host: string): HostPace;
  /** Has the journal commit, though no page was written. */
  commitSoon(): void;
  halt(why: Budget): void;
  fail(error: unknown): void;
}

/** It keeps the run's page budgets, which no one node can count. */
export interface SharedFrontier extends Frontier {
  /** Called before `watch`. */
  join(engine: SharingEngine): void;
  /** Every seed that this node knows of has been added. */
  seeded(): void;
  /** The engine has a free request slot, and nothing to put in it. */
  wantWork(): void;
  /** A turn of `host` has ended, and may have changed its pace. */
  notePace(host: string): void;
  /** Nothing is in flight and nothing more will start: unfinished leases go back to the other nodes. */
  leave(): void;
}

export function isShared(frontier: Frontier): frontier is SharedFrontier {
  return 'join' in frontier;
}
