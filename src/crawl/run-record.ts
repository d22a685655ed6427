import { RunError } from '../errors.js';
import type { Journal } from '../state/journal.js';
import { recall, remember } from '../state/remembered.js';
import { digestOf } from '../state/state-dir.js';
import type { CrawlTask } from '../task/crawl-task.js';
import { newCounts } from './counts.js';
import type { CrawlCounts } from './summary.js';

const KEY = 'crawl';
/**
 * Moving a line of the task file is no edit, nor is an upgrade that changes the default user agent.
 * A weak password could be guessed from a digest.
 */
const LEFT_OUT = new Set(['place', 'userAgent', 'login', 'auth', 'proxies', 'password']);

/** What a run knows of itself. It is committed along with the pages, so it holds over all the run's sittings. */
export interface RunRecord {
  file?: string;
  firstSeed?: string;
  taskDigest: string;
  rulesDigest: string;
  counts: CrawlCounts;
  /** Pages fetched from each host, when they have a budget. */
  hostPages: Record<string, number>;
  /** Whether the run only tries again what an earlier one failed on. */
  retrying: boolean;
  /** Whether the task is not the one that the last sitting ran. */
  edited: boolean;
}

export function openRunRecord(
  journal: Journal,
  task: CrawlTask,
  file: string | undefined,
  retrying: boolean,
): RunRecord {
  const earlier = recall<RunRecord>(journal, KEY);
  const firstSeed = task.seeds[0]?.url;
  if (earlier?.file && file && earlier.file !== file && earlier.firstSeed !== firstSeed) {
    throw new RunError(
      `${journal.dir} holds an interrupted run of ${earlier.file}. Give each task its own stateDir, or add --fresh to give that run up.`,
    );
  }
  const [taskDigest, rulesDigest] = [task, task.rules].map(digestOfMeaning);
  const counts = earlier?.counts ?? newCounts();
  if (earlier?.rulesDigest !== rulesDigest)
    counts.rules = task.rules.map(() => ({ matched: 0, fetched: 0, stored: 0 }));
  const record = {
    file,
    firstSeed,
    taskDigest,
    rulesDigest,
    counts,
    hostPages: Object.assign(Object.create(null), earlier?.hostPages),
    retrying: earlier?.retrying ?? retrying,
    edited: earlier !== undefined && earlier.taskDigest !== taskDigest,
  };
  remember(journal, KEY, () => record);
  return record;
}

function digestOfMeaning(part: unknown): string {
  return digestOf(JSON.stringify(part, (name, value) => (LEFT_OUT.has(name) ? undefined : value)));
}
