// What keeps the nodes of one run out of each other's files.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { format, join, parse } from 'node:path';
import { isS3Url } from '../http/s3/address.js';
import { replaceFile } from '../state/durable.js';
import { hasUnfinishedRun, Journal } from '../state/journal.js';
import { type Lock, tryLock } from '../state/lock.js';
import type { SinkSpec } from '../task/extract-task.js';
import type { Task } from '../task/task.js';

export interface NodeFolder {
  stateDir: string;
  /** Goes into the names of the files that only one process can write. Without it they keep their names. */
  label?: string;
}

/** The first folder under `stateDir` that no other process is using. A node that is started again finds its own. */
export async function claimNodeFolder(stateDir: string): Promise<NodeFolder & Lock> {
  for (let number = 1; ; number++) {
    const name = `node-${number}`;
    const lock = await tryLock(join(stateDir, `${name}.lock`));
    if ('release' in lock) return { ...lock, stateDir: join(stateDir, name), label: number > 1 ? name : undefined };
  }
}

/** What an earlier run's journal has not delivered was never acknowledged, so other nodes have done it. */
export async function useFolderFor({ stateDir }: NodeFolder, run: string): Promise<void> {
  const note = join(stateDir, 'shared-run');
  if (existsSync(note) && readFileSync(note, 'utf8') === run) return;
  if (hasUnfinishedRun(stateDir)) await (await Journal.open(stateDir, { fresh: true })).close(false);
  mkdirSync(stateDir, { recursive: true });
  replaceFile(note, [run]);
}

/** The task with files of this node's own for rows and the topic report. Archives get a new name each anyway. */
export function withOwnFiles(task: Task, { label }: NodeFolder): Task {
  const ownSink = (sink: SinkSpec): SinkSpec => {
    // In a bucket the nodes take turns at one file.
    if (!('path' in sink) || isS3Url(sink.path)) return sink;
    const { dir, name, ext } = parse(sink.path);
    const path = label ? format({ dir, name: `${name}.${label}`, ext }) : sink.path;
    return { ...sink, path };
  };
  const own = structuredClone(task);
  if (own.extract) own.extract.sinks = own.extract.sinks.map(ownSink);
  if (own.watch) own.watch.sinks = own.watch.sinks.map(ownSink);
  const report = own.crawl?.topic?.report;
  if (report && label) report.baseDir = join(report.baseDir ?? '.', label);
  return own;
}
