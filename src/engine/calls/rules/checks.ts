// The checks that need only the call and the clock, and no database.
import { intersection } from 'es-toolkit/array';
import { describeAllowed } from '../../../contracts/devices.js';
import { canonicalJson } from '../../../contracts/json.js';
import type { Translate } from '../../../contracts/language.js';
import { RUN_LATER } from '../../../contracts/routine.js';
import {
  type Bound,
  describeHours,
  describeKinds,
  describeRange,
  isRange,
  isStricter,
  isWithin,
  type KeyedRule,
  type Verdict,
} from '../../../contracts/rules.js';
import type { Schema } from '../../../contracts/schema.js';
import { wallClock } from '../../../platform/calendar.js';
import { limits } from '../../../platform/settings/limits.js';
import { clip } from '../../../platform/text.js';
import { connectionDigest } from '../../state/node-values.js';
import { boundsByName, guardOf } from '../../toolset/tool-rules.js';
import { fits, propertyOf } from '../../toolset/values.js';
import { describeParameter, isEmpty, missingArguments, unfitArguments } from '../arguments.js';
import {
  type Call,
  isFitted,
  isForService,
  mayBeGuessed,
  type PlannedStep,
  type PreparedCall,
  shortNameOf,
  textLimitsOf,
} from '../call.js';
import { isGuarded, isIntent, kindsReached, lacksTarget } from '../home/targets.js';
import { fittingSignature } from '../signature.js';
import { jsonBytes } from '../text-size.js';
import { approverOf, authoredRules, isProfilesSecret, isStepsSecret } from './authors.js';
import { isOpen, sayNextOpening } from './hours.js';

export interface CheckContext {
  t: Translate;
  now: number;
  timeZoneOf: (userId: string) => string;
  /** How many of the node's calls are running at services. */
  callsInFlight: number;
}

export interface Ruling {
  verdict: Verdict;
  /** What the caller is told, if it is refused. */
  text?: string;
  /** The part of the binding's rule that gave the verdict. */
  rule?: KeyedRule;
}

/** @returns a ruling for each objection to the call */
type Check = (call: PreparedCall, context: CheckContext) => Ruling[];

/** A refusal that can be spoken: what was not done, and why. */
export const notRun = (call: Call, reasons: string[], t: Translate): string =>
  t.sentences(t('{name} was refused, and not run.', { name: shortNameOf(call) }), ...reasons);

export const noStepRun = (routine: Call, number: number, reason: string, t: Translate): string =>
  t('{name} was refused, and none of its steps was run. Step {number}: {reason}', {
    name: shortNameOf(routine),
    number,
    reason,
  });

export const changedText = (call: Call, t: Translate): string =>
  notRun(call, [t('Its settings have changed since it was asked for. Make the call again.')], t);

const rulesOf = ({ tool }: PreparedCall): KeyedRule[] => (tool.kind === 'service' ? tool.rules : []);

/** A model that has seen only a tool's name guesses its parameters, and a service may ignore a wrong guess in silence. */
const hasFittingArguments: Check = (prepared, { t }) => {
  const { call, tool, args } = prepared;
  if (!mayBeGuessed(call)) return [];
  const listed = tool.tool.inputSchema as Schema;
  const names = [...missingArguments(args, tool.schema), ...unfitArguments(prepared)];
  // The allowed values are named here, since a small reply may have no room for them in the signature.
  const wrong = clip(
    names.map((name) => (propertyOf(listed, name).enum ? describeParameter(listed, name) : name)).join(', '),
    300,
  );
  if (!wrong) return [];
  const write = (signature: string): string =>
    t(
      'The call failed, and {name} was not run. Missing, unknown or wrong: {wrong}. Call {use} again, with the arguments described here: {signature}',
      { name: tool.tool.name, wrong, use: call.parent?.name ?? '', signature },
    );
  const room = textLimitsOf(call).textBytes - jsonBytes(write(''));
  return [{ verdict: 'refuse', text: write(fittingSignature(tool.tool, room)) }];
};

