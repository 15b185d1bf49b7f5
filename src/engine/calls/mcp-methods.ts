import { INTERNAL_ERROR, INVALID_PARAMS, ProtocolError } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { isRecord, type JsonObject, recordIn } from '../../contracts/json.js';
import { storable } from '../../platform/text.js';
import { Problem } from '../../platform/errors/problem.js';
import { Toolsets } from '../toolset/toolsets.js';
import { rpcFailure, ServiceError } from '../upstream/failure.js';
import type { Call } from './call.js';
import { Calls } from './calls.js';
import { Content } from './content.js';
import { asKnownItem } from './replies.js';

export type CallContext = Pick<Call, 'node' | 'front' | 'view' | 'caller' | 'frameId' | 'isCallerGone'>;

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

/** A node as an MCP server with nothing adapted, for hosts and for `standard` endpoints alike. */
@Injectable()
export class McpMethods {
  constructor(
    private readonly toolsets: Toolsets,
    private readonly calls: Calls,
    private readonly content: Content,
  ) {}

  /** @throws ProtocolError */
  async answer(method: McpMethod, params: JsonObject, context: CallContext): Promise<object> {
    try {
      return await this.route(method, params, context);
    } catch (error) {
      if (error instanceof ServiceError) throw rpcFailure(error.rpcError);
      if (!(error instanceof Problem)) throw error;
      throw new ProtocolError(error.status < 500 ? INVALID_PARAMS : INTERNAL_ERROR, error.message);
    }
  }

  private async route(method: McpMethod, params: JsonObject, context: CallContext): Promise<object> {
    const { node, view, caller } = context;
    const { tools, library } = this.toolsets.of(node, view);
    switch (method) {
      case 'tools/list':
        return { tools };
      case 'tools/call':
        return this.callTool(callOf(params, context));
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
    const { result, rpcError } = await this.calls.reply(call);
    if (rpcError) throw rpcFailure(rpcError);
    return Array.isArray(result.content) ? { ...result, content: result.content.map(asKnownItem) } : result;
  }
}

export function callOf(
  { name, arguments: args, _meta, serialNumber }: JsonObject,
  context: CallContext,
): Call {
  if (typeof name !== 'string') throw new ProtocolError(INVALID_PARAMS, 'A call needs the name of a tool.');
  // These speak of the caller's own connection. Its progress token would be taken for another caller's.
  const meta = isRecord(_meta)
    ? Object.entries(_meta).filter(
        ([key]) => key !== 'progressToken' && !key.startsWith('io.modelcontextprotocol/'),
      )
    : [];
  return {
    name,
    arguments: recordIn(args),
    meta: meta.length ? Object.fromEntries(meta) : undefined,
    speaker: context.front === 'endpoint' ? speakerOf(recordIn(_meta), serialNumber) : undefined,
    ...context,
  };
}

const idOf = (value: unknown): string | null =>
  ((typeof value === 'string' || typeof value === 'number') && storable(String(value).slice(0, 200))) || null;

const speakerOf = (meta: JsonObject, serialNumber: unknown): Call['speaker'] => ({
  agentId: idOf(meta.agentId),
  serialNumber: idOf(serialNumber) ?? idOf(meta.serialNumber),
});
