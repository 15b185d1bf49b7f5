import { once } from 'node:events';
import { createServer, type RequestListener, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import pTimeout from 'p-timeout';
import { codeOf, StartupError } from '../platform/errors/problem.js';
import { urlOf } from '../platform/http/addresses.js';
import type { Settings } from '../platform/settings/settings.js';

const DRAIN_MS = 5000;

export interface Listener {
  server: Server;
  /** Where a browser on this machine finds us. */
  url: string;
  /** Until this is called, every request gets 503 and no WebSocket opens. */
  serve(handler: RequestListener): void;
  /** Refuses new requests, and gives those in progress a while to end. */
  close(): Promise<void>;
}

const unavailable =
  (reason: string): RequestListener =>
  (_, response) =>
    response.writeHead(503, { 'retry-after': '1', connection: 'close' }).end(`Switchboard is ${reason}.\n`);

/** Takes the port before the database is opened, so that a port in use stops the start with nothing changed. */
export async function listen({ host, port }: Settings): Promise<Listener> {
  const unanswered = new Set<ServerResponse>();
  let handle = unavailable('starting');
  const server = createServer((request, response) => {
    unanswered.add(response.once('close', () => unanswered.delete(response)));
    handle(request, response);
  }).listen(port, host);
  // A page reads everything afresh when its live feed opens, so the feed must not open before the API does.
  const refuseUpgrade = (_: unknown, socket: Duplex): void => void socket.destroy();
  server.on('upgrade', refuseUpgrade);
  await once(server, 'listening').catch((error) => {
    throw new StartupError(
      codeOf(error) === 'EADDRINUSE'
        ? `Port ${port} is already in use on ${host}: stop the program that has it, or choose another with --port.`
        : `Cannot listen on port ${port} of ${host} (${codeOf(error)}): choose another with --host or --port.`,
    );
  });
  return {
    server,
    url: urlOf(host, (server.address() as AddressInfo).port),
    serve(handler) {
      handle = handler;
      server.off('upgrade', refuseUpgrade);
    },
    // The server's own closing waits for connections, which a browser keeps open for as long as it likes.
    async close() {
      handle = unavailable('stopping');
      server.close();
      const answers = [...unanswered].map((response) => once(response, 'close'));
      await pTimeout(Promise.allSettled(answers), { milliseconds: DRAIN_MS, message: false });
      server.closeAllConnections();
    },
  };
}
