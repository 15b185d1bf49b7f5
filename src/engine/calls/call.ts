import type { CallToolResult } from '@modelcontextprotocol/client';
import { pick } from 'es-toolkit/object';
import type { JsonObject } from '../../contracts/json.js';
import type { Step } from '../../contracts/routine.js';
import type { KeyedRule, Verdict } from '../../contracts/rules.js';
import type { Redact } from '../../platform/secrets/redaction.js';
import type { CallRecord, CallStatus } from '../state/call-record.js';
import type { BindingRecord, NodeRecord, Owner, ServiceRecord } from '../state/records.js';
import type { ServedBinding } from '../state/registry.js';
import { type BuiltInEntry, isAdapted, type ServiceEntry, type Toolset } from '../toolset/entries.js';
import type { Answer, ServiceCaller } from '../upstream/client.js';
import type { RpcError } from '../upstream/failure.js';
import { type Caller, type ReplyLimits, voiceLimits } from './caller.js';
import type { Later } from './later.js';
import type { Speech } from './tickets.js';

export interface Call {
  node: NodeRecord;
  caller: Caller;
  name: string;
  arguments: JsonObject;
  meta?: JsonObject;
  /** The call of the built-in or the routine that made this one. A child is its node's own call, under that node's rules. */
  parent?: Call;
  /** The gate sets this when it holds the call, so that the log keeps one record from the question to the end. */
  requestId?: string;
  /** What a person has agreed to, for a call that was held. */
  consent?: Consent;
  /** Why the call must not run, where that is known before the rules are checked, as after a denial. */
  refusal?: string;
  /** Set for a call that is not to run now. It takes every step up to the run, and is then stored. */
  later?: Later;
  step?: RoutineStep;
  /** Set for a call that takes a ticket back to the Switchboard whose tool gave it. It has the arguments and the consent of that tool's call. */
  passOn?: { builtIn: string; args: JsonObject; isAnswer: boolean };
  /** Set for a routine that the gate has passed or held. */
  run?: Run;
  /** A routine and its steps share this in the log. */
  runId?: string;
  /** Takes a service's questions to the caller. A child uses its parent's. */
  questioner?: Questioner;
  /** The calls whose result this one fetches. If it turns out late, a repeat of any of them joins it. */
  standsFor?: Call[];
}

/** What makes a call a step of a routine. */
export interface RoutineStep {
  number: number;
  routine: string;
  /** The owner of the routine's service. */
  author: Owner;
  serviceId: string;
  /** The tool's name at its service. */
  tool: string;
  /** The arguments that hold a secret of the author's, as anyone else may see them. */
  masked: JsonObject;
}

export interface Questioner {
  ask(asker: ServiceCall, request: JsonObject, signal?: AbortSignal): Promise<Answer>;
  /** Sends the URL in a request to the node's owner. @returns whether it was sent */
  sendLink(asker: ServiceCall, request: JsonObject): Promise<boolean>;
}

/** How far a routine has come. It is stored with a routine that waits for a person or for its time. */
export interface Run {
  /** Set once it has begun or a person is asked about them, so that no edit changes what then runs. */
  steps?: Step[];
  /** These two are set once it has begun. With the id, the rests of two runs are never taken for one call. */
  id?: string;
  args?: JsonObject;
  /** The index of the next step. */
  from: number;
  /** The results that later steps use, by the number of their step. */
  results: Record<number, string>;
  /** By the number of the step. Number 0 is for the routine's own rule. */
  consents: Record<number, Consent>;
}

export interface Consent {
  /** `allow` is for a call for later that needed no consent when it was set. */
  verdict: Exclude<Verdict, 'refuse'>;
  /** What the person agreed to: a tool, by its service's own name, and the arguments that it would get. */
  target: { serviceId: string; tool: string; args: JsonObject; connection?: string; authorId: string };
  approvedBy?: string;
  deciderName?: string | null;
}

/** The tool of a service, with all that a call needs to reach it. */
export interface ServiceTool extends ServiceEntry, ServedBinding, Pick<Toolset, 'library' | 'builtInNames'> {
  client: ServiceCaller;
  /** What the profile fixes, where the node's own binding applies too. The profile's values win. */
  inherited?: Pick<BindingRecord, 'fixedArguments'> & Pick<ServiceEntry, 'rules'>;
}

export type ResolvedTool = ServiceTool | BuiltInEntry;

