import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { range } from 'es-toolkit/math';
import { LRUCache } from 'lru-cache';
import { parseJson } from '../../contracts/json.js';
import { logError } from '../logging/log.js';
import { Sealer } from '../secrets/sealer.js';
import { Ownership } from './ownership.js';
import { Peers } from './peers.js';

const PIECE_CHARACTERS = 7000;
const WATCH_MS = 1000;
/** A replica that has just joined may be missing from the list of the others for this many looks. */
const MAX_ABSENCES = 4;

type Message = { id: string; from: string } & (
  | { kind: 'request'; method: string; params: unknown }
  | { kind: 'answer'; result?: unknown; isLost?: boolean }
  | { kind: 'cancel' }
);

type Handler = (params: never, signal: AbortSignal, from: string) => unknown;

interface Pending {
  to: string;
  absences: number;
  settle: (answer: { result?: unknown; isLost?: boolean }) => void;
  cancel: () => void;
}

/** A request to another replica got no answer. That replica may have acted on it. */
export class PeerLost extends Error {}

/** Requests from one replica to another. They travel sealed through Postgres, so replicas need not reach each other. */
@Injectable()
export class PeerCalls implements OnApplicationShutdown {
  private readonly handlers = new Map<string, Handler>();
  private readonly pending = new Map<string, Pending>();
  private readonly running = new Map<string, AbortController>();
  /** The pieces of messages that are still arriving. */
  private readonly arriving = new LRUCache<string, string[]>({ max: 1000 });
  private readonly watch?: NodeJS.Timeout;

  constructor(
    private readonly peers: Peers,
    private readonly ownership: Ownership,
    private readonly sealer: Sealer,
  ) {
    peers.subscribe('peer-calls', (pieces = []) => pieces.forEach((piece) => this.receivePiece(piece)));
    if (ownership.replicaId) this.watch = setInterval(() => this.dropLost(), WATCH_MS).unref();
  }

  onApplicationShutdown(): void {
    clearInterval(this.watch);
  }

  /** What a handler returns must be JSON. If it throws, the request counts as lost. */
  handle(method: string, handler: Handler): void {
    this.handlers.set(method, handler);
  }

  /** It is sent once, and never again. @throws PeerLost, also when the signal aborts */
  request<Result>(to: string, method: string, params: unknown, signal: AbortSignal): Promise<Result> {
    const id = randomUUID();
    return new Promise((resolve, reject) => {
      if (signal.aborted) return reject(new PeerLost());
      const settle: Pending['settle'] = ({ result, isLost }) => {
        this.pending.delete(id);
        signal.removeEventListener('abort', cancel);
        if (isLost) reject(new PeerLost());
        else resolve(result as Result);
      };
      const sent = this.send(to, { id, kind: 'request', method, params });
      const cancel = (): void => {
        settle({ isLost: true });
        void sent.then(() => this.send(to, { id, kind: 'cancel' }));
      };
      this.pending.set(id, { to, absences: 0, settle, cancel });
      signal.addEventListener('abort', cancel);
      void sent.then((isSent) => isSent || settle({ isLost: true }));
    });
  }

  private send(
    to: string,
    message: Pick<Message, 'id' | 'kind'> & Record<string, unknown>,
  ): Promise<boolean> {
    const text = this.sealer.seal(JSON.stringify({ ...message, from: this.ownership.replicaId }));
    const [key, count] = [randomUUID(), Math.ceil(text.length / PIECE_CHARACTERS)];
    const pieces = range(count).map((index) =>
      [to, key, index, count, text.slice(index * PIECE_CHARACTERS, (index + 1) * PIECE_CHARACTERS)].join(' '),
    );
    return this.peers.publish('peer-calls', pieces);
  }

  /** The pieces of one message are sent in one statement, and so arrive in order. */
  private receivePiece(piece: string): void {
    const [to, key = '', , count, text = ''] = piece.split(' ');
    if (to !== this.ownership.replicaId) return;
    const pieces = this.arriving.get(key) ?? [];
    if (pieces.push(text) < Number(count)) return void this.arriving.set(key, pieces);
    this.arriving.delete(key);
    const message = parseJson(this.sealer.open(pieces.join('')), Infinity) as Message;
    if (message.kind === 'answer') this.pending.get(message.id)?.settle(message);
    else if (message.kind === 'cancel') this.running.get(message.id)?.abort();
    else void this.answer(message);
  }

  private async answer({ id, from, method, params }: Message & { kind: 'request' }): Promise<void> {
    const controller = new AbortController();
    this.running.set(id, controller);
    // After a stall, a request and its cancellation arrive together, and it must then not start.
    await setImmediate();
    let answer;
    try {
      answer = {
        result:
          controller.signal.aborted ||
          (await this.handlers.get(method)?.(params as never, controller.signal, from)),
      };
    } catch (error) {
      logError(`Answering another replica's ${method}`, error);
      answer = { isLost: true };
    }
    this.running.delete(id);
    if (!controller.signal.aborted) await this.send(from, { id, kind: 'answer', ...answer });
  }

  private dropLost(): void {
    for (const request of this.pending.values()) {
      request.absences = this.ownership.otherIds.includes(request.to) ? 0 : request.absences + 1;
      if (request.absences > MAX_ABSENCES) request.cancel();
    }
  }
}
