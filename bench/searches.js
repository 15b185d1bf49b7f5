// How long a speaker's limited call takes while the call log is being searched.
import { beside } from './report.js';
import { CALLERS, gateway, load, median, timed, until, withRig } from './rig.js';

const LOGGED = 40_000;
const SEARCHES = 3;

function measure(program) {
  return withRig(program, { nodes: CALLERS }, async ({ agents, api }) => {
    while ((await api('/calls?limit=1')).total < LOGGED) await load(agents, 1);
    const [{ id }] = (await api('/mcp-servers?limit=1')).items;
    const [binding] = (await api(`/mcp-servers/${id}/bindings`)).items;
    await api(`/mcp-servers/${id}/bindings/${binding.id}`, 'PATCH', {
      rules: { '*': { limit: { calls: 10_000, per: 'hour' } } },
    });
    const [speaker] = agents;
    await until(() => speaker.tools);
    const call = () => timed(() => speaker.hear('echo0', { text: 'On' }));
    const [alone, during, searching] = [[], [], []];
    while (alone.length < 100) alone.push(await call());
    while (searching.length < 5) {
      const search = { isOver: false };
      const all = timed(() =>
        Promise.all(Array.from({ length: SEARCHES }, (_, n) => api(`/calls?q=nothing${n}`))),
      );
      void all.then(() => (search.isOver = true));
      while (!search.isOver) during.push(await call());
      searching.push(await all);
    }
    return {
      'a limited call alone, median': median(alone),
      'during the searches, median': median(during),
      'during the searches, longest': Math.max(...during),
      'the searches together, median': median(searching),
      'one search with no calls': await timed(() => api('/calls?q=nothing')),
      'the newest calls': await timed(() => api('/calls')),
    };
  });
}

export async function searches(release) {
  console.log(`${SEARCHES} searches of ${LOGGED} calls at once, ms`);
  const [ours, released] = [await measure(gateway), release && (await measure(release))];
  for (const [what, ms] of Object.entries(ours)) beside(what, ms, released?.[what]);
}
