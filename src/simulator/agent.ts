import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type { WebSocket } from 'ws';
import { Line } from './line.js';
import {
  faultsInHandshake,
  faultsInResult,
  faultsInTools,
  type Kind,
  type Tool,
  type ToolResult,
  traits,
} from './rules.js';

/** A relay starves a socket that opens sooner than this after the previous one closed. */
const RELAY_CLEAN_UP_MS = 100;

/** The agent behind one token: its sockets, the tools it has learned, and everything it could not take. */
export class SimulatedAgent extends EventEmitter<{ listed: [] }> {
  /** Empty for as long as the gateway behaves. */
  readonly faults: string[] = [];
  /** The open sockets, oldest first. */
  readonly lines: Line[] = [];
  readonly closeCodes: number[] = [];
  /** As of the last handshake on the newest socket. */
  tools?: Tool[];
  connections = 0;
  /** A relay sends nothing until a device connects. */
  hasDevice = true;
  /** How many requests have come from the devices' side of a relay. */
  deviceRequests = 0;
  /** The one socket to which a relay passes requests. */
  private registered?: Line;
  /** The sockets that a relay has closed itself, and whose handlers have ended. */
  private readonly replaced = new WeakSet<Line>();
  private lastClosedAt = -Infinity;

  constructor(
    private readonly kind: Kind,
    readonly address: string,
  ) {
    super();
  }

  get line(): Line {
    const line = this.lines.at(-1);
    if (!line) throw new Error('The gateway is not connected');
    return line;
  }

  /** Whether the endpoint has finished with the last socket that closed. */
  get isCleanedUp(): boolean {
    return this.kind !== 'relay' || performance.now() - this.lastClosedAt >= RELAY_CLEAN_UP_MS;
  }

  private get reachableLine(): Line {
    if (this.isDeaf) throw new Error('The relay has no socket registered');
    return (this.kind === 'relay' && this.registered) || this.line;
  }

  accept(socket: WebSocket): void {
    const isTooSoon = !this.isCleanedUp;
    if (isTooSoon) this.faults.push('a socket opened before the previous one was cleaned up');
    const replaced = this.kind === 'relay' ? this.registered : undefined;
    replaced?.socket.close(1000, '新连接替换');
    if (replaced) this.replaced.add(replaced);

    const line = new Line(socket, this.kind, (fault) => this.faults.push(fault));
    this.lines.push(line);
    // The handler of the socket that is replaced ends by unregistering the agent, and so its successor.
    this.registered = isTooSoon || replaced ? undefined : line;
    this.connections++;
    this.tools = undefined;
    const { pingMs } = traits[this.kind];
    const pings = pingMs
      ? setInterval(() => void line.request('ping').catch(() => socket.close(4004)), pingMs)
      : undefined;
    socket.once('close', (code) => {
      clearInterval(pings);
      this.lines.splice(this.lines.indexOf(line), 1);
      // A relay unregisters the agent when any of its sockets closes, whichever one is registered.
      if (this.kind === 'relay' && !this.replaced.has(line)) this.unregister();
      this.closeCodes.push(code);
      this.lastClosedAt = performance.now();
      if (this.lines.length === 0) this.tools = undefined;
    });
    if (this.hasDevice && this.registered) this.handshake().catch(() => socket.close(4004));
  }

  /** Serves a socket on the devices' side of a relay, whose requests go to the registered socket. */
  acceptDevice(socket: WebSocket): void {
    socket.on('error', () => socket.terminate());
    socket.on('message', (frame: Buffer) => {
      const { id, method, params } = JSON.parse(frame.toString()) as {
        id: number;
        method: string;
        params?: object;
      };
      const reply = (outcome: object): void =>
        socket.send(JSON.stringify({ jsonrpc: '2.0', id, ...outcome }));
      this.deviceRequests++;
      if (!this.registered) return reply({ error: { code: -32_001, message: '工具端未连接' } });
      this.registered.request(method, params, randomUUID()).then(
        (result) => reply({ result }),
        // A relay passes a bridge's error on, and says nothing when the bridge does not answer.
        ({ code, message }: Error & { code?: number }) => code && reply({ error: { code, message } }),
      );
    });
  }

  /** Whether a relay has sockets of this agent open, and passes requests to none. */
  get isDeaf(): boolean {
    return this.kind === 'relay' && this.lines.length > 0 && !this.registered;
  }

  /** Makes a relay forget its socket without closing it. */
  unregister(): void {
    this.registered = this.tools = undefined;
  }

  /** What happens on a new socket, and on a relay each time that a device connects. */
  async handshake(): Promise<Tool[]> {
    const { reachableLine: line, kind } = this;
    const hello = {
      protocolVersion: traits[kind].protocolVersion,
      capabilities: {},
      clientInfo: { name: `simulated-${kind}`, version: '1' },
    };
    const initializing = line.request<object>('initialize', hello);
    if (kind !== 'relay') await initializing;
    line.notify('notifications/initialized');
    const [result, { tools }] = await Promise.all([
      initializing,
      line.request<{ tools: Tool[] }>('tools/list', kind === 'relay' ? null : {}),
    ]);

    this.faults.push(...faultsInHandshake(kind, result), ...faultsInTools(kind, tools));
    this.tools = tools;
    this.emit('listed');
    return tools;
  }

  /** Resolves once the agent knows its tools. */
  async listed(): Promise<Tool[]> {
    while (!this.tools) await once(this, 'listed');
    return this.tools;
  }

  /** @param device on a relay, the uuid of the device's connection */
  async call(name: string, args: Record<string, unknown> = {}, device?: string): Promise<ToolResult> {
    const extras = this.kind === 'cloud' && {
      serialNumber: '',
      _meta: { agentId: 1, serialNumber: '', clientId: '', speakerId: '' },
    };
    const result = await this.reachableLine.request<ToolResult>(
      'tools/call',
      { name, arguments: args, ...extras },
      device,
    );
    this.faults.push(...faultsInResult(this.kind, result));
    return result;
  }

  /** The text that the model would read. */
  async hear(name: string, args?: Record<string, unknown>, device?: string): Promise<string> {
    return (await this.call(name, args, device)).content[0]?.text ?? '';
  }

  drop(code = 4004, reason = ''): void {
    this.tools = undefined;
    for (const { socket } of this.lines) socket.close(code, reason);
  }

  /** Stops passing packets without closing, as a router that has forgotten the connection does. */
  goSilent(): void {
    this.tools = undefined;
    for (const { socket } of this.lines) socket.pause();
  }
}
