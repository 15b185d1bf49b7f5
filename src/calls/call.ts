import type { CallToolResult } from '@modelcontextprotocol/client';
import type { JsonObject } from '../settings/json.js';
import type { NodeRecord } from '../store/records.js';
import type { View } from '../toolset/toolset.js';

export interface Call {
  node: NodeRecord;
  view: View;
  name: string;
  arguments: JsonObject;
  meta?: JsonObject;
  signal?: AbortSignal;
}

/** What was done to a call or its reply on the way. */
export type Adaptation = 'renamed' | 'arguments' | 'cut' | 'ticket' | 'joined';

/** How a call ended. */
export interface Ending {
  /** `error` is the tool's own; `failed` is the service's or the line's; `refused` never left the gateway. */
  outcome: 'ok' | 'error' | 'failed' | 'refused';
  result: CallToolResult;
}

export const failure = (outcome: Ending['outcome'], text: string): Ending => ({
  outcome,
  result: { content: [{ type: 'text', text }], isError: true },
});
