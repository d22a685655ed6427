import type { Connection, Route } from './connection.js';

/** A route's connections are closed when it has gone unused for one to two such periods. */
const SWEEP_MS = 5000;
/** Beyond this many routes, the least recently used lose their connections at once. */
const MAX_ROUTES = 512;

interface Kept {
  /** Idle HTTP/1 connections, or one HTTP/2 connection, which stays here while in use. */
  connections: Connection[];
  lastUse: number;
}

/** Keeps connections open between requests. It sets no limit on how many are in use. */
export class ConnectionPool {
  private readonly routes = new Map<string, Kept>();
  private readonly sweeper = setInterval(() => this.sweep(), SWEEP_MS).unref();
  /** Counts uses, which orders them without reading a clock. */
  private uses = 0;
  private usesAtLastSweep = 0;
  private closed = false;

  take(route: Route): Connection | undefined {
    const kept = this.routes.get(keyOf(route));
    if (kept === undefined) return undefined;
    kept.lastUse = ++this.uses;
    for (let connection = kept.connections.pop(); connection; connection = kept.connections.pop()) {
      if (!connection.usable) {
        connection.close();
        continue;
      }
      if (connection.multiplexed) kept.connections.push(connection);
      return connection;
    }
    return undefined;
  }

  /** Offers a connection for other requests to use. */
  put(route: Route, connection: Connection): void {
    if (this.closed || !connection.usable) {
      connection.close();
      return;
    }
    const key = keyOf(route);
    const kept = this.routes.get(key);
    if (kept === undefined) {
      this.routes.set(key, { connections: [connection], lastUse: ++this.uses });
      if (this.routes.size > MAX_ROUTES) this.dropLeastRecent();
      return;
    }
    kept.lastUse = ++this.uses;
    if (connection.multiplexed) {
      for (const other of kept.connections.splice(0)) if (other !== connection) other.close();
    }
    kept.connections.push(connection);
  }

  close(): void {
    this.closed = true;
    clearInterval(this.sweeper);
    this.dropUnusedSince(this.uses);
  }

  private sweep(): void {
    this.dropUnusedSince(this.usesAtLastSweep);
    this.usesAtLastSweep = this.uses;
  }

  private dropLeastRecent(): void {
    const uses = Float64Array.from(this.routes.values(), ({ lastUse }) => lastUse).sort();
    this.dropUnusedSince(uses[MAX_ROUTES / 8]);
  }

  private dropUnusedSince(use: number): void {
    for (const [key, { connections, lastUse }] of this.routes) {
      if (lastUse > use) continue;
      this.routes.delete(key);
      for (const connection of connections) connection.close();
    }
  }
}

function keyOf({ origin, proxy, avoidsHttp2 }: Route): string {
  return proxy === undefined && !avoidsHttp2 ? origin : `${origin} ${avoidsHttp2} ${proxy?.name} ${proxy?.password}`;
}
