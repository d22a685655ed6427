import { doubledMs } from '../../backoff.js';
import { HttpError, type HttpResponse } from '../../http/exchange.js';
import { retryAfterMs } from '../../http/retry-after.js';
import type { Outcome } from '../outcome.js';
import type { Job } from '../scheduler.js';
import type { CrawlCounts, FailReason } from '../summary.js';

const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 60_000;
/** A host that asks for a longer rest than this is left for a later run. */
const LONGEST_REST_MS = 30 * 60_000;

function isPassing(status: number): boolean {
  return status === 408 || status === 425 || status === 429 || (status >= 500 && status !== 501 && status !== 505);
}

/** Tries a failed request again later, with backoff and jitter, or fails it for good. */
export function retryOrFail(job: Job, cause: HttpResponse | HttpError, retries: number, counts: CrawlCounts): Outcome {
  const thrown = cause instanceof HttpError;
  const reason: FailReason = thrown ? cause.fault : `http-${cause.status}`;
  const passing = thrown ? cause.retryable : isPassing(cause.status);
  const askedMs = (!thrown && passing && retryAfterMs(cause.headers['retry-after'], Date.now())) || 0;
  if (askedMs > LONGEST_REST_MS) {
    job.host.pace.givenUpUntil = performance.now() + askedMs;
    return { kind: 'fail', reason, detail: `the server asks for a rest of ${Math.round(askedMs / 60_000)} minutes` };
  }
  if (askedMs > 0) job.host.pace.restUntil(performance.now() + askedMs);
  if (!passing || job.attempts >= retries) {
    const tries = job.attempts > 0 ? `tried ${job.attempts + 1} times` : undefined;
    return { kind: 'fail', reason, detail: thrown ? [cause.message, tries].filter(Boolean).join('; ') : tries };
  }
  counts.retries++;
  const backoffMs = doubledMs(FIRST_BACKOFF_MS, job.attempts++, LONGEST_BACKOFF_MS);
  return { kind: 'again', afterMs: askedMs || backoffMs * (0.75 + Math.random() / 2) };
}