/** No service checks a routine's arguments, and one may ignore a step's parameter that it has since renamed. */
const fitsAsRoutine: Check = (prepared, { t }) => {
  const { call, tool, args, plan } = prepared;
  if (!call.step && plan?.from !== 0) return [];
  const names = [...missingArguments(args, tool.schema), ...unfitArguments(prepared)];
  if (names.length === 0) return [];
  const wrong = clip(
    names.map((name) => describeParameter(tool.tool.inputSchema as Schema, name)).join(', '),
    300,
  );
  return [
    { verdict: 'refuse', text: notRun(call, [t('Missing, unknown or wrong: {wrong}.', { wrong })], t) },
  ];
};

const hasNoRefusal: Check = ({ call }) => (call.refusal ? [{ verdict: 'refuse', text: call.refusal }] : []);

const hasActiveOwner: Check = ({ call }, { t }) => {
  if (!call.node.owner.isSuspended) return [];
  const reason = t("The account of this speaker's owner is suspended.");
  return [{ verdict: 'refuse', text: notRun(call, [reason], t) }];
};

const mayRunLater: Check = ({ call, tool }, { t }) => {
  if (!call.later || (tool.kind === 'service' && tool.original.name !== RUN_LATER)) return [];
  return [{ verdict: 'refuse', text: notRun(call, [t('This tool cannot be set for later.')], t) }];
};

const hasRequiredArguments: Check = ({ call, tool, args, plan }, { t }) => {
  const missing = (isFitted(call) && !plan ? missingArguments(args, tool.schema) : [])
    .map((name) => describeParameter(tool.schema, name))
    .join(', ');
  if (!missing) return [];
  const name = shortNameOf(call);
  const text = t('The call failed, and {name} was not run. Call it again, adding: {missing}.', {
    name,
    missing,
  });
  return [{ verdict: 'refuse', text }];
};

/** A built-in is exempt, so that a node at its limit can still fetch its results. */
const isWithinCallLimit: Check = ({ tool }, { t, callsInFlight }) => {
  if (tool.kind === 'built-in' || callsInFlight < limits.callsPerNode) return [];
  const text = t(
    'The call failed: {callsPerNode} calls are already running, which is the limit. Try again shortly.',
    { callsPerNode: limits.callsPerNode },
  );
  return [{ verdict: 'refuse', text }];
};

/** Refuses a call whose fixed values, defaults, connection or approver have changed while it was held. */
const isWhatWasAgreed: Check = ({ call, tool, args }, { t }) => {
  const consent = call.run?.consents[0] ?? call.consent;
  if (!consent || consent.verdict === 'allow' || tool.kind !== 'service') return [];
  const { target } = consent;
  if (
    canonicalJson(target.args) === canonicalJson(args) &&
    target.authorId === approverOf(tool).id &&
    target.connection === connectionDigest(call.node, tool.service)
  )
    return [];
  return [{ verdict: 'refuse', text: changedText(call, t) }];
};

const isWithinHours: Check = ({ call, tool }, { t, now, timeZoneOf }) => {
  const timed = (tool.kind === 'service' ? authoredRules(tool) : []).flatMap(
    ({ tool: key, hours, author }) => (hours ? { key, hours, timeZone: timeZoneOf(author.id) } : []),
  );
  const closed = timed.find(({ hours, timeZone }) => !isOpen(hours, wallClock(timeZone, now)));
  if (!closed) return [];
  const { key, hours, timeZone } = closed;
  const inZone = timed.flatMap((each) => (each.timeZone === timeZone ? each.hours : []));
  const reasons = [describeHours(hours, t), sayNextOpening(inZone, wallClock(timeZone, now), t)];
  return [{ verdict: 'refuse', text: notRun(call, reasons, t), rule: { tool: key, hours } }];
};

const hasTarget: Check = (prepared, { t }) => {
  if (!isForService(prepared) || !lacksTarget(prepared)) return [];
  const reason = t(
    'Name a target: a device in "name", or a room in "area". Give only the parameters that the tool lists.',
  );
  return [{ verdict: 'refuse', text: notRun(prepared.call, [reason], t) }];
};

