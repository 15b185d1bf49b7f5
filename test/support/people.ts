import { unique } from './basics.js';

/** The first admin's. */
export const PASSWORD = 'correct horse';
export const THEIR_PASSWORD = 'a password of my own';

/** The gateway's client, with all of its helpers, as someone else. */
export const withHeaders = (gateway, headers) =>
  Object.assign(Object.create(gateway), {
    headers,
    request: (method, path, body?, given = headers) => gateway.request(method, path, body, given),
    listen: () => gateway.listen(headers),
  });

export const withKey = async (client, fields = {}) =>
  withHeaders(client, {
    authorization: `Bearer ${(await client.api('POST', '/keys', { name: unique('key'), ...fields })).key}`,
  });

/** Adds a user, and resolves with a client that is logged in as them. */
export async function addPerson(gateway, role = 'member', fields = {}) {
  const password = THEIR_PASSWORD;
  const { id, name } = await gateway.api('POST', '/users', { name: unique(role), role, password, ...fields });
  const { headers } = await gateway.request('POST', '/api/auth/login', { name, password }, {});
  return Object.assign(withHeaders(gateway, { cookie: headers.get('set-cookie').split(';')[0] }), {
    id,
    name,
  });
}

/** Lets members reach the servers that tests start. */
export const MEMBERS_REACH_LOOPBACK = { SWITCHBOARD_MEMBER_NETWORKS: '127.0.0.1' };

/** Resolves with the code of a refusal, or else with the status. */
export async function outcomeOf(client, method, path, body?) {
  const { status, body: answer } = await client.request(method, `/api${path}`, body);
  return status >= 400 ? answer.code : status;
}
