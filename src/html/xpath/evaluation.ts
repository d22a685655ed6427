import { LimitError } from '../../errors.js';
import type { Tree } from '../tree.js';
import { stringValue } from './nodes.js';

const TIME_LIMIT_MS = 5000;
const STEPS_BETWEEN_CLOCK_READS = 100_000;

/** What one selector knows while it runs on one tree: its place, its time, and results worth keeping. */
export class Evaluation {
  /** The values of `position()` and `last()`. */
  position = 1;
  size = 1;
  /** Indexed by the slots given out while compiling. */
  readonly kept: unknown[] = [];
  private steps = STEPS_BETWEEN_CLOCK_READS;
  private deadline = 0;

  constructor(
    readonly tree: Tree,
    private readonly source: string,
  ) {}

  /** Starts afresh from another context node. What was kept holds for the whole tree, and stays. */
  restart(): this {
    this.position = 1;
    this.size = 1;
    this.steps = STEPS_BETWEEN_CLOCK_READS;
    this.deadline = 0;
    return this;
  }

  /** Counts work, where a step is about one node looked at. Throws LimitError once the time is up. */
  spend(steps: number): void {
    this.steps -= steps;
    if (this.steps < 0) this.readClock();
  }

  stringValue(node: number): string {
    const { tree } = this;
    const text = stringValue(tree, node);
    this.spend((text.length >> 2) + (node < tree.size ? tree.end(node) - node : 1));
    return text;
  }

  private readClock(): void {
    this.steps = STEPS_BETWEEN_CLOCK_READS;
    const now = performance.now();
    this.deadline ||= now + TIME_LIMIT_MS;
    if (now <= this.deadline) return;
    throw new LimitError(
      `the selector \`${this.source}\` ran for more than ${TIME_LIMIT_MS / 1000} s on one page; narrow it down`,
    );
  }
}
