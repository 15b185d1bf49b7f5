import type { CallToolResult } from '@modelcontextprotocol/client';
import { namedValueMasker } from '../../platform/secrets/masking.js';
import { storable } from '../../platform/text.js';
import type { CallRecord } from '../state/call-record.js';
import { type Call, type CallOutcome, type Reply, shortNameOf } from './call.js';

const BODY_CHARACTERS = 4000;
const CAUSE_CHARACTERS = 400;
/** Masking looks this far past the clip, so that no secret is left half visible. */
const OVERLAP = 2000;

const maskNames = namedValueMasker(BODY_CHARACTERS + OVERLAP);

export interface Trace {
  call: Call;
  outcome: CallOutcome;
  reply: Reply;
  startedAt: number;
}

/** A call as the log keeps it: secrets masked, large bodies clipped, or no bodies at all. */
export function recordOf({ call, outcome, reply, startedAt }: Trace, storeBodies: boolean): CallRecord {
  const { status, result, route } = outcome;
  const mask = (name: string, value: unknown): unknown =>
    maskNames(name, typeof value === 'string' && route ? route.redact(value) : value);
  const words = (text?: string, length?: number): string | null =>
    text === undefined ? null : clip(mask('', text) as string, length);
  const body = (value?: object): string | null =>
    storeBodies && value ? clip(JSON.stringify(value, mask)) : null;
  const given = JSON.stringify(call.arguments);
  const sent = route && JSON.stringify(route.arguments);
  const said = firstText(result);
  const heard = firstText(reply.result);
  const adaptations = [...reply.adaptations];
  if (route && route.tool !== call.name) adaptations.push('renamed');
  if (sent && sent !== given) adaptations.push('arguments');

  return {
    at: new Date(startedAt).toISOString(),
    nodeId: call.node.id,
    nodeName: call.node.name,
    front: call.front,
    serviceId: route?.service.id ?? null,
    serviceName: route?.service.name ?? null,
    tool: storable(shortNameOf(call)),
    outcome: status,
    durationMs: Math.max(0, Date.now() - startedAt),
    adaptations,
    // A service's own words may repeat what was said at home.
    cause:
      status === 'ok' || (!storeBodies && !outcome.isOurText)
        ? null
        : words(outcome.cause ?? said, CAUSE_CHARACTERS),
    arguments: body(call.arguments),
    result: body(result),
    sentArguments: sent === given ? null : body(route?.arguments),
    reply: heard === said || !storeBodies ? null : words(heard),
  };
}

function firstText({ content }: CallToolResult): string | undefined {
  const { text } = (Array.isArray(content) && (content[0] as { text?: unknown } | undefined)) || {};
  return typeof text === 'string' ? text : undefined;
}

const clip = (text: string, length = BODY_CHARACTERS): string =>
  storable(text.length > length ? `${text.slice(0, length)}… (${text.length} characters)` : text);
