import {
  INVALID_PARAMS,
  LATEST_PROTOCOL_VERSION,
  ProtocolError,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { Calls } from '../calls/calls.js';
import { log } from '../reporting/log.js';
import { isRecord } from '../settings/json.js';
import { product } from '../settings/product.js';
import { dialectOf, type NodeRecord } from '../store/records.js';
import { StatusStore } from '../store/status-store.js';
import { endpointViewOf, Toolsets } from '../toolset/toolsets.js';
import type { Handlers } from './json-rpc.js';

/** A busy node must not rewrite its status with every call. */
const CALL_STAMP_MS = 60_000;

/** The MCP server that an endpoint sees. No method depends on an earlier one, since relays skip the handshake. */
@Injectable()
export class EndpointMethods {
  constructor(
    private readonly toolsets: Toolsets,
    private readonly calls: Calls,
    private readonly statuses: StatusStore,
  ) {}

  of(node: NodeRecord): Handlers {
    return {
      initialize: ({ params }) => ({
        protocolVersion:
          SUPPORTED_PROTOCOL_VERSIONS.find((version) => version === params.protocolVersion) ??
          LATEST_PROTOCOL_VERSION,
        capabilities: { tools: { listChanged: dialectOf(node) === 'standard' } },
        serverInfo: product,
      }),

      ping: () => ({}),

      'tools/list': () => {
        const { tools } = this.toolsets.of(node);
        this.statuses.report(node.id, { lastListedAt: new Date() });
        log.info({ node: node.name }, `Listed ${tools.length} tools`);
        return { tools };
      },

      'tools/call': ({ id, params: { name, arguments: args, _meta } }) => {
        if (typeof name !== 'string')
          throw new ProtocolError(INVALID_PARAMS, 'A call needs the name of a tool.');
        const { lastCalledAt } = this.statuses.of(node.id);
        if (Date.now() - (lastCalledAt?.getTime() ?? 0) > CALL_STAMP_MS)
          this.statuses.report(node.id, { lastCalledAt: new Date() });
        const call = {
          node,
          front: 'endpoint' as const,
          view: endpointViewOf(node),
          name,
          arguments: isRecord(args) ? args : {},
          meta: isRecord(_meta) ? _meta : undefined,
        };
        return this.calls.callAsEndpoint(call, id);
      },
    };
  }
}
