import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { waitFor } from '../harness/wait.mjs';

export async function freePort() {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address();
  await once(listener.close(), 'close');
  return port;
}

export function waitForPort(server, port) {
  return waitFor(`${server.spawnfile} to listen`, server, async () => {
    const socket = connect(port, '127.0.0.1');
    const connected = await once(socket, 'connect').catch(() => false);
    socket.destroy();
    return connected;
  });
}
