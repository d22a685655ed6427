// Picks the shared pages to learn from, in bounded memory.
import type { ArchivedPage } from '../../archive/page.js';
import { isEmpty, isFields } from '../../extract/values.js';
import type { Value } from '../../sinks/sink.js';
import { partOf } from './agreement.js';
import { copyOf, type OldPage } from './archives.js';

export interface Pair {
  old: OldPage;
  page: ArchivedPage;
}

const EVEN_PAGES = 40;
const PAGES_PER_LOSS = 4;

/** An even spread of the pages of one rule, and for each field a few of those where it has gone empty. */
export class PagePicker {
  private even: Pair[] = [];
  private readonly losses = new Map<string, Pair[]>();
  private seen = 0;
  private stride = 1;

  offer(old: OldPage, page: ArchivedPage, now: Value): void {
    const short = lostFields(old.value, now)
      .map((name) => this.losses.get(name) ?? (this.losses.set(name, []).get(name) as Pair[]))
      .filter(({ length }) => length < PAGES_PER_LOSS);
    const isDue = this.seen++ % this.stride === 0;
    if (!isDue && short.length === 0) return;
    const pair = { old, page: copyOf(page) };
    for (const pairs of short) pairs.push(pair);
    if (isDue) this.even.push(pair);
    if (this.even.length < EVEN_PAGES) return;
    this.even = this.even.filter((_, index) => index % 2 === 0);
    this.stride *= 2;
  }

  picked(): Pair[] {
    return [...new Set([...this.even, ...[...this.losses.values()].flat()])];
  }
}

function lostFields(old: Value, now: Value): string[] {
  if (!isFields(old)) return !isEmpty(old) && isEmpty(now) ? [''] : [];
  return Object.keys(old).filter((name) => !isEmpty(old[name]) && isEmpty(partOf(now, [name])));
}
