import type { IncomingMessage } from 'node:http';
import { type OnGatewayConnection, type OnGatewayInit, WebSocketGateway } from '@nestjs/websockets';
import type { WebSocket, WebSocketServer } from 'ws';
import { EventBus } from '../engine/state/event-bus.js';
import { Registry } from '../engine/state/registry.js';
import { Authenticator } from '../features/accounts/authenticator.js';
import { NodesService } from '../features/nodes/nodes.service.js';
import { ServicesService } from '../features/services/services.service.js';
import { Problem } from '../platform/errors/problem.js';
import { asProblem } from './problem.filter.js';

/** A listener that falls this far behind is dropped. It reconnects and reads the state afresh. */
const MAX_UNSENT_BYTES = 16 * 1024 * 1024;
const HEARTBEAT_MS = 20_000;
const ACCESS_REVOKED = 4401;
const TRY_AGAIN_LATER = 1013;

/** The live feed. docs/api.md describes its messages. */
@WebSocketGateway({ path: '/api/events', maxPayload: 1024 })
export class EventsGateway implements OnGatewayInit<WebSocketServer>, OnGatewayConnection<WebSocket> {
  private readonly listeners = new Map<WebSocket, IncomingMessage>();

  constructor(
    private readonly authenticator: Authenticator,
    private readonly registry: Registry,
    private readonly nodes: NodesService,
    private readonly services: ServicesService,
    private readonly bus: EventBus,
  ) {}

  afterInit(server: WebSocketServer): void {
    server.options.verifyClient = (
      { req }: { req: IncomingMessage },
      decide: (isAllowed: boolean, status?: number) => void,
    ) =>
      void this.authenticator.assertAllowed(req).then(
        () => decide(true),
        (error) => decide(false, asProblem(error).status),
      );

    const pushNodes = (ids: string[]): void =>
      this.push('nodes', () => changes(ids, this.registry.nodes, (node) => this.nodes.present(node)));
    this.bus.on('nodes', pushNodes).on('statuses', pushNodes);
    this.bus.on('services', (ids) =>
      this.push('services', () =>
        changes(ids, this.registry.services, (service) => this.services.present(service)),
      ),
    );
    this.bus.on('config', () => this.push('config', () => ({})));
    this.bus.on('logged', (count) => this.push('calls', () => ({ count })));
    this.bus.on('history', () => this.push('history', () => ({})));
    this.bus.on('access', () => {
      for (const [socket, request] of this.listeners)
        this.authenticator
          .assertAllowed(request)
          .catch((error) => socket.close(error instanceof Problem ? ACCESS_REVOKED : TRY_AGAIN_LATER));
    });
    // Keeps proxies from closing a quiet socket, and lets a page notice a dead one.
    setInterval(() => this.push('heartbeat', () => ({})), HEARTBEAT_MS).unref();
  }

  handleConnection(socket: WebSocket, request: IncomingMessage): void {
    this.listeners.set(socket, request);
    socket.once('close', () => this.listeners.delete(socket));
  }

  private push(event: string, describe: () => object): void {
    if (this.listeners.size === 0) return;
    const message = JSON.stringify({ event, data: describe() });
    for (const socket of this.listeners.keys()) {
      if (socket.bufferedAmount > MAX_UNSENT_BYTES) socket.terminate();
      else socket.send(message);
    }
  }
}

const changes = <T, Dto>(
  ids: string[],
  records: Map<string, T>,
  present: (record: T) => Dto,
): { items: Dto[]; deletedIds: string[] } => ({
  items: ids.flatMap((id) => records.get(id) ?? []).map(present),
  deletedIds: ids.filter((id) => !records.has(id)),
});