/** A call with its tool, and with the arguments that the tool would really get. */
export interface PreparedCall<Tool extends ResolvedTool = ResolvedTool> {
  call: Call;
  tool: Tool;
  args: JsonObject;
  /** Set for a routine: all its steps, the index of the next, and the calls that are still to come. */
  plan?: { steps: Step[]; from: number; calls: PlannedStep[] };
}

export type ServiceCall = PreparedCall<ServiceTool>;

export type RoutineCall = ServiceCall & Required<Pick<PreparedCall, 'plan'>>;

export interface PlannedStep extends ServiceCall {
  number: number;
  /** The waits before it. */
  afterSeconds: number;
  /** An argument that comes from an earlier result is not known yet, and only says where it will come from. */
  isKnown: boolean;
}

export const isRoutine = (prepared: PreparedCall): prepared is RoutineCall => prepared.plan !== undefined;

export const isForService = (prepared: PreparedCall): prepared is ServiceCall =>
  prepared.tool.kind === 'service';

/** How a call ended. */
export interface CallOutcome {
  status: CallStatus;
  result: CallToolResult;
  /** What a model gets in place of the result, where the tool's `select` has picked from it. */
  selected?: CallToolResult;
  /** What the log keeps in place of the result and the reply, where they quote arguments that the log masks. */
  logged?: CallToolResult;
  /** Whether the result's text is wholly the gateway's own. */
  isOurText?: boolean;
  /** For the log only: a cause that the caller must not learn, or why a `select` was not applied. */
  cause?: string;
  /** The JSON-RPC error that an MCP client gets in place of the result. */
  rpcError?: RpcError;
  /** The service's tool that the call was for, and its arguments, with the owner's codes masked. */
  route?: { service: ServiceRecord; tool: string; arguments: JsonObject; redact: Redact };
  /** Whether the call failed before it reached the service. */
  isUnsent?: boolean;
  /** The part of a rule that refused it, held it, or asked for the consent that it had. */
  rule?: KeyedRule;
  adaptations?: Adaptation[];
  /** Whether it only tells what has become of an earlier call, and so is no request of its own. */
  isFollowUp?: boolean;
  /** Whether a routine has something to say even where nobody waits for its reply. */
  hasNews?: boolean;
  /** Whether the service asked a question, and got no answer. */
  isUnanswered?: boolean;
  /** Set if it is a service's question. It is called when that is given to the caller. */
  onTold?: Speech['onTold'];
  /** The child call that had this outcome. The log shows it in place of its parent. */
  child?: Call;
}

/** The answer to a call that runs nothing, and fetches what an earlier call has left under a ticket. */
export interface Continuation {
  status: 'continued';
  speech: Speech | Promise<Speech>;
  ticketId?: string;
  /** Asks for only the items that match. */
  find?: string;
  /** Whether the call repeats the earlier one, in place of naming its ticket. */
  isRepeat?: boolean;
}

export type Ran = CallOutcome | Continuation;

/** What was done to a call or its reply on the way. */
export type Adaptation = CallRecord['adaptations'][number];

/** What the caller gets. */
export interface Reply extends Pick<CallOutcome, 'rpcError' | 'hasNews'> {
  /** How the call ended, which a relay's result does not show. A reply that only gives a ticket is `ok`. */
  status: CallOutcome['status'];
  result: CallToolResult;
  adaptations: Adaptation[];
  /** The service's whole result, where `result` is a selection from it. An App needs the whole. */
  whole?: CallToolResult;
}

export const failure = (status: CallOutcome['status'], text: string): CallOutcome => ({
  status,
  isOurText: true,
  result: { content: [{ type: 'text', text }], isError: true },
});

export const isGone = ({ caller }: Call): boolean => Boolean(caller.signal?.aborted || caller.isGone?.());

/** A caller may send a name of any length. */
export const shortNameOf = ({ name }: Call): string => name.slice(0, 100);

/** Whether the model named the tool through `use_tool`, and so may have guessed its parameters. */
export const mayBeGuessed = ({ parent, consent, step }: Call): boolean =>
  Boolean(parent && !consent && !step);

/** Whether its arguments are corrected and checked as a model's are. A step's may come from any text. */
export const isFitted = ({ caller, step }: Call): boolean => isAdapted(caller.view) || Boolean(step);

export const withoutStepSecrets = ({ step }: Call, args: JsonObject): JsonObject =>
  step ? { ...args, ...pick(step.masked, Object.keys(args)) } : args;

/** The limits for the gateway's own texts and for tickets, which are made for voice whoever reads them. */
export const textLimitsOf = ({ node, caller }: Call): ReplyLimits => caller.limits ?? voiceLimits(node);
