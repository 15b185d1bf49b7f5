import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import { isRecord } from '../../../contracts/json.js';
import { Problem } from '../../../platform/errors/problem.js';
import { messagesIn, parseMessages } from './envelope.js';
import { ReplyMeter } from '../reply-meter.js';

const NEWLINE = 0x0a;
/** We send no batches, so a longer one answers nothing of ours. */
const MAX_BATCH = 100;

/** Finds the messages in a program's output. Programs print banners and logs there too, even on the line of a message. */
export class MessageLines {
  /** Set once a line has passed a limit on replies. Nothing is read after that. */
  overflow?: Problem;
  private pieces: Buffer[] = [];
  /** Unless its handshake lacked `jsonrpc`, a line without it is the program's log. */
  private omitsVersion = false;
  private readonly meter = new ReplyMeter(this);

  /** @param onText gets each line that is no message, and what stands before a message on its line */
  constructor(private readonly onText?: (line: Buffer) => void) {}

  /** @returns the messages that this chunk completes */
  read(chunk: Buffer): JSONRPCMessage[] {
    const messages: JSONRPCMessage[] = [];
    for (let start = 0, end = 0; end >= 0; start = end + 1) {
      end = chunk.indexOf(NEWLINE, start);
      const piece = chunk.subarray(start, end < 0 ? undefined : end);
      if ((this.overflow ??= this.meter.add(piece.length))) break;
      this.pieces.push(piece);
      if (end >= 0) messages.push(...this.endLine());
    }
    return messages;
  }

  /** Gives up the line that is not complete. */
  close(): void {
    this.pieces = [];
    this.meter.reset();
  }

  private endLine(): JSONRPCMessage[] {
    const bytes = Buffer.concat(this.pieces.splice(0));
    const line = bytes.toString();
    this.meter.reset();
    const start = /^\[?{/.test(line) ? 0 : line.search(/{\s*"(jsonrpc|id|result|error|method)"/);
    const items =
      start < 0 ? [] : [parseMessages(line.slice(start))].flat().slice(0, MAX_BATCH).filter(isRecord);
    this.omitsVersion ||= items.some(
      ({ jsonrpc, result }) => !jsonrpc && isRecord(result) && 'protocolVersion' in result,
    );
    const messages = messagesIn(items.filter(({ jsonrpc }) => jsonrpc || this.omitsVersion));
    if (messages.length === 0) this.onText?.(bytes);
    else if (start > 0) this.onText?.(Buffer.from(line.slice(0, start)));
    return messages;
  }
}
