import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HttpError } from '../../src/http/exchange.js';
import { H1Parser } from '../../src/http/h1-parser.js';
import { open, startRaw } from './helpers.js';

const head = (...lines: string[]): string => `${['HTTP/1.1 200 OK', ...lines].join('\r\n')}\r\n\r\n`;
const LENGTH = 'Content-Length: 4';
const CHUNKED = 'Transfer-Encoding: chunked';
const BARE_LF = 'HTTP/1.1 200 OK\nContent-Length: 4\n\npage';

const READABLE = Object.entries({
  'bare LF': BARE_LF,
  'a folded header': `${head('X: a', '\tb', LENGTH)}page`,
  'a line without a colon': `${head('nonsense', LENGTH)}page`,
  'a blank in a name': `${head('X Y: a', 'Content-Length : 4')}page`,
  'a name in GBK': `${head(LENGTH, '\xd6\xd0: a')}page`,
  'control characters in a value': `${head('X: a\x01\0b', LENGTH)}page`,
  'a length given twice': `${head(LENGTH, LENGTH)}page`,
  'a list of lengths': `${head('Content-Length: 4, 4')}page`,
  'a senseless length': `${head('Content-Length: -1')}page`,
  'a length beside chunks': `${head('Content-Length: 99', CHUNKED)}4\r\npage\r\n0\r\n\r\n`,
  'chunked given twice': `${head(CHUNKED, CHUNKED)}4\r\npage\r\n0\r\n\r\n`,
  'padded chunk sizes': `${head(CHUNKED)}4  \npage\n0\n\n`,
  'chunk extensions and trailers': `${head(CHUNKED)}2;a=b\r\npa\r\n2\r\nge\r\n0\r\nX: y\r\n\r\n`,
  'bytes past the length': `${head(LENGTH)}page and more`,
  'no length': 'HTTP/1.0 200\r\n\r\npage',
  'a lower-case status line after blank ones': '\r\n\r\nhttp/1.1  200 ok\r\n\r\npage',
  'a byte order mark first': `\xef\xbb\xbf${head(LENGTH)}page`,
  'an unasked 100 Continue': `HTTP/1.1 100 Continue\r\n\r\n${head(LENGTH)}page`,
  'early hints': `HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n${head(LENGTH)}page`,
  'an offer to upgrade': `${head('Upgrade: h2', 'Connection: Upgrade', LENGTH)}page`,
  '100 kB of headers': `${head(`X: ${'a'.repeat(100_000)}`, LENGTH)}page`,
});

test.each(READABLE)('reads %s', async (_, text) => {
  const server = await startRaw((socket) => socket.end(text, 'latin1'));
  const { status, body } = await (await open()).send(server);
  expect([status, String(body)]).toEqual([200, 'page']);
});

test.each([
  ['two different lengths', `${head(LENGTH, 'Content-Length: 2')}page`, 'bad-response'],
  ['a broken chunk', `${head(CHUNKED)}2\r\npage\r\n0\r\n\r\n`, 'bad-response'],
  ['another protocol', 'SSH-2.0-Test\r\n', 'bad-response'],
  ['a sloppy response cut short', BARE_LF.slice(0, -1), 'connection'],
])('refuses %s', async (_, text, fault) => {
  const server = await startRaw((socket) => socket.end(text));
  await expect((await open()).send(server)).rejects.toMatchObject({ fault });
});

test('a sloppy server is asked once for each page, over one connection', async () => {
  const turns: number[] = [];
  const server = await startRaw(
    (socket, turn) => turns.push(turn) && socket.write(BARE_LF.replace('\n', '\nX: a\n  b\n')),
  );
  const client = await open();
  for (let i = 0; i < 3; i++) expect((await client.send(server)).headers.x).toBe('a b');
  expect(turns).toEqual([0, 1, 2]);
});

test('a POST to a sloppy server is sent once', async () => {
  const { url, requests } = await startRaw((socket) => socket.write(BARE_LF));
  expect(String((await (await open()).send({ url, method: 'POST', body: 'é' })).body)).toBe('page');
  expect(requests).toEqual([expect.stringMatching(/^POST \/ HTTP\/1.1\r\n.*content-length: 2\r\n.*\r\n\xc3\xa9$/s)]);
});

function parse(pieces: string[]): string {
  let seen = '';
  const parser = new H1Parser('GET', {
    onHead: (found) => {
      seen += JSON.stringify(found);
    },
    onData: (chunk) => {
      seen += chunk.toString('latin1');
    },
  });
  try {
    for (const piece of pieces) parser.push(Buffer.from(piece, 'latin1'));
  } catch (error) {
    if (!(error instanceof HttpError)) throw error;
    seen += error.message;
  }
  return `${seen} ${parser.mayEnd}`;
}

test('the parser reads damaged responses the same however they are split', () => {
  const response = fc.constantFrom(...READABLE.map(([, text]) => text).filter((text) => text.length < 200));
  const noise = fc.constantFrom('', '\n', '\r', ' ', '0', ':', 'f', '\0');
  const property = fc.property(response, fc.nat(80), noise, (whole, at, inserted) => {
    const text = whole.slice(0, at) + inserted + whole.slice(at);
    return parse([text]) === parse([...text]);
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 1000) });
});
