// Finds the server, and calls its API.
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { request } from 'undici';
import { findAddress, findToken } from '../../console/access.js';
import { codeOf, messageOf, type Problem, RunError, UsageError } from '../../errors.js';
import { dataFolderAt } from '../../jobs/data-folder.js';
import { DEFAULT_PORT } from '../options/server.js';

const PATIENCE_MS = 60_000;

export type Api = <Answer>(method: string, path: string, body?: object) => Promise<Answer>;

type Message = { method: string; body?: string; signal?: AbortSignal };

export const pathOf = (job: string): string => `/jobs/${encodeURIComponent(job)}`;

export class Unreachable extends RunError {}

/** The server understood the request, and turned it down. */
export class Refused extends UsageError {
  constructor(readonly fault: { code: string; message: string; problems?: Problem[] }) {
    super(fault.message);
  }
}

export interface ServerOptions {
  server?: string;
  dataDir: string;
}

export function connect(where: ServerOptions): Api {
  const call = find(where);
  return (method, path, body) =>
    call(path, { method, body: body && JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE_MS) });
}

/** For an answer of any length. */
export function openStream(where: ServerOptions, path: string): Promise<Readable> {
  return find(where)(path, { method: 'GET' }, true);
}

function find({ server, dataDir }: ServerOptions) {
  const folder = dataFolderAt(resolve(dataDir));
  const local = server && process.env.CRAWLERENGINE_TOKEN ? undefined : findAddress(folder);
  const base = serverUrl(server || local || `127.0.0.1:${DEFAULT_PORT}`);
  // The folder's token is for the folder's server alone.
  const isLocal = local !== undefined && base.origin.replace('//localhost:', '//127.0.0.1:') === new URL(local).origin;
  const token = findToken(isLocal ? folder : undefined);
  const notFound = `No server is running on ${folder.root}. Start one with "crawlerengine serve", or name one with --data-dir or --server.`;
  if (!server && !local && !token) throw new RunError(notFound);

  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  const unreachable = (error: unknown): never => {
    const cause = codeOf(error) === 'ECONNREFUSED' ? 'nothing listens there' : messageOf(error);
    throw new Unreachable(
      `Cannot reach ${base.origin}: ${cause}. ${server ? 'Check the address, and that the server is running.' : notFound}`,
    );
  };
  return async <Answer>(path: string, message: Message, streamed = false): Promise<Answer> => {
    const url = new URL(`/api${path}`, base);
    const { statusCode, body } = await request(url, { ...message, headers, reset: true }).catch(unreachable);
    if (streamed && statusCode === 200) return body as Answer;
    return readAnswer(statusCode, await body.text().catch(unreachable), base.origin);
  };
}

function serverUrl(address: string): URL {
  const written = address.includes('://') ? address : `http://${address}`;
  if (URL.canParse(written) && /^https?:/.test(written)) return new URL(written);
  throw new UsageError(`"${address}" is not a server's address; write it as http://127.0.0.1:${DEFAULT_PORT}`);
}

function readAnswer<Answer>(status: number, answer: string, origin: string): Answer {
  let parsed: { error?: Refused['fault'] } | undefined;
  try {
    parsed = JSON.parse(answer);
  } catch {
    // Worded below.
  }
  if (status < 300 && parsed) return parsed as Answer;
  if (!parsed?.error?.code)
    throw new RunError(`${origin} answered ${status}, and is no CrawlerEngine server. Check the address.`);
  if (status === 401) {
    throw new RunError(
      `${origin} wants its token. Set CRAWLERENGINE_TOKEN to the server's, or unset it and give its --data-dir.`,
    );
  }
  throw status >= 500 ? new RunError(parsed.error.message) : new Refused(parsed.error);
}
