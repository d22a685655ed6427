import { sum } from '../../collections.js';

/** Each choice of the learner has a cost: about 1 for a plain class name, and more for what is less likely to last. */
type Costed = { cost: number };

export const byCost = (a: Costed, b: Costed): number => a.cost - b.cost;

/** The `count` cheapest, with one for each `keyOf`. */
export function cheapest<T extends Costed>(
  items: T[],
  count: number,
  keyOf: (item: T) => unknown = (item) => item,
): T[] {
  const kept = new Map<unknown, T>();
  for (const item of items.toSorted(byCost)) {
    if (kept.size === count) break;
    const key = keyOf(item);
    if (!kept.has(key)) kept.set(key, item);
  }
  return [...kept.values()];
}

/** The first of those that cost least. */
export function cheapestOf<T extends Costed>(items: T[]): T | undefined {
  return cheapest(items, 1).at(0);
}

export function mean(numbers: number[]): number {
  return numbers.length === 0 ? 0 : sum(numbers) / numbers.length;
}

export function share<T>(items: T[], test: (item: T) => boolean): number {
  return mean(items.map((item) => Number(test(item))));
}

/** At most `count` of the items, evenly spaced. */
export function spread<T>(items: T[], count: number): T[] {
  if (items.length <= count) return items;
  return Array.from({ length: count }, (_, index) => items[Math.floor((index * items.length) / count)]);
}
