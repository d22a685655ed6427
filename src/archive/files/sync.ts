// Makes many small files survive a power cut at a bearable cost.
import { execFile } from 'node:child_process';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { codeOf, fileError } from '../../errors.js';
import { syncFolder } from '../../state/durable.js';

/** For more files than this, one sync of the whole file system is cheaper than one each. */
const FEW_FILES = 64;

/** The files lie under `baseDir`. */
export async function syncFiles(baseDir: string, files: string[]): Promise<void> {
  if (files.length > FEW_FILES && (await syncFileSystem(baseDir))) return;
  await pLimit(2).map(files, syncFile);
  const folders = new Set<string>();
  for (let path of files) {
    while (path.length >= baseDir.length && !folders.has(dirname(path))) {
      path = dirname(path);
      folders.add(path);
    }
  }
  for (const folder of folders) syncFolder(folder);
}

/** Node has no syncfs(2), but Linux's `sync` command has. Says whether it worked. */
export async function syncFileSystem(path: string): Promise<boolean> {
  if (process.platform !== 'linux') return false;
  return promisify(execFile)('/bin/sync', ['-f', path]).then(
    () => true,
    () => false,
  );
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
