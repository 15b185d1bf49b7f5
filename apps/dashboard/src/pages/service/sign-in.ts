import { api, byId, dataOf, type Schemas } from '../../api/client';
import { parseJson } from '../../parts/json';

/** Where the person was, and the node that the service is being added to. */
interface Origin {
  from?: string;
  nodeId?: string;
}

export const originOfSignIn = (serviceId: string): Origin =>
  parseJson(sessionStorage.getItem(`sign-in ${serviceId}`) ?? '') ?? {};

/** Sends the browser to the service's provider. */
export async function signIn(
  { id, auth }: Pick<Schemas['Service'], 'id' | 'auth'>,
  origin: Origin = {},
): Promise<void> {
  const setAuth = (to: Schemas['Auth'] | null, from: Schemas['Auth'] | null): Promise<unknown> =>
    api.PATCH('/api/mcp-services/{id}', { ...byId(id), body: { auth: to, expected: { auth: from } } });
  if (!auth) await setAuth({ type: 'oauth' }, null);
  try {
    const { url } = await dataOf(api.POST('/api/mcp-services/{id}/sign-in', byId(id)));
    sessionStorage.setItem(`sign-in ${id}`, JSON.stringify(origin));
    location.assign(url);
  } catch (error) {
    if (!auth) await setAuth(null, { type: 'oauth' });
    throw error;
  }
}
