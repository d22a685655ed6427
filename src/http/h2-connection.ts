import type { Socket } from 'node:net';
import {
  type Connection,
  type Head,
  hasBody,
  MAX_HEADER_BYTES,
  type Outgoing,
  type Receiver,
  TOKEN,
  valuesOf,
  withoutBlanks,
  withoutBreaks,
} from './connection.js';
import { closedEarly, headersTooLarge } from './faults.js';
import {
  FLAG,
  FRAME,
  type FrameEvents,
  FrameReader,
  frame,
  HeadersOverflow,
  malformed,
  requestFrames,
  uint32,
} from './h2-frames.js';
import { encodeField, NO_TABLE } from './hpack.js';

const STREAM_WINDOW_BYTES = 2 << 20;
const SESSION_WINDOW_BYTES = 16 << 20;
const DEFAULT_WINDOW_BYTES = 65_535;
/** Assumed until the server says. */
const USUAL_MAX_STREAMS = 100;
const LAST_STREAM_ID = 2 ** 30;
/** A server that asks for answers and does not read them must not fill our memory. */
const MAX_UNSENT_BYTES = 16 << 20;

const SETTING = { enablePush: 2, maxStreams: 3, window: 4, maxHeaderBytes: 6 };
const CODE = {
  protocolError: 1,
  refusedStream: 7,
  cancel: 8,
  compressionError: 9,
  inadequateSecurity: 12,
  http1Required: 13,
};
const WORTH_HTTP_1 = [CODE.protocolError, CODE.compressionError, CODE.inadequateSecurity, CODE.http1Required];

const setting = (id: number, value: number): string => String.fromCharCode(0, id) + uint32(value);
const SETTINGS =
  setting(SETTING.enablePush, 0) +
  setting(SETTING.window, STREAM_WINDOW_BYTES) +
  setting(SETTING.maxHeaderBytes, MAX_HEADER_BYTES);
const PREFACE = `PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n${frame(FRAME.settings, 0, 0, SETTINGS)}${windowUpdate(0, SESSION_WINDOW_BYTES - DEFAULT_WINDOW_BYTES)}`;
const HTTPS = encodeField(':scheme', 'https');

interface Stream {
  /** 0 while it waits for its turn. */
  id: number;
  outgoing: Outgoing;
  receiver: Receiver;
  answered: boolean;
  /** What the stated length leaves to come, or NaN if none was stated. */
  missingBytes: number;
  /** Taken from its window since that was last refilled. */
  windowBytes: number;
  paused: boolean;
}

/**
 * HTTP/2 on an open TLS socket, for requests without a body. Node's own client drops headers that browsers read, takes a
 * reset for a body's end, and costs several times the CPU. The deadline of a request keeps the process alive; this does not.
 */
export class H2Connection implements Connection, FrameEvents {
  readonly multiplexed = true;
  readonly address: string | undefined;
  private readonly reader = new FrameReader(this);
  private readonly streams = new Map<number, Stream>();
  /** Those beyond the number that the server takes at once. */
  private waiting: Stream[] = [];
  private maxStreams = USUAL_MAX_STREAMS;
  private nextId = 1;
  private windowBytes = 0;
  private unsent = '';
  private retired = false;

  constructor(private readonly socket: Socket) {
    this.address = socket.remoteAddress;
    socket.on('data', (bytes: Buffer) => this.read(bytes));
    socket.on('end', () => this.fail(closedEarly()));
    socket.on('error', (error) => this.fail(error));
    socket.on('close', () => this.fail(closedEarly()));
    socket.unref().resume();
    this.write(PREFACE);
  }

  get usable(): boolean {
    return !this.retired && !this.socket.destroyed && this.nextId < LAST_STREAM_ID;
  }

  send(outgoing: Outgoing, receiver: Receiver): void {
    if (this.socket.destroyed) throw closedEarly();
    this.waiting.push({
      id: 0,
      outgoing,
      receiver,
      answered: false,
      missingBytes: Number.NaN,
      windowBytes: 0,
      paused: false,
    });
    this.advance();
  }

