import type { CallToolResult } from '@modelcontextprotocol/client';
import type { JsonObject } from '../../contracts/json.js';
import type { KeyedRule } from '../../contracts/rules.js';
import type { Redact } from '../../platform/secrets/redaction.js';
import type { CallRecord } from '../state/call-record.js';
import { type BindingRecord, dialectOf, type NodeRecord, type ServiceRecord } from '../state/records.js';
import type { ServedBinding } from '../state/registry.js';
import type { BuiltInEntry, ServiceEntry, Toolset, View } from '../toolset/entries.js';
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
  /** What an endpoint says of who is speaking. */
  speaker?: Pick<CallRecord, 'agentId' | 'serialNumber'>;
  /** Set where the front itself refuses the call, which is then only answered and recorded. */
  refusal?: string;
  /** Set for a call from an App: the service that the App belongs to. */
  appOf?: string;
  /** Set for a reply that goes to the node's endpoint, or is to look as if it did: the id of its frame, which takes up room. */
  frameId?: string | number;
  /** Whether the socket that it came on has closed, so that no reply can arrive. */
  isCallerGone?: () => boolean;
  /** Set for a model's call in chat. On `/openai` a conversation has no id, and is known by its messages. */
  chat?: { conversationId?: string; userMessages: unknown[] };
  /** Set for a call that was held, and that someone has now agreed to. */
  consent?: Consent;
  /** Set for a call that came through `use_tool`, whose caller may not have seen the tool's parameters. */
  isRedirected?: boolean;
}

export interface Consent {
  verdict: 'confirm' | 'approve';
  /** What the person agreed to: a tool, by its service's own name, and the arguments that it would get. */
  target: { serviceId: string; tool: string; args: JsonObject; connection?: string; authorId: string };
  approvedBy?: string;
}

/** The tool of a service, with all that a call needs to reach it. */
export interface ServiceTool extends ServiceEntry, ServedBinding, Pick<Toolset, 'library' | 'builtInNames'> {
  /** Set where a node's own binding applies too: what its profile fixes, which has the last word. */
  inherited?: Pick<BindingRecord, 'fixedArguments'> & Pick<ServiceEntry, 'rules'>;
}

export type ResolvedTool = ServiceTool | BuiltInEntry;

/** A call with its tool, and with the arguments that the tool would really get. */
export interface PreparedCall<Tool extends ResolvedTool = ResolvedTool> {
  call: Call;
  tool: Tool;
  args: JsonObject;
}

export type ServiceCall = PreparedCall<ServiceTool>;

export const isForService = (prepared: PreparedCall): prepared is ServiceCall =>
  prepared.tool.kind === 'service';

/** How a call ended. */
export interface CallOutcome {
  status: CallRecord['outcome'];
  result: CallToolResult;
  /** What a model gets in place of the result, where the tool's `select` has picked from it. */
  selected?: CallToolResult;
  /** Whether the result's text is wholly the gateway's own. */
  isOurText?: boolean;
  /** What the log says in place of that text, where the caller must not be told. Or why a `select` was not applied. */
  cause?: string;
  /** Set where an MCP client is due a JSON-RPC error in place of the result. */
  rpcError?: RpcError;
  /** Where it went, or would have gone, and with what. The owner's codes are masked. */
  route?: { service: ServiceRecord; tool: string; arguments: JsonObject; redact: Redact };
  /** Set where the service did not take it. */
  isUnsent?: boolean;
  /** The part of a rule that refused it, held it, or asked for the consent that it had. */
  rule?: KeyedRule;
  adaptations?: Adaptation[];
  /** Set where a built-in made another call, which is recorded in its place. */
  forwarded?: Call;
}

/** In place of an outcome of its own, a call may go on with what an earlier call has left under a ticket. */
export interface Continuation {
  status: 'continued';
  speech: Speech | Promise<Speech>;
  ticketId?: string;
  /** Asks for only the items that match. */
  find?: string;
  /** Set if it repeats the earlier call, and does not name its ticket. */
  isRepeat?: boolean;
}

/** What was done to a call or its reply on the way. */
export type Adaptation = CallRecord['adaptations'][number];

/** What the caller gets. */
export interface Reply extends Pick<CallOutcome, 'rpcError'> {
  result: CallToolResult;
  adaptations: Adaptation[];
  /** Set where the result is a selection: the whole, which an App needs. */
  whole?: CallToolResult;
  /** Also where the result lacks the flag, as on a relay. */
  isError?: boolean;
  /** Whether the call waits for a person. */
  isHeld?: boolean;
}

export const failure = (status: CallOutcome['status'], text: string): CallOutcome => ({
  status,
  isOurText: true,
  result: { content: [{ type: 'text', text }], isError: true },
});

/** A caller may send a name of any length. */
export const shortNameOf = ({ name }: Call): string => name.slice(0, 100);

/** A relay starts each request id with a uuid of the device's connection. No other endpoint tells devices apart. */
export const deviceOf = ({ node, frameId }: Call): string | undefined =>
  dialectOf(node) === 'relay' ? /^(.+?)_[ns]_/.exec(String(frameId))?.[1] : undefined;

export const isSpoken = ({ view, frameId }: Call): boolean => view === 'voice' && frameId !== undefined;

/** A reply's frame, but for its id and its text. */
const FRAME_BYTES = '{"jsonrpc":"2.0","id":,"result":{"content":[{"type":"text","text":""}],"isError":true}}'
  .length;

/** How many bytes the text of one reply may take, as it stands in a JSON string. */
export const roomFor = ({ node, frameId = 0 }: Pick<Call, 'node' | 'frameId'>): number =>
  node.maxReplyBytes - FRAME_BYTES - Buffer.byteLength(JSON.stringify(frameId));
