import type { CallToolResult } from '@modelcontextprotocol/client';
import { isContainer, stringifyWith } from '../../contracts/json.js';
import type { Translate } from '../../contracts/language.js';
import { maskNamedValue } from '../../platform/secrets/masking.js';
import { storable } from '../../platform/text.js';
import { type CallRecord, isFailure } from '../state/call-record.js';
import { maskOwnersCodes } from '../state/fixed-secrets.js';
import {
  type Call,
  type CallOutcome,
  failure,
  isForService,
  type PreparedCall,
  type Reply,
  shortNameOf,
  withoutStepSecrets,
} from './call.js';
import type { RunningCall } from './in-flight.js';

const BODY_CHARACTERS = 4000;
const CAUSE_CHARACTERS = 400;
/** Masking looks this far past the clip, so that no secret is left half visible. */
const OVERLAP = 2000;

const READ_CHARACTERS = BODY_CHARACTERS + OVERLAP;

export interface Trace {
  call: Call;
  outcome: CallOutcome;
  reply: Reply;
  /** The time on the monotonic clock, since the wall clock can jump during a call. */
  startedAt: number;
}

/** A call as the log keeps it: secrets masked, large bodies clipped, or no bodies at all. */
export function recordOf({ call, outcome, reply, startedAt }: Trace, storeBodies: boolean): CallRecord {
  const { result, logged, route } = outcome;
  const status = outcome.isFollowUp ? 'continued' : outcome.status;
  const mask = (name: string, value: unknown): unknown =>
    maskNamedValue(name, typeof value === 'string' && route ? route.redact(value) : value);
  const words = (text?: string, length?: number): string | null =>
    text === undefined ? null : clip(mask('', text.slice(0, READ_CHARACTERS)) as string, text, length);
  const body = (value?: object, known?: string): string | null => {
    if (!storeBodies || !value) return null;
    const json = known ?? JSON.stringify(value);
    return clip(stringifyWith(json.length > READ_CHARACTERS ? startOf(value) : value, mask), json);
  };
  const args = withoutStepSecrets(call, call.arguments);
  const given = JSON.stringify(args);
  const sent = route && JSON.stringify(route.arguments);
  const said = firstText(result);
  const heard = firstText(reply.result);
  const adaptations = [...reply.adaptations, ...(outcome.adaptations ?? [])];
  if (route && route.tool !== call.name) adaptations.push('renamed');
  if (sent && sent !== given) adaptations.push('arguments');

  // A service's own words may repeat what was said at home.
  const causeOfFailure = storeBodies || outcome.isOurText ? (outcome.cause ?? said) : undefined;
  const durationMs = Math.round(performance.now() - startedAt);

  return {
    at: new Date(Date.now() - durationMs).toISOString(),
    nodeId: call.node.id,
    nodeName: call.node.name,
    ownerId: call.node.owner.id,
    front: call.caller.front,
    serviceId: route?.service.id ?? null,
    serviceName: route?.service.name ?? null,
    tool: storable(shortNameOf(call)),
    outcome: status,
    durationMs,
    adaptations,
    cause: words(isFailure(status) ? causeOfFailure : outcome.cause, CAUSE_CHARACTERS),
    isOurCause: outcome.isOurText ?? false,
    arguments: body(args, given),
    result: body(logged ?? result),
    sentArguments: sent === given ? null : body(route?.arguments, sent),
    reply:
      heard === said || logged || !storeBodies || adaptations.includes('undelivered') ? null : words(heard),
    rule: outcome.rule ?? null,
    agentId: call.caller.speaker?.agentId ?? null,
    serialNumber: call.caller.speaker?.serialNumber ?? null,
    approvedBy: call.consent?.approvedBy ?? null,
    deciderName: call.consent?.deciderName ?? null,
    requestId: call.requestId ?? null,
    runId: call.runId ?? null,
    step: call.step?.number ?? null,
    routine: call.step ? storable(call.step.routine) : null,
  };
}

export const interruptedText = (t: Translate): string =>
  t('Interrupted, may have run: Switchboard stopped before the call ended.');

/** What the log gets for a call that is running, should its process end first. */
export function interruptedRecordOf(running: RunningCall, storeBodies: boolean, t: Translate): CallRecord {
  const outcome = { ...failure('failed', interruptedText(t)), route: routeOf(running) };
  const record = recordOf({ ...running, outcome, reply: { ...outcome, adaptations: [] } }, storeBodies);
  return { ...record, outcome: 'interrupted', result: null };
}

export function routeOf(prepared: PreparedCall): CallOutcome['route'] {
  if (!isForService(prepared)) return undefined;
  const { call, tool, args } = prepared;
  return {
    service: tool.service,
    tool: tool.original.name,
    arguments: withoutStepSecrets(call, maskOwnersCodes(args, call.arguments, tool.tool.inputSchema)),
    redact: tool.client.redact,
  };
}

function firstText({ content }: CallToolResult): string | undefined {
  const { text } = (Array.isArray(content) && (content[0] as { text?: unknown } | undefined)) || {};
  return typeof text === 'string' ? text : undefined;
}

/** A copy of a value's first characters, since masking the whole of a large one would hold up every node. */
function startOf(whole: unknown): unknown {
  let left = READ_CHARACTERS;
  function take(value: unknown): unknown {
    left -= 2;
    if (typeof value === 'string') {
      // Each text gets the overlap, so that none is cut within a secret that would be shown.
      const start = value.slice(0, Math.max(left, 0) + OVERLAP);
      left -= start.length;
      return start;
    }
    if (!isContainer(value)) return value;
    const entries: [string | number, unknown][] = [];
    for (const [key, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      if (left <= 0) break;
      if (typeof key === 'string') left -= key.length;
      entries.push([key, take(item)]);
    }
    return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  }
  return take(whole);
}

/** @param masked the start of `whole`, masked */
function clip(masked: string, whole: string, length = BODY_CHARACTERS): string {
  if (masked.length <= length && whole.length <= READ_CHARACTERS) return storable(masked);
  return storable(`${masked.slice(0, length)}… (${whole.length} characters)`);
}