  cancel(receiver: Receiver): void {
    const stream = [...this.streams.values(), ...this.waiting].find((each) => each.receiver === receiver);
    if (stream === undefined) return;
    // Silence may mean that the connection is dead, and then every later request on it would time out too.
    if (!stream.answered) this.retired = true;
    if (this.streams.delete(stream.id)) this.write(frame(FRAME.reset, 0, stream.id, uint32(CODE.cancel)));
    else this.waiting = this.waiting.filter((each) => each !== stream);
    this.advance();
  }

  /** Takes no more requests, and closes when those in flight have ended. */
  close(): void {
    this.retired = true;
    this.advance();
  }

  onHeaders(id: number, fields: string[], ends: boolean): void {
    const stream = this.streams.get(id);
    if (stream === undefined) return;
    if (!stream.answered) this.answer(stream, fields);
    if (ends) this.end(stream, stream.answered && !(stream.missingBytes > 0) ? undefined : closedEarly());
  }

  onData(id: number, chunk: Buffer, windowBytes: number, ends: boolean): void {
    this.windowBytes += windowBytes;
    if (this.windowBytes >= SESSION_WINDOW_BYTES / 2) {
      this.write(windowUpdate(0, this.windowBytes));
      this.windowBytes = 0;
    }
    const stream = this.streams.get(id);
    if (stream === undefined) return;
    if (!stream.answered) throw malformed();
    stream.missingBytes -= chunk.length;
    stream.windowBytes += windowBytes;
    if (chunk.length > 0 && !stream.receiver.onData(chunk)) stream.paused = true;
    if (ends) this.end(stream, stream.missingBytes > 0 ? closedEarly() : undefined);
    else this.refill(stream);
  }

  onControl(type: number, flags: number, id: number, payload: Buffer): void {
    if (type === FRAME.push) throw malformed();
    if (type === FRAME.reset) this.onReset(id, wordAt(payload, 0));
    else if (type === FRAME.goAway) this.onGoAway(wordAt(payload, 0) & 0x7fffffff, wordAt(payload, 4));
    else if (flags & FLAG.ack) return;
    else if (type === FRAME.ping) this.write(frame(FRAME.ping, FLAG.ack, 0, payload.toString('latin1')));
    else if (type === FRAME.settings) this.onSettings(payload);
  }

  private onSettings(payload: Buffer): void {
    for (let at = 0; at < payload.length; at += 6) {
      const value = wordAt(payload, at + 2);
      if (payload.readUInt16BE(at) === SETTING.maxStreams) this.maxStreams = value;
    }
    this.write(frame(FRAME.settings, FLAG.ack, 0, ''));
    this.advance();
  }

  private onReset(id: number, code: number): void {
    const stream = this.streams.get(id);
    if (stream === undefined) return;
    if (code === CODE.refusedStream && !stream.answered && !this.retired && this.streams.size > 1) {
      // It was one too many, and the server has not looked at it.
      this.streams.delete(id);
      this.maxStreams = Math.min(this.maxStreams, this.streams.size);
      this.waiting.unshift(stream);
      stream.id = 0;
    } else {
      // Whatever its code, a reset ends a body well only if the stated length has come.
      this.end(stream, stream.missingBytes === 0 ? undefined : failureOf(stream, code));
    }
  }

  private onGoAway(lastId: number, code: number): void {
    this.retired = true;
    for (const stream of this.waiting.splice(0)) stream.receiver.onFailure(failureOf(stream, code));
    for (const stream of this.streams.values()) {
      if (stream.id > lastId || (code !== 0 && !stream.answered)) this.end(stream, failureOf(stream, code));
    }
    this.advance();
  }

