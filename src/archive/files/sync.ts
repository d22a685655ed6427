// Makes many small files survive a power cut at a bearable cost.
import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import pLimit from 'p-limit';
import { codeOf, fileError } from '../../errors.js';
import { syncFolder } from '../../state/durable.js';

/** For more files than this, one sync of the whole file system is cheaper than one each. */
const FEW_FILES = 64;

/** Syncs once for each line that it reads, and answers with a line. It ends with its input, and so with us. */
const SYNC_LOOP = 'while read -r _; do /bin/sync -f "$0"; echo $?; done';

/**
 * Node has no syncfs(2), but Linux's `sync` command has. A shell starts it for us, since each fork of this large
 * process would cost it a fault on every page of memory that it then writes.
 */
export class FileSystemSync {
  private shell?: ChildProcessByStdio<Writable, Readable, null>;
  private broken = process.platform !== 'linux';
  private answer = (_worked: boolean): void => {};

  /** `baseDir` is absolute. */
  constructor(readonly baseDir: string) {}

  /** Says whether it worked. Calls must not overlap. */
  run(): Promise<boolean> {
    return new Promise((answer) => {
      this.answer = answer;
      try {
        if (this.broken) answer(false);
        else this.started().stdin.write('\n');
      } catch {
        answer(false);
      }
    });
  }

  /** Waits for the shell, which only this thread can reap. */
  async close(): Promise<void> {
    if (this.shell === undefined || this.broken) return;
    await new Promise((answer) => {
      this.answer = answer;
      this.shell?.stdin?.end();
    });
  }

  private started(): ChildProcessByStdio<Writable, Readable, null> {
    if (this.shell) return this.shell;
    const giveUp = (): void => {
      this.broken = true;
      this.answer(false);
    };
    // In a group of its own, Ctrl-C leaves it for the last sync.
    this.shell = spawn('/bin/sh', ['-c', SYNC_LOOP, this.baseDir], {
      stdio: ['pipe', 'pipe', 'ignore'],
      detached: true,
    });
    this.shell.on('error', giveUp).on('exit', giveUp).stdin.on('error', giveUp);
    this.shell.stdout.on('data', (status) => this.answer(String(status) === '0\n'));
    return this.shell;
  }
}

/** The files lie under `whole.baseDir`. */
export async function syncFiles(whole: FileSystemSync, files: string[]): Promise<void> {
  if (files.length > FEW_FILES && (await whole.run())) return;
  await pLimit(2).map(files, syncFile);
  const folders = new Set<string>();
  for (let path of files) {
    while (path.length >= whole.baseDir.length && !folders.has(dirname(path))) {
      path = dirname(path);
      folders.add(path);
    }
  }
  for (const folder of folders) syncFolder(folder);
}

async function syncFile(path: string): Promise<void> {
  try {
    const file = await open(path, 'r+');
    await file.datasync().finally(() => file.close());
  } catch (error) {
    // It has moved aside for a folder, and is listed under its new name too.
    if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'EISDIR') throw fileError('write', path, error);
  }
}
