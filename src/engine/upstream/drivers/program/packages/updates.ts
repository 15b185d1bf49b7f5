// Looks for newer versions in the background, so that no start waits for the network.
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { codeOf } from '../../../../../platform/errors/problem.js';
import { log } from '../../../../../platform/logging/log.js';
import { ProcessGroup } from '../process-group.js';
import { resultOf } from './probe.js';
import type { Attempt, PackageCommand, Variables } from './runner.js';

/** The program that has just been started gets the processor first. */
const DELAY_MS = 5000;
const PROBE_TIMEOUT_MS = 10 * 60_000;

/** Each runner takes as much memory as a program, so only one runs at a time. */
const inTurn = pLimit(1);
const pending = new Set<string>();

/** It goes on if the program ends, since the newer version may be the one that works. It never rejects. */
export async function fetchUpdateSoon(
  key: string,
  command: PackageCommand,
  options: { cwd?: string; env: Variables },
  programEnv: Variables,
): Promise<void> {
  if (pending.has(key)) return;
  pending.add(key);
  const attempt: Attempt = async (probe) => {
    const group = new ProcessGroup(probe, options);
    const timer = setTimeout(() => void group.stop(), PROBE_TIMEOUT_MS);
    const { hasFailed } = await resultOf(group);
    clearTimeout(timer);
    return !hasFailed;
  };
  await sleep(DELAY_MS, undefined, { ref: false });
  await inTurn(() => command.fetchUpdate(attempt, programEnv)).catch((error: unknown) =>
    log.warn(`An update of ${command.name} could not be fetched (${codeOf(error)})`),
  );
  pending.delete(key);
}
