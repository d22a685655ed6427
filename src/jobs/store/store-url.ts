import { UsageError } from '../../errors.js';
import type { DataSource } from '../../task/task.js';

export function parseStoreUrl(text: string): DataSource {
  try {
    const url = new URL(text);
    const [user, password, database] = [url.username, url.password, url.pathname.slice(1)].map(decodeURIComponent);
    if (url.protocol === 'mysql:' && url.hostname && user && database) {
      const host = url.hostname.replace(/^\[|\]$/g, '');
      const tls = url.searchParams.get('tls') === 'true';
      return { type: 'mysql', host, port: Number(url.port || 3306), user, password, database, tls };
    }
  } catch {
    // Refused below, without repeating a text that may hold a password.
  }
  throw new UsageError(
    'write the job store as mysql://USER:PASSWORD@HOST:PORT/DATABASE, with special characters %-encoded',
  );
}
