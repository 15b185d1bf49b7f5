import { setTimeout as sleep } from 'node:timers/promises';

/** V8 gives back what a start needed only after 25 to 40 idle seconds. */
export const REST_MS = 60_000;

export const round = (value) =>
  value >= 100 ? Math.round(value).toLocaleString('en') : value.toPrecision(3);
export const show = (what, value) => console.log(`  ${what}: ${value}`);
export const compare = (what, value, base, baseName = 'the floor') =>
  show(what, `${round(value)}, which is ${round(value / base)} times ${baseName}'s ${round(base)}`);
export const restedMemory = (rig) => sleep(REST_MS).then(rig.memoryMb);

/** Beside the release that `--release` names, if it does. */
export const beside = (what, value, released) =>
  released === undefined ? show(what, round(value)) : compare(what, value, released, 'the release');
