import { randomUUID } from 'node:crypto';
import type { WebSocket } from 'ws';
import { type Kind, traits } from './rules.js';

interface Reply {
  jsonrpc?: string;
  id?: string | number;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string };
}

interface Waiter {
  method: string;
  settle: (reply: Reply | Error) => void;
}

/** The endpoint's side of one socket. It asks, and reports any reply that a real endpoint would choke on. */
export class Line {
  readonly notifications: Reply[] = [];
  private readonly waiting = new Map<Reply['id'], Waiter>();
  private readonly device = randomUUID();
  private nextId: number;

  constructor(
    readonly socket: WebSocket,
    private readonly kind: Kind,
    private readonly onFault: (fault: string) => void,
  ) {
    this.nextId = kind === 'cloud' ? 0 : 1;
    socket.on('message', (frame: Buffer, isBinary) => this.receive(frame, isBinary));
    socket.on('error', () => socket.terminate());
    socket.on('close', () => {
      for (const { settle } of this.waiting.values()) settle(new Error('The socket closed before the reply'));
    });
  }

  /** Rejects on a JSON-RPC error, a closed socket, or when a real endpoint would give up. */
  request<T>(method: string, params?: unknown, device: string = this.device): Promise<T> {
    const id = this.kind === 'relay' ? `${device}_n_${this.nextId++}` : this.nextId++;
    const timeoutMs = method === 'tools/call' ? traits[this.kind].callTimeoutMs : 10_000;
    return new Promise((resolve, reject) => {
      const settle = (reply: Reply | Error): void => {
        clearTimeout(timer);
        this.waiting.delete(id);
        if (reply instanceof Error) reject(reply);
        else if (reply.error) reject(Object.assign(new Error(reply.error.message), reply.error));
        else resolve(reply.result as T);
      };
      const timer = setTimeout(settle, timeoutMs, new Error(`No reply to ${method} in time`));
      this.waiting.set(id, { method, settle });
      this.socket.send(
        JSON.stringify({ jsonrpc: '2.0', id, method, params }),
        (error) => error && settle(error),
      );
    });
  }

  notify(method: string, params?: unknown): void {
    this.socket.send(JSON.stringify({ jsonrpc: '2.0', method, params }));
  }

  private receive(frame: Buffer, isBinary: boolean): void {
    if (isBinary) return this.refuse('a binary frame');
    let reply: Reply;
    try {
      reply = { ...(JSON.parse(frame.toString()) as Reply) };
    } catch {
      return this.refuse('a frame that is not JSON');
    }
    if (reply.method) return void this.notifications.push(reply);

    const waiter = this.waiting.get(reply.id);
    if (!waiter) return this.onFault(`a reply that nobody waits for, with id ${reply.id}`);
    if (reply.jsonrpc !== '2.0' || 'result' in reply === 'error' in reply)
      return this.refuse('a reply that is not JSON-RPC');
    // Lists of 70 tools are known to work, so the size limit is taken to hold for calls only.
    if (waiter.method === 'tools/call' && frame.length > traits[this.kind].maxReplyBytes)
      return this.refuse(`a reply of ${frame.length} bytes`);
    waiter.settle(reply);
  }

  private refuse(fault: string): void {
    this.onFault(fault);
    this.socket.close(this.kind === 'cloud' ? 4004 : 1003);
  }
}
