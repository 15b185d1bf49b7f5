import type { Translate } from '../../contracts/language.js';
import { limits } from '../../platform/settings/limits.js';
import { isAdapted } from '../toolset/entries.js';
import { missingArguments } from './arguments.js';
import { type CallOutcome, failure, type PreparedCall, shortNameOf } from './call.js';

export interface RuleContext {
  t: Translate;
  /** How many of the node's calls are running at services. */
  callsInFlight: number;
}

/** @returns the sentence with which the call is refused, or nothing to let it go on */
type Rule = (call: PreparedCall, context: RuleContext) => string | undefined;

const hasRequiredArguments: Rule = ({ call, tool, args }, { t }) => {
  const missing = isAdapted(call.view) ? missingArguments(args, tool.schema).join(', ') : '';
  if (!missing) return undefined;
  const name = shortNameOf(call);
  return t(
    `The call failed, and ${name} was not run. Call it again, adding: ${missing}.`,
    `调用失败，${name} 没有执行。请补充以下参数后重新调用：${missing}。`,
  );
};

/** A built-in is exempt, so that a node at its limit can still fetch its results. */
const isWithinCallLimit: Rule = ({ tool }, { t, callsInFlight }) => {
  if (tool.kind === 'built-in' || callsInFlight < limits.callsPerNode) return undefined;
  return t(
    `The call failed: ${limits.callsPerNode} calls are already running, which is the limit. Try again shortly.`,
    `调用失败：已有 ${limits.callsPerNode} 个调用在运行，达到上限。请稍后再试。`,
  );
};

/** Checked in this order, for every call on every front. */
const RULES = [hasRequiredArguments, isWithinCallLimit];

/** @returns the first refusal */
export function checkRules(call: PreparedCall, context: RuleContext): CallOutcome | undefined {
  for (const rule of RULES) {
    const refusal = rule(call, context);
    if (refusal) return failure('refused', refusal);
  }
  return undefined;
}
