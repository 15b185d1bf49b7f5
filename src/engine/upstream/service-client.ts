import { EventEmitter } from 'node:events';
import { METHOD_NOT_FOUND, type Tool } from '@modelcontextprotocol/client';
import type { JsonObject } from '../../contracts/json.js';
import { Problem } from '../../platform/errors/problem.js';
import type { Redact } from '../../platform/secrets/redaction.js';
import type { Catalog } from '../state/records.js';
import type {
  CallOptions,
  ClientContext,
  ClientEvents,
  DriverClient,
  Reading,
  RequestOptions,
} from './client.js';
import { ServiceError, ServiceFailure } from './failure.js';

/** A driver's client, with a default for each member that it left out. Requests fail with a ServiceFailure. */
export class ServiceClient extends EventEmitter<ClientEvents> implements Required<DriverClient> {
  readonly redact: Redact = (text, isIdentifier) => this.client.redact?.(text, isIdentifier) ?? text;
  private readonly client: DriverClient;
  private readonly running = new Set<unknown>();

  /** @param refusal why the service must not be contacted. Every request then fails with it */
  constructor(
    create: (events: ClientContext['events']) => DriverClient,
    private readonly refusal?: Problem,
  ) {
    super();
    this.client = create(this);
  }

  get mayBeBusy(): boolean {
    return this.client.mayBeBusy ?? false;
  }

  connect(): Promise<unknown> {
    return this.run(async () => this.client.connect?.());
  }

  probe(): Promise<void> {
    return this.run(async () => this.client.probe?.());
  }

  ping(): Promise<void> {
    return this.run(async () => this.client.ping?.());
  }

  async readCatalog(reading?: Reading): Promise<Catalog> {
    const catalog = await this.run(() => this.client.readCatalog(reading));
    return { prompts: [], resources: [], resourceTemplates: [], problems: [], ...catalog };
  }

  callTool(tool: Tool, args: JsonObject, options: CallOptions): Promise<JsonObject> {
    return this.run(() => this.client.callTool(tool, args, options));
  }

  request(method: string, params: JsonObject, options: RequestOptions): Promise<JsonObject> {
    return this.run(() => {
      if (this.client.request) return this.client.request(method, params, options);
      throw new ServiceError({ code: METHOD_NOT_FOUND, message: `This service has no ${method}` });
    });
  }

  setHealth(problem: Problem | undefined): void {
    if (this.client.setHealth) this.client.setHealth(problem);
    else this.emit('health', problem);
  }

  retire(): void {
    if (this.client.retire) this.client.retire();
    else void Promise.allSettled(this.running).then(() => this.close());
  }

  close(): Promise<void> {
    return this.client.close();
  }

  private async run<Result>(send: () => Promise<Result>): Promise<Result> {
    if (this.refusal) {
      this.setHealth(this.refusal);
      throw new ServiceFailure(this.refusal, 'unsent');
    }
    let request;
    try {
      this.running.add((request = send()));
      return await request;
    } catch (error) {
      throw error instanceof Problem ? new ServiceFailure(error, 'refused') : error;
    } finally {
      this.running.delete(request);
    }
  }
}
