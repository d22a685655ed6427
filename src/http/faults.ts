// Failures that several parts report, worded once.
import { codeOf, messageOf } from '../errors.js';
import { MAX_HEADER_BYTES } from './connection.js';
import { HttpError } from './exchange.js';

const SOCKET_FAULTS: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was reset',
  EPIPE: 'the connection was reset',
  ETIMEDOUT: 'the connection timed out',
  EHOSTUNREACH: 'the host cannot be reached',
  ENETUNREACH: 'the network cannot be reached',
  EMFILE: 'too many files are open; lower maxThreads or raise the limit (ulimit -n)',
};

/** Words whatever a socket or parser threw. */
export function toHttpError(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  return new HttpError('connection', SOCKET_FAULTS[codeOf(error) ?? ''] ?? messageOf(error), true);
}

export function closedEarly(): HttpError {
  return new HttpError('connection', 'the connection closed before the whole response had come', true);
}

export function headersTooLarge(): HttpError {
  return new HttpError('too-large', `the response's headers are larger than ${MAX_HEADER_BYTES / 1024} KiB`, false);
}

export function bodyTooLarge(maxBytes: number): HttpError {
  return new HttpError('too-large', `the body is larger than ${maxBytes} bytes; raise maxBodyBytes to keep it`, false);
}

export function aborted(): HttpError {
  return new HttpError('aborted', 'the request was stopped', true);
}
