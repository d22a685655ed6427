interface Expiring {
  /** On the clock of `performance.now()`. */
  deadline: number;
  expire(): void;
}

const TICK_MS = 50;

/** Watches the deadlines of all requests in flight with one timer, which runs only while there are any. */
export class Deadlines<Item extends Expiring> {
  readonly items = new Set<Item>();
  private timer: NodeJS.Timeout | undefined;

  add(item: Item): void {
    this.items.add(item);
    this.timer ??= setInterval(() => this.check(), TICK_MS);
  }

  delete(item: Item): void {
    this.items.delete(item);
  }

  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private check(): void {
    if (this.items.size === 0) this.stop();
    const now = performance.now();
    for (const item of this.items) {
      // After a stall of our own, the answer may be waiting unread: let the sockets have their turn first.
      if (item.deadline <= now) setImmediate(() => item.expire());
    }
  }
}
