import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import type { WebSocket } from 'ws';
import { parseJson } from '../../../contracts/json.js';
import { Problem } from '../../../platform/errors/problem.js';
import { inMib, limits } from '../../../platform/settings/limits.js';
import { ServiceFailure } from '../failure.js';
import { OpenRequests } from '../mcp/envelope.js';
import type { McpTransport } from '../mcp/transport.js';
import { MessageLines } from '../mcp/message-lines.js';

/** A bridge that reads nothing while this much waits for it is given up. */
const MAX_UNSENT_BYTES = 4 * 1024 * 1024;
const MAX_LINES = 100;

/** MCP over a socket that a bridge has opened. Each frame is a line of its program's output, which may be a stray print. */
export class SocketTransport implements McpTransport {
  onmessage?: Transport['onmessage'];
  onclose?: Transport['onclose'];
  endedBecause?: Problem;
  private readonly lines = new MessageLines();
  private readonly requests = new OpenRequests();

  constructor(
    private readonly socket: WebSocket,
    maxBytes: number,
  ) {
    socket.on('message', (frame: Buffer) => this.read(frame.toString().trim()));
    socket.on('error', ({ code }: NodeJS.ErrnoException) => {
      if (code === 'WS_ERR_UNSUPPORTED_MESSAGE_LENGTH')
        this.endedBecause = new Problem('reply_too_large', { limit: inMib(maxBytes) });
    });
    socket.once('close', () => {
      this.endedBecause ??= new Problem('bridge_lost');
      this.lines.close();
      this.onclose?.();
    });
  }

  async start(): Promise<void> {}

  async send(message: JSONRPCMessage): Promise<void> {
    const { socket } = this;
    const frame = JSON.stringify(message);
    if (Buffer.byteLength(frame) > limits.bridgeFrameBytes)
      throw new ServiceFailure(
        new Problem('bridge_call_too_large', { limit: inMib(limits.bridgeFrameBytes) }),
        'unsent',
      );
    if (socket.bufferedAmount > MAX_UNSENT_BYTES) socket.terminate();
    if (socket.readyState !== socket.OPEN) throw new ServiceFailure(new Problem('bridge_offline'), 'unsent');
    this.requests.sent(message);
    socket.send(frame);
  }

  async close(): Promise<void> {
    this.socket.close();
  }

  private read(frame: string): void {
    // Other bridges may send a few lines in a frame, or lay one message out over many.
    const { length } = frame.split('\n', MAX_LINES);
    const line =
      length === MAX_LINES || (length > 1 && parseJson(frame)) ? frame.replaceAll('\n', ' ') : frame;
    this.requests.deliver(this.lines.read(Buffer.from(`${line}\n`)), this.onmessage);
    this.endedBecause ??= this.lines.overflow;
    if (this.lines.overflow) this.socket.close();
  }
}
