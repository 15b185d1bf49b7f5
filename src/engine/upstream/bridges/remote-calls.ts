import { randomUUID } from 'node:crypto';
import { compact } from 'es-toolkit/array';
import type { JsonObject } from '../../../contracts/json.js';
import type { PeerCalls } from '../../../platform/cluster/peer-calls.js';
import { type Fault, Problem } from '../../../platform/errors/problem.js';
import type { Answer, Ask, RequestOptions } from '../client.js';
import { type Delivery, type RpcError, ServiceError, ServiceFailure } from '../failure.js';
import type { Link } from './other-replicas.js';

/** The holder's own time limit must run out first, since it knows better what has happened. */
const MARGIN_MS = 5000;

type Operation = 'call' | 'list' | 'check';

/** Does something with a socket of this replica. */
export type Perform = (
  link: Link,
  operation: Operation,
  params: JsonObject,
  options: RequestOptions,
) => Promise<unknown>;

interface Request {
  link: Link;
  operation: Operation;
  params: JsonObject;
  timeoutMs: number;
  /** Names the request in the questions that it raises. */
  askerId: string;
}

interface Outcome {
  result?: unknown;
  failure?: { fault: Fault; delivery: Delivery; rpcError?: RpcError };
}

/** Takes a request to the replica that holds a socket, and brings back its questions, its result or its failure. */
export class RemoteCalls {
  private readonly askers = new Map<string, Ask | undefined>();

  constructor(
    private readonly peerCalls: PeerCalls,
    private readonly perform: Perform,
  ) {
    peerCalls.handle('bridge-request', (...request: [Request, AbortSignal, string]) =>
      this.serve(...request),
    );
    peerCalls.handle(
      'bridge-question',
      ({ askerId, question }: { askerId: string; question: JsonObject }, signal) =>
        this.askers.get(askerId)?.(question, signal),
    );
  }

  /** @throws ServiceFailure */
  readonly send: Perform = async (link, operation, params, { timeoutMs, signal, ask }) => {
    const request: Request = { link, operation, params, timeoutMs, askerId: randomUUID() };
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), timeoutMs + MARGIN_MS);
    this.askers.set(request.askerId, ask);
    const { result, failure } = await this.peerCalls
      .request<Outcome>(
        link.replicaId ?? '',
        'bridge-request',
        request,
        AbortSignal.any(compact([signal, timeout.signal])),
      )
      .catch(() => {
        throw new ServiceFailure(new Problem(signal?.aborted ? 'cancelled' : 'bridge_lost'), 'broken');
      })
      .finally(() => {
        clearTimeout(timer);
        this.askers.delete(request.askerId);
      });
    if (!failure) return result;
    const { fault, delivery, rpcError } = failure;
    throw new ServiceFailure(
      rpcError ? new ServiceError(rpcError) : new Problem(fault.code, fault.params),
      delivery,
    );
  };

  private serve(
    { link, operation, params, timeoutMs, askerId }: Request,
    signal: AbortSignal,
    from: string,
  ): Promise<Outcome> {
    const ask: Ask = async (question, withdrawn = signal) =>
      (await this.peerCalls
        .request<Answer | undefined>(from, 'bridge-question', { askerId, question }, withdrawn)
        .catch(() => undefined)) ?? { action: 'cancel' };
    return this.perform(link, operation, params, { timeoutMs, signal, ask }).then(
      (result) => ({ result }),
      (error: unknown) => {
        if (!(error instanceof ServiceFailure)) throw error;
        const { problem, delivery } = error;
        const rpcError = problem instanceof ServiceError ? problem.rpcError : undefined;
        return { failure: { fault: problem.toFault(), delivery, rpcError } };
      },
    );
  }
}
