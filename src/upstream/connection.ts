import { setTimeout as sleep } from 'node:timers/promises';
import { Client, type Progress, type ServerCapabilities } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { type Redact, redactDeep } from '../reporting/masking.js';
import { Problem } from '../reporting/problem.js';
import { isTooDeep, limits } from '../settings/limits.js';
import { product } from '../settings/product.js';
import type { Definition } from '../store/definition.js';
import { explain, ServiceFailure } from './failure.js';
import { HttpTransport } from './http-transport.js';

const GOODBYE_MS = 1000;

/** The SDK's own schemas would reject a whole list for one odd entry, or a result after its tool has run. */
const anyResult = z.looseObject({});

export type Params = Record<string, unknown>;

export interface RequestOptions {
  timeoutMs: number;
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** One MCP session with a service. It is never mended: after a break, a new one takes its place. */
export class Connection {
  private readonly client = new Client(product);
  private readonly transport: HttpTransport;
  private inFlight = 0;
  private isRetired = false;

  constructor(
    definition: Definition,
    private readonly redact: Redact,
  ) {
    this.transport = new HttpTransport(definition);
  }

  get capabilities(): ServerCapabilities {
    return this.client.getServerCapabilities() ?? {};
  }

  /** @throws ServiceFailure */
  async open(timeoutMs: number): Promise<void> {
    try {
      await this.client.connect(this.transport, { timeout: timeoutMs });
    } catch (error) {
      throw new ServiceFailure(explain(error, { redact: this.redact, timeoutMs }).problem, 'unsent');
    }
  }

  /** Resolves with the result, secrets masked. @throws ServiceFailure */
  async request(
    method: string,
    params: Params,
    { timeoutMs, signal, onProgress }: RequestOptions,
  ): Promise<Params> {
    const hadSession = this.transport.sessionId !== undefined;
    this.inFlight++;
    try {
      const result = await this.client.request({ method, params }, anyResult, {
        timeout: timeoutMs,
        signal,
        onprogress: onProgress,
      });
      if (isTooDeep(result))
        throw new ServiceFailure(new Problem('too_deep', { limit: limits.nesting }), 'abandoned');
      return redactDeep(result, this.redact);
    } catch (error) {
      if (signal?.aborted) throw new ServiceFailure(new Problem('cancelled'), 'abandoned');
      throw explain(error, { redact: this.redact, timeoutMs, hadSession });
    } finally {
      if (--this.inFlight === 0 && this.isRetired) void this.close();
    }
  }

  /** Closes once the requests in flight have ended, since closing under them would hide their fate. */
  retire(): void {
    this.isRetired = true;
    if (this.inFlight === 0) void this.close();
  }

  /** It never rejects. */
  async close(): Promise<void> {
    await Promise.race([
      this.transport.terminateSession().catch(() => {}),
      sleep(GOODBYE_MS, undefined, { ref: false }),
    ]);
    await this.client.close().catch(() => {});
  }
}
