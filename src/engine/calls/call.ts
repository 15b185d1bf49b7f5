import type { CallToolResult } from '@modelcontextprotocol/client';
import type { JsonObject } from '../../contracts/json.js';
import type { Redact } from '../../platform/secrets/redaction.js';
import type { CallRecord } from '../state/call-record.js';
import type { BindingRecord, NodeRecord, ServiceRecord } from '../state/records.js';
import type { BuiltInEntry, ServiceEntry, View } from '../toolset/entries.js';
import { Library } from '../toolset/library.js';
import type { CallerOptions } from '../upstream/driver.js';
import type { RpcError } from '../upstream/failure.js';
import type { Speech } from './tickets.js';

export interface Call {
  node: NodeRecord;
  front: CallRecord['front'];
  view: View;
  name: string;
  arguments: JsonObject;
  meta?: JsonObject;
  caller?: CallerOptions;
  /** Set where the front itself refuses the call, which is then only answered and recorded. */
  refusal?: string;
  /** Set for a call from an App: the service that the App belongs to. */
  appOf?: string;
  /** Set for a reply that goes to the node's endpoint, or is to look as if it did: the id of its frame, which takes up room. */
  frameId?: string | number;
  /** Whether the socket that it came on has closed, so that no reply can arrive. */
  isCallerGone?: () => boolean;
}

/** The tool of a service, with all that a call needs to reach it. */
export interface ServiceTool extends ServiceEntry {
  binding: BindingRecord;
  service: ServiceRecord;
  library: Library;
}

export type ResolvedTool = ServiceTool | BuiltInEntry;

/** A call with its tool, and with the arguments that the tool would really get. */
export interface PreparedCall<Tool extends ResolvedTool = ResolvedTool> {
  call: Call;
  tool: Tool;
  args: JsonObject;
}

/** How a call ended. */
export interface CallOutcome {
  status: CallRecord['outcome'];
  result: CallToolResult;
  /** Whether the result's text is wholly the gateway's own. */
  isOurText?: boolean;
  /** What the log says in place of that text, where the caller must not be told. */
  cause?: string;
  /** Set where an MCP client is due a JSON-RPC error in place of the result. */
  rpcError?: RpcError;
  /** Where it went, or would have gone, and with what. */
  route?: { service: ServiceRecord; tool: string; arguments: JsonObject; redact: Redact };
}

/** In place of an outcome of its own, a call may go on with what an earlier call has left under a ticket. */
export interface Continuation {
  status: 'continued';
  speech: Speech | Promise<Speech>;
  ticketId?: string;
  /** Set if it repeats the earlier call, and does not name its ticket. */
  isRepeat?: boolean;
}

/** What was done to a call or its reply on the way. */
export type Adaptation = CallRecord['adaptations'][number];

/** What the caller gets. */
export interface Reply extends Pick<CallOutcome, 'rpcError'> {
  result: CallToolResult;
  adaptations: Adaptation[];
  /** Also where the result lacks the flag, as on a relay. */
  isError?: boolean;
}

export const failure = (status: CallOutcome['status'], text: string): CallOutcome => ({
  status,
  isOurText: true,
  result: { content: [{ type: 'text', text }], isError: true },
});

/** A caller may send a name of any length. */
export const shortNameOf = ({ name }: Call): string => name.slice(0, 100);
