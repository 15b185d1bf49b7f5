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

  accept(socket: WebSocket): void {
    const isTooSoon = this.kind === 'relay' && performance.now() - this.lastClosedAt < RELAY_CLEAN_UP_MS;
    if (isTooSoon) this.faults.push('a socket opened before the previous one was cleaned up');
    if (this.kind === 'relay') for (const old of this.lines) old.socket.close(1000, '新连接替换');

    const line = new Line(socket, this.kind, (fault) => this.faults.push(fault));
    this.lines.push(line);
    this.connections++;
    this.tools = undefined;
    const { pingMs } = traits[this.kind];
    const pings = pingMs
      ? setInterval(() => void line.request('ping').catch(() => socket.close(4004)), pingMs)
      : undefined;
    socket.once('close', (code) => {
      clearInterval(pings);
      this.lines.splice(this.lines.indexOf(line), 1);
      this.closeCodes.push(code);
      this.lastClosedAt = performance.now();
      if (this.lines.length === 0) this.tools = undefined;
    });
    if (this.hasDevice && !isTooSoon) this.handshake().catch(() => socket.close(4004));
  }

  /** What happens on a new socket, and on a relay each time that a device connects. */
  async handshake(): Promise<Tool[]> {
    const { line, kind } = this;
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

  async call(name: string, args: Record<string, unknown> = {}): Promise<ToolResult> {
    const extras = this.kind === 'cloud' && {
      serialNumber: '',
      _meta: { agentId: 1, serialNumber: '', clientId: '', speakerId: '' },
    };
    const result = await this.line.request<ToolResult>('tools/call', { name, arguments: args, ...extras });
    this.faults.push(...faultsInResult(this.kind, result));
    return result;
  }

  /** The text that the model would read. */
  async hear(name: string, args?: Record<string, unknown>): Promise<string> {
    return (await this.call(name, args)).content[0]?.text ?? '';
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
