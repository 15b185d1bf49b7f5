import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import pLimit from 'p-limit';
import pTimeout from 'p-timeout';
import type { WebSocket } from 'ws';
import type { JsonObject } from '../../../contracts/json.js';
import { Problem } from '../../../platform/errors/problem.js';
import { redactor } from '../../../platform/secrets/redaction.js';
import { inMib } from '../../../platform/settings/limits.js';
import { product } from '../../../platform/settings/product.js';
import type { Settings } from '../../../platform/settings/settings.js';
import { asPassedTools } from '../../toolset/passed-built-ins.js';
import type { RequestOptions } from '../client.js';
import { ServiceFailure } from '../failure.js';
import { readCatalog } from '../mcp/catalog.js';
import { Connection, START_TIMEOUT_FACTOR } from '../mcp/connection.js';
import type { Listing } from './programs.js';
import { SocketTransport } from './socket-transport.js';

const PONG_MS = 5000;
const EARLY_PING = JSON.stringify({ jsonrpc: '2.0', id: 'early', method: 'ping' });
/** A program that used to answer pings counts as hung after missing this many. */
const MAX_MISSED_PINGS = 3;

/**
 * One socket that has dialled in, and the MCP session on it. `mcp_pipe.py` pauses longer after every close, for as long as
 * it runs, so this closes only a socket that can no longer serve.
 */
export class BridgeSocket {
  readonly id = randomUUID();
  readonly since = Date.now();
  readonly closed: Promise<unknown>;
  /** It is set once the program has listed its tools. */
  listing?: Listing;
  private readonly connection: Connection;
  private readonly readings = pLimit(1);
  /** Counts what has arrived, and its value at the last beat. */
  private heard = 0;
  private heardAtBeat = -1;
  /** Undefined until the program has answered a ping, since some never do. */
  private missedPings?: number;
  /** A call that was given up on may still keep the program busy. */
  private busyUntil = 0;

  constructor(
    private readonly socket: WebSocket,
    private readonly terms: { serviceId: string; token: string; maxBytes: number },
    private readonly settings: Settings,
    onChange: () => void,
  ) {
    const transport = new SocketTransport(socket, terms.maxBytes);
    // The program inherits the address from its bridge, and may repeat it.
    this.connection = new Connection(
      { probes: false, createTransport: () => transport },
      redactor([terms.token]),
      {
        // A reading that still waits its turn will see this change too.
        onListChanged: () => void (this.readings.pendingCount || this.readTools().then(onChange, () => {})),
        onLost() {},
      },
    );
    for (const event of ['message', 'ping', 'pong']) socket.on(event, () => this.heard++);
    const timers = [
      setInterval(() => this.beat(), settings.pingMs),
      setInterval(() => void this.checkProgram(), settings.healthCheckMs),
    ];
    this.closed = new Promise((resolve) => socket.once('close', resolve)).then(() =>
      timers.forEach(clearInterval),
    );
  }

  get isBusy(): boolean {
    return this.connection.isBusy;
  }

  /** @throws Problem or ServiceFailure */
  async open(): Promise<void> {
    await this.connection.open(this.settings.connectTimeoutMs * START_TIMEOUT_FACTOR);
    await this.readTools();
  }

  /** @throws ServiceFailure */
  readTools(): Promise<void> {
    return this.readings(async () => {
      const { connection } = this;
      const timeoutMs = this.settings.connectTimeoutMs * START_TIMEOUT_FACTOR;
      const capabilities = { tools: connection.capabilities.tools };
      const { tools, problems } = await readCatalog(
        { capabilities, hasParamHeaders: false },
        (method, params) => connection.request(method, params, { timeoutMs }),
      );
      const { maxBytes, serviceId } = this.terms;
      if (Buffer.byteLength(JSON.stringify([tools, problems])) > maxBytes)
        throw new ServiceFailure(new Problem('catalog_too_big', { limit: inMib(maxBytes) }), 'abandoned');
      const server = connection.serverName.slice(0, 100);
      this.listing = {
        server,
        tools: server === product.name ? asPassedTools(tools, serviceId) : tools,
        problems,
      };
    });
  }

  /** @throws ServiceFailure */
  call(params: JsonObject, options: RequestOptions): Promise<JsonObject> {
    const tool = this.listing?.tools.find(({ name }) => name === params.name);
    const requiresTask = tool?.execution?.taskSupport === 'required';
    return this.connection
      .request('tools/call', params, { ...options, requiresTask })
      .catch((error: ServiceFailure) => {
        if (error.delivery === 'abandoned') this.busyUntil = performance.now() + options.timeoutMs;
        throw error;
      });
  }

  /** Ends the socket unless its other end answers now. One whose computer has lost the network looks open for a long while. */
  async checkLine(): Promise<void> {
    const { heard } = this;
    this.socket.ping();
    const answer = Promise.race([once(this.socket, 'pong'), this.closed]).catch(() => {});
    await pTimeout(answer, { milliseconds: PONG_MS, message: false });
    if (this.heard > heard) return;
    this.socket.terminate();
    await this.closed;
  }

  close(code: number, reason: string): void {
    this.socket.close(code, reason);
  }

  private beat(): void {
    if (this.heard === this.heardAtBeat) return this.socket.terminate();
    this.heardAtBeat = this.heard;
    this.socket.ping();
  }

  /** A bridge notices that its program has died only when it has a frame for it. It then closes, and starts another. */
  private async checkProgram(): Promise<void> {
    // A script that fails as it starts never answers the handshake.
    if (!this.connection.isOpen) return this.socket.send(EARLY_PING);
    // A program that works on one thing at a time cannot answer during a call.
    if (this.isBusy) return;
    const hasAnswered = await this.connection
      .request('ping', {}, { timeoutMs: this.settings.connectTimeoutMs })
      .then(
        () => true,
        ({ problem }: ServiceFailure) => problem.code !== 'service_timeout',
      );
    if (hasAnswered) this.missedPings = 0;
    else if (this.missedPings !== undefined && !this.isBusy && performance.now() > this.busyUntil)
      this.missedPings++;
    if (this.missedPings === MAX_MISSED_PINGS) this.close(1011, 'The program does not answer.');
  }
}
