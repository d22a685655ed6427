import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  connect,
  constants,
  type IncomingHttpHeaders,
} from 'node:http2';
import type { Socket } from 'node:net';
import { BrokenHttp2, type Connection, hasBody, MAX_HEADER_BYTES, type Outgoing, type Receiver } from './connection.js';
import { closedEarly } from './faults.js';

const STREAM_WINDOW_BYTES = 1 << 20;
const SESSION_WINDOW_BYTES = 8 << 20;
const WORTH_HTTP_1 = [constants.NGHTTP2_PROTOCOL_ERROR, constants.NGHTTP2_HTTP_1_1_REQUIRED];

/**
 * HTTP/2 on an open TLS socket. It uses node:http2 directly, because undici 7 re-encodes raw header bytes and drops
 * the responses in flight when a server says GOAWAY.
 */
export class H2Connection implements Connection {
  readonly multiplexed = true;
  readonly address: string | undefined;
  private readonly session: ClientHttp2Session;
  private readonly streams = new Map<Receiver, ClientHttp2Stream>();
  private readonly answered = new WeakSet<ClientHttp2Stream>();
  private retired = false;
  private failure: Error | undefined;

  constructor(socket: Socket, origin: string) {
    this.address = socket.remoteAddress;
    this.session = connect(origin, {
      createConnection: () => socket,
      maxHeaderListPairs: 2000,
      maxSessionMemory: 64,
      settings: { enablePush: false, initialWindowSize: STREAM_WINDOW_BYTES, maxHeaderListSize: MAX_HEADER_BYTES },
    });
    this.session.on('error', (error) => {
      this.failure = error;
    });
    this.session.once('connect', () => this.usable && this.session.setLocalWindowSize(SESSION_WINDOW_BYTES));
  }

  get usable(): boolean {
    return !this.retired && !this.session.closed && !this.session.destroyed;
  }

  send({ method, path, headers, body }: Outgoing, receiver: Receiver): void {
    const fields: Record<string, string> = { ':method': method, ':path': path, ':authority': headers[1] };
    for (let i = 2; i < headers.length; i += 2) fields[headers[i]] = headers[i + 1];
    const stream = this.session.request(fields, { endStream: body === undefined });
    if (body !== undefined) stream.end(body);
    this.session.ref();
    this.streams.set(receiver, stream);
    this.relay(stream, method, receiver);
  }

  cancel(receiver: Receiver): void {
    const stream = this.streams.get(receiver);
    if (stream === undefined) return;
    // Silence may mean that the connection is dead, and then every later request on it would time out too.
    if (!this.answered.has(stream)) this.retired = true;
    stream.close(constants.NGHTTP2_CANCEL);
    stream.resume();
    this.forget(receiver);
  }

  /** Takes no more requests, and closes when those in flight have ended. */
  close(): void {
    this.retired = true;
    if (this.streams.size === 0) this.session.destroy();
  }

  private relay(stream: ClientHttp2Stream, method: string, receiver: Receiver): void {
    let missingBytes = 0;
    let failure: Error | undefined;
    stream.on('response', (fields) => {
      const status = Number(fields[':status']);
      this.answered.add(stream);
      if (hasBody(method, status)) missingBytes = Number(fields['content-length'] ?? 0);
      receiver.onHead({ httpVersion: '2', status, statusText: '', rawHeaders: flatten(fields) }, () => stream.resume());
    });
    stream.on('data', (chunk: Buffer) => {
      missingBytes -= chunk.length;
      if (!receiver.onData(chunk)) stream.pause();
    });
    stream.on('error', (error) => {
      failure = error;
    });
    stream.on('close', () => {
      const whole = this.answered.has(stream) && stream.readableEnded && !(missingBytes > 0);
      if (whole && !failure && stream.rstCode === constants.NGHTTP2_NO_ERROR) receiver.onEnd();
      else receiver.onFailure(this.explain(stream, failure));
      this.forget(receiver);
    });
  }

  private explain(stream: ClientHttp2Stream, failure: Error | undefined): Error {
    const refused = WORTH_HTTP_1.includes(stream.rstCode) || this.failure?.message === 'Protocol error';
    if (refused && !this.answered.has(stream)) return new BrokenHttp2('the server does not speak HTTP/2 properly');
    return failure ?? closedEarly();
  }

  private forget(receiver: Receiver): void {
    this.streams.delete(receiver);
    if (this.streams.size > 0) return;
    if (this.retired) this.session.destroy();
    else this.session.unref();
  }
}

function flatten(fields: IncomingHttpHeaders): string[] {
  return Object.entries(fields)
    .filter(([name]) => !name.startsWith(':'))
    .flatMap(([name, values = []]) => [values].flat().flatMap((value) => [name, value]));
}
