import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import { isRecord, parseJson } from '../../../../contracts/json.js';
import { limits } from '../../../../platform/settings/limits.js';

const NEWLINE = 0x0a;

/** Finds the messages in a program's output. Programs print banners and logs there too, even on the line of a message. */
export class MessageLines {
  private pieces: Buffer[] = [];
  private bytes = 0;

  /** Whether a line has passed the limit of a reply. Nothing is read after that. */
  get isOverflowing(): boolean {
    return this.bytes > limits.replyBytes;
  }

  /** @returns the messages that this chunk completes */
  read(chunk: Buffer): JSONRPCMessage[] {
    const messages: JSONRPCMessage[] = [];
    for (let start = 0, end = 0; end >= 0; start = end + 1) {
      end = chunk.indexOf(NEWLINE, start);
      const piece = chunk.subarray(start, end < 0 ? undefined : end);
      this.bytes += piece.length;
      if (this.isOverflowing) break;
      this.pieces.push(piece);
      if (end >= 0) messages.push(...this.endLine());
    }
    return messages;
  }

  private endLine(): JSONRPCMessage[] {
    const line = Buffer.concat(this.pieces.splice(0)).toString();
    this.bytes = 0;
    const start = line.startsWith('{') ? 0 : line.search(/{\s*"(jsonrpc|id|result|error|method)"/);
    const message = start < 0 ? undefined : parseJson(line.slice(start));
    return isRecord(message) && message.jsonrpc ? [message as JSONRPCMessage] : [];
  }
}
