import { api, dataOf, type Schemas } from '../../api/client';
import type { NodeOrProfile } from '../../api/node-queries';
import { patchService } from '../../api/patch';
import { parseJson } from '../../parts/json';

/** Where the person was, and what the service is being added to. */
interface Origin {
  from?: string;
  nodeOrProfile?: NodeOrProfile;
}

export const originOfSignIn = (serviceId: string): Origin =>
  parseJson(sessionStorage.getItem(`sign-in ${serviceId}`) ?? '') ?? {};

/** Sends the browser to the service's provider. @param nodeId where each node signs in by itself */
export async function signIn(
  { id, auth }: Pick<Schemas['Service'], 'id' | 'auth'>,
  origin: Origin = {},
  nodeId?: string,
): Promise<void> {
  const setAuth = (to: Schemas['Auth'] | null, from: Schemas['Auth'] | null): Promise<unknown> =>
    patchService(id, { auth: to, expected: { auth: from } });
  if (!auth) await setAuth({ type: 'oauth' }, null);
  try {
    const { url } = await dataOf(
      api.POST('/api/mcp-services/{id}/sign-in', { params: { path: { id }, query: { nodeId } } }),
    );
    sessionStorage.setItem(`sign-in ${id}`, JSON.stringify(origin));
    location.assign(url);
  } catch (error) {
    if (!auth) await setAuth(null, { type: 'oauth' });
    throw error;
  }
}
