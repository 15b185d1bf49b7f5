// What confirmations and approvals have in common.
import { isDeepStrictEqual } from 'node:util';
import { mapValues } from 'es-toolkit/object';
import { canonicalJson, copyJson, type JsonObject, textOf } from '../../../contracts/json.js';
import type { Translate } from '../../../contracts/language.js';
import { type Held, HELD_META } from '../../../contracts/rules.js';
import { maskPassword } from '../../../platform/secrets/masking.js';
import { redactDeep } from '../../../platform/secrets/redaction.js';
import type { Sealer } from '../../../platform/secrets/sealer.js';
import { clip } from '../../../platform/text.js';
import { maskNamed, maskOwnersCodes } from '../../state/fixed-secrets.js';
import { connectionDigest } from '../../state/node-values.js';
import { prepareArguments } from '../arguments.js';
import { type Call, type CallOutcome, type Consent, type ServiceCall, withoutStepSecrets } from '../call.js';
import type { Caller } from '../caller.js';
import { approverOf } from './authors.js';

const SAID_CHARACTERS = 200;

/** All that is stored of a call that waits for a person. */
export interface HeldCall
  extends
    Pick<Call, 'name' | 'arguments' | 'meta' | 'requestId' | 'later' | 'run'>,
    Pick<Caller, 'front' | 'setBy' | 'view' | 'speaker'>,
    Pick<Consent, 'target'> {}

export const targetOf = ({ call, tool, args }: ServiceCall): Consent['target'] => ({
  serviceId: tool.serviceId,
  tool: tool.original.name,
  args,
  connection: connectionDigest(call.node, tool.service),
  authorId: approverOf(tool).id,
});

export function heldCallOf(prepared: ServiceCall): HeldCall {
  const { caller, name, arguments: given, meta, later, run } = prepared.call;
  const { front, setBy, view, speaker } = caller;
  return {
    front,
    setBy,
    view,
    speaker,
    name,
    arguments: given,
    meta,
    later,
    run,
    target: targetOf(prepared),
  };
}

export const sealCall = (prepared: ServiceCall, sealer: Sealer): string =>
  sealer.sealJson(heldCallOf(prepared));

export interface HeldRow {
  call: string;
  requestId: string | null;
}

export const openCall = ({ call, requestId }: HeldRow, sealer: Sealer): HeldCall => ({
  ...(sealer.openJson(call) as HeldCall),
  requestId: requestId ?? undefined,
});

/** Two calls have the same hash if they would send the same arguments to the same tool, for the same time and with the same steps. */
export function hashCall(prepared: ServiceCall, sealer: Sealer): string {
  const { later, run } = prepared.call;
  return sealer.hash(canonicalJson({ ...targetOf(prepared), later: later?.via.arguments, run }));
}

/**
 * The held call again, with its consent. Nothing of the request that agreed to it, not even its `_meta`, reaches the
 * service.
 */
export const withConsent = (
  { front, setBy, view, speaker, target, name, arguments: given, meta, requestId, later, run }: HeldCall,
  terms: Omit<Caller, 'front'>,
  consent: Omit<Consent, 'target'>,
): Omit<Call, 'node'> => ({
  caller: { ...terms, front, setBy, view, speaker },
  name,
  arguments: given,
  meta,
  requestId,
  later,
  run,
  consent: { ...consent, target },
});

/**
 * The reply to a held call. A model gets an ordinary answer to act on. A program gets it flagged as an error, since it
 * expects a result in the tool's output schema.
 */
export function heldOutcome(call: Call, text: string, held: Held): CallOutcome {
  return {
    status: 'held',
    isOurText: true,
    result: {
      content: [{ type: 'text', text }],
      ...(call.caller.agrees.by === 'program' && { isError: true }),
      _meta: { [HELD_META]: held },
    },
  };
}

/**
 * The arguments that the service would get. What the caller gave is shown whole, since a mask could hide what is agreed
 * to. Only the owner's secrets and a field that is called a password are masked.
 */
export function shownArguments({ call, tool, args }: ServiceCall): JsonObject {
  const owners = prepareArguments({ ...call, arguments: {} }, tool);
  const masked = mapValues(maskOwnersCodes(args, call.arguments, tool.tool.inputSchema), (value, name) =>
    isDeepStrictEqual(value, owners[name]) ? maskNamed(value, name) : value,
  );
  return copyJson(redactDeep(withoutStepSecrets(call, masked), tool.client.redact), maskPassword);
}

/** Arguments as a person can be told them. */
export function sayArguments(args: JsonObject, t: Translate): string {
  const said = Object.entries(args).map(([name, value]) =>
    clip(`${name}: ${textOf(value)}`.replace(/\s+/g, ' '), SAID_CHARACTERS),
  );
  if (said.length === 0) return t('no arguments');
  return said.reduce((first, second) => t('{first}, {second}', { first, second }));
}
