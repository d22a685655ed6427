import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { fileError } from '../errors.js';

/** Where a server or a node keeps things. No task may touch `private`. */
export interface DataFolder {
  root: string;
  private: string;
  /** A job's working folder. */
  workspace(job: string): string;
  /** Where a job's unfinished run keeps its place. */
  state(job: string): string;
}

export function dataFolderAt(root: string): DataFolder {
  return {
    root,
    private: join(root, 'private'),
    workspace: (job) => join(root, 'jobs', job),
    state: (job) => join(root, 'private', 'state', job),
  };
}

export function createDataFolder(path: string): DataFolder {
  try {
    mkdirSync(path, { recursive: true });
    const folder = dataFolderAt(realpathSync(path));
    mkdirSync(folder.private, { recursive: true, mode: 0o700 });
    return folder;
  } catch (error) {
    throw fileError('create the data folder', path, error);
  }
}

export function makeFolder(path: string): string {
  try {
    mkdirSync(path, { recursive: true });
    return path;
  } catch (error) {
    throw fileError('create', path, error);
  }
}
