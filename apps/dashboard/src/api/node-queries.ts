import { useQueries, type UseQueryResult } from '@tanstack/react-query';
import { ALL, byId, KEEP_PREVIOUS, queryOptions, type Schemas, useQuery } from './client';
import type { Owned } from './user';

export type Toolset = Omit<Schemas['Toolset'], 'tools'> & { tools: Schemas['Tool'][] };
export type Origin = Toolset['origins'][number];

/** An empty id asks for nothing. */
export const useNode = (id: string): UseQueryResult<Schemas['Node'], unknown> =>
  useQuery('get', '/api/mcp-servers/{id}', byId(id), { enabled: Boolean(id) });

/** The tools that a node offers. In the `openai` format, only `origins` matches the type. */
export const useToolset = (nodeId: string, format?: 'openai'): UseQueryResult<Toolset, unknown> =>
  useQuery(
    'get',
    '/api/mcp-servers/{id}/tools',
    { params: { path: { id: nodeId }, query: { format } } },
    { enabled: Boolean(nodeId) },
  ) as UseQueryResult<Toolset, unknown>;

/** The tools that match, best first. While a new search is under way, the last one stays. */
export const useToolSearch = (nodeId: string, q: string): UseQueryResult<Toolset, unknown> =>
  useQuery(
    'get',
    '/api/mcp-servers/{id}/tools',
    { params: { path: { id: nodeId }, query: { q } } },
    { enabled: Boolean(q), ...KEEP_PREVIOUS, gcTime: 0 },
  ) as UseQueryResult<Toolset, unknown>;

export const isBehindSearch = ({ isListed, leftOut }: Origin): boolean => !isListed && !leftOut;

/** A tool as the node offers it, also from behind the search. It is null while it is being fetched. */
export function useTool(nodeId: string, name = ''): Schemas['Tool'] | null | undefined {
  const toolset = useToolset(nodeId).data;
  const isBehind = toolset?.origins.some((origin) => origin.name === name && isBehindSearch(origin));
  const search = useToolSearch(nodeId, isBehind ? name : '');
  const tool = (isBehind ? search.data : toolset)?.tools.find((each) => each.name === name);
  return tool ?? (isBehind && search.isFetching ? null : undefined);
}

/** The node's listed tools, and those of these origins that are behind the search, once they are fetched. */
export function useTools(nodeId: string, origins: Origin[]): Schemas['Tool'][] {
  const names = new Set(origins.filter(isBehindSearch).map(({ name }) => name));
  const searches = useQueries({
    queries: [...names].map((q) =>
      queryOptions('get', '/api/mcp-servers/{id}/tools', { params: { path: { id: nodeId }, query: { q } } }),
    ),
  });
  return [useToolset(nodeId), ...searches].flatMap(({ data }) => (data as Toolset | undefined)?.tools ?? []);
}

/** Both a node and a profile can have bindings. */
export type NodeOrProfile =
  { nodeId: string; profileId?: undefined } | { profileId: string; nodeId?: undefined };

export const bindingsOf = ({ nodeId, profileId }: NodeOrProfile) =>
  nodeId === undefined
    ? ({ route: '/api/profiles/{id}/bindings', id: profileId } as const)
    : ({ route: '/api/mcp-servers/{id}/bindings', id: nodeId } as const);

export function useBindings(
  nodeOrProfile: NodeOrProfile,
): UseQueryResult<{ items: Schemas['Binding'][]; total: number }, unknown> {
  const { route, id } = bindingsOf(nodeOrProfile);
  return useQuery('get', route, { params: { path: { id }, query: ALL } }, { enabled: Boolean(id) });
}

export const useProfiles = (): Schemas['Profile'][] =>
  useQuery('get', '/api/profiles', { params: { query: ALL } }).data?.items ?? [];

/** Every tool of one binding, offered or not. */
export const useOrigins = (nodeId: string, binding: Schemas['Binding']): Origin[] =>
  useToolset(nodeId).data?.origins.filter(({ serviceId }) => serviceId === binding.serviceId) ?? [];

export function useOwnerOf({ nodeId = '', profileId = '' }: NodeOrProfile): Owned | undefined {
  const node = useNode(nodeId);
  const profile = useQuery('get', '/api/profiles/{id}', byId(profileId), { enabled: Boolean(profileId) });
  return node.data ?? profile.data;
}
