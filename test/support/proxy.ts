import { once } from 'node:events';
import { createServer as createHttpServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

// Whatever host they are asked for, these proxies connect to 127.0.0.1, so a test can reach nothing else through them.
const LOOPBACK = '127.0.0.1';

export interface ProxyOptions {
  /** `user:password`. Without it anyone may pass. */
  credentials?: string;
  /** Makes an HTTP proxy an HTTPS one. */
  tls?: { key: Buffer; cert: Buffer };
  port?: number;
}

export interface TestProxy {
  /** Without credentials. */
  url: string;
  port: number;
  /** The URL of each forwarded request, and the `host:port` of each tunnel. */
  seen: string[];
  stop(): Promise<void>;
}

/** Listens on loopback until `stop` is called or the current test ends. */
export async function listen(server: Server, port = 0) {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('error', () => {}).on('close', () => sockets.delete(socket));
  });
  await once(server.listen(port, LOOPBACK), 'listening');
  const stop = (): Promise<void> =>
    new Promise((resolve) => {
      server.close(() => resolve());
      for (const socket of sockets) socket.destroy();
    });
  onTestFinished(stop);
  return { port: (server.address() as AddressInfo).port, sockets, stop };
}

/** A proxy that forwards plain requests and opens tunnels for CONNECT. */
export async function startHttpProxy({ credentials, tls, port }: ProxyOptions = {}): Promise<TestProxy> {
  const seen: string[] = [];
  const admits = ({ headers }: IncomingMessage): boolean =>
    !credentials || headers['proxy-authorization'] === `Basic ${Buffer.from(credentials).toString('base64')}`;
  const server = tls ? createHttpsServer(tls) : createHttpServer();
  server.on('request', (incoming, response) => {
    if (!admits(incoming)) return void response.writeHead(407).end();
    seen.push(incoming.url ?? '');
    forward(incoming, response);
  });
  server.on('connect', (incoming, client: Socket) => {
    if (!admits(incoming)) return void client.end('HTTP/1.1 407 Who are you\r\n\r\n');
    seen.push(incoming.url ?? '');
    splice(client, Number(incoming.url?.split(':').at(-1)), 'HTTP/1.1 200 OK\r\n\r\n', 'HTTP/1.1 502 No\r\n\r\n');
  });
  const listening = await listen(server, port);
  return { ...listening, seen, url: `${tls ? 'https' : 'http'}://${LOOPBACK}:${listening.port}` };
}

export async function startSocksProxy({ credentials, port }: ProxyOptions = {}): Promise<TestProxy> {
  const seen: string[] = [];
  const serve = async (client: Socket): Promise<void> => {
    const ask = async (answer: number[]): Promise<Buffer> => {
      client.write(Buffer.from(answer));
      return (await once(client, 'data'))[0];
    };
    await once(client, 'data');
    let message = await ask([5, credentials ? 2 : 0]);
    if (credentials) {
      const userEnd = 2 + message[1];
      const given = `${message.subarray(2, userEnd)}:${message.subarray(userEnd + 1)}`;
      if (given !== credentials) return void client.end(Buffer.from([1, 1]));
      message = await ask([1, 0]);
    }
    const host = message[3] === 3 ? message.subarray(5, -2).toString() : message.subarray(4, -2).join('.');
    const targetPort = message.readUInt16BE(message.length - 2);
    seen.push(`${host}:${targetPort}`);
    const reply = (code: number): Buffer => Buffer.from([5, code, 0, 1, 0, 0, 0, 0, 0, 0]);
    splice(client, targetPort, reply(0), reply(5));
  };
  const listening = await listen(
    createServer((client) => serve(client).catch(() => client.destroy())),
    port,
  );
  return { ...listening, seen, url: `socks5://${LOOPBACK}:${listening.port}` };
}

function forward(incoming: IncomingMessage, response: ServerResponse): void {
  const { port, pathname, search } = new URL(incoming.url ?? '');
  const { 'proxy-authorization': _, ...headers } = incoming.headers;
  const options = { host: LOOPBACK, port, path: pathname + search, method: incoming.method, headers, agent: false };
  const outgoing = request(options, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
  );
  incoming
    .pipe(outgoing)
    .on('error', () => (response.headersSent ? response.destroy() : response.writeHead(502).end()));
}

function splice(client: Socket, port: number, granted: string | Buffer, refused: string | Buffer): void {
  const target = connect(port, LOOPBACK, () => {
    client.write(granted);
    client.pipe(target).pipe(client);
  });
  target.on('error', () => (target.bytesWritten > 0 ? client.destroy() : client.end(refused)));
  client.on('error', () => {}).on('close', () => target.destroy());
}
