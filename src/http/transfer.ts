import { BodyBuffer } from './body-buffer.js';
import {
  type Connection,
  type Head,
  hasBody,
  type Outgoing,
  type Receiver,
  type Route,
  withoutTrailingBlanks,
} from './connection.js';
import { isCoded, undoCodings } from './content-coding.js';
import { HttpError, type HttpResponse, type Wanted, type Wire } from './exchange.js';
import { bodyTooLarge } from './faults.js';
import { declaredType, isText } from './media-type.js';
import { Spool } from './spool.js';

const EMPTY = Buffer.alloc(0);
const SPOOL_FROM_BYTES = 2 * 1024 * 1024;
/** An unwanted body is read and dropped while that is cheaper than a new connection. */
const DRAIN_BYTES = 64 * 1024;
const DRAIN_MS = 1000;

export interface TransferOptions {
  timeoutMs: number;
  maxBodyBytes: number;
  spoolDir: string | undefined;
  /** Called once, when the transfer no longer needs its connection. */
  onOver(transfer: Transfer): void;
}

/** One try at a request: it takes a connection's events and makes a response of them, within the limits. */
export class Transfer implements Receiver {
  readonly result: Promise<HttpResponse>;
  /** Set once the head has come, and completed as the body does. */
  response: (HttpResponse & { wire: Wire }) | undefined;
  connection: Connection | undefined;
  over = false;
  private resolve!: (response: HttpResponse | Promise<HttpResponse>) => void;
  private reject!: (error: unknown) => void;
  private dialing: AbortController | undefined;
  private resume: () => void = ignore;
  private draining = false;
  private readonly body = new BodyBuffer();
  private size = 0;
  private spool: Spool | undefined;

  /** `deadline` is on the clock of `performance.now()`. */
  constructor(
    readonly route: Route,
    private readonly outgoing: Outgoing,
    private readonly wanted: Wanted | undefined,
    public deadline: number,
    private readonly options: TransferOptions,
  ) {
    this.result = new Promise((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    });
  }

  /** Aborts if the transfer fails before it has a connection. */
  dialSignal(): AbortSignal {
    this.dialing ??= new AbortController();
    return this.dialing.signal;
  }

  async withClockStopped(wait: Promise<void>): Promise<void> {
    const leftMs = this.deadline - performance.now();
    this.deadline = Number.POSITIVE_INFINITY;
    await wait;
    this.deadline = performance.now() + leftMs;
  }

  start(connection: Connection): void {
    this.connection = connection;
    try {
      connection.send(this.outgoing, this);
    } catch (error) {
      this.onFailure(error);
    }
  }

  expire(): void {
    const stage = this.response
      ? 'the response did not end'
      : this.connection
        ? 'no answer came'
        : 'no connection was made';
    this.onFailure(new HttpError('timeout', `${stage} within ${this.options.timeoutMs} ms (timeoutMs)`, true));
  }

  onHead({ httpVersion, status, statusText, rawHeaders }: Head, resume: () => void): void {
    if (this.over) return;
    const headers = joinHeaders(rawHeaders);
    const { proxy } = this.route;
    // The record is of the exchange with the site, so a proxy's address and credentials stay out of it.
    const requestHeaders = proxy ? withoutProxyCredentials(this.outgoing.headers) : this.outgoing.headers;
    const address = proxy ? undefined : this.connection?.address;
    // Keys that came later would give responses several shapes, and void the optimized code of every stage.
    const wire = { httpVersion, statusText, requestHeaders, responseHeaders: rawHeaders, address, payload: undefined };
    this.response = { status, headers, body: EMPTY, coding: undefined, wire };
    this.resume = resume;
    if (this.wanted !== undefined && !this.wanted(status, headers['content-type'])) {
      this.draining = true;
      this.deadline = Math.min(this.deadline, performance.now() + DRAIN_MS);
    }
    const announced = hasBody(this.outgoing.method, status) && headers['transfer-encoding'] === undefined;
    const length = announced ? Number(headers['content-length']) : 0;
    this.checkSize(length);
    this.body.expect(length);
  }

  onData(chunk: Buffer): boolean {
    this.size += chunk.length;
    this.checkSize(this.size);
    if (this.over || this.draining) return true;
    if (this.spool) return this.spool.write(Buffer.from(chunk));
    this.body.append(chunk);
    if (this.size > SPOOL_FROM_BYTES && this.size - chunk.length <= SPOOL_FROM_BYTES) this.spoolIfBinary();
    return true;
  }

  onEnd(): void {
    const { response, spool } = this;
    if (this.over || response === undefined) return;
    this.over = true;
    this.options.onOver(this);
    if (spool) {
      response.file = { path: spool.path, size: this.size };
      this.resolve(spool.finish().then(() => response));
      return;
    }
    response.body = this.body.take();
    const { 'content-encoding': coding, 'transfer-encoding': transferCoding } = response.headers;
    if (response.body.length > 0 && isCoded(coding)) response.coding = coding;
    try {
      // Like the chunks, a transfer coding is no part of the payload.
      if (isCoded(transferCoding))
        response.body = undoCodings(response.body, transferCoding, this.options.maxBodyBytes);
      this.resolve(response);
    } catch (error) {
      this.reject(error);
    }
  }

  onFailure(error: unknown): void {
    if (this.over) return;
    this.over = true;
    if (this.connection) this.connection.cancel(this);
    else this.dialing?.abort();
    this.spool?.discard();
    this.options.onOver(this);
    if (this.draining && this.response) this.resolve(this.response);
    else this.reject(error);
  }

  private checkSize(bytes: number): void {
    const { maxBodyBytes } = this.options;
    if (bytes > (this.draining ? DRAIN_BYTES : maxBodyBytes)) this.onFailure(bodyTooLarge(maxBodyBytes));
  }

  private spoolIfBinary(): void {
    const { spoolDir } = this.options;
    const headers = this.response?.headers ?? {};
    const type = declaredType(headers['content-type']);
    if (spoolDir === undefined || type === undefined || isText(type)) return;
    if (isCoded(headers['content-encoding']) || isCoded(headers['transfer-encoding'])) return;
    try {
      this.spool = new Spool(spoolDir, this.resume, (error) => this.onFailure(error));
      this.spool.write(this.body.take());
    } catch (error) {
      this.onFailure(error);
    }
  }
}

function ignore(): void {}

function withoutProxyCredentials(headers: string[]): string[] {
  return headers.at(-2) === 'proxy-authorization' ? headers.slice(0, -2) : headers;
}

function joinHeaders(rawHeaders: string[]): Record<string, string> {
  const headers: Record<string, string> = {};
  for (let i = 0; i < rawHeaders.length; i += 2) {
    const name = rawHeaders[i].toLowerCase();
    const value = withoutTrailingBlanks(rawHeaders[i + 1]);
    const earlier = headers[name];
    // Not a test for undefined, since a header may be named `constructor`.
    if (typeof earlier !== 'string') headers[name] = value;
    else if (name !== 'location' && name !== 'content-length') headers[name] = `${earlier}, ${value}`;
  }
  return headers;
}
