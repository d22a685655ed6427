import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { ChangeListing } from '../../console/data-routes.js';
import { changes } from '../../crawl/watch/read-changes.js';
import { readIsoDate } from '../../dates/iso.js';
import { openTimeZone } from '../../dates/time-zone.js';
import { toDate } from '../../dates/written-date.js';
import { RunError, UsageError } from '../../errors.js';
import type { Change } from '../../history/watched-rows.js';
import type { JobDetail } from '../../jobs/queries.js';
import { loadTask } from '../../task/load.js';
import { parseDuration } from '../../time.js';
import type { ServerOptions } from '../job/client.js';
import { changeLines } from '../lines/changes.js';
import { changeCountLine } from '../lines/crawl-summary.js';
import type { DefineOptions } from '../options/common.js';
import { stateDirFor } from '../state-dir.js';
import { print, printError } from '../terminal.js';

interface Options extends DefineOptions, ServerOptions {
  since?: string;
  json?: boolean;
  job?: boolean;
}

interface Found {
  all: AsyncIterable<Change>;
  since?: Date;
  /** Why there can be none. */
  none?: string;
}

const PAGE_SIZE = 1000;

export async function showChanges(name: string, options: Options): Promise<void> {
  const { json, job } = options;
  const { all, since, none } = await (job ? changesOfJob : changesOfTask)(name, options);
  const counts = { new: 0, changed: 0, gone: 0 };
  for await (const change of all) {
    counts[change.change]++;
    // What `print` spells out is valid JSON too.
    print(json ? JSON.stringify(change) : `${changeLines(change).join('\n')}\n`);
    if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
  }
  if (none) printError(none);
  else if (since) printError(`Since ${since.toISOString()}: ${changeCountLine(counts)}.`);
  else printError(`The latest run: ${changeCountLine(counts)}. --since shows earlier runs too.`);
}

async function changesOfTask(file: string, { define, since: when }: Options): Promise<Found> {
  const task = await loadTask(file, { define });
  const stateDir = stateDirFor(task, define);
  const since = when === undefined ? undefined : momentOf(when.trim(), task.timeZone);
  const none = 'This task has not run from this folder with these -D values. For a job, use --job and its name.';
  return { all: changes(task, { stateDir, since }), since, none: existsSync(stateDir) ? undefined : none };
}

async function changesOfJob(name: string, options: Options): Promise<Found> {
  const { connect, pathOf } = await import('../job/client.js');
  const api = connect(options);
  const path = pathOf(name);
  const { lastRun, schedule } = await api<JobDetail>('GET', path);
  const since = options.since === undefined ? undefined : momentOf(options.since.trim(), schedule?.timeZone);
  const from = since ?? new Date(lastRun?.startedAt ?? Date.now());
  async function* all(): AsyncGenerator<Change> {
    for (let offset = 0; ; ) {
      const query = { where: `at>=${from.toISOString()}`, order: 'asc', offset: `${offset}`, limit: `${PAGE_SIZE}` };
      const answer = await api<ChangeListing>('GET', `${path}/changes?${new URLSearchParams(query)}`);
      if (answer.failure) throw new RunError(answer.failure);
      if (answer.reading) continue;
      for (const { page: _, ...change } of answer.changes) yield change;
      if (answer.changes.length < PAGE_SIZE) return;
      offset += PAGE_SIZE;
    }
  }
  return { all: all(), since, none: lastRun ? undefined : 'This job has not run.' };
}

function momentOf(text: string, timeZone: string | undefined): Date {
  const agoMs = parseDuration(text);
  if (agoMs !== undefined) return new Date(Math.max(0, Date.now() - agoMs));
  const written = readIsoDate(text);
  if (written?.rest === '') return toDate(written, openTimeZone(timeZone));
  throw new UsageError(`--since cannot read "${text}". Write it as 2026-01-14, 2026-01-14T09:30, 12h or 2d.`);
}
