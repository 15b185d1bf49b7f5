import { type JSONRPCMessage, PROTOCOL_VERSION_META_KEY } from '@modelcontextprotocol/client';
import { headerValueOf } from '../../mcp/param-headers.js';

/** In MCP 2026-07-28, a request states its version, and its method and name are repeated in headers. */
export function modernHeadersOf(message: JSONRPCMessage): Record<string, string | undefined> | undefined {
  if (!('method' in message)) return undefined;
  const { _meta, name, uri, taskId } = message.params ?? {};
  const version = _meta?.[PROTOCOL_VERSION_META_KEY];
  if (typeof version !== 'string') return undefined;
  const subject = name ?? uri ?? taskId;
  return {
    'mcp-protocol-version': version,
    'mcp-method': message.method,
    'mcp-name': typeof subject === 'string' ? headerValueOf(subject) : undefined,
  };
}