  private answer(stream: Stream, fields: string[]): void {
    const { receiver, outgoing } = stream;
    if (fields.reduce((bytes, text) => bytes + text.length + 2, 0) > MAX_HEADER_BYTES) {
      stream.answered = true;
      receiver.onFailure(headersTooLarge());
      return;
    }
    const head = headOf(fields);
    if (head.status < 200) return;
    stream.answered = true;
    stream.missingBytes = hasBody(outgoing.method, head.status)
      ? Number.parseInt(valuesOf(head.rawHeaders, 'content-length')[0], 10)
      : 0;
    receiver.onHead(head, () => {
      stream.paused = false;
      this.refill(stream);
    });
  }

  private refill(stream: Stream): void {
    if (stream.paused || stream.windowBytes < STREAM_WINDOW_BYTES / 2 || !this.streams.has(stream.id)) return;
    this.write(windowUpdate(stream.id, stream.windowBytes));
    stream.windowBytes = 0;
  }

  private end(stream: Stream, failure: unknown): void {
    if (!this.streams.delete(stream.id)) return;
    this.advance();
    if (failure === undefined) stream.receiver.onEnd();
    else stream.receiver.onFailure(failure);
  }

  /** Opens the streams that there is room for, or closes a connection that has done its work. */
  private advance(): void {
    while (this.waiting.length > 0 && this.streams.size < this.maxStreams) this.open(this.waiting.shift() as Stream);
    if (this.retired && this.streams.size + this.waiting.length === 0) this.socket.destroy();
  }

  private open(stream: Stream): void {
    const { method, path, headers } = stream.outgoing;
    let block = this.nextId === 1 ? NO_TABLE : '';
    block +=
      encodeField(':method', method) + encodeField(':authority', headers[1]) + HTTPS + encodeField(':path', path);
    for (let i = 2; i < headers.length; i += 2) block += encodeField(headers[i], headers[i + 1]);
    stream.id = this.nextId;
    this.nextId += 2;
    this.streams.set(stream.id, stream);
    this.write(requestFrames(stream.id, block));
  }

  /** Frames that are made together leave in one write. */
  private write(frames: string): void {
    if (this.unsent === '') queueMicrotask(this.flush);
    this.unsent += frames;
  }

  private readonly flush = (): void => {
    if (this.socket.writableLength > MAX_UNSENT_BYTES) this.fail(malformed());
    if (!this.socket.destroyed) this.socket.write(this.unsent, 'latin1');
    this.unsent = '';
  };

  private read(bytes: Buffer): void {
    try {
      this.reader.push(bytes);
    } catch (error) {
      this.fail(error);
    }
  }

  private fail(error: unknown): void {
    this.socket.destroy();
    const streams = [...this.streams.values(), ...this.waiting.splice(0)];
    this.streams.clear();
    for (const { id, receiver } of streams) {
      receiver.onFailure(error instanceof HeadersOverflow && error.stream === id ? headersTooLarge() : error);
    }
  }
}

/** As forgiving as a browser, and as HTTP/1 here: a value loses the blanks around it, and a bad name its field. */
function headOf(fields: string[]): Head {
  const head: Head = { httpVersion: '2', status: 0, statusText: '', rawHeaders: [] };
  for (let i = 0; i < fields.length; i += 2) {
    if (fields[i] === ':status') head.status = Number.parseInt(fields[i + 1], 10);
    else if (TOKEN.test(fields[i])) head.rawHeaders.push(fields[i], withoutBreaks(withoutBlanks(fields[i + 1])));
  }
  if (!(head.status >= 100 && head.status <= 999)) throw malformed();
  return head;
}

function failureOf({ answered }: Stream, code: number): Error {
  return !answered && WORTH_HTTP_1.includes(code) ? malformed() : closedEarly();
}

function windowUpdate(stream: number, bytes: number): string {
  return frame(FRAME.windowUpdate, 0, stream, uint32(bytes));
}

function wordAt(payload: Buffer, at: number): number {
  if (at + 4 > payload.length) throw malformed();
  return payload.readUInt32BE(at);
}
