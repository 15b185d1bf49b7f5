// Takes a service's questions to the caller whose request raised them. MCP calls them elicitations.
import { isRecord, type JsonObject, recordIn } from '../../../contracts/json.js';
import { Problem } from '../../../platform/errors/problem.js';
import type { Answer, Ask } from '../client.js';
import { ServiceFailure } from '../failure.js';

export const ELICIT = 'elicitation/create';
/** Under this key of a question's `_meta`, a transport notes the request on whose stream it came. */
export const ORIGIN_META = 'switchboard/origin';

const DECLINED: Answer = { action: 'decline' };

/** Answers the `inputRequests` of MCP 2026-07-28, one after the other. @throws ServiceFailure */
export async function answerAll(requests: unknown, ask?: Ask, signal?: AbortSignal): Promise<JsonObject> {
  const all = Object.entries(recordIn(requests)).map(([key, request]) => [key, recordIn(request)] as const);
  if (all.some(([, { method }]) => method !== ELICIT))
    throw new ServiceFailure(new Problem('service_wants_more'), 'abandoned');
  const answers: [string, Answer][] = [];
  for (const [key, { params }] of all)
    answers.push([key, (await ask?.(recordIn(params), signal)) ?? DECLINED]);
  return Object.fromEntries(answers);
}

interface Asker {
  ask?: Ask;
  /** It is made at the first question, and withdraws an open one when the request ends. */
  ended?: AbortController;
}

/**
 * The requests that may raise a question on one connection of a 2025 version, where a question does not say which did.
 * It is known from the stream that carries it, or else only if no other request can still be running at the service.
 */
export class Askers {
  private readonly byOrigin = new Map<unknown, Asker>();
  private lastOrigin = 0;
  /** Until this time on the monotonic clock, a request that was given up on may still ask. */
  private abandonedUntil = 0;

  /** @returns its origin */
  add(ask?: Ask): number {
    this.byOrigin.set(++this.lastOrigin, { ask });
    return this.lastOrigin;
  }

  /** @param lingerMs how long the service may go on with it */
  delete(origin: number, lingerMs: number): void {
    this.byOrigin.get(origin)?.ended?.abort();
    this.byOrigin.delete(origin);
    if (lingerMs) this.abandonedUntil = Math.max(this.abandonedUntil, performance.now() + lingerMs);
  }

  /** @param signal aborts when the service withdraws its question */
  async answer({ _meta, ...question }: JsonObject, signal: AbortSignal): Promise<Answer> {
    const asker =
      isRecord(_meta) && ORIGIN_META in _meta ? this.byOrigin.get(_meta[ORIGIN_META]) : this.onlyOne();
    if (!asker?.ask) return DECLINED;
    asker.ended ??= new AbortController();
    return asker.ask(question, AbortSignal.any([signal, asker.ended.signal]));
  }

  private onlyOne(): Asker | undefined {
    const [first, second] = this.byOrigin.values();
    return second || performance.now() < this.abandonedUntil ? undefined : first;
  }
}
