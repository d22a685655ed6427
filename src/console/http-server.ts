// Guards each request, finds its route, and words whatever goes wrong as JSON.
import { createServer, type IncomingMessage, type Server, type ServerResponse, STATUS_CODES } from 'node:http';
import { type Duplex, pipeline, Readable } from 'node:stream';
import { codeOf, messageOf, RunError, TaskError, UsageError } from '../errors.js';
import { Refusal } from '../jobs/refusal.js';
import type { Logger } from '../logger.js';
import { checkHost, checkSameSite, SECURITY_HEADERS } from './guards.js';
import { isAuthorized, loginRoutes } from './login.js';
import { loginPage } from './login-page.js';
import { type ApiResponse, type ApiRoute, json, Rejection, routesFor } from './route.js';

export interface HttpOptions {
  routes: ApiRoute[];
  token: string;
  /** Names that the server goes by, beside its addresses and `localhost`. */
  allowedHosts: string[];
  logger: Logger;
}

const REFUSAL_STATUSES: Record<Refusal['code'], number> = {
  'not-found': 404,
  invalid: 400,
  cycle: 400,
  exists: 409,
  changed: 409,
  'in-use': 409,
  'impossible-transition': 409,
};

export function createHttpServer(options: HttpOptions): Server {
  const routes = [...loginRoutes(options.token), ...options.routes];
  const serve = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    try {
      send(response, await dispatch(request, { ...options, routes }));
    } catch (error) {
      send(response, answerTo(error, options.logger));
    }
  };
  const limits = { headersTimeout: 20_000, requestTimeout: 60_000, requireHostHeader: false };
  return createServer(limits, serve).on('clientError', rejectUnreadable);
}

function dispatch(
  request: IncomingMessage,
  { routes, token, allowedHosts }: HttpOptions,
): ApiResponse | Promise<ApiResponse> {
  const [path, ...search] = (request.url ?? '').split('?');
  const method = request.method === 'HEAD' ? 'GET' : request.method;
  checkHost(request, allowedHosts);
  checkSameSite(request, path);
  const candidates = routesFor(routes, path);
  const found = candidates.find(({ route }) => route.method === method);
  if (!found?.route.open && !isAuthorized(request, token)) {
    if (!path.startsWith('/api/') && request.headers.accept?.includes('text/html')) return loginPage(request, 401);
    const message = 'the token is missing or wrong; send it as "Authorization: Bearer TOKEN"';
    throw new Rejection(401, 'unauthorized', message, { 'www-authenticate': 'Bearer' });
  }
  if (candidates.length === 0) throw new Rejection(404, 'not-found', `there is no ${path}`);
  if (!found) {
    const allow = candidates.map(({ route }) => route.method).join(', ');
    throw new Rejection(405, 'method', `${path} takes ${allow}, not ${method}`, { allow });
  }
  return found.route.handle({ request, params: decoded(found.params), query: new URLSearchParams(search.join('?')) });
}

function decoded(params: Record<string, string>): Record<string, string> {
  try {
    return Object.fromEntries(Object.entries(params).map(([name, value]) => [name, decodeURIComponent(value)]));
  } catch {
    throw new Rejection(400, 'malformed', 'the path holds a % that is not an escape of UTF-8');
  }
}

function answerTo(error: unknown, logger: Logger): ApiResponse {
  const message = messageOf(error);
  if (error instanceof Rejection) {
    const answer = json({ error: { code: error.code, message } }, error.status);
    return { ...answer, headers: { ...answer.headers, ...error.headers } };
  }
  if (error instanceof Refusal) return json({ error: { code: error.code, message } }, REFUSAL_STATUSES[error.code]);
  if (error instanceof TaskError) return json({ error: { code: 'bad-task', message, problems: error.problems } }, 400);
  if (error instanceof UsageError) return json({ error: { code: 'invalid', message } }, 400);
  if (error instanceof RunError) return json({ error: { code: 'unavailable', message } }, 503);
  logger.error({ stack: error instanceof Error ? error.stack : undefined }, `a request failed: ${message}`);
  return json({ error: { code: 'internal', message: "the request failed; the server's log has the cause" } }, 500);
}

function send(response: ServerResponse, { status = 200, headers, body }: ApiResponse): void {
  response.writeHead(status, { ...SECURITY_HEADERS, ...headers });
  // A stream that breaks closes the connection, which is all that can be said once the status has gone.
  if (body instanceof Readable) pipeline(body, response, () => {});
  else response.end(body);
}

/** Node's own answer to what is not HTTP has no body, and so names no cause. */
function rejectUnreadable(error: Error, socket: Duplex): void {
  const faults: Record<string, [number, string, string]> = {
    HPE_HEADER_OVERFLOW: [431, 'too-large', 'the headers are larger than the limit of 16 KiB'],
    ERR_HTTP_REQUEST_TIMEOUT: [408, 'timeout', 'the request took too long to arrive'],
  };
  const [status, code, message] = faults[codeOf(error) ?? ''] ?? [
    400,
    'malformed',
    `this is not HTTP: ${error.message}`,
  ];
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nContent-Type: application/json\r\nConnection: close`;
  if (socket.writable)
    socket.end(`${head}\r\n\r\n${JSON.stringify({ error: { code, message } })}\n`, () => socket.destroy());
  else socket.destroy();
}
