import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { mapValues, omitBy } from 'es-toolkit/object';
import { isUndefined } from 'es-toolkit/predicate';
import type { Translate } from '../../contracts/language.js';
import { isWait, sourcesOf, type Step } from '../../contracts/routine.js';
import { Registry } from '../state/registry.js';
import { routinesOf } from '../state/service-kind.js';
import { Toolsets } from '../toolset/toolsets.js';
import { Upstream } from '../upstream/upstream.js';
import { prepareArguments } from './arguments.js';
import {
  type Call,
  type CallOutcome,
  failure,
  isForService,
  type PlannedStep,
  type PreparedCall,
  type RoutineCall,
  type ServiceCall,
  type ServiceTool,
} from './call.js';
import { DeviceLists } from './home/device-lists.js';
import { isIntent } from './home/targets.js';
import { personalise } from './personalise.js';
import { textOfResult } from './replies.js';
import { resolveTool, unknownTool } from './resolve.js';
import { stepCallOf } from './routines/step-call.js';
import { noStepRun } from './rules/checks.js';

/** Finds a call's tool, and the arguments that it would get. For a routine, it does that for every step too. */
@Injectable()
export class Preparer {
  constructor(
    private readonly registry: Registry,
    private readonly toolsets: Toolsets,
    private readonly upstream: Upstream,
    private readonly deviceLists: DeviceLists,
  ) {}

  /** @returns a refusal if the front has refused the call, or there is no such tool */
  async prepare(call: Call, t: Translate): Promise<PreparedCall | CallOutcome> {
    // A denied call goes on to the gate, so that the log shows its service and its arguments.
    if (call.refusal && !call.consent) return failure('refused', call.refusal);
    const toolset = this.toolsets.of(call.node, call.caller.view);
    const served = this.registry.servedBindings(call.node);
    const found = resolveTool(call, toolset, served, this.upstream);
    const tool = found ? personalise(call, found, t) : unknownTool(call, toolset, served, t);
    if ('status' in tool) return call.refusal ? failure('refused', call.refusal) : tool;
    const given = prepareArguments(call, tool);
    const args = isIntent(tool) ? await this.deviceLists.fillTargets(call, tool, given) : given;
    const prepared = { call, tool, args };
    if (!isForService(prepared) || !prepared.tool.isRoutine || call.refusal) return prepared;
    const { service, original } = prepared.tool;
    return this.plan(prepared, call.run?.steps ?? routinesOf(service.definition).get(original.name) ?? [], t);
  }

  private async plan(given: ServiceCall, steps: Step[], t: Translate): Promise<RoutineCall | CallOutcome> {
    const { call, tool } = given;
    // A service would fill in its defaults itself. A routine's must be part of what a person agrees to.
    const defaults = mapValues(tool.schema.properties ?? {}, (property) => property.default);
    const routine = { ...given, args: call.run?.args ?? { ...omitBy(defaults, isUndefined), ...given.args } };
    const { from = 0, results = {} } = call.run ?? {};
    call.runId = randomUUID();
    const values = {
      toolset: this.toolsets.of(call.node, call.caller.view),
      resultOf: (number: number): string => results[number] ?? t('[the result of step {number}]', { number }),
      t,
    };
    const calls: PlannedStep[] = [];
    let afterSeconds = 0;
    for (const [index, step] of [...steps.entries()].slice(from)) {
      if (isWait(step)) {
        afterSeconds += step.waitSeconds;
        continue;
      }
      const number = index + 1;
      const prepared = await this.prepare(stepCallOf(routine, step, number, values), t);
      const isKnown = sourcesOf([step]).every((source) => results[source] !== undefined);
      if (!('status' in prepared))
        calls.push({ ...(prepared as ServiceCall), number, afterSeconds, isKnown });
      // A run that has begun goes on, and this step then fails in its turn.
      else if (from === 0)
        return failure('refused', noStepRun(call, number, textOfResult(prepared.result, t), t));
    }
    return {
      ...routine,
      tool: from ? withoutRules(routine.tool) : routine.tool,
      plan: { steps, from, calls },
    };
  }
}

/** A routine's own rule decides whether it starts. Its hours or its limit must not stop it halfway. */
const withoutRules = (tool: ServiceTool): ServiceTool => ({
  ...tool,
  rules: [],
  layers: tool.layers.map((layer) => ({ ...layer, rules: {} })) as ServiceTool['layers'],
});
