// The process that serves a generated site. It shares the cores with the crawler, so it speaks only as much HTTP as a
// GET needs, straight on the socket.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { hostAddress, pageMaker } from './generated-pages.mjs';

const NOT_FOUND = 'HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n';
const FOUND = 'HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: ';
const PAGE_REQUEST = /^GET \/section-\d+\/page-(\d+)\.html /;
/** A bigger site would not fit in memory, so its pages are made on request. */
const MOST_PREBUILT = 100_000;

const site = JSON.parse(process.argv[2]);
const { delayMs = 0, firstDelayed = 0 } = site;
let responseOf;
let served = 0;
let firstServedAt;

function responder(htmlOf) {
  const build = (n) => {
    const html = htmlOf(n);
    return `${FOUND}${html.length}\r\n\r\n${html}`;
  };
  if (site.pages > MOST_PREBUILT) return build;
  const responses = Array.from({ length: site.pages }, (_, n) => Buffer.from(build(n), 'latin1'));
  return (n) => responses[n];
}

function answer(socket, request) {
  const n = Number(PAGE_REQUEST.exec(request)?.[1]);
  let response = NOT_FOUND;
  if (n < site.pages) {
    response = responseOf(n);
    served++;
    firstServedAt ??= Date.now();
  }
  if (delayMs === 0 || n < firstDelayed) socket.write(response, 'latin1');
  else setTimeout(() => socket.write(response, 'latin1'), delayMs);
}

function accept(socket) {
  let unread = '';
  socket.on('error', () => socket.destroy());
  socket.on('data', (chunk) => {
    unread += chunk.toString('latin1');
    for (let end = unread.indexOf('\r\n\r\n'); end >= 0; end = unread.indexOf('\r\n\r\n')) {
      answer(socket, unread);
      unread = unread.slice(end + 4);
    }
  });
}

let port = 0;
for (let host = 0; host < site.hosts; host++) {
  const listener = createServer({ noDelay: true }, accept).listen(port, hostAddress(host));
  await once(listener, 'listening');
  port = listener.address().port;
}
responseOf = responder(pageMaker({ ...site, port }));
const cpuAtStart = process.cpuUsage();

process.on('disconnect', () => process.exit());
process.on('message', ({ reset }) => {
  const { user, system } = process.cpuUsage(cpuAtStart);
  process.send({ served, firstServedAt, cpu: (user + system) / 1e6 });
  if (reset) [served, firstServedAt] = [0, undefined];
});
process.send({ port });
