// The two files through which commands on the same machine find the server: its token and its address.
import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, fileError, UsageError } from '../errors.js';
import type { DataFolder } from '../jobs/data-folder.js';

const tokenPath = (folder: DataFolder): string => join(folder.private, 'token');
const addressPath = (folder: DataFolder): string => join(folder.private, 'address');

/** The token of CRAWLERENGINE_TOKEN, or else the one in the folder. */
export function findToken(folder?: DataFolder): string | undefined {
  const token = process.env.CRAWLERENGINE_TOKEN?.trim() || (folder && readLine(tokenPath(folder)));
  if (token && !/^[\x20-\x7e]+$/.test(token))
    throw new UsageError('the token may hold only printable ASCII characters');
  return token;
}

export const makeToken = (): string => randomBytes(24).toString('hex');

/** Gives the path of the file. */
export function keepToken(folder: DataFolder, token: string): string {
  writeLine(tokenPath(folder), token);
  return tokenPath(folder);
}

export const findAddress = (folder: DataFolder): string | undefined => readLine(addressPath(folder));

export const publishAddress = (folder: DataFolder, url: string): void => writeLine(addressPath(folder), url);

/** Unless another master has published its own since. */
export function withdrawAddress(folder: DataFolder, url: string): void {
  if (findAddress(folder) === url) rmSync(addressPath(folder), { force: true });
}

function readLine(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8').trim() || undefined;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw fileError('read', path, error);
  }
}

function writeLine(path: string, line: string): void {
  try {
    writeFileSync(path, `${line}\n`, { mode: 0o600, flush: true });
  } catch (error) {
    throw fileError('write', path, error);
  }
}
