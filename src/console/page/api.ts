import type { Problem } from '../../errors.js';
import type { JobView } from '../../jobs/queries.js';
import type { Incident, Monitor, Reading, Subject } from '../../monitors/reading.js';
import { h } from './dom.js';
import { askToLogIn } from './login.js';
import { t } from './words.js';

export interface Incidents {
  open: Incident[];
  closed: Incident[];
  alertsOverdue: number;
}

export type SubjectHistory<M extends Monitor> = Subject<M> & { readings: Reading<M>[] };

/** The server answered, and said no. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly problems: Problem[] = [{ message }],
  ) {
    super(message);
  }
}

/** A tag for paths, which encodes what is put into them. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw({ raw: parts }, ...values.map(encodeURIComponent));
}

/** Reading should be quick. Trying a URL waits on another site. */
const PATIENCE_MS = { read: 20_000, write: 120_000 };

export async function send<Answer>(
  method: string,
  route: string,
  body?: object,
  signal?: AbortSignal,
): Promise<Answer> {
  const timeout = AbortSignal.timeout(PATIENCE_MS[method === 'GET' ? 'read' : 'write']);
  const response = await fetch(`/api${route}`, {
    method,
    headers: body && { 'content-type': body instanceof Blob ? 'application/octet-stream' : 'application/json' },
    body: body instanceof Blob ? body : body && JSON.stringify(body),
    signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
  });
  if (response.status === 401 && (await askToLogIn())) return send(method, route, body, signal);
  const answer = await response.json();
  if (!response.ok) throw errorOf(response, answer);
  return answer;
}

/** Nothing is saved unless all of it has come. It may take minutes. */
export async function saveFile(route: string): Promise<{ name: string; headers: Headers }> {
  const response = await fetch(`/api${route}`);
  if (response.status === 401 && (await askToLogIn())) return saveFile(route);
  if (!response.ok) throw errorOf(response, await response.json());
  const name = decodeURIComponent(response.headers.get('content-disposition')?.split("''")[1] ?? '');
  const href = URL.createObjectURL(await response.blob());
  h('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), PATIENCE_MS.write);
  return { name, headers: response.headers };
}

function errorOf({ status }: Response, { error }: { error: ApiError }): ApiError {
  return new ApiError(status, error.code, error.message, error.problems);
}

/** Requests of which only the latest counts. */
export class LatestRequest {
  private controller?: AbortController;

  /** Aborts the one before. */
  begin(): AbortSignal {
    this.abort();
    this.controller = new AbortController();
    return this.controller.signal;
  }

  abort(): void {
    this.controller?.abort();
  }
}

export const get = <Answer>(route: string): Promise<Answer> => send('GET', route);

export const getJobs = async (): Promise<JobView[]> => (await get<{ jobs: JobView[] }>('/jobs')).jobs;

export async function getSubjects<M extends Monitor>(monitor: M): Promise<Subject<M>[]> {
  return (await get<{ subjects: Subject<M>[] }>(`/monitors/${monitor}`)).subjects;
}

export async function getHistory<M extends Monitor>(
  monitor: M,
  name: string,
  since: number,
): Promise<SubjectHistory<M>> {
  return get(path`/monitors/${monitor}/${name}?since=${since}`);
}

/** For the routes that answer `{failure}` when a site is at fault. */
export function failureOf(error: Error): { failure: string } {
  return { failure: error instanceof ApiError ? error.message : t('The server does not answer.') };
}
