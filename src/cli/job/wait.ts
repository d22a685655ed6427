import { setTimeout as sleep } from 'node:timers/promises';
import type { RunDetail } from '../../jobs/queries.js';
import { openReporter } from '../reporter.js';
import { printError } from '../terminal.js';
import { type Api, Unreachable } from './client.js';
import { totalsText } from './views.js';

const POLL_MS = 250;
/** A run outlives a restart of the server, and so does waiting for it. */
const OUTAGE_MS = 60_000;

/** Gives the run once it has no workers and waits for none, or as it stands after `waitMs`. */
export async function awaitRun(
  api: Api,
  id: number,
  waitMs: number,
  onProgress?: (run: RunDetail) => void,
): Promise<RunDetail> {
  for (const deadline = Date.now() + waitMs; ; await sleep(POLL_MS)) {
    const run = await api<RunDetail>('GET', `/runs/${id}`);
    if ((!run.live && run.state !== 'WAITING_EXECUTED') || Date.now() > deadline) return run;
    onProgress?.(run);
  }
}

/** As `awaitRun`, for as long as it takes. On a terminal, shows the run's progress meanwhile. */
export async function followRun(api: Api, id: number): Promise<RunDetail> {
  const reporter = process.stderr.isTTY ? openReporter({ logLevel: 'info' }) : undefined;
  let lostAt: number | undefined;
  const onProgress = (run: RunDetail): void => {
    reporter?.progress(`${run.state}: ${totalsText(run)}`, {});
    lostAt = undefined;
  };
  for (; ; await sleep(POLL_MS)) {
    try {
      return await awaitRun(api, id, Infinity, onProgress).finally(reporter?.close);
    } catch (error) {
      if (!(error instanceof Unreachable) || Date.now() - (lostAt ?? Date.now()) > OUTAGE_MS) throw error;
      if (lostAt === undefined) printError('The server has gone. Waiting a minute for it to come back.');
      lostAt ??= Date.now();
    }
  }
}
