import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { createServer as createSecureServer, type ServerOptions } from 'node:https';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';
import { SimulatedAgent } from './agent.js';
import { type Kind, traits } from './rules.js';

/** Plays a Xiaozhi endpoint on loopback, as strictly as the real one of its kind. */
export class SimulatedEndpoint {
  /** False for a relay behind a proxy that passes on only the path for tools. */
  servesDevices = true;
  private readonly agents = new Map<string, SimulatedAgent>();
  private readonly http: Server;
  private readonly server: WebSocketServer;

  private constructor(
    private readonly kind: Kind,
    private readonly tls?: ServerOptions,
  ) {
    this.http = tls ? createSecureServer(tls) : createServer();
    this.server = new WebSocketServer({
      server: this.http,
      verifyClient: ({ req }, decide) => {
        const isKnownPath = pathIn(req.url) === traits[kind].path || this.isDevicePath(req.url);
        if (!isKnownPath) decide(false, 400);
        // A relay lets any token through the upgrade, and only then closes.
        else decide(kind === 'relay' || this.agents.has(tokenIn(req.url)), 401);
      },
    }).on('connection', (socket, { url }) => {
      const agent = this.agents.get(tokenIn(url));
      if (!agent) socket.close(1008, 'token解密失败');
      else if (this.isDevicePath(url)) agent.acceptDevice(socket);
      else agent.accept(socket);
    });
  }

  private isDevicePath(url?: string): boolean {
    return this.kind === 'relay' && this.servesDevices && pathIn(url) === '/mcp_endpoint/call/';
  }

  static async start(kind: Kind, port = 0, tls?: ServerOptions): Promise<SimulatedEndpoint> {
    const endpoint = new SimulatedEndpoint(kind, tls);
    await once(endpoint.http.listen(port, '127.0.0.1'), 'listening');
    return endpoint;
  }

  get port(): number {
    return (this.http.address() as AddressInfo).port;
  }

  /** The address for a token, whether or not it is valid. */
  addressOf(token: string): string {
    return `${this.tls ? 'wss' : 'ws'}://127.0.0.1:${this.port}${traits[this.kind].path}?token=${encodeURIComponent(token)}`;
  }

  /** The agent of a token, which from now on is valid. */
  agent(token: string): SimulatedAgent {
    const agent = this.agents.get(token) ?? new SimulatedAgent(this.kind, this.addressOf(token));
    this.agents.set(token, agent);
    return agent;
  }

  close(): Promise<void> {
    for (const socket of this.server.clients) socket.terminate();
    this.http.closeAllConnections();
    return new Promise((resolve) => this.http.close(() => resolve()));
  }
}

const pathIn = (url = ''): string => new URL(url, 'ws://endpoint').pathname;
const tokenIn = (url = ''): string => new URL(url, 'ws://endpoint').searchParams.get('token') ?? '';
