// Times a routine beside the same calls made one by one, through a speaker's socket and through the API.
import { range } from 'es-toolkit/math';
import { compare } from './report.js';
import { gateway, median, until, withRig } from './rig.js';

const ROUNDS = 201;
const SIZES = [3, 20];
const MANY = 200;

async function timeOf(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

export function routines() {
  return withRig(gateway, { nodes: 1 }, async ({ agents: [agent], api, findServiceId }) => {
    const serviceId = await findServiceId();
    const [node] = (await api('/mcp-servers')).items;
    const stepsOf = (size) =>
      range(size).map((n) => ({ serviceId, tool: `echo${n}`, arguments: { text: `step ${n}` } }));
    const timed = SIZES.map((size) => ({ name: `of_${size}`, steps: stepsOf(size) }));
    const { id } = await api('/mcp-services', 'POST', { name: 'routines', routines: timed });
    await api(`/mcp-servers/${node.id}/bindings`, 'POST', { serviceId: id });
    await until(() => agent.tools?.some(({ name }) => name === timed[0].name));

    const ways = {
      'a speaker': (name, args) => agent.hear(name, args),
      'the API': async (name, args) =>
        (await api(`/mcp-servers/${node.id}/call`, 'POST', { name, arguments: args })).content[0].text,
    };
    console.log(`A routine, beside its calls one by one; median of ${ROUNDS}, ms`);
    for (const [way, hear] of Object.entries(ways))
      for (const { name, steps } of timed) {
        const [together, apart] = [[], []];
        const expect = async (expected, ...call) => {
          const heard = await hear(...call);
          if (!heard.includes(expected)) throw new Error(`${call[0]} gave: ${heard}`);
        };
        while (together.length < ROUNDS) {
          together.push(await timeOf(() => expect(`${steps.length} of ${steps.length}`, name)));
          apart.push(
            await timeOf(async () => {
              for (const step of steps) await expect(step.arguments.text, step.tool, step.arguments);
            }),
          );
        }
        compare(`${steps.length} steps, from ${way}`, median(together), median(apart), 'the single call');
      }

    async function saveAndList(count) {
      const times = [];
      while (times.length < 11) {
        const all = range(count).map((n) => ({
          name: `of_${n}`,
          description: `${times.length}`,
          steps: stepsOf(20),
        }));
        times.push(
          await timeOf(async () => {
            const { detail } = await api(`/mcp-services/${id}`, 'PATCH', { routines: all });
            if (detail) throw new Error(detail);
            await api(`/mcp-servers/${node.id}/tools`);
          }),
        );
      }
      return median(times);
    }
    compare(
      `saving ${MANY} of 20 steps, and listing the tools`,
      await saveAndList(MANY),
      await saveAndList(2),
      'a pair',
    );
  });
}
