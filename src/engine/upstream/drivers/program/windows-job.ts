// Windows has no process groups. A job object holds a process and all that it starts, and ends them when its handle is closed,
// which the system does if the gateway dies.
import { type ChildProcess, spawnSync } from 'node:child_process';
import { once } from 'es-toolkit/function';
import { attempt } from 'es-toolkit/util';
import { openLibrary } from '../../../../platform/native.js';

// These are from winnt.h.
const EXTENDED_LIMITS = { kind: 9, bytes: 144, flagsAt: 16 };
const KILL_ON_JOB_CLOSE = 0x2000;
const SET_QUOTA_AND_TERMINATE = 0x101;

// This is opened in advance, since a program must be in its job before it starts another.
const kernel = process.platform === 'win32' ? attempt(() => openLibrary('kernel32.dll'))[1] : null;

/** @returns a function that kills the process and all that it has started */
export function putInJob(child: ChildProcess, pid: number): () => void {
  const job = jobWith(pid);
  // A handle's number is used again once it is closed.
  if (job) return once(() => void kernel?.('CloseHandle', job));
  // Without the optional package, this finds only what still has a living parent.
  return () => {
    if (child.exitCode === null) spawnSync('taskkill', ['/pid', `${pid}`, '/t', '/f'], { windowsHide: true });
  };
}

function jobWith(pid: number): number | undefined {
  if (!kernel) return undefined;
  const limits = Buffer.alloc(EXTENDED_LIMITS.bytes);
  limits.writeUInt32LE(KILL_ON_JOB_CLOSE, EXTENDED_LIMITS.flagsAt);
  const job = kernel('CreateJobObjectW', 0, 0);
  const handle = kernel('OpenProcess', SET_QUOTA_AND_TERMINATE, 0, pid);
  const isInside =
    kernel('SetInformationJobObject', job, EXTENDED_LIMITS.kind, limits, limits.length) &&
    kernel('AssignProcessToJobObject', job, handle);
  kernel('CloseHandle', handle);
  if (isInside) return job;
  kernel('CloseHandle', job);
  return undefined;
}
