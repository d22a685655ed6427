// Stores the pages whose URLs match a pattern: their bodies in pages.bin, their URLs in urls.txt.
//   node crawlee-crawl.mjs PACKAGE_FOLDER SEED PATTERN CONCURRENCY
import { openSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const [installed, seed, pattern, concurrency] = process.argv.slice(2);
const { CheerioCrawler, log } = createRequire(import.meta.url)(installed);
const regexps = [new RegExp(`^${pattern}$`)];
const [bodies, urls] = [openSync('pages.bin', 'w'), openSync('urls.txt', 'w')];

log.setLevel(log.LEVELS.ERROR);
await new CheerioCrawler({
  minConcurrency: Number(concurrency),
  maxConcurrency: Number(concurrency),
  async requestHandler({ request, response, body, enqueueLinks }) {
    if (response.statusCode !== 200) return;
    writeFileSync(bodies, body);
    writeFileSync(urls, `${request.loadedUrl.split('#')[0]}\n`);
    await enqueueLinks({ regexps });
  },
}).run([seed]);
