import { LATEST_PROTOCOL_VERSION, SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { MCP_CAPABILITIES, MCP_METHODS, McpMethods } from '../../engine/calls/mcp-methods.js';
import type { NodeRecord } from '../../engine/state/records.js';
import { StatusStore } from '../../engine/state/status-store.js';
import { endpointViewOf, Toolsets } from '../../engine/toolset/toolsets.js';
import { log } from '../../platform/logging/log.js';
import { product } from '../../platform/settings/product.js';
import type { Exchange } from './dispatcher.js';
import { endpointCaller } from './endpoint-caller.js';

/** A busy node must not rewrite its status with every call. */
const CALL_STAMP_MS = 60_000;

/** The MCP server that an endpoint sees. No method depends on an earlier one, since relays skip the handshake. */
@Injectable()
export class EndpointMethods {
  constructor(
    private readonly toolsets: Toolsets,
    private readonly mcp: McpMethods,
    private readonly statuses: StatusStore,
  ) {}

  /** Undefined for a method that this node's endpoint does not have. */
  answer(node: NodeRecord, exchange: Exchange, isGone: () => boolean): object | undefined {
    const { method, params } = exchange.request;
    const view = endpointViewOf(node);
    if (method === 'ping') return {};
    if (method === 'initialize') {
      const protocolVersion =
        SUPPORTED_PROTOCOL_VERSIONS.find((version) => version === params.protocolVersion) ??
        LATEST_PROTOCOL_VERSION;
      return {
        protocolVersion,
        capabilities: view === 'voice' ? { tools: {} } : MCP_CAPABILITIES,
        serverInfo: product,
      };
    }
    if (method === 'tools/list') return this.list(node);
    if (method === 'tools/call') this.stampCall(node);
    const known = MCP_METHODS.find((each) => each === method);
    if (!known || (view === 'voice' && known !== 'tools/call')) return undefined;
    return this.mcp.answer(known, params, node, endpointCaller(node, exchange, isGone));
  }

  private list(node: NodeRecord): object {
    const { tools } = this.toolsets.of(node);
    this.statuses.report(node.id, { lastListedAt: new Date() });
    log.info({ node: node.name }, `Listed ${tools.length} tools`);
    return { tools };
  }

  private stampCall({ id }: NodeRecord): void {
    // The clock may have been set back.
    if (Math.abs(Date.now() - Number(this.statuses.of(id).lastCalledAt)) > CALL_STAMP_MS)
      this.statuses.report(id, { lastCalledAt: new Date() });
  }
}
