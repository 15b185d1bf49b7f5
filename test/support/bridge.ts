// A stand-in for `mcp_pipe.py` 0.2.0, which behaves on the wire as that does.
import { WebSocket } from 'ws';
import { afterTest, unique, until } from './basics.js';

const PAUSE_MS = 100;

/** One server of the bridge's config, with its socket. A tool is a function of its arguments and of the program. */
class Piped {
  /** How often its socket has closed. The real one pauses longer after each. */
  closes = 0;
  /** The HTTP status of the last refusal. */
  refusal;
  /** A dead program leaves its socket open, until the next frame for it closes that. */
  isDead = false;
  isHung = false;
  isListed = false;
  pings = 0;
  readonly runs = [];
  socket: WebSocket;
  private isStopped = false;
  private readonly questions = new Map();

  constructor(
    private readonly address,
    readonly name,
    public tools,
  ) {
    this.dial();
  }

  print(line) {
    this.socket.send(`${typeof line === 'string' ? line : JSON.stringify({ jsonrpc: '2.0', ...line })}\n`);
  }

  ask(params) {
    const id = `question ${this.questions.size}`;
    this.print({ id, method: 'elicitation/create', params });
    return new Promise((resolve) => this.questions.set(id, resolve));
  }

  /** As a computer that loses its network: the socket stays open, and nothing is read or dialled again. */
  vanish() {
    this.isStopped = true;
    this.socket.pause();
  }

  stop() {
    this.isStopped = true;
    this.socket.terminate();
  }

  private dial() {
    if (this.isStopped) return;
    [this.isDead, this.isHung, this.isListed] = [false, false, false];
    this.socket = new WebSocket(this.address, { maxPayload: 2 ** 20 })
      .on('open', () => this.print('Starting the server...'))
      .on('message', (frame) =>
        this.isDead ? this.socket.close() : void this.receive(JSON.parse(frame as any)),
      )
      .on(
        'error',
        ({ message }) => (this.refusal = Number(/response: (\d+)/.exec(message)?.[1]) || this.refusal),
      )
      .on('close', () => {
        this.closes++;
        setTimeout(() => this.dial(), PAUSE_MS);
      });
  }

  private async receive({ id, method, params, result }) {
    if (!method) return this.questions.get(id)?.(result);
    if (id === undefined || this.isHung) return;
    const { socket } = this;
    const answer = await this.answer(method, params);
    if (socket === this.socket) this.print({ id, result: answer });
  }

  private async answer(method, params) {
    if (method === 'initialize')
      return {
        protocolVersion: '2025-06-18',
        capabilities: { tools: { listChanged: true } },
        serverInfo: { name: this.name, version: '1' },
      };
    this.isListed ||= method === 'tools/list';
    if (method === 'tools/list')
      return { tools: Object.keys(this.tools).map((name) => ({ name, inputSchema: { type: 'object' } })) };
    if (method === 'ping') this.pings++;
    if (method !== 'tools/call') return {};
    this.runs.push(params);
    return { content: [{ type: 'text', text: await this.tools[params.name](params.arguments, this) }] };
  }
}

/** Opens one socket for each server, all at once and with one token. */
export function startBridge(address, servers) {
  const programs = servers.map(({ name, tools }) => new Piped(address, name, tools));
  const stop = () => programs.forEach((program) => program.stop());
  afterTest(stop);
  return { programs, stop, listed: () => until(() => programs.every(({ isListed }) => isListed)) };
}

/** Adds a bridge's service, and a node that binds it. */
export async function nodeWithBridge(client, choices = {}) {
  const service = await client.api('POST', '/mcp-services', { name: unique('bridge'), transport: 'bridge' });
  const node = await client.addNode();
  const binding = await client.bind(node, service, choices);
  const toolsOf = ({ tools }) =>
    tools
      .map(({ name }) => name)
      .toSorted()
      .join();
  return {
    service,
    node,
    binding,
    address: service.bridgeAddress,
    hear: async (name, args?, through = client) => (await through.call(node, name, args)).content[0].text,
    /** Resolves when the service is up, with exactly these tools. */
    offers: (...names) =>
      client.serviceWhere(
        service.id,
        (read) => read.health.state === 'up' && toolsOf(read) === names.toSorted().join(),
      ),
    isDown: () => client.serviceWhere(service.id, ({ health }) => health.state === 'down'),
  };
}
