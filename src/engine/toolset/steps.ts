// Finds a routine's steps among a node's tools.
import { type CallStep, isWait, type Step } from '../../contracts/routine.js';
import type { User } from '../state/sharing.js';
import type { ServiceEntry, Toolset } from './entries.js';

type Tools = Pick<Toolset, 'entries' | 'services'>;

/**
 * The tool that a step names, offered or not. A name counts only where one bound service has it, and only for the
 * author's own or an admin's. Otherwise a member could take a shared routine's step, and its secrets, by naming a service.
 */
export function entryOfStep(
  { serviceId, tool }: CallStep,
  author: User,
  { entries, services }: Tools,
): ServiceEntry | undefined {
  const [named, other] = services.filter(
    ({ name, owner }) => name === serviceId && (owner?.id === author.id || owner?.role === 'admin'),
  );
  const service =
    services.find(({ id, boundId }) => [id, boundId].includes(serviceId)) ?? (other ? undefined : named);
  return entries.find((entry) => entry.serviceId === service?.id && entry.original.name === tool);
}

export const mayBeStep = (entry?: ServiceEntry): entry is ServiceEntry =>
  entry !== undefined && !entry.leftOut && !entry.isRoutine;

/** The first step that the node could not call by itself. */
export const lackingStepOf = (steps: Step[], author: User, tools: Tools): CallStep | undefined =>
  steps.find((step): step is CallStep => !isWait(step) && !mayBeStep(entryOfStep(step, author, tools)));
