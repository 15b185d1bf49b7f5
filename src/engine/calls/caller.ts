import type { CallRecord } from '../state/call-record.js';
import type { NodeRecord } from '../state/records.js';
import type { View } from '../toolset/entries.js';
import { endpointViewOf } from '../toolset/toolsets.js';
import type { CallerOptions } from '../upstream/client.js';

/** Who makes a call, how large and how late its reply may be, and how a person agrees to it. */
export interface Caller extends CallerOptions {
  front: CallRecord['front'];
  /** For a schedule, the front that set it. */
  setBy?: CallRecord['front'];
  view: View;
  /** Tells the callers of one front apart: a relay's device, a conversation, or the service of an App. */
  id?: string;
  /** With limits, a reply is one text, and a ticket stands for what does not fit. Null takes the whole result. */
  limits: ReplyLimits | null;
  agrees: Agreement;
  /** What an endpoint says about who is speaking, for the log. */
  speaker?: Pick<CallRecord, 'agentId' | 'serialNumber'>;
  /** Whether the caller's socket has closed, so that no reply can arrive. */
  isGone?: () => boolean;
  /** Gives the node as this caller has it, for a call that outlasts an edit. A chat switches services off. */
  adapt?: (node: NodeRecord) => NodeRecord;
}

export interface ReplyLimits {
  /** The size of the text, as it stands in a JSON string. */
  textBytes: number;
  deadlineMs: number;
}

/** How a caller passes on a person's yes to a call that was held for confirmation. */
export type Agreement =
  /** It calls `confirm_call`, late enough for a person to have answered. */
  | { by: 'program' | 'voice' }
  /** Nobody is there to ask, so a call that would be held is refused. */
  | { by: 'nobody' }
  /** It calls `confirm_call` after a further message of the user. With `repeat`, the same call again counts too. */
  | { by: 'message' | 'repeat'; userMessages: unknown[] };

/** The size of a reply's frame without its id and its text. */
const FRAME_BYTES = '{"jsonrpc":"2.0","id":,"result":{"content":[{"type":"text","text":""}],"isError":true}}'
  .length;

/** @param idBytes the size of the request's id, which the reply repeats */
export const voiceLimits = ({ maxReplyBytes, deadlineMs }: NodeRecord, idBytes = 1): ReplyLimits => ({
  textBytes: maxReplyBytes - FRAME_BYTES - idBytes,
  deadlineMs,
});

/** The terms of a program, which takes any result and asks its own user. */
export const asProgram = (view: View): Pick<Caller, 'view' | 'limits' | 'agrees'> => ({
  view,
  limits: null,
  agrees: { by: 'program' },
});

/** The terms of a node's endpoint. The tester and chat take them to show what a speaker would get. */
export const asEndpoint = (node: NodeRecord, idBytes?: number): Pick<Caller, 'view' | 'limits' | 'agrees'> =>
  endpointViewOf(node) === 'voice'
    ? { view: 'voice', limits: voiceLimits(node, idBytes), agrees: { by: 'voice' } }
    : asProgram('plain');

/** Whether a model reads the result. The API's default view has a speaker's names, but a program reads it. */
export const isModel = ({ front, view, limits }: Caller): boolean =>
  view === 'chat' || (view === 'voice' && (front !== 'api' || limits !== null));
