import type { CallToolResult } from '@modelcontextprotocol/client';
import type { JsonObject } from '../../contracts/json.js';
import type { Redact } from '../../platform/secrets/masking.js';
import type { CallRecord } from '../state/call-record.js';
import type { NodeRecord, ServiceRecord } from '../state/records.js';
import type { View } from '../toolset/toolset.js';
import type { CallerOptions } from '../upstream/connection.js';

export interface Call {
  node: NodeRecord;
  front: CallRecord['front'];
  view: View;
  name: string;
  arguments: JsonObject;
  meta?: JsonObject;
  caller?: CallerOptions;
  /** Set for a call from an App: the service that the App belongs to. */
  appOf?: string;
}

/** What was done to a call or its reply on the way. */
export type Adaptation = CallRecord['adaptations'][number];

/** How a call ended. */
export interface CallOutcome {
  outcome: CallRecord['outcome'];
  result: CallToolResult;
  /** Whether the result's text is wholly the gateway's own. */
  isOurText?: boolean;
  /** What the log says in place of that text, where the caller must not be told. */
  cause?: string;
  /** Where it went, or would have gone, and with what. */
  route?: { service: ServiceRecord; tool: string; arguments: JsonObject; redact: Redact };
}

export const failure = (
  outcome: CallOutcome['outcome'],
  text: string,
  route?: CallOutcome['route'],
): CallOutcome => ({
  outcome,
  route,
  isOurText: true,
  result: { content: [{ type: 'text', text }], isError: true },
});
