import { type Head, hasBody, MAX_HEADER_BYTES, valuesOf, withoutTrailingBlanks } from './connection.js';
import { HttpError } from './exchange.js';
import { headersTooLarge } from './faults.js';

const STATUS_LINE = /^.{0,4}HTTP(?:\/(\d(?:\.\d)?))?[ \t]+(\d{3})(?!\d)[ \t]*(.*)/is;
const FIELD = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:[ \t]*(.*)/s;
const CHUNK_SIZE = /^[ \t]*([\da-f]+)[ \t]*(?:;|$)/i;
const LF = 0x0a;

type State = 'status' | 'fields' | 'body' | 'chunk-size' | 'chunk' | 'trailers' | 'until-close' | 'done';

export interface ParserEvents {
  onHead(head: Head): void;
  onData(chunk: Buffer): void;
}

/**
 * Reads one HTTP/1 response as forgivingly as a browser: bare LF, folded and malformed header lines, repeated or
 * senseless lengths, padded chunk sizes. It throws HttpError where the body's end would be a guess.
 */
export class LenientParser {
  /** Whether the connection may carry another request once this response is done. */
  reusable = false;
  private state: State = 'status';
  private head: Head = { httpVersion: '', status: 0, statusText: '', rawHeaders: [] };
  private line = '';
  private lineBytes = 0;
  private remaining = 0;

  constructor(
    private readonly method: string,
    private readonly events: ParserEvents,
  ) {}

  get done(): boolean {
    return this.state === 'done';
  }

  /** Whether the response is whole if the server closes the connection now. */
  get mayEnd(): boolean {
    return this.state === 'until-close' || this.done;
  }

  push(bytes: Buffer): void {
    let at = 0;
    while (at < bytes.length && !this.done) {
      const inBody = this.state === 'body' || this.state === 'chunk' || this.state === 'until-close';
      at = inBody ? this.readBody(bytes, at) : this.readLine(bytes, at);
    }
    if (at < bytes.length) this.reusable = false;
  }

  private readBody(bytes: Buffer, at: number): number {
    const end = Math.min(bytes.length, at + this.remaining);
    this.remaining -= end - at;
    this.lineBytes = 0;
    if (this.remaining === 0) this.state = this.state === 'chunk' ? 'chunk-size' : 'done';
    this.events.onData(bytes.subarray(at, end));
    return end;
  }

  private readLine(bytes: Buffer, at: number): number {
    const lineFeed = bytes.indexOf(LF, at);
    const end = lineFeed < 0 ? bytes.length : lineFeed;
    this.lineBytes += end - at + 1;
    if (this.lineBytes > MAX_HEADER_BYTES) throw headersTooLarge();
    this.line += bytes.toString('latin1', at, end);
    if (lineFeed < 0) return end;

    const line = withoutTrailingBlanks(this.line);
    const empty = this.line === '' || this.line === '\r';
    this.line = '';
    if (this.state === 'status') this.onStatusLine(line);
    else if (this.state === 'chunk-size') this.onChunkSize(line);
    else if (this.state === 'trailers') this.state = empty ? 'done' : 'trailers';
    else if (empty) this.onHeadEnd();
    else this.onField(line.replace(/[\0\r]/g, ' '));
    return end + 1;
  }

  private onStatusLine(line: string): void {
    if (line === '') return;
    const found = STATUS_LINE.exec(line);
    if (!found) throw malformed('the server did not answer in HTTP; check the scheme and port');
    const statusText = found[3].replace(/[\0\r]/g, ' ');
    this.head = { httpVersion: found[1] ?? '1.0', status: Number(found[2]), statusText, rawHeaders: [] };
    this.state = 'fields';
  }

  private onField(line: string): void {
    const { rawHeaders } = this.head;
    const field = FIELD.exec(line);
    if (field) rawHeaders.push(field[1], field[2]);
    else if (/^[ \t]/.test(line) && rawHeaders.length > 0)
      rawHeaders[rawHeaders.length - 1] += line.replace(/^[ \t]+/, ' ');
  }

  private onHeadEnd(): void {
    const { status, httpVersion, rawHeaders } = this.head;
    if (status < 200) {
      this.state = 'status';
      return;
    }
    this.state = this.framing();
    const closing = this.state === 'until-close' || listed(rawHeaders, 'connection').includes('close');
    this.reusable = httpVersion === '1.1' && !closing;
    this.events.onHead(this.head);
  }

  private framing(): State {
    const { status, rawHeaders } = this.head;
    if (!hasBody(this.method, status) || (this.method === 'CONNECT' && status < 300)) return 'done';
    if (listed(rawHeaders, 'transfer-encoding').includes('chunked')) return 'chunk-size';
    const lengths = new Set(
      listed(rawHeaders, 'content-length')
        .filter((value) => /^\d+$/.test(value))
        .map(Number),
    );
    if (lengths.size > 1) throw malformed('the response states different lengths for its body');
    [this.remaining = Number.POSITIVE_INFINITY] = lengths;
    if (lengths.size === 0) return 'until-close';
    return this.remaining === 0 ? 'done' : 'body';
  }

  private onChunkSize(line: string): void {
    if (line === '') return;
    const size = CHUNK_SIZE.exec(line);
    if (!size) throw malformed('the response has a broken chunk');
    this.remaining = Number.parseInt(size[1], 16);
    this.state = this.remaining === 0 ? 'trailers' : 'chunk';
  }
}

function listed(rawHeaders: string[], name: string): string[] {
  return valuesOf(rawHeaders, name).flatMap((value) => value.split(',').map((item) => item.trim().toLowerCase()));
}

function malformed(message: string): HttpError {
  return new HttpError('bad-response', message, true);
}
