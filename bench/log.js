// What the dashboard's pages ask for, once the call log is as full as its default lets it be.
import { beside, round } from './report.js';
import { CALLERS, gateway, load, median, withRig } from './rig.js';

const LOGGED = 200_000;

const measure = (program) =>
  withRig(program, { nodes: CALLERS }, async ({ agents, api }) => {
    while ((await api('/calls?limit=1')).total < LOGGED) await load(agents, 5);
    const ids = (await api('/mcp-servers')).items.map(({ id }) => id);
    const queries = {
      'the newest calls': '/calls',
      "one node's": `/calls?nodeId=${ids[0]}`,
      "one tool's": '/calls?tool=echo7',
      'an outcome that none has': '/calls?outcome=failed',
      'a search that finds nothing': '/calls?q=nothing',
      'the same for two Chinese characters': `/calls?q=${encodeURIComponent('空调')}`,
      'a search that finds every call': '/calls?q=echo',
      'the overview': '/stats?range=30d',
      heartbeats: `/heartbeats?ids=${ids.join()}`,
      'a diagnosis': `/mcp-servers/${ids[0]}/diagnosis`,
    };
    const figures = {};
    for (const [name, path] of Object.entries(queries)) {
      const times = [];
      while (times.length < 5) {
        const askedAt = performance.now();
        await api(path);
        times.push(performance.now() - askedAt);
      }
      figures[name] = median(times);
    }
    return figures;
  });

export async function log(release) {
  console.log(`${round(LOGGED)} calls in the log; median of five, ms`);
  const [ours, released] = [await measure(gateway), release && (await measure(release))];
  for (const [what, ms] of Object.entries(ours)) beside(what, ms, released?.[what]);
}
