import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { text as readText } from 'node:stream/consumers';
import { serve } from './basics.js';

export const tool = (name, properties = {}, more = {}) => ({
  name,
  description: `Does ${name}`,
  inputSchema: { type: 'object', properties, ...more },
});
export const say = (text) => ({ content: [{ type: 'text', text }] });

/** An MCP service on the 2025 wire, written by hand so that a test can make it misbehave. */
export class ScriptedService {
  pageSize = Infinity;
  capabilities: any = { tools: {} };
  /** The status for a session that it does not know. */
  staleStatus = 404;
  /** Every message, with its HTTP headers. */
  readonly received = [];
  /** The params of each call that ran. */
  readonly runs = [];
  readonly sessions = new Set();
  /** Takes a request over by returning true. */
  intercept: any;
  onCall: any = ({ name, arguments: args }) => say(`${name} ran with ${JSON.stringify(args)}`);
  /** Sends an answer. */
  reply: any = (answer, response) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  port = 0;
  stop: any;

  constructor(
    public tools,
    public tls?,
  ) {}

  static start(tools: any[] = ['echo'], tls?) {
    return new ScriptedService(
      tools.map((entry) => (typeof entry === 'string' ? tool(entry) : entry)),
      tls,
    ).listen();
  }

  get url() {
    return `${this.tls ? 'https' : 'http'}://127.0.0.1:${this.port}/mcp`;
  }

  count(method) {
    return this.received.filter((message) => message.method === method).length;
  }

  /** Makes calls wait until the returned function is called. */
  hold() {
    const { onCall } = this;
    let release;
    const released = new Promise((resolve) => (release = resolve));
    this.onCall = (params) => released.then(() => onCall(params));
    return release;
  }

  async listen() {
    this.sessions.clear();
    const server = this.tls ? createSecureServer(this.tls) : createServer();
    // A busy gateway might send a call on an idle connection just as this closes it.
    server.keepAliveTimeout = 0;
    server.on('request', (request, response) => void this.handle(request, response));
    ({ port: this.port, close: this.stop } = await serve(server, this.port));
    return this;
  }

  private async handle(request, response) {
    const message = JSON.parse((await readText(request).catch(() => '')) || '{}');
    this.received.push({ ...message, headers: request.headers, verb: request.method });
    if (this.intercept?.(message, response, request)) return;
    if (request.method !== 'POST') return void response.writeHead(405).end();

    const session = request.headers['mcp-session-id'];
    if (message.method === 'initialize') {
      const id = randomUUID();
      this.sessions.add(id);
      response.setHeader('mcp-session-id', id);
    } else if (!this.sessions.has(session))
      return void response.writeHead(session ? this.staleStatus : 400).end('No such session');
    if (message.id === undefined) return void response.writeHead(202).end();

    const outcome = await this.answer(message).then(
      (result) => ({ result }),
      ({ code = -32_000, message: text, data }) => ({ error: { code, message: text, data } }),
    );
    this.reply({ jsonrpc: '2.0', id: message.id, ...outcome }, response, message);
  }

  private async answer({ method, params }) {
    if (method === 'initialize') {
      return {
        protocolVersion: '2025-06-18',
        capabilities: this.capabilities,
        serverInfo: { name: 'scripted', version: '1' },
      };
    }
    if (method === 'tools/list') {
      const start = Number(params?.cursor ?? 0);
      const end = start + this.pageSize;
      return {
        tools: this.tools.slice(start, end),
        nextCursor: end < this.tools.length ? `${end}` : undefined,
      };
    }
    if (method !== 'tools/call') return {};
    this.runs.push(params);
    return this.onCall(params);
  }
}
