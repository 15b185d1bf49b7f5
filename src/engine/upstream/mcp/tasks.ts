// A tool may answer with a task, and have its result fetched later.
import { setTimeout as sleep } from 'node:timers/promises';
import { clamp } from 'es-toolkit/math';
import { omit } from 'es-toolkit/object';
import { isRecord, type JsonObject, recordIn, textOf } from '../../../contracts/json.js';
import { Problem } from '../../../platform/errors/problem.js';
import type { RequestOptions } from '../client.js';
import { errorOf, ServiceError, ServiceFailure } from '../failure.js';
import { answerAll } from './questions.js';

const POLL_MS = { usual: 1000, least: 50, most: 30_000 };
/** How many polls may break off. Asking again runs nothing. */
const MAX_BREAKS = 5;
const CANCEL_MS = 2000;

type Send = (
  method: string,
  params: JsonObject,
  options: RequestOptions & { origin?: number },
) => Promise<JsonObject>;

/** The task in a call's result, in the form of either version of MCP. */
export function taskIn(result: JsonObject): JsonObject | undefined {
  const task = result.resultType === 'task' ? result : result.task;
  return isRecord(task) && typeof task.taskId === 'string' && 'status' in task ? task : undefined;
}

/**
 * Waits for a task's result, and cancels a task that is given up on.
 * @throws ServiceFailure, which is never `unsent`, since the tool has started
 */
export async function resultOfTask(
  { taskId, ...created }: JsonObject,
  send: Send,
  { timeoutMs, signal, ask, origin, isModern }: RequestOptions & { isModern: boolean; origin?: number },
): Promise<JsonObject> {
  const deadline = performance.now() + timeoutMs;
  const timeLeft = (): number => Math.max(deadline - performance.now(), 1);
  const askOfTask = (method: string, params?: JsonObject): Promise<JsonObject> =>
    send(method, { taskId, ...params }, { signal, origin, timeoutMs: timeLeft() });

  let task: JsonObject = { ...created, status: 'working' };
  let breaks = 0;
  const answered: string[] = [];
  try {
    while (task.status === 'working') {
      const pauseMs = Number(task.pollInterval ?? task.pollIntervalMs ?? POLL_MS.usual) || POLL_MS.usual;
      await sleep(Math.min(clamp(pauseMs, POLL_MS.least, POLL_MS.most), timeLeft()), undefined, { signal });
      if (performance.now() >= deadline) throw new Error('The time is up');
      task = await askOfTask('tasks/get').catch((failure: ServiceFailure) => {
        if (failure.delivery !== 'broken' || ++breaks > MAX_BREAKS) throw failure;
        return task;
      });
      if (!isModern || task.status !== 'input_required') continue;
      // A service may go on listing a question for a moment after its answer.
      const fresh = omit(recordIn(task.inputRequests), answered);
      answered.push(...Object.keys(fresh));
      if (answered.length === 0) break;
      const inputResponses = await answerAll(fresh, ask, signal);
      if (Object.keys(fresh).length) await askOfTask('tasks/update', { inputResponses });
      task = { ...task, status: 'working' };
    }
    if (!isModern) return await askOfTask('tasks/result');
    if (task.status === 'input_required') throw endedWithout(task);
  } catch (error) {
    if (task.status === 'failed' || task.status === 'cancelled')
      throw task.statusMessage ? endedWithout(task) : started(error as ServiceFailure);
    await send('tasks/cancel', { taskId }, { timeoutMs: CANCEL_MS }).catch(() => {});
    if (signal?.aborted) throw new ServiceFailure(new Problem('cancelled'), 'abandoned');
    const isLate = !(error instanceof ServiceFailure) || error.problem.code === 'service_timeout';
    throw isLate
      ? new ServiceFailure(new Problem('service_timeout', { seconds: timeoutMs / 1000 }), 'abandoned')
      : started(error);
  }

  if (isRecord(task.result)) return task.result;
  throw task.error
    ? new ServiceFailure(new ServiceError(errorOf(task.error)), 'abandoned')
    : endedWithout(task);
}

const started = ({ problem, delivery }: ServiceFailure): ServiceFailure =>
  new ServiceFailure(problem, delivery === 'unsent' || delivery === 'broken' ? 'broken' : 'abandoned');

const endedWithout = ({ status, statusMessage = '-' }: JsonObject): ServiceFailure =>
  new ServiceFailure(
    new Problem('task_unfinished', { status: textOf(status), reason: textOf(statusMessage) }),
    'abandoned',
  );
