import { phrase } from '../../contracts/language.js';
import { type CallStep, isWait } from '../../contracts/routine.js';
import { mayUse } from '../../contracts/sharing.js';
import type { Definition } from '../../engine/state/records.js';
import type { Registry } from '../../engine/state/registry.js';
import { routinesOf } from '../../engine/state/service-kind.js';
import type { User } from '../../engine/state/sharing.js';
import { invalidInput } from '../../platform/errors/problem.js';
import { clip } from '../../platform/text.js';

const keyOf = ({ serviceId, tool }: CallStep): string => JSON.stringify([serviceId, tool]);

/**
 * Refuses a new step of a routine that no node could ever run. A stored step may stay, so that one whose service has
 * gone keeps nobody from saving another routine.
 * @throws Problem
 */
export function assertStepsExist(
  { definition }: { definition: Definition },
  stored: { definition: Definition } | undefined,
  owner: User,
  registry: Registry,
): void {
  const before = stored ? [...routinesOf(stored.definition).values()].flat() : [];
  const known = new Set(before.flatMap((step) => (isWait(step) ? [] : keyOf(step))));
  for (const [index, steps] of [...routinesOf(definition).values()].entries())
    for (const [place, step] of steps.entries()) {
      if (isWait(step) || known.has(keyOf(step))) continue;
      known.add(keyOf(step));
      const field = `routines.${index}.steps.${place}`;
      const services = [...registry.services.values()].filter(
        (service) => [service.id, service.name].includes(step.serviceId) && mayUse(owner, service),
      );
      if (services.length === 0)
        throw invalidInput(
          phrase('A step names the service {name}, which does not exist. Give its id or its name.', {
            name: clip(step.serviceId, 100),
          }),
          `${field}.serviceId`,
        );
      if (services.every((service) => routinesOf(service.definition).size > 0))
        throw invalidInput(
          phrase('A step cannot be a routine. Copy its steps in its place.'),
          `${field}.tool`,
        );
      // The tools of a service that has not listed any yet are not known.
      const { tool } = step;
      if (
        !services.some(({ catalog: { tools } }) => !tools.length || tools.some(({ name }) => name === tool))
      )
        throw invalidInput(
          phrase("That service has no tool named {tool}. Give the service's own name for it.", { tool }),
          `${field}.tool`,
        );
    }
}
