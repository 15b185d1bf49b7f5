import {
  LATEST_PROTOCOL_VERSION,
  type Progress,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { isRecord } from '../../contracts/json.js';
import { Calls } from '../../engine/calls/calls.js';
import { callOf, MCP_CAPABILITIES, MCP_METHODS, McpMethods } from '../../engine/calls/mcp-methods.js';
import type { NodeRecord } from '../../engine/state/records.js';
import { StatusStore } from '../../engine/state/status-store.js';
import { endpointViewOf, Toolsets } from '../../engine/toolset/toolsets.js';
import { log } from '../../platform/logging/log.js';
import { product } from '../../platform/settings/product.js';
import type { Exchange } from './dispatcher.js';

/** A busy node must not rewrite its status with every call. */
const CALL_STAMP_MS = 60_000;

/** The MCP server that an endpoint sees. No method depends on an earlier one, since relays skip the handshake. */
@Injectable()
export class EndpointMethods {
  constructor(
    private readonly toolsets: Toolsets,
    private readonly calls: Calls,
    private readonly mcp: McpMethods,
    private readonly statuses: StatusStore,
  ) {}

  /** Undefined for a method that this node's endpoint does not have. */
  answer(node: NodeRecord, exchange: Exchange, isCallerGone: () => boolean): object | undefined {
    const { id, method, params } = exchange.request;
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
    if (view === 'voice')
      return method === 'tools/call'
        ? this.calls.call(callOf(params, { node, view, front: 'endpoint', frameId: id, isCallerGone }))
        : undefined;

    const known = MCP_METHODS.find((each) => each === method);
    const progressToken = isRecord(params._meta) ? params._meta.progressToken : undefined;
    const onProgress =
      progressToken === undefined
        ? undefined
        : (progress: Progress): void =>
            exchange.notify('notifications/progress', { ...progress, progressToken });
    return (
      known &&
      this.mcp.answer(known, params, {
        node,
        view,
        front: 'endpoint',
        isCallerGone,
        caller: { signal: exchange.cancellation(), onProgress },
      })
    );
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
