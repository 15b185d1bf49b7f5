import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type ListToolsResult,
  type Progress,
  type ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { JsonObject } from '../../contracts/json.js';
import { asProgram } from '../../engine/calls/caller.js';
import {
  MCP_CAPABILITIES,
  MCP_METHODS,
  type McpMethod,
  type McpMethods,
} from '../../engine/calls/mcp-methods.js';
import type { NodeRecord } from '../../engine/state/records.js';
import { APPS_EXTENSION, appsCapability } from '../../engine/toolset/apps.js';
import { paramHeaderFault } from '../../engine/upstream/mcp/param-headers.js';
import { product } from '../../platform/settings/product.js';

/** The SDK's server for one host, answering from the node as it is at each request. */
export function nodeServer(currentNode: () => NodeRecord, methods: McpMethods): Server {
  const server = new Server(product, { capabilities: { ...MCP_CAPABILITIES, extensions: appsCapability } });

  async function handle(
    { method, params = {} }: { method: McpMethod; params?: JsonObject },
    { mcpReq }: ServerContext,
  ): Promise<object> {
    const { signal, envelope, _meta, inputResponses } = mcpReq;
    // In MCP 2026-07-28, a host states these with every request, and before that once.
    const capabilities = ((envelope as JsonObject | undefined)?.[CLIENT_CAPABILITIES_META_KEY] ??
      server.getClientCapabilities() ??
      {}) as ClientCapabilities;
    const progressToken = _meta?.progressToken;
    const onProgress =
      progressToken === undefined
        ? undefined
        : (progress: Progress): void =>
            void mcpReq
              .notify({ method: 'notifications/progress', params: { ...progress, progressToken } })
              .catch(() => {});
    // The SDK also aborts its signal after the answer, when a call that has asked a question must stay open.
    const cancellation = new AbortController();
    const cancel = (): void => cancellation.abort();
    if (signal.aborted) cancel();
    signal.addEventListener('abort', cancel);
    const answering = methods
      .answer(method, params, currentNode(), {
        front: 'mcp',
        ...asProgram(capabilities.extensions?.[APPS_EXTENSION] ? 'apps' : 'plain'),
        signal: cancellation.signal,
        onProgress,
        input: { capabilities, inputResponses, requestState: mcpReq.requestState() },
      })
      .finally(() => signal.removeEventListener('abort', cancel));
    return envelope ? forModernProtocol(method, answering) : answering;
  }

  // Results are the services' own, which no type of ours can vouch for.
  for (const method of MCP_METHODS) server.setRequestHandler(method, handle as never);
  return server;
}

/** A service that speaks an older version may offer what MCP 2026-07-28 forbids. */
async function forModernProtocol(method: McpMethod, answering: Promise<object>): Promise<object> {
  const answer = await answering.catch((error: ProtocolError) => {
    if (method !== 'tools/call' || error.code !== Number(ProtocolErrorCode.UrlElicitationRequired))
      throw error;
    return {
      content: [{ type: 'text', text: `${error.message}\n${JSON.stringify(error.data)}` }],
      isError: true,
    };
  });
  if (method !== 'tools/list') return answer;
  return {
    tools: (answer as ListToolsResult).tools.filter(({ inputSchema }) => !paramHeaderFault(inputSchema)),
  };
}
