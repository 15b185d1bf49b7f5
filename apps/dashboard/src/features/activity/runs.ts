import type { Schemas } from '../../api/client';

export type AnyCall = Schemas['Call'] | Schemas['RunningCall'];

/** Puts the steps of each run under it, in their order. A step whose run is not among the calls keeps its place. */
export function withSteps(calls: AnyCall[]): { call: AnyCall; steps: AnyCall[] }[] {
  const runs = new Map(calls.flatMap((call) => (call.runId && !call.step ? [[call.runId, call]] : [])));
  const runOf = ({ runId, step }: AnyCall): AnyCall | undefined =>
    runId && step ? runs.get(runId) : undefined;
  const steps = calls
    .filter(runOf)
    .toReversed()
    .toSorted((a, b) => Number(a.step) - Number(b.step));
  return calls
    .filter((call) => !runOf(call))
    .map((call) => ({ call, steps: steps.filter((step) => runOf(step) === call) }));
}
