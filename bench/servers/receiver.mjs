import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/** The far end of an HTTP sink. It takes `rowsPerSecond`, and awaits `onRows(rows)` for each batch. */
export async function startReceiver(session, rowsPerSecond, onRows) {
  const server = createServer(async (request, response) => {
    const rows = await json(request);
    await sleep((1000 * rows.length) / rowsPerSecond);
    await onRows(rows);
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  session.onClose(() => server.close());
  return `http://127.0.0.1:${server.address().port}/rows`;
}
