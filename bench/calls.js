// What a call costs, beside the floor and beside other kinds of call.
import { beside, compare, round, show } from './report.js';
import {
  CALLERS,
  floor,
  gateway,
  load,
  median,
  startSdkService,
  startService,
  until,
  withRig,
} from './rig.js';

async function measure({ agents, cpuMs }, seconds = 8) {
  const before = cpuMs();
  const { length: calls } = await load(agents, seconds);
  return { calls, rate: calls / seconds, cpu: ((cpuMs() - before) * 1000) / calls };
}

const underLoad = (program, serve) =>
  withRig(program, { nodes: CALLERS, serve }, async (rig) => {
    const [warmUp, many] = [await measure(rig, 4), await measure(rig)];
    const one = await load(rig.agents.slice(0, 1), 2);
    const made = warmUp.calls + many.calls + one.length;
    const logged = async () => (await rig.api('/stats')).series.reduce((sum, step) => sum + step.calls, 0);
    if (program === gateway) await until(async () => (await logged()) === made, 30_000);
    return { ...many, p50: median(one), peak: rig.peakMb(), made };
  });

export async function calls(release) {
  const [base, ours, released] = [
    await underLoad(floor),
    await underLoad(gateway),
    release && (await underLoad(release)),
  ];
  console.log(`${CALLERS} callers, and a service that answers with JSON`);
  compare('calls per second', ours.rate, base.rate);
  compare('CPU per call, µs', ours.cpu, base.cpu);
  if (released) beside('CPU per call, µs', ours.cpu, released.cpu);
  compare('p50 of one caller, ms', ours.p50, base.p50);
  beside('peak memory, MB', ours.peak, released?.peak);
  show('calls in the log', `all ${round(ours.made)}`);

  const [onSdk, releasedOnSdk] = [
    await underLoad(gateway, startSdkService),
    release && (await underLoad(release, startSdkService)),
  ];
  console.log("The same with a service on the official SDK's defaults");
  beside('calls per second', onSdk.rate, releasedOnSdk?.rate);
  beside('CPU per call, µs', onSdk.cpu, releasedOnSdk?.cpu);
}

/** The median CPU per call with something on, and with it off. The two alternate, and the first pass only warms up. */
async function onAndOff(rig, setOn) {
  const cpu = { true: [], false: [] };
  for (let pass = 0; pass < 4; pass++) {
    for (const isOn of [true, false]) {
      await setOn(isOn);
      const measured = await measure(rig, 3);
      if (pass) cpu[isOn].push(measured.cpu);
    }
  }
  return [median(cpu.true), median(cpu.false)];
}

export async function streams() {
  console.log('A service that answers with an event stream');
  for (const isModern of [false, true]) {
    const figures = await withRig(
      gateway,
      { nodes: CALLERS, serve: () => startService({ isModern }) },
      (rig) => onAndOff(rig, (isOn) => (rig.service.streams = isOn)),
    );
    compare(`CPU per call on MCP ${isModern ? '2026-07-28' : '2025'}, µs`, ...figures, 'a JSON answer');
  }
}

/** Half of the nodes have a rule that each call must pass. */
export function rules() {
  return withRig(gateway, { nodes: 2 * CALLERS }, async (rig) => {
    const { api, agents, allListed } = rig;
    const inputSchema = rig.service.tools[0].inputSchema;
    inputSchema.properties.level = { type: 'integer' };
    await api(`/mcp-services/${await rig.findServiceId()}/sync`, 'POST');
    for (const { id } of (await api(`/mcp-servers?limit=${CALLERS}`)).items) {
      const [binding] = (await api(`/mcp-servers/${id}/bindings`)).items;
      await api(`/mcp-servers/${id}/bindings/${binding.id}`, 'PATCH', {
        rules: { '*': { arguments: { level: { min: 1, max: 5, default: 3 } } } },
      });
    }
    const having = (isRuled) =>
      agents.filter(({ tools }) => {
        const level = tools?.find(({ name }) => name === 'echo0')?.inputSchema.properties.level;
        return level && (level.maximum === 5) === isRuled;
      });
    await until(() => having(true).length === CALLERS && having(false).length === CALLERS, 60_000);
    await allListed();
    const callers = { ...rig };
    console.log('A rule on an argument');
    compare(
      'CPU per call, µs',
      ...(await onAndOff(callers, (isOn) => (callers.agents = having(isOn)))),
      'a call without',
    );
  });
}
