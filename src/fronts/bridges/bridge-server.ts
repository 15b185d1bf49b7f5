import { type IncomingMessage, type Server, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { type ServerOptions, WebSocketServer } from 'ws';
import type { ServiceRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { Bridges, maxBytesFor } from '../../engine/upstream/bridges/bridges.js';
import { hashToken, takesSockets } from '../../engine/upstream/bridges/tokens.js';
import { Peers } from '../../platform/cluster/peers.js';

const OPTIONS = {
  noServer: true,
  clientTracking: false,
  // Compression would multiply what a socket costs in memory.
  perMessageDeflate: false,
  // A flood of frames on one socket must leave time for the others.
  allowSynchronousEvents: false,
  closeTimeout: 2000,
} as ServerOptions;

/** Takes the sockets that dial `/bridge/`, if their token is a service's. */
@Injectable()
export class BridgeServer implements BeforeApplicationShutdown {
  private isStopping = false;
  private readonly guesses = new RateLimiterMemory({ points: 30, duration: 60 });

  constructor(
    private readonly registry: Registry,
    private readonly bridges: Bridges,
    private readonly peers: Peers,
  ) {}

  serve(server: Server): void {
    server.on('upgrade', (request, socket, head) => {
      const url = URL.parse(request.url ?? '', 'ws://gateway');
      if (url && /^\/bridge\/?$/.test(url.pathname))
        void this.accept(url.searchParams.get('token') ?? '', request, socket, head);
    });
  }

  beforeApplicationShutdown(): void {
    this.isStopping = true;
  }

  private async accept(token: string, request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    socket.on('error', () => socket.destroy());
    let service = this.serviceOf(token);
    // A right token always gets in, or one script with an old address would lock out the others of its home.
    if (!service) {
      const { consumedPoints } = await this.guesses.penalty(request.socket.remoteAddress ?? '');
      if (consumedPoints > this.guesses.points) return refuse(socket, 429);
      // Another replica may have made the token a moment ago.
      await this.peers.catchUp().catch(() => {});
      service = this.serviceOf(token);
    }
    if (this.isStopping) return refuse(socket, 503);
    if (!service) return refuse(socket, 401);
    if (!this.bridges.hasRoom(service)) return refuse(socket, 429);
    const upgrader = new WebSocketServer({ ...OPTIONS, maxPayload: maxBytesFor(service.owner) });
    upgrader.handleUpgrade(request, socket, head, (accepted) =>
      this.bridges.attach(service, accepted, token),
    );
  }

  private serviceOf(token: string): ServiceRecord | undefined {
    const tokenHash = hashToken(token);
    return [...this.registry.services.values()].find(
      (each) => each.tokenHash === tokenHash && takesSockets(each),
    );
  }
}

function refuse(socket: Duplex, status: number): void {
  socket.end(
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`,
    () => socket.destroy(),
  );
}
