import { randomUUID } from 'node:crypto';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  isInitializeRequest,
  isLegacyRequest,
  type McpHttpHandler,
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import type express from 'express';
import { LRUCache } from 'lru-cache';
import type { McpMethods } from '../../engine/calls/mcp-methods.js';
import type { EventBus } from '../../engine/state/event-bus.js';
import type { Registry } from '../../engine/state/registry.js';
import type { Toolsets } from '../../engine/toolset/toolsets.js';
import type { Principal } from '../../platform/http/principal.js';
import { ofLargestOwner } from '../../platform/shares.js';
import { DAY_MS } from '../../platform/time.js';
import { nodeServer } from './node-server.js';

/** A host whose session has given way gets 404, and starts a new one. */
const BOUNDS = { max: 2000, ttl: DAY_MS, updateAgeOnGet: true, ttlAutopurge: true };

const SESSIONS_PER_NODE = 100;

/**
 * A quiet event stream's first bytes are a keep-alive after 15 seconds. Until then Node would hold back its headers, and
 * the session would not notice that its host has hung up, and refuse it a new stream.
 */
function withOpeningComment(stream: Response, signal: AbortSignal): Response {
  const opening = new TransformStream({ start: (output) => output.enqueue(Buffer.from(': open\n\n')) });
  return new Response(stream.body?.pipeThrough(opening, { signal }), stream);
}

interface Session {
  nodeId: string;
  server: Server;
  transport: WebStandardStreamableHTTPServerTransport;
}

/** Serves nodes to MCP hosts over Streamable HTTP: with sessions in the 2025 protocol, and without in 2026-07-28. */
export class McpHosts {
  private readonly sessions = new LRUCache<string, Session>({
    ...BOUNDS,
    dispose: ({ server }) => void server.close(),
  });
  /** Each node that a host has used, with the toolset that its hosts last heard of. */
  private readonly served = new LRUCache<string, { modern: McpHttpHandler; fingerprint: string }>({
    ...BOUNDS,
    dispose: ({ modern }) => void modern.close(),
  });

  constructor(
    private readonly registry: Registry,
    private readonly toolsets: Toolsets,
    private readonly methods: McpMethods,
    bus: EventBus,
  ) {
    for (const event of ['nodes', 'services', 'profiles', 'preferences'] as const)
      bus.on(event, () => this.announceChanges());
  }

  close(): void {
    this.sessions.clear();
    this.served.clear();
  }

  serve(
    principal: Principal,
    nodeId: string,
    request: express.Request,
    response: express.Response,
  ): Promise<void> {
    this.registry.visibleNode(principal, nodeId);
    const modern = this.modernHandler(nodeId);
    const parsedBody: unknown = request.body;
    const fetch = async (web: Request): Promise<Response> =>
      (await isLegacyRequest(web, parsedBody))
        ? this.serveSession(nodeId, web, parsedBody)
        : modern.fetch(web, { parsedBody });
    return toNodeHandler({ fetch })(request, response, parsedBody);
  }

  private modernHandler(nodeId: string): McpHttpHandler {
    const known = this.served.get(nodeId);
    if (known) return known.modern;
    const fingerprint = this.fingerprintOf(nodeId);
    const modern = createMcpHandler(() => this.newServer(nodeId), { legacy: 'reject' });
    this.makeRoom(this.served, (id) => id);
    this.served.set(nodeId, { modern, fingerprint });
    return modern;
  }

  private async serveSession(nodeId: string, request: Request, parsedBody: unknown): Promise<Response> {
    if (isInitializeRequest(parsedBody)) {
      // So that one node's key cannot crowd out the hosts of the others. The most recently used come first.
      const own = [...this.sessions].filter(([, session]) => session.nodeId === nodeId);
      for (const [id] of own.slice(SESSIONS_PER_NODE - 1)) this.sessions.delete(id);
      const server = this.newServer(nodeId);
      const transport: Session['transport'] = new WebStandardStreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => {
          this.makeRoom(this.sessions, (_, session) => session.nodeId);
          this.sessions.set(id, { nodeId, server, transport });
        },
        onsessionclosed: (id) => void this.sessions.delete(id),
      });
      await server.connect(transport);
      return transport.handleRequest(request, { parsedBody });
    }
    const id = request.headers.get('mcp-session-id');
    const session = this.sessions.get(id ?? '');
    if (session?.nodeId === nodeId) {
      const response = await session.transport.handleRequest(request, { parsedBody });
      return request.method === 'GET' && response.ok
        ? withOpeningComment(response, request.signal)
        : response;
    }
    return Response.json(
      {
        jsonrpc: '2.0',
        id: null,
        error: { code: -32_001, message: 'No such session. Send initialize first.' },
      },
      { status: id ? 404 : 400 },
    );
  }

  /** In a full cache, the owner who has the most loses the entry that they have used least recently. */
  private makeRoom<Value extends object>(
    cache: LRUCache<string, Value>,
    nodeIdOf: (key: string, value: Value) => string,
  ): void {
    if (cache.size < cache.max) return;
    const [key] =
      ofLargestOwner(cache, (entry) => this.registry.nodes.get(nodeIdOf(...entry))?.owner.id).at(-1) ?? [];
    if (key) cache.delete(key);
  }

  private newServer(nodeId: string): Server {
    return nodeServer(() => this.registry.node(nodeId), this.methods);
  }

  private fingerprintOf(nodeId: string): string {
    return this.toolsets.of(this.registry.node(nodeId), 'apps').fingerprint;
  }

  private announceChanges(): void {
    const changed = new Set<string>();
    for (const [nodeId, known] of Array.from(this.served)) {
      if (!this.registry.nodes.has(nodeId)) this.served.delete(nodeId);
      else if (known.fingerprint !== this.fingerprintOf(nodeId)) {
        known.fingerprint = this.fingerprintOf(nodeId);
        changed.add(nodeId);
        for (const kind of ['tools', 'prompts', 'resources'] as const)
          known.modern.bus.publish({ kind: `${kind}_list_changed` });
      }
    }
    for (const [id, { nodeId, server }] of Array.from(this.sessions)) {
      if (!this.registry.nodes.has(nodeId)) this.sessions.delete(id);
      else if (changed.has(nodeId))
        void Promise.allSettled([
          server.sendToolListChanged(),
          server.sendPromptListChanged(),
          server.sendResourceListChanged(),
        ]);
    }
  }
}
