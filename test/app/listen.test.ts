import { once } from 'node:events';
import { WebSocket, WebSocketServer } from 'ws';
import { listen } from '../../src/app/listen.js';

test('a WebSocket opens only once requests are served', async () => {
  const listener = await listen({ host: '127.0.0.1', port: 0 } as any);
  const sockets = new WebSocketServer({ server: listener.server });
  const connect = async () => {
    const socket = new WebSocket(listener.url);
    await once(socket, 'open');
    socket.terminate();
    return 'open';
  };
  await expect(connect()).rejects.toThrow('socket hang up');
  listener.serve((_, response) => response.end());
  expect(await connect()).toBe('open');
  sockets.close();
  await listener.close();
});
