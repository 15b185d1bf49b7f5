import { hash } from 'node:crypto';

/** Gives numbers from 0 up to 1, the same ones for the same seed. */
export function seededRandom(seed) {
  let calls = 0;
  return () => hash('sha1', `${seed} ${calls++}`, 'buffer').readUInt32LE() / 2 ** 32;
}
