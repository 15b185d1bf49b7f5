import { hash, randomUUID } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { codeOf } from '../errors/problem.js';

/** Equal only for processes that see the same process ids. Where Linux does not tell, it equals no other. */
function processSpace(): string {
  try {
    return readFileSync('/proc/sys/kernel/random/boot_id', 'utf8') + readlinkSync('/proc/self/ns/pid');
  } catch {
    return randomUUID();
  }
}

const HERE = hash('sha256', processSpace()).slice(0, 16);

/** Ids sort by age. */
export const newReplicaId = (): string => `${Date.now()}-${HERE}-${process.pid}`;

/** True only when it is certain: the replica ran beside this process, and is gone. A frozen one is not. */
export function isKnownDead(replicaId: string): boolean {
  const [, space, pid] = replicaId.split('-');
  try {
    if (space === HERE) process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}
