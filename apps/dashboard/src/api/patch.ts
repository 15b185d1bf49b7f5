// The edits that several screens make. Each resolves to what is saved.
import { api, type BodyOf, byId, dataOf, type Schemas } from './client';
import { bindingsOf, type NodeOrProfile } from './node-queries';

export const patchNode = (
  id: string,
  body: BodyOf<'/api/mcp-servers/{id}', 'patch'>,
): Promise<Schemas['Node']> => dataOf(api.PATCH('/api/mcp-servers/{id}', { ...byId(id), body }));

export const patchService = (
  id: string,
  body: BodyOf<'/api/mcp-services/{id}', 'patch'>,
): Promise<Schemas['Service']> => dataOf(api.PATCH('/api/mcp-services/{id}', { ...byId(id), body }));

export function patchBinding(
  nodeOrProfile: NodeOrProfile,
  bindingId: string,
  body: BodyOf<'/api/mcp-servers/{id}/bindings/{bindingId}', 'patch'>,
): Promise<Schemas['Binding'] & { warnings?: Schemas['Warnings'] }> {
  const { route, id } = bindingsOf(nodeOrProfile);
  return dataOf(api.PATCH(`${route}/{bindingId}`, { params: { path: { id, bindingId } }, body }));
}
