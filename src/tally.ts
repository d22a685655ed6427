const MAX_SAMPLES = 3;

/** How often one thing happened, with its first few cases. */
export interface Count {
  count: number;
  samples: { url: string; detail?: string }[];
}

/** What was skipped or failed, by reason. */
export type Tally<Reason extends string> = Partial<Record<Reason, Count>>;

export function addToTally<Reason extends string>(
  tally: Tally<Reason>,
  reason: Reason,
  url: string,
  detail?: string,
): void {
  tally[reason] ??= { count: 0, samples: [] };
  const entry = tally[reason] as Count;
  entry.count++;
  if (entry.samples.length < MAX_SAMPLES && !entry.samples.some((sample) => sample.url === url)) {
    // Cloned, because a substring would keep its whole page alive.
    entry.samples.push(structuredClone({ url, detail }));
  }
}

export function mergeTallies<Reason extends string>(into: Tally<Reason>, from: Tally<Reason>): void {
  for (const [reason, { count, samples }] of Object.entries(from) as [Reason, Count][]) {
    const before = into[reason] ?? { count: 0, samples: [] };
    into[reason] = { count: before.count + count, samples: [...before.samples, ...samples].slice(0, MAX_SAMPLES) };
  }
}

export function totalOf(tally: Tally<string>): number {
  return Object.values(tally).reduce((sum, entry) => sum + (entry?.count ?? 0), 0);
}
