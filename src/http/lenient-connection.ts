import type { Socket } from 'node:net';
import type { Connection, Outgoing, Receiver } from './connection.js';
import { closedEarly } from './faults.js';
import { LenientParser } from './lenient-parser.js';

/** HTTP/1 for servers that undici refuses. Even node:http's insecure parser refuses some that browsers take. */
export class LenientConnection implements Connection {
  readonly multiplexed = false;
  readonly address: string | undefined;
  private current: { parser: LenientParser; receiver: Receiver } | undefined;

  constructor(private readonly socket: Socket) {
    this.address = socket.remoteAddress;
    socket.on('data', (bytes: Buffer) => this.read(bytes));
    socket.on('end', () => (this.current?.parser.mayEnd ? this.finish(false) : this.fail(closedEarly())));
    socket.on('error', (error) => this.fail(error));
    socket.on('close', () => this.fail(closedEarly()));
  }

  get usable(): boolean {
    return !this.socket.destroyed;
  }

  send({ method, path, headers, body }: Outgoing, receiver: Receiver): void {
    const { socket } = this;
    const parser = new LenientParser(method, {
      onHead: (head) => receiver.onHead(head, () => socket.resume()),
      onData: (chunk) => receiver.onData(chunk) || socket.pause(),
    });
    this.current = { parser, receiver };
    const head = requestHead(method, path, [...headers, 'connection', 'keep-alive']);
    socket.ref().resume();
    socket.write(body === undefined ? head : Buffer.concat([head, body]), (error) => error && this.fail(error));
  }

  cancel(): void {
    this.close();
  }

  close(): void {
    this.socket.destroy();
  }

  private read(bytes: Buffer): void {
    const parser = this.current?.parser;
    try {
      parser?.push(bytes);
    } catch (error) {
      this.fail(error);
    }
    // Bytes that nobody asked for would be taken for the next response.
    if (parser === undefined) this.close();
    else if (parser.done) this.finish(parser.reusable);
  }

  private finish(reusable: boolean): void {
    const receiver = this.current?.receiver;
    this.current = undefined;
    if (reusable) this.socket.unref().resume();
    else this.close();
    receiver?.onEnd();
  }

  private fail(error: unknown): void {
    const receiver = this.current?.receiver;
    this.current = undefined;
    this.close();
    receiver?.onFailure(error);
  }
}

export function requestHead(method: string, target: string, headers: string[]): Buffer {
  let head = `${method} ${target} HTTP/1.1\r\n`;
  for (let i = 0; i < headers.length; i += 2) head += `${headers[i]}: ${headers[i + 1]}\r\n`;
  return Buffer.from(`${head}\r\n`, 'latin1');
}
