// Routines are kept in services, each of which is saved as a whole list.
import type { Routine } from '../../../../../src/contracts/routine';
import { api, ApiError, byId, dataOf, type Schemas } from '../../api/client';
import { patchService } from '../../api/patch';
import { t } from '../../language';

type Service = Schemas['Service'];

const MAX_NAME_TRIES = 20;

/** Empty for a service of another kind, and for one whose definition the user may not see. */
export const routinesOf = (service?: Service): Routine[] => (service?.routines ?? []) as Routine[];

/** The service that a node's new routines go into. */
export const homeOf = (bindings: Schemas['Binding'][]): Service | undefined =>
  bindings.find(({ service, isWithheld }) => service.routines && service.isEditable && !isWithheld)?.service;

/** Names the other nodes that a change to the service reaches. */
export function sayOtherNodes({ nodes, nodeCount }: Service, nodeId: string): string | false {
  const names = nodes.filter(({ id }) => id !== nodeId).map(({ name }) => name);
  return (
    nodeCount > 1 &&
    t('This also affects {count, plural, one {# other node} other {# other nodes}}: {names}.', {
      count: nodeCount - 1,
      names: names.join(', ') + (nodeCount > nodes.length ? ', …' : ''),
    })
  );
}

/** Makes a service for the node's first routine. A number follows its name if that is taken. */
async function addService(node: Schemas['Node'], routine: Routine, tries = 1): Promise<string> {
  const name = t('Routines of {node}', { node: node.name.slice(0, 80) }) + (tries > 1 ? ` ${tries}` : '');
  const body = { service: { name, routines: [routine] } };
  try {
    return (await dataOf(api.POST('/api/mcp-servers/{id}/bindings', { ...byId(node.id), body }))).serviceId;
  } catch (error) {
    if (!(error instanceof ApiError) || error.problem.code !== 'name_taken' || tries === MAX_NAME_TRIES)
      throw error;
    return addService(node, routine, tries + 1);
  }
}

/**
 * Resolves to the id of its service. An error names its field as the routine's own form does.
 * @param seen the routine that it replaces, as the person saw it. Changes to the service's other routines are kept.
 */
export async function saveRoutine(
  node: Schemas['Node'],
  service: Service | undefined,
  routine: Routine,
  seen: Routine,
): Promise<string> {
  const others = routinesOf(service);
  const found = others.findIndex(({ name }) => name === seen.name);
  const index = found < 0 ? others.length : found;
  try {
    if (!service) return await addService(node, routine);
    await patchService(service.id, {
      routines: others.toSpliced(index, 1, routine),
      expected: { routines: found < 0 ? others : others.with(index, seen) },
    });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const field = error.problem.field?.replace(new RegExp(`^(service\\.)?routines\\.${index}(\\.|$)`), '');
    throw new ApiError({ ...error.problem, field });
  }
  // Until its tools are read again, a try could run the old steps. A failure shows on the service's own row.
  await api.POST('/api/mcp-services/{id}/sync', byId(service.id)).catch(() => {});
  return service.id;
}

export const deleteRoutine = (service: Service, name: string): Promise<unknown> =>
  patchService(service.id, {
    routines: routinesOf(service).filter((routine) => routine.name !== name),
    expected: { routines: service.routines },
  });
