import type { Response } from 'express';
import { textOf } from '../../contracts/json.js';
import { limits } from '../settings/limits.js';

/** Writes server-sent events. The status stays open until the first, so that an early failure keeps its own. */
export function sendEvent(response: Response, data: object | '[DONE]'): void {
  if (!response.headersSent)
    response.writeHead(200, {
      'Content-Type': 'text/event-stream; charset=utf-8',
      'X-Accel-Buffering': 'no',
    });
  if (response.writableLength > limits.replyBytes) response.destroy();
  else response.write(`data: ${textOf(data)}\n\n`);
}