const isWithinDevices: Check = (prepared, { t }) => {
  if (!isForService(prepared) || !isGuarded(prepared.tool)) return [];
  const { devices } = prepared.tool.binding;
  const kinds = kindsReached(prepared);
  // Nobody is asked to allow a domain that the model has made up.
  if (isIntent(prepared.tool) && kinds.includes('other') && !devices.allowed.includes('other')) {
    const reasons = describeRange(
      'domain',
      { allowed: intersection(prepared.tool.kinds, devices.allowed) },
      t,
    );
    const unknown = t('That domain is not known.');
    return [{ verdict: 'refuse', text: notRun(prepared.call, [unknown, ...reasons], t) }];
  }
  return guardOf(devices, kinds).map((rule) => ({
    verdict: rule.otherwise ?? 'refuse',
    text: notRun(
      prepared.call,
      [describeKinds(rule.kinds ?? [], 'refuse', t), describeAllowed(devices, t)],
      t,
    ),
    rule,
  }));
};

const isWithinBounds: Check = (prepared, { t }) =>
  rulesOf(prepared).flatMap(({ tool, arguments: bounds = {}, otherwise = 'refuse' }) => {
    const broken = Object.entries(bounds).filter(
      ([name, bound]) => isRange(bound) && !holds(prepared, name, bound) && !isExempt(prepared, name),
    );
    if (broken.length === 0) return [];
    const reasons = broken.flatMap(([name, bound]) => [
      isEmpty(prepared.args[name]) ? t('{name} was not given.', { name }) : '',
      ...describeRange(name, bound, t),
    ]);
    const ranges = broken.map(([name, { allowed, min, max }]) => [name, { allowed, min, max }] as const);
    const rule = { tool, arguments: Object.fromEntries(ranges), otherwise };
    return { verdict: otherwise, text: notRun(prepared.call, reasons, t), rule };
  });

function holds({ tool, args }: PreparedCall, name: string, bound: Bound): boolean {
  const value = Object.hasOwn(args, name) ? args[name] : undefined;
  // A list is out of bounds where the parameter takes one value, since the service might read it as anything.
  const isStrayList = Array.isArray(value) && !fits([], propertyOf(tool.schema, name));
  return !isEmpty(value) && !isStrayList && isWithin(value, bound);
}

/**
 * A member's bounds do not apply to a secret of someone else's profile or routine. Otherwise the member could guess it by
 * trying bounds.
 */
function isExempt(prepared: PreparedCall, name: string): boolean {
  if (!isForService(prepared) || !(isProfilesSecret(prepared, name) || isStepsSecret(prepared.call, name)))
    return false;
  const { layers, inherited, rules } = prepared.tool;
  const ofAdmin = layers[0].author.role === 'admin' ? (inherited?.rules ?? rules) : [];
  return (boundsByName(ofAdmin).get(name) ?? []).every(
    (bound) => !isRange(bound) || holds(prepared, name, bound),
  );
}

const hasAccess: Check = (prepared) =>
  rulesOf(prepared).flatMap(({ tool, access }) =>
    access ? { verdict: access, rule: { tool, access } } : [],
  );

/** These checks are made for every call, on every front. */
const CHECKS = [
  hasNoRefusal,
  hasActiveOwner,
  mayRunLater,
  hasFittingArguments,
  fitsAsRoutine,
  hasRequiredArguments,
  isWithinCallLimit,
  isWhatWasAgreed,
  isWithinHours,
  hasTarget,
  isWithinDevices,
  isWithinBounds,
  hasAccess,
];

const ALLOWED: Ruling = { verdict: 'allow' };

/** @returns the strictest ruling, and of equals the first */
export const checkRules = (call: PreparedCall, context: CheckContext): Ruling =>
  CHECKS.flatMap((check) => check(call, context)).reduce(
    (found, each) => (isStricter(each.verdict, found.verdict) ? each : found),
    ALLOWED,
  );

/** Of a step whose arguments are not known yet, only the hours can be checked. */
export const checkStep = (step: PlannedStep, context: CheckContext): Ruling =>
  step.isKnown ? checkRules(step, context) : (isWithinHours(step, context)[0] ?? ALLOWED);
