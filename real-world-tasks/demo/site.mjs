// A small news site on loopback, for the demo, the tutorial and the tests.
// To serve it by hand: node site.mjs [--port 8800] [--stories 30] [--redesigned]
import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';
import { story } from './stories.mjs';

const PER_PAGE = 10;
const toGbk = createMultibyteEncoder('gbk');

const frame = (title, charset, content) => `<!DOCTYPE html>
<html><head><meta charset="${charset}"><title>${title} - Riverside Daily</title></head>
<body><div id="menu"><a href="/">Home</a> <a href="/about.html">About</a> <a href="/private/drafts.html">Drafts</a></div>
${content}
<div id="footer">Riverside Daily is a made-up paper.</div></body></html>`;

const paragraphsOf = (item) => item.paragraphs.map((text) => `<p>${text}</p>`).join('\n');

const classic = (item) => `<div class="story"><h1 id="headline">${item.title}</h1>
<div class="meta"><span class="time">${item.published}</span> <span class="desk">${item.desk}</span>
<span class="views">Views: ${item.views}</span></div>
<div id="text">${paragraphsOf(item)}</div></div>`;

const modern = (item) => `<main><article class="post"><header><h2 class="post-title">${item.title}</h2>
<ul class="post-facts"><li class="post-desk">${item.desk}</li><li><time>${item.published}</time></li>
<li class="post-reads">Views: ${item.views}</li></ul></header>
<section class="post-body">${paragraphsOf(item)}</section></article></main>`;

function listPage(number, stories) {
  const newest = stories - (number - 1) * PER_PAGE;
  if (newest < 1) return undefined;
  const items = Array.from({ length: Math.min(PER_PAGE, newest) }, (_, index) => story(newest - index));
  const rows = items.map(({ id, title }) => `<li><a href="/news/${id}.html">${title}</a></li>`);
  const older = newest > PER_PAGE ? `<a class="next" href="/list/${number + 1}.html">Older</a>` : '';
  return frame('Latest news', 'utf-8', `<ul id="latest">\n${rows.join('\n')}\n</ul>${older}`);
}

function pageAt(path, { stories, redesigned }) {
  if (path === '/') return listPage(1, stories);
  if (path === '/about.html') return frame('About', 'utf-8', '<p>We report on a town that does not exist.</p>');
  const [, kind, number] = /^\/(list|news)\/([1-9]\d*)\.html$/.exec(path) ?? [];
  if (kind === 'list') return listPage(Number(number), stories);
  if (kind !== 'news' || Number(number) > stories) return undefined;
  const item = story(Number(number));
  const page = frame(item.title, item.chinese ? 'gb2312' : 'utf-8', (redesigned ? modern : classic)(item));
  return item.chinese ? toGbk(page) : page;
}

/** The site's `stories` and `redesigned` may be changed while it runs. */
export async function startNewsSite({ port = 0, stories = 30, redesigned = false } = {}) {
  const site = { stories, redesigned, requests: [] };
  const server = createServer(({ url }, response) => {
    site.requests.push(url);
    if (url === '/robots.txt') return response.end('User-agent: *\nDisallow: /private/\n');
    const page = pageAt(url, site);
    response.writeHead(page ? 200 : 404, { 'Content-Type': 'text/html' }).end(page ?? '<h1>Not found</h1>');
  }).listen(port, '127.0.0.1');
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(site, { origin, close: () => server.close().closeAllConnections() });
}

if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  const options = { port: { type: 'string' }, stories: { type: 'string' }, redesigned: { type: 'boolean' } };
  const { port = 8800, stories = 30, redesigned } = parseArgs({ options }).values;
  const { origin } = await startNewsSite({ port: Number(port), stories: Number(stories), redesigned });
  console.log(`Riverside Daily is at ${origin}/ until Ctrl-C.`);
}
