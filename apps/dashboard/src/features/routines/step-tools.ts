// Connects the steps of a routine with the tools of a node.
import { type CallStep, isWait, RUN_LATER, type Step } from '../../../../../src/contracts/routine';
import type { Schemas } from '../../api/client';
import { type Origin, useTools, useToolset } from '../../api/node-queries';

export interface StepTool {
  /** Absent if the node does not offer the tool. */
  origin?: Origin;
  /** Also absent while a tool that is behind the search is being fetched. */
  tool?: Schemas['Tool'];
}

export const canBeStep = ({ leftOut, isRoutine, originalName }: Origin): boolean =>
  !leftOut && !isRoutine && originalName !== RUN_LATER;

export const stepOf = ({ serviceId, originalName }: Origin, args: CallStep['arguments'] = {}): CallStep => ({
  serviceId,
  tool: originalName,
  arguments: args,
  onFailure: 'stop',
  isTold: true,
});

export function originOfStep(step: Step, origins: Origin[]): Origin | undefined {
  if (isWait(step)) return undefined;
  const offered = origins.filter(({ originalName, leftOut }) => originalName === step.tool && !leftOut);
  return (
    offered.find(({ serviceId }) => serviceId === step.serviceId) ??
    offered.find(({ serviceName }) => serviceName === step.serviceId)
  );
}

/** The tool of each step, as the node offers it. */
export function useStepTools(nodeId: string, steps: Step[]): StepTool[] {
  const all = useToolset(nodeId).data?.origins ?? [];
  const origins = steps.map((step) => originOfStep(step, all));
  const tools = useTools(
    nodeId,
    origins.filter((origin) => origin !== undefined),
  );
  return origins.map((origin) => ({ origin, tool: tools.find(({ name }) => name === origin?.name) }));
}
