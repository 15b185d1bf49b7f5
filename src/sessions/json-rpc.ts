import {
  INTERNAL_ERROR,
  INVALID_PARAMS,
  METHOD_NOT_FOUND,
  ProtocolError,
  type RequestId,
} from '@modelcontextprotocol/client';
import { logError } from '../reporting/log.js';
import { isRecord, isTooDeep, parseJson } from '../settings/json.js';
import { limits } from '../settings/limits.js';

export interface Request {
  id: RequestId;
  method: string;
  params: Record<string, unknown>;
}

export type Handlers = Record<string, (request: Request) => object | Promise<object>>;

/**
 * Picks a request out of a frame. The SDK's parser is too strict for real endpoints, which send
 * `params: null` and put ids on notifications.
 */
export function parseRequest(frame: string): Request | undefined {
  const message = parseJson(frame);
  if (!isRecord(message)) return undefined;
  const { id, method, params } = message;
  if (typeof method !== 'string' || method.startsWith('notifications/')) return undefined;
  if (typeof id !== 'string' && typeof id !== 'number') return undefined;
  return { id, method, params: isRecord(params) ? params : {} };
}

/** Resolves with the one frame that answers the request. It never rejects. */
export async function answer(request: Request, handlers: Handlers): Promise<string> {
  const { id, method, params } = request;
  try {
    const handler = Object.hasOwn(handlers, method) ? handlers[method] : undefined;
    if (!handler) throw new ProtocolError(METHOD_NOT_FOUND, 'Method not found');
    if (isTooDeep(params))
      throw new ProtocolError(
        INVALID_PARAMS,
        `The request is nested past the limit of ${limits.nesting} levels.`,
      );
    return JSON.stringify({ jsonrpc: '2.0', id, result: await handler(request) });
  } catch (error) {
    const isExpected = error instanceof ProtocolError;
    if (!isExpected) logError(`Answering ${method}`, error);
    const { code, message } = isExpected ? error : { code: INTERNAL_ERROR, message: 'Internal error' };
    return JSON.stringify({ jsonrpc: '2.0', id, error: { code, message } });
  }
}
