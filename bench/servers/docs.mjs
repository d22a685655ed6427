// The JDK's API pages behind nginx.
import { writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { docsCorpus, program, versionOf } from '../harness/install.mjs';
import { freePort, waitForPort } from './port.mjs';

function configuration(port) {
  const tempPaths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path temp;`);
  return `daemon off;
    ${process.getuid() === 0 ? `user ${userInfo().username};` : ''}
    pid nginx.pid;
    worker_processes 1;
    events { worker_connections 1024; }
    http {
      ${tempPaths.join(' ')}
      types { text/html html; image/svg+xml svg; }
      default_type application/octet-stream;
      access_log off;
      log_not_found off;
      sendfile on;
      tcp_nopush on;
      keepalive_requests 1000000;
      server {
        listen 127.0.0.1:${port};
        location /api/ { alias "${docsCorpus()}/"; }
        location / { return 404; }
      }
    }`;
}

/** Gives the site under `folder`: its `seed`, and the `pattern` of its URLs. */
export async function serveDocs(session, folder = '', firstPage = 'index.html') {
  const [nginx, dir, port] = [program('nginx'), session.folder(), await freePort()];
  writeFileSync(join(dir, 'nginx.conf'), configuration(port));
  const command = [nginx, '-p', dir, '-c', 'nginx.conf', '-e', 'stderr'];
  await waitForPort(session.spawn(command, { stdio: ['ignore', 'ignore', 'inherit'] }), port);
  session.findings.versions.push(`nginx ${versionOf(nginx, '-v')}`);
  const base = `http://127.0.0.1:${port}/api/${folder}`;
  return { seed: base + firstPage, pattern: `${base.replaceAll('.', '\\.')}.*` };
}
