import { INTERNAL_ERROR, INVALID_PARAMS, ProtocolError } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { isRecord, type JsonObject, recordIn } from '../../contracts/json.js';
import { Problem } from '../../platform/errors/problem.js';
import type { NodeRecord } from '../state/records.js';
import { CALLER_META } from '../toolset/passed-built-ins.js';
import { Toolsets } from '../toolset/toolsets.js';
import { rpcFailure, ServiceError } from '../upstream/failure.js';
import type { Call } from './call.js';
import type { Caller } from './caller.js';
import { Calls } from './calls.js';
import { Content } from './content.js';
import { asKnownItem } from './replies.js';

/** What a node offers to a plain MCP client. It always declares all of it, since a binding can be added at any time. */
export const MCP_CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true },
  completions: {},
};

export const MCP_METHODS = [
  'tools/list',
  'tools/call',
  'prompts/list',
  'prompts/get',
  'resources/list',
  'resources/templates/list',
  'resources/read',
  'completion/complete',
] as const;
export type McpMethod = (typeof MCP_METHODS)[number];

/** A node as an MCP server, for hosts and endpoints alike. */
@Injectable()
export class McpMethods {
  constructor(
    private readonly toolsets: Toolsets,
    private readonly calls: Calls,
    private readonly content: Content,
  ) {}

  /** @throws ProtocolError */
  async answer(method: McpMethod, params: JsonObject, node: NodeRecord, caller: Caller): Promise<object> {
    try {
      return await this.route(method, params, node, caller);
    } catch (error) {
      if (error instanceof ServiceError) throw rpcFailure(error.rpcError);
      if (!(error instanceof Problem)) throw error;
      throw new ProtocolError(error.status < 500 ? INVALID_PARAMS : INTERNAL_ERROR, error.message);
    }
  }

  private async route(
    method: McpMethod,
    params: JsonObject,
    node: NodeRecord,
    caller: Caller,
  ): Promise<object> {
    if (method === 'tools/call') return this.callTool(callOf(params, node, caller));
    const { tools, library } = this.toolsets.of(node, caller.view);
    switch (method) {
      case 'tools/list':
        return { tools };
      case 'prompts/list':
        return { prompts: library.prompts };
      case 'prompts/get':
        return this.content.getPrompt(node, params, caller);
      case 'resources/list':
        return { resources: library.resources };
      case 'resources/templates/list':
        return { resourceTemplates: library.resourceTemplates };
      case 'resources/read':
        return this.content.readResource(node, params, caller);
      case 'completion/complete':
        return this.content.complete(node, params, caller);
    }
  }

  private async callTool(call: Call): Promise<object> {
    const { result, rpcError } = await this.calls.call(call);
    if (rpcError) throw rpcFailure(rpcError);
    return Array.isArray(result.content) ? { ...result, content: result.content.map(asKnownItem) } : result;
  }
}

function callOf({ name, arguments: args, _meta }: JsonObject, node: NodeRecord, caller: Caller): Call {
  if (typeof name !== 'string') throw new ProtocolError(INVALID_PARAMS, 'A call needs the name of a tool.');
  // These keys describe the caller's own connection. The service would take its progress token for another caller's.
  const meta = isRecord(_meta)
    ? Object.entries(_meta).filter(
        ([key]) =>
          key !== 'progressToken' && key !== CALLER_META && !key.startsWith('io.modelcontextprotocol/'),
      )
    : [];
  return {
    node,
    caller,
    name,
    arguments: recordIn(args),
    meta: meta.length ? Object.fromEntries(meta) : undefined,
  };
}
