import { keepPreviousData, notifyManager, type Query, QueryClient } from '@tanstack/react-query';
import createFetchClient from 'openapi-fetch';
import createQueryHooks from 'openapi-react-query';
import { parseExactly } from '../../../../src/contracts/exact-json';
import { setClock } from './clock';
import type { components, paths } from './schema';

export type Schemas = components['schemas'];

export type GetRoute = {
  [Path in keyof paths]: paths[Path] extends { get: object } ? Path : never;
}[keyof paths];

/** The JSON that a route takes. */
export type BodyOf<Path extends keyof paths, Method extends 'post' | 'patch'> = paths[Path][Method] extends {
  requestBody: { content: { 'application/json': infer Body } };
}
  ? Body
  : never;

export class ApiError extends Error {
  constructor(readonly problem: Schemas['Problem']) {
    super(problem.detail);
  }
}

/** Turns a fault in the body of a response into the error that a failed request throws. */
export const errorOf = ({ message, ...fault }: Schemas['Fault']): ApiError =>
  new ApiError({ ...fault, detail: message, status: 502, type: '', title: '' });

// The live feed says when to refetch. Requests go out even if the browser is offline, since the gateway may be local.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { retry: false, refetchOnWindowFocus: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

/** Refetches what is on screen, from these routes or else from all. The second part of a query's key is its route. */
export async function refresh(routes?: GetRoute[]): Promise<void> {
  const predicate = (query: Query): boolean =>
    routes ? routes.some((route) => route === query.queryKey[1]) : Boolean(query.queryKey[1]);
  // Invalidating does not repeat a first request that is under way, though its answer may be too old.
  const isLoading = queryClient.isFetching({ predicate: (query) => predicate(query) && !query.state.data });
  await queryClient.invalidateQueries({ predicate });
  if (isLoading) await queryClient.invalidateQueries({ predicate });
  // Components get the new data a tick later. Wait for that, or a caller would briefly show the old data again.
  await new Promise<void>((resolve) => notifyManager.schedule(resolve));
}

let lastRefresh = Promise.resolve();

/** Resolves when the screen shows the last change that this page made. */
export const refreshed = (): Promise<void> => lastRefresh;

/** These routes change nothing, and are posted only because they take a body. */
const POSTED_READS: string[] = [
  '/api/approval-link',
  '/api/auth/invitation',
  '/api/auth/oidc/join',
  '/api/channels/test',
  '/api/channels/{id}/test',
  '/api/drafts',
  '/api/drafts/test',
  '/api/drafts/try',
  '/api/mcp-servers/{id}/check',
  '/api/mcp-services/test/events',
  '/api/mcp-services/try',
  '/api/notebooks/contents',
  '/api/select',
] satisfies (keyof paths)[];

/** A request that fails throws, and one that changes something refreshes the screen. */
export const api = createFetchClient<paths>();
api.use({
  async onResponse({ request, response, schemaPath, options }) {
    setClock(response.headers.get('date'));
    if (response.status === 401) void refresh(['/api/auth']);
    if (!response.ok) throw new ApiError((await response.json()) as Schemas['Problem']);
    if (request.method !== 'GET' && !POSTED_READS.includes(schemaPath)) lastRefresh = refresh();
    return options.parseAs === 'json' && response.status !== 204 ? withExactJson(response) : undefined;
  },
});

/** The client would round long numbers. It leaves the parsing to `json` where a response states its length. */
async function withExactJson(response: Response): Promise<Response> {
  const text = await response.text();
  const headers = { ...Object.fromEntries(response.headers), 'content-length': `${text.length}` };
  return Object.assign(new Response(null, { status: response.status, headers }), {
    json: async () => parseExactly(text),
  });
}

export const { useQuery, queryOptions } = createQueryHooks(api);

/** The options of a request to a route with an `{id}`. */
export const byId = (id: string): { params: { path: { id: string } } } => ({ params: { path: { id } } });

/** Asks a list route for all that it has. */
export const ALL = { limit: 10_000 };

/** Keeps the last answer on screen while the one for another page or search loads. */
export const KEEP_PREVIOUS = { placeholderData: keepPreviousData };

/** The body of a response, which `api` has already checked. */
export const dataOf = async <T>(response: Promise<{ data?: T }>): Promise<T> => (await response).data as T;

/** The options that send pasted text, or a file's own bytes, so that the gateway decides its encoding. */
export const upload = (
  content: string | File,
): { body: string; bodySerializer: () => string | File; headers: HeadersInit } => ({
  body: '',
  bodySerializer: () => content,
  headers: { 'Content-Type': 'application/octet-stream' },
});
