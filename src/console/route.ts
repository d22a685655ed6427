// The route table's types, and the answers that routes give.
import type { FileHandle } from 'node:fs/promises';
import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';

export interface Call {
  request: IncomingMessage;
  /** The decoded `:name` segments of the route's path. */
  params: Record<string, string>;
  query: URLSearchParams;
}

export interface ApiResponse {
  status?: number;
  headers?: OutgoingHttpHeaders;
  body?: string | Buffer | Readable;
}

export interface ApiRoute {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** Such as `/api/jobs/:job`. */
  path: string;
  /** Needs no token. */
  open?: boolean;
  handle(call: Call): ApiResponse | Promise<ApiResponse>;
}

/** A request that is turned down for what it is, whatever the state of the jobs. */
export class Rejection extends Error {
  override name = 'Rejection';

  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly headers: OutgoingHttpHeaders = {},
  ) {
    super(message);
  }
}

export function json(value: unknown, status = 200): ApiResponse {
  return { status, headers: { 'content-type': 'application/json; charset=utf-8' }, body: `${JSON.stringify(value)}\n` };
}

/** A route under `/api`, whose answer is JSON. */
export function api(method: ApiRoute['method'], path: string, answer: (call: Call) => unknown, status = 200): ApiRoute {
  return { method, path: `/api${path}`, handle: async (call) => json(await answer(call), status) };
}

/** The file up to its present length, so that a client can tell whether all of it came. */
export async function attachment(file: FileHandle, name: string): Promise<ApiResponse> {
  const { size } = await file.stat();
  const encoded = encodeURIComponent(name).replace(/['()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  if (size === 0) await file.close();
  return {
    // Never a type that a browser would show: the file holds what strangers wrote.
    headers: {
      'content-type': 'application/octet-stream',
      'content-disposition': `attachment; filename*=UTF-8''${encoded}`,
      'content-length': size,
    },
    body: size === 0 ? '' : file.createReadStream({ end: size - 1 }),
  };
}

/** The routes for `path`, whatever their method, each with its parameters still encoded. */
export function routesFor(routes: ApiRoute[], path: string): { route: ApiRoute; params: Record<string, string> }[] {
  const segments = path.split('/');
  return routes.flatMap((route) => {
    const parts = route.path.split('/');
    const fits = (part: string, index: number): boolean =>
      part.startsWith(':') ? segments[index] !== '' : part === segments[index];
    if (parts.length !== segments.length || !parts.every(fits)) return [];
    const named = parts.flatMap((part, index) => (part.startsWith(':') ? [[part.slice(1), segments[index]]] : []));
    return [{ route, params: Object.fromEntries(named) }];
  });
}
