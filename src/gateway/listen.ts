import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { codeOf, StartupError } from '../reporting/problem.js';
import type { Settings } from '../settings/settings.js';

export interface Listener {
  server: Server;
  /** Where a browser on this machine finds us. */
  url: string;
  /** Until this is called, every request gets 503. */
  serve(handler: RequestListener): void;
}

/** Takes the port before the database is opened, so that a port in use stops the start with nothing changed. */
export async function listen({ host, port }: Settings): Promise<Listener> {
  let handle: RequestListener = (_, response) =>
    response.writeHead(503, { 'retry-after': '1' }).end('Switchboard is starting.\n');
  const server = createServer((request, response) => handle(request, response)).listen(port, host);
  await once(server, 'listening').catch((error) => {
    throw new StartupError(
      codeOf(error) === 'EADDRINUSE'
        ? `Port ${port} is already in use on ${host}: stop the program that has it, or choose another with --port.`
        : `Cannot listen on port ${port} of ${host} (${codeOf(error)}): choose another with --host or --port.`,
    );
  });
  const name = host === '0.0.0.0' || host === '::' ? 'localhost' : host.includes(':') ? `[${host}]` : host;
  return {
    server,
    url: `http://${name}:${(server.address() as AddressInfo).port}`,
    serve: (handler) => (handle = handler),
  };
}
