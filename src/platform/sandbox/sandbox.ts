// Runs what parses or evaluates a stranger's text in another process, whose memory and time are capped.
import { getHeapStatistics } from 'node:v8';
import { memoize } from 'es-toolkit/function';
import pLimit from 'p-limit';
import { parseJson } from '../../contracts/json.js';
import { Problem } from '../errors/problem.js';
import { inMib, limits } from '../settings/limits.js';
import { SandboxProcess } from './sandbox-process.js';

/** Each owner runs one job of a kind at a time, so a second process is always left for the other owners. */
const PROCESSES = 2;

/** A job gets one step of time for each so many characters, so that a slow board gets through a large input too. */
const STEPS = { characters: 500_000, most: 4 };

/** The two kinds of job do not wait for each other, since a speaker waits for an answer while a document may take long. */
const lanes = {
  answer: { stepMs: limits.answerMs, waitMs: 5000, run: pLimit(PROCESSES) },
  document: { stepMs: limits.documentMs, waitMs: Infinity, run: pLimit(PROCESSES) },
};

const queueOf = memoize((_key: string) => ({ characters: 0, run: pLimit(1) }));

/** The caller of a waiting job holds a whole result, which may be far larger than the job's input. */
function isHeapTight(): boolean {
  const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
  return used > limit * 0.6;
}

/**
 * Gives a function that runs a job of `app/sandbox.ts` for an owner. Arguments and results travel as JSON. It rejects
 * with the job's own error, or with a Problem that names the limit which the job has passed.
 */
export function sandboxed<Job extends (...args: never[]) => unknown>(
  job: string,
  kind: keyof typeof lanes,
): (ownerId: string, ...args: Parameters<Job>) => Promise<ReturnType<Job>> {
  const { stepMs, waitMs, run } = lanes[kind];
  return async (ownerId, ...args) => {
    const queue = queueOf(`${kind} ${ownerId}`);
    const input = JSON.stringify(args);
    if (queue.characters > limits.waitingCharacters || (queue.run.pendingCount > 0 && isHeapTight()))
      throw new Problem('too_busy');
    const timeoutMs = stepMs * Math.min(Math.ceil(input.length / STEPS.characters), STEPS.most);
    const queuedAt = performance.now();
    const send = (): ReturnType<typeof SandboxProcess.run> => {
      if (performance.now() - queuedAt > waitMs) throw new Problem('too_busy');
      return SandboxProcess.run({ job, input, timeoutMs });
    };
    queue.characters += input.length;
    const answer = await queue.run(() => run(send)).finally(() => (queue.characters -= input.length));

    if ('output' in answer) return (parseJson(answer.output) as [ReturnType<Job>])[0];
    if ('problem' in answer) throw new Problem(...answer.problem);
    if ('error' in answer) throw new Error(answer.error);
    throw answer.passed === 'time'
      ? new Problem('sandbox_time', { seconds: timeoutMs / 1000 })
      : new Problem('sandbox_memory', { limit: inMib(limits.sandboxBytes) });
  };
}
