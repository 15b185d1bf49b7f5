// What it takes to change the bindings of a whole fleet. Its nodes are disabled, so that no reconnection counts.
import { beside, round } from './report.js';
import { gateway, withRig } from './rig.js';

const atMost = (calls) => ({ echo0: { limit: { calls, per: 'day' } } });

const timesOf = (program, nodes) =>
  withRig(program, { nodes }, async ({ request, service }) => {
    const times = new Map();
    async function api(path, method, body, step) {
      const started = performance.now();
      const response = await request(`/api${path}`, method, body);
      if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
      const answer = response.status === 204 ? undefined : await response.json();
      if (step) times.set(step, performance.now() - started);
      return answer;
    }
    const bulk = (body, step) => api('/mcp-servers/bulk', 'POST', { filter: {}, ...body }, step);
    await bulk({ action: 'disable' });
    const { id: serviceId } = await api('/mcp-services', 'POST', { name: 'shop', url: service.url });
    await api(`/mcp-services/${serviceId}/sync`, 'POST');
    async function profileWith(name, rules) {
      const { id } = await api('/profiles', 'POST', { name });
      const binding = await api(`/profiles/${id}/bindings`, 'POST', { serviceId, rules });
      return { id, path: `/profiles/${id}/bindings/${binding.id}` };
    }
    const [strict, lax] = [await profileWith('strict', atMost(1)), await profileWith('lax', {})];

    await bulk({ action: 'bind', serviceId }, 'bind a service');
    await bulk({ action: 'set-profile', profileId: strict.id }, 'join a profile that binds it too');
    await api(strict.path, 'PATCH', { rules: atMost(2) }, "edit the profile's rule");
    await bulk({ action: 'set-profile', profileId: lax.id }, 'move to a laxer profile');
    await api(lax.path, 'DELETE', undefined, 'drop the service from the profile');
    await bulk({ action: 'unbind', serviceId }, 'unbind it');
    return times;
  });

export async function moves(release, fleet) {
  for (const nodes of [fleet / 10, fleet]) {
    const [ours, released] = [await timesOf(gateway, nodes), release && (await timesOf(release, nodes))];
    console.log(`${round(nodes)} nodes at once`);
    for (const [step, ms] of ours) beside(`${step}, ms`, ms, released?.get(step));
  }
}
