import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import type { Client, Dispatcher } from 'undici';
import { codeOf, messageOf } from '../errors.js';
import {
  type Connection,
  hasBody,
  MAX_HEADER_BYTES,
  Nonconforming,
  type Outgoing,
  type Receiver,
} from './connection.js';
import { closedEarly } from './faults.js';

// The package's index also loads fetch, WebSocket, caches and mocks, which takes four times as long.
const UndiciClient = createRequire(import.meta.url)('undici/lib/dispatcher/client.js') as typeof Client;

const LENGTH_MISMATCH = 'UND_ERR_RES_CONTENT_LENGTH_MISMATCH';

/**
 * HTTP/1.1 through undici, on one socket that is already open. It is its own dispatch handler, in the raw form
 * that spares undici from building a header object.
 */
export class UndiciConnection implements Connection, Dispatcher.DispatchHandler {
  readonly multiplexed = false;
  readonly address: string | undefined;
  private readonly client: Client;
  private receiver: Receiver | undefined;
  private method = '';
  private status = 0;

  constructor(private readonly socket: Socket) {
    this.address = socket.remoteAddress;
    // The origin is never used: the socket is ours, and each request names its host.
    this.client = new UndiciClient('http://peer.invalid', {
      // undici stalls if this answers at once. It asks again only when the socket has closed.
      connect: (_, done) => queueMicrotask(() => (socket.destroyed ? done(closedEarly(), null) : done(null, socket))),
      maxHeaderSize: MAX_HEADER_BYTES,
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: 60_000,
      keepAliveTimeoutThreshold: 500,
    });
  }

  get usable(): boolean {
    return !this.socket.destroyed;
  }

  send(outgoing: Outgoing, receiver: Receiver): void {
    this.receiver = receiver;
    this.method = outgoing.method;
    this.status = 0;
    this.client.dispatch(outgoing, this);
  }

  cancel(): void {
    this.close();
  }

  close(): void {
    this.socket.destroy();
  }

  onConnect(): void {}

  onHeaders(status: number, raw: Buffer[], resume: () => void, statusText: string): boolean {
    if (status < 200) return true;
    this.status = status;
    const rawHeaders = new Array<string>(raw.length);
    for (let i = 0; i < raw.length; i++) rawHeaders[i] = raw[i].toString('latin1');
    this.receiver?.onHead({ httpVersion: '1.1', status, statusText, rawHeaders }, resume);
    return true;
  }

  onData(chunk: Buffer): boolean {
    return this.receiver?.onData(chunk) ?? true;
  }

  onComplete(): void {
    // undici takes a reset for the end of a body that has no length, though part of it may be lost.
    if (this.socket.errored) this.takeReceiver()?.onFailure(this.socket.errored);
    else this.takeReceiver()?.onEnd();
  }

  onError(error: Error): void {
    const receiver = this.takeReceiver();
    // A 304 may state the length of the body that it leaves out, which undici holds against it.
    if (this.status !== 0 && !hasBody(this.method, this.status)) receiver?.onEnd();
    else receiver?.onFailure(this.isSyntaxError(error) ? new Nonconforming(messageOf(error)) : error);
  }

  /** An idle connection must not keep its last response in memory. */
  private takeReceiver(): Receiver | undefined {
    const { receiver } = this;
    this.receiver = undefined;
    return receiver;
  }

  private isSyntaxError(error: Error): boolean {
    const code = codeOf(error);
    if (error.name === 'HTTPParserError') return !/EOF/.test(error.message);
    // Once undici has seen a Content-Length, it reports any fault in the head as a mismatch.
    if (code === LENGTH_MISMATCH) return this.status === 0;
    return code === 'UND_ERR_SOCKET' && error.message.startsWith('bad ');
  }
}
