// The archives that extraction is timed on.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { decodeText } from '../../dist/http/charset.js';
import { measure } from '../harness/measure.mjs';
import { ourCrawl } from '../harness/ours.mjs';
import { writeArchive } from '../harness/pages.mjs';
import { Skip } from '../harness/session.mjs';
import { serveDocs } from '../servers/docs.mjs';

export async function docsArchive(session) {
  const dir = session.folder();
  await measure(session, ourCrawl(session, await serveDocs(session), { maxThreads: 32 }), dir);
  return join(dir, 'out', readdirSync(join(dir, 'out'))[0]);
}

/** Other people's pages, which the project may not hold, repeated up to `count`. */
export function realPagesArchive(session, count) {
  if (!process.env.REFERENCE_DATA) throw new Skip('set REFERENCE_DATA to a folder with `public/pages/*.html.gz`.');
  const folder = join(process.env.REFERENCE_DATA, 'public/pages');
  const pages = readdirSync(folder)
    .filter((name) => name.endsWith('.html.gz'))
    .map((name) => ({
      url: `http://example.org/${encodeURIComponent(name)}`,
      text: decodeText(gunzipSync(readFileSync(join(folder, name))), 'text/html').text.toString(),
    }));
  return writeArchive(session, count, (n) => pages[n % pages.length]);
}
