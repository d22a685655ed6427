import type { CrawlCounts } from './summary.js';

export function newCounts(): CrawlCounts {
  return {
    requests: 0,
    retries: 0,
    fetched: 0,
    stored: 0,
    bytes: 0,
    skipped: {},
    failed: {},
    statuses: {},
    rules: [],
    latency: [],
  };
}

export function countResponse(counts: CrawlCounts, status: number, latencyMs: number): void {
  counts.statuses[status] = (counts.statuses[status] ?? 0) + 1;
  const bucket = 32 - Math.clz32(latencyMs);
  while (counts.latency.length <= bucket) counts.latency.push(0);
  counts.latency[bucket]++;
}
