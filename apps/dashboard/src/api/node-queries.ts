import type { UseQueryResult } from '@tanstack/react-query';
import { ALL, type Schemas, useQuery } from './client';

type Toolset = Omit<Schemas['Toolset'], 'tools'> & { tools: Schemas['Tool'][] };

/** With `openai`, only `origins` has this shape. */
export const useToolset = (nodeId: string, format?: 'openai'): UseQueryResult<Toolset, unknown> =>
  useQuery(
    'get',
    '/api/mcp-servers/{id}/tools',
    { params: { path: { id: nodeId }, query: { format } } },
    { enabled: Boolean(nodeId) },
  ) as UseQueryResult<Toolset, unknown>;

export const useBindings = (nodeId: string): UseQueryResult<{ items: Schemas['Binding'][] }, unknown> =>
  useQuery('get', '/api/mcp-servers/{id}/bindings', { params: { path: { id: nodeId }, query: ALL } });

/** Every tool of one binding, offered or not. */
export const useOrigins = (nodeId: string, binding: Schemas['Binding']): Toolset['origins'] =>
  useToolset(nodeId).data?.origins.filter(({ serviceId }) => serviceId === binding.serviceId) ?? [];
