import type { Socket } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type ClientOptions, WebSocket } from 'ws';
import { type Phrase, phrase } from '../../contracts/language.js';
import { codeOf, Problem } from '../../platform/errors/problem.js';
import { logError } from '../../platform/logging/log.js';
import { dial } from '../../platform/network/dial.js';
import { networkProblem } from '../../platform/network/network-problem.js';
import { proxyFor } from '../../platform/network/proxy.js';
import type { Reach } from '../../platform/network/reach.js';
import { credentialsInUrl } from '../../platform/secrets/masking.js';
import { redactor } from '../../platform/secrets/redaction.js';
import { inMib, limits } from '../../platform/settings/limits.js';
import type { Settings } from '../../platform/settings/settings.js';
import { FairSemaphore } from '../../platform/shares.js';

const POLICY_VIOLATION = 1008;
const CLOSE_REASONS: Record<number, Phrase> = {
  1001: phrase('it is shutting down'),
  1006: phrase('the connection broke off'),
  1011: phrase('an error in the endpoint'),
  1012: phrase('it is restarting'),
};

// Compression would multiply what a socket costs in memory.
const options = {
  perMessageDeflate: false,
  maxPayload: limits.inputBytes,
  closeTimeout: 2000,
} as ClientOptions;

/** When thousands of sockets close at once, a turn of the event loop deals with this many, so that requests get through. */
const closings = new FairSemaphore(100);

export interface EndpointTarget {
  address: string;
  trustedCertificate?: string | null;
  reach?: Reach;
}

type Connected = (error: Error | null, socket?: Socket) => void;

interface SocketEvents {
  /** Called before the first frame, which can arrive in the same packet as the upgrade. */
  onOpen: () => void;
  onFrame: (frame: string) => void;
}

/** One WebSocket to an endpoint, from dial to close. It ends itself when the connection goes silent. */
export class EndpointSocket {
  /** Resolves when the dial has ended, with whether it succeeded. */
  readonly opened: Promise<boolean>;
  /** Resolves when the socket is fully closed, with the reason. */
  readonly closed: Promise<Problem>;
  framesReceived = 0;
  private readonly socket: WebSocket;
  private timer: NodeJS.Timeout;
  private cause?: Problem;
  private wasHeard = true;
  /** Set while the connection is being made. */
  private dialling?: AbortController;

  constructor(
    target: EndpointTarget,
    { connectTimeoutMs, pingMs }: Settings,
    { onOpen, onFrame }: SocketEvents,
  ) {
    const { address } = target;
    const { host } = new URL(address);
    this.socket = new WebSocket(address, {
      ...options,
      createConnection: ((_: unknown, done: Connected) => this.connect(target, done)) as never,
    })
      .on('message', (data: Buffer) => {
        this.wasHeard = true;
        this.framesReceived++;
        this.guard(() => onFrame(data.toString()));
      })
      .on('pong', () => (this.wasHeard = true))
      .on('unexpected-response', (_, { statusCode }) => this.abandon(refusal(statusCode ?? 0)))
      .on('error', (error) => (this.cause ??= socketProblem(error, host)));
    this.timer = setTimeout(() => this.abandon(new Problem('connect_timeout', { host })), connectTimeoutMs);

    this.closed = new Promise((resolve) => {
      this.socket.once('close', (closeCode, reason) => {
        clearTimeout(this.timer);
        this.dialling?.abort();
        const { cause } = this;
        resolve(
          closings.run('', async () => {
            await nextTurn();
            return cause ?? closure(closeCode, redactor(credentialsInUrl(address))(reason.toString()));
          }),
        );
      });
    });
    this.opened = new Promise((resolve) => {
      void this.closed.then(() => resolve(false));
      this.socket.once('open', () => {
        clearTimeout(this.timer);
        this.timer = setInterval(() => this.beat(), pingMs);
        this.guard(onOpen);
        resolve(true);
      });
    });
  }

  get isOpen(): boolean {
    return this.socket.readyState === WebSocket.OPEN;
  }

  /** A frame for a socket that has closed is dropped. An endpoint that stops reading is given up on. */
  send(frame: string): void {
    if (this.socket.bufferedAmount > limits.replyBytes) this.abandon(new Problem('endpoint_silent'));
    else if (this.isOpen) this.socket.send(frame);
  }

  /** Closes in good order. With a cause, that is the reason which `closed` gives. */
  close(cause?: Problem): void {
    this.cause ??= cause;
    this.socket.close(1000);
  }

  private connect({ address, trustedCertificate, reach }: EndpointTarget, done: Connected): void {
    const url = new URL(address);
    const { signal } = (this.dialling = new AbortController());
    dial(url, { signal, proxy: proxyFor(url), trustedCertificate, reach })
      .finally(() => (this.dialling = undefined))
      .then((socket) => done(null, socket), done);
  }

  /** What a handler throws ends this socket, and not the process. */
  private guard(handler: () => void): void {
    try {
      handler();
    } catch (error) {
      logError("Serving an endpoint's socket", error);
      this.close(new Problem('internal_error'));
    }
  }

  private beat(): void {
    if (!this.wasHeard) return this.abandon(new Problem('endpoint_silent'));
    this.wasHeard = false;
    this.socket.ping();
  }

  private abandon(cause: Problem): void {
    this.cause ??= cause;
    this.socket.terminate();
  }
}

const refusal = (status: number): Problem =>
  status === 401 || status === 403
    ? new Problem('token_rejected', { reason: `HTTP ${status}` })
    : new Problem('upgrade_refused', { status });

function closure(closeCode: number, said: string): Problem {
  const reason = said || (CLOSE_REASONS[closeCode] ?? phrase('no reason given'));
  if (said === '新连接替换') return new Problem('endpoint_replaced', { closeCode, reason });
  // A relay accepts any token at first, and then closes with this code.
  if (closeCode === POLICY_VIOLATION)
    return new Problem('token_rejected', {
      closeCode,
      reason: phrase('close {closeCode}, {reason}', { closeCode, reason }),
    });
  return new Problem('endpoint_closed', { closeCode, reason });
}

function socketProblem(error: Error, host: string): Problem {
  if (codeOf(error) === 'WS_ERR_UNSUPPORTED_MESSAGE_LENGTH')
    return new Problem('frame_too_large', { limit: inMib(limits.inputBytes) });
  return networkProblem(error, host);
}
