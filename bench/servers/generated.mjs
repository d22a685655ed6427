import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { hostAddress, pagePath, SMALL_PAGES } from './generated-pages.mjs';

const SERVER = fileURLToPath(new URL('generated-server.mjs', import.meta.url));

/**
 * Serves `settings.pages` pages, which are SMALL_PAGES unless it says otherwise. Replies wait `delayMs`, from page
 * `firstDelayed` on. `status()` gives the pages `served`, the time `firstServedAt`, and the server's `cpu` seconds.
 */
export async function serveGenerated(session, settings) {
  const site = { ...SMALL_PAGES, ...settings };
  const stdio = ['ignore', 'ignore', 'inherit', 'ipc'];
  const server = session.spawn([process.execPath, SERVER, JSON.stringify(site)], { stdio });
  const life = new AbortController();
  server.on('exit', () => life.abort(new Error('The site server ended')));
  const reply = async () => (await once(server, 'message', { signal: life.signal }))[0];
  const { port } = await reply();
  return {
    ...site,
    seed: `http://${hostAddress(0)}:${port}${pagePath(0)}`,
    pattern: `http://127\\.0\\.1\\.\\d+:${port}/.*`,
    status({ reset = false } = {}) {
      server.send({ reset });
      return reply();
    },
  };
}
